/* With one platform, every match is played pinned, and under one variant of an experiment in turn.
 * That plays far more matches than trying all variants on each. */
#include "replay/soak/sides.h"

#include "diff/open/opened_log.h"
#include "replay/hunt/experiments.h"
#include "replay/run/replay.h"
#include "replay/run/rerun.h"
#include "support/text/escape.h"

enum { MOST_VARIANTS = 2 };

static bool add_pinned_side(rtk_soak_sides *sides, const rtk_conditions *conditions,
                            rtk_variation variation, rtk_error *error)
{
    rtk_buffer name = {0};
    rtk_buffer command = {0};
    if (variation != RTK_VARY_NOTHING) {
        rtk_put_condition(&name, conditions, variation);
    }
    rtk_put_pinned_command(&command, &sides->pinned->pins, conditions);
    const char *kept_name =
        name.size > 0 ? rtk_finding_copy(&sides->words, rtk_buffer_string(&name)) : "pinned";
    const char *kept_command = rtk_finding_copy(&sides->words, rtk_buffer_string(&command));
    rtk_buffer_free(&name);
    rtk_buffer_free(&command);
    rtk_staged_run *staged = rtk_allocate(NULL, sizeof *staged);
    if (staged == NULL || !RTK_LIST_ADD(&sides->staged, staged)) {
        rtk_release(NULL, staged);
        return RTK_FAIL_MEMORY(error);
    }
    return rtk_staged_run_init(staged, &sides->pinned->pins, conditions, kept_name, 0, error) &&
           (RTK_LIST_ADD(&sides->list,
                         (rtk_soak_side){.launch = staged->launch, .command = kept_command}) ||
            RTK_FAIL_MEMORY(error));
}

/* A rejoin needs snapshots of each match. Floats follow the rounding mode in any game. */
static bool add_experiment(rtk_soak_sides *sides, const rtk_experiment_def *def, rtk_soak *soak,
                           rtk_error *error)
{
    const char *name = rtk_experiment_name(def);
    const bool is_named = sides->hunt.only_count > 0;
    const char *obstacle = def->variation == RTK_VARY_REJOIN ? "soak takes no snapshots"
                                                             : def->obstacle(sides->pinned);
    if (obstacle != NULL) {
        rtk_finding_note(&soak->trouble, "%s was left out: %s", name, obstacle);
        return !is_named ||
               RTK_FAIL(error, RETICK_ERROR_MISUSE, "%s cannot run: %s", name, obstacle);
    }
    const uint32_t most =
        def->flaky || (def->variation == RTK_VARY_FP_MODE && !is_named) ? 1 : MOST_VARIANTS;
    rtk_conditions conditions = {0};
    bool ok = true;
    for (uint32_t i = 0;
         ok && i < most && rtk_experiment_variant(def, sides->pinned, i, &conditions); i++) {
        ok = add_pinned_side(sides, &conditions, def->variation, error);
    }
    return ok;
}

static bool pin_program(rtk_soak_sides *sides, const rtk_soak_options *options, rtk_soak *soak,
                        rtk_error *error)
{
    rtk_opened_log log;
    if (!rtk_experiments_check(options->only, options->only_count, error) ||
        !rtk_opened_log_open(&log, options->logs[0], error)) {
        return false;
    }
    bool ok = true;
    if (sides->program.command == NULL && sides->program.arguments == NULL) {
        sides->default_words[0] = sides->default_program.text;
        sides->program.arguments = sides->default_words;
        ok = rtk_default_program(log.log, &sides->default_program, error);
    }
    sides->hunt = (rtk_hunt_options){.log = log.log_path,
                                     .log_name = log.name,
                                     .program = &sides->program,
                                     .only = options->only,
                                     .only_count = options->only_count,
                                     .compare = options->compare,
                                     .timeout_seconds = options->timeout_seconds};
    sides->pinned = rtk_allocate(NULL, sizeof *sides->pinned);
    ok = ok && (sides->pinned != NULL || RTK_FAIL_MEMORY(error)) &&
         rtk_pinned_run_init(sides->pinned, &sides->hunt, &soak->failure, error);
    rtk_opened_log_close(&log);
    return ok;
}

static bool add_experiments(rtk_soak_sides *sides, const rtk_soak_options *options, rtk_soak *soak,
                            rtk_error *error)
{
    bool ok = pin_program(sides, options, soak, error) &&
              add_pinned_side(sides, &(rtk_conditions){0}, RTK_VARY_NOTHING, error);
    for (size_t i = 0; ok && i < RTK_VARY_COUNT; i++) {
        const rtk_experiment_def *def = &rtk_experiment_defs[i];
        ok = !rtk_hunt_wants(&sides->hunt, rtk_experiment_name(def)) ||
             add_experiment(sides, def, soak, error);
    }
    for (size_t i = 1; ok && i < sides->list.count; i++) {
        sides->list.items[i].turn = (uint32_t)i - 1;
        sides->list.items[i].turn_count = (uint32_t)sides->list.count - 1;
    }
    return ok;
}

bool rtk_soak_sides_init(rtk_soak_sides *sides, const rtk_platform *platforms, size_t count,
                         rtk_soak_options *options, rtk_soak *soak, rtk_error *error)
{
    memset(sides, 0, sizeof *sides);
    sides->program = platforms[0].launch;
    bool ok = count == 1 ? add_experiments(sides, options, soak, error)
                         : options->only_count == 0 || RTK_FAIL(error, RETICK_ERROR_MISUSE,
                                                                "--only goes with one platform");
    for (size_t i = 0; ok && count > 1 && i < count; i++) {
        const rtk_soak_side side = {.launch = platforms[i].launch,
                                    .command = platforms[i].launch.command};
        ok = RTK_LIST_ADD(&sides->list, side) || RTK_FAIL_MEMORY(error);
    }
    options->sides = sides->list.items;
    options->side_count = sides->list.count;
    return ok && rtk_finding_check(&sides->words, error);
}

void rtk_soak_sides_free(rtk_soak_sides *sides)
{
    for (size_t i = 0; i < sides->staged.count; i++) {
        rtk_staged_run_free(sides->staged.items[i]);
        rtk_release(NULL, sides->staged.items[i]);
    }
    if (sides->pinned != NULL) {
        rtk_pinned_run_free(sides->pinned);
    }
    rtk_release(NULL, sides->pinned);
    rtk_release(NULL, (void *)sides->staged.items);
    rtk_release(NULL, sides->list.items);
    rtk_finding_free(&sides->words);
}
