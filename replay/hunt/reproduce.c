/* Each try replays the log under some conditions, and stops at the first frame that differs.
 *
 * What the log says of its machine is tried first. Then every experiment's variants are added, one
 * at a time, to the conditions that have come furthest so far; one that comes further is kept,
 * which finds causes that show one after another. Causes that show in one frame are found among the
 * pairs of variants that each changed that frame. */
#include "replay/hunt/reproduce.h"

#include "diff/finding/chain_text.h"
#include "replay/line/notes.h"
#include "support/text/escape.h"

enum { MOST_ROUNDS = 4, MOST_EFFECTIVE = 64, MOST_PAIRS = 256, WORD_SIZE = 32 };

typedef struct try_result {
    bool matches;
    int64_t frame;     /* the first that differs, or that the program did not finish */
    uint64_t checksum; /* that the program had there */
} try_result;

typedef struct effective_variant {
    rtk_variation variation;
    rtk_conditions conditions;
} effective_variant;

/* It is large. */
typedef struct match_search {
    const rtk_reproduce_options *options;
    rtk_reproduction *match;
    rtk_error *error;
    rtk_log_range range;
    rtk_control control;
    rtk_header header;
    rtk_hunt_options hunt;
    rtk_pinned_run pinned;
    try_result best;
    bool has_advanced;
    bool has_effect; /* the last variant that was tried */
    effective_variant effective[MOST_EFFECTIVE];
    size_t effective_count;
} match_search;

static bool has_word(const char *words, const char *word)
{
    const size_t size = strlen(word);
    for (const char *at = words; (at = strstr(at, word)) != NULL; at += size) {
        if ((at == words || at[-1] == ' ') && (at[size] == '\0' || at[size] == ' ')) {
            return true;
        }
    }
    return false;
}

void rtk_conditions_of_machine(rtk_conditions *conditions, const char *const facts[RTK_FACTS])
{
    static const char *const features[][2] = {
        {"fma", "no-fma"}, {"avx2", "no-avx2"}, {"avx", "no-avx"}};
    const char *offered = facts[RTK_FACT_CPU_FEATURES];
    rtk_error ignored;
    rtk_conditions_set(conditions, RTK_VARY_TIME_ZONE, facts[RTK_FACT_TIME_ZONE], &ignored);
    rtk_conditions_set(conditions, RTK_VARY_CPU_COUNT, facts[RTK_FACT_CPU_COUNT], &ignored);
    conditions->is_varied[RTK_VARY_CPU_FEATURES] = false;
    for (size_t i = 0; i < RETICK_COUNT(features) && has_word(offered, "sse2"); i++) {
        if (!has_word(offered, features[i][0])) {
            rtk_conditions_set(conditions, RTK_VARY_CPU_FEATURES, features[i][1], &ignored);
        }
    }
}

bool rtk_conditions_differ_in(const rtk_conditions *one, const rtk_conditions *other,
                              rtk_variation variation)
{
    if (!one->is_varied[variation] || !other->is_varied[variation]) {
        return one->is_varied[variation] != other->is_varied[variation];
    }
    return variation == RTK_VARY_LOCALE ? strcmp(one->locale.name, other->locale.name) != 0
                                        : one->values[variation] != other->values[variation];
}

static bool conditions_differ(const rtk_conditions *one, const rtk_conditions *other)
{
    bool differ = false;
    for (rtk_variation each = RTK_VARY_NOTHING; each < RTK_VARY_COUNT; each++) {
        differ |= rtk_conditions_differ_in(one, other, each);
    }
    return differ;
}

static uint64_t checksum_at(const char *path, int64_t number)
{
    rtk_error ignored;
    rtk_frame frame;
    rtk_log *log = rtk_log_open(path, &ignored);
    const bool has_one = log != NULL &&
                         rtk_frame_find(log, number, &frame, &ignored) == RTK_FOUND &&
                         frame.digest != NULL;
    const uint64_t checksum = has_one ? frame.digest->checksum : 0;
    rtk_log_close(log);
    return checksum;
}

/* A program that fails under some conditions does not match under them. One that cannot run, or
 * that hangs at the first try, ends the search. */
static bool judge_try(match_search *search, const rtk_runner *runner, const rtk_finding *finding,
                      try_result *result)
{
    const rtk_run_report *failure = &runner->failure;
    if (finding != NULL) {
        result->matches = finding->result != RTK_DIVERGED;
        result->frame = finding->first.frame;
        result->checksum = checksum_at(runner->runs[RTK_RIGHT].log.text, result->frame);
        return true;
    }
    *result = (try_result){.frame = failure->last_frame + 1};
    const bool is_first = search->match->runs == 1;
    if (!rtk_run_failed(failure) || failure->outcome >= RTK_RUN_CANCELLED ||
        (is_first && (!failure->opened || failure->outcome >= RTK_RUN_LOST_INPUT))) {
        search->match->failure = *failure;
        return false;
    }
    return true;
}

static bool try_conditions(match_search *search, const rtk_conditions *conditions,
                           try_result *result)
{
    const rtk_hunt_options *hunt = &search->hunt;
    const rtk_named_log log = {hunt->log, hunt->log_name};
    rtk_staged_run staged;
    rtk_scratch scratch = {0};
    rtk_finding finding;
    rtk_compare_options compare = hunt->compare;
    compare.right_is_rerun = true;
    compare.skip_spread = true;
    compare.progress = (rtk_progress){0};
    rtk_runner runner = {.sides[RTK_RIGHT] = &staged.launch,
                         .env[RTK_RIGHT] = rtk_log_range_env(&search->range, log.path, &compare),
                         .log = log,
                         .left_log = log,
                         .range = &search->range,
                         .compare = &compare,
                         .control = &search->control,
                         .scratch = &scratch,
                         .range_suffices = search->range.ends_inside_frame};
    rtk_finding_init(&finding);
    bool ok = rtk_progress_step(&hunt->progress, "trying conditions", search->match->runs++, 0,
                                search->error) &&
              rtk_staged_run_init(&staged, &search->match->pins, conditions, "the program",
                                  search->options->cpu, search->error);
    if (ok) {
        const bool ran = rtk_runner_run(&runner, &finding, search->error);
        ok = judge_try(search, &runner, ran ? &finding : NULL, result);
        rtk_staged_run_free(&staged);
    }
    rtk_finding_free(&finding);
    rtk_scratch_close(&scratch);
    return ok;
}

/* Keeps the conditions if they match, or come further than any so far. */
static bool try_to_advance(match_search *search, const rtk_conditions *conditions)
{
    try_result result;
    if (!try_conditions(search, conditions, &result)) {
        return false;
    }
    search->has_effect =
        result.frame == search->best.frame && result.checksum != search->best.checksum;
    if (result.matches || result.frame > search->best.frame) {
        search->best = result;
        search->has_advanced = true;
        search->match->conditions = *conditions;
        search->match->is_found = result.matches;
    }
    return true;
}

static bool try_variant(match_search *search, rtk_variation variation,
                        const rtk_conditions *conditions, bool *had_effect)
{
    if (!rtk_conditions_differ_in(conditions, &search->match->conditions, variation)) {
        return true;
    }
    if (!try_to_advance(search, conditions)) {
        return false;
    }
    *had_effect |= search->has_effect;
    if (search->has_effect && search->effective_count < MOST_EFFECTIVE) {
        search->effective[search->effective_count++] = (effective_variant){variation, *conditions};
    }
    return true;
}

static bool try_players_locale(match_search *search, rtk_conditions conditions, bool *had_effect)
{
    rtk_error ignored;
    rtk_path folder;
    rtk_scratch_name(&search->match->scratch, ".locales", &folder);
    if (!rtk_conditions_set(&conditions, RTK_VARY_LOCALE, search->header.facts[RTK_FACT_LOCALE],
                            &ignored) ||
        strcmp(conditions.locale.name, "C") == 0 ||
        !rtk_locale_prepare(&conditions.locale,
                            rtk_finding_copy(&search->match->store, folder.text))) {
        return true;
    }
    return try_variant(search, RTK_VARY_LOCALE, &conditions, had_effect);
}

static bool try_experiment(match_search *search, const rtk_experiment_def *def)
{
    const rtk_conditions start = search->match->conditions;
    rtk_conditions conditions = start;
    bool had_effect = false;
    bool ok = def->variation != RTK_VARY_LOCALE || try_players_locale(search, start, &had_effect);
    for (uint32_t i = 0; ok && !search->has_advanced &&
                         rtk_experiment_variant(def, &search->pinned, i, &conditions);
         i++) {
        ok = try_variant(search, def->variation, &conditions, &had_effect);
    }
    for (uint32_t i = 0; ok && had_effect && !search->has_advanced &&
                         rtk_experiment_value(def, def->others, i, &conditions);
         i++) {
        ok = try_variant(search, def->variation, &conditions, &had_effect);
    }
    search->match->was_tried[def->variation] = true;
    return ok;
}

static bool try_pairs(match_search *search)
{
    uint32_t tries = 0;
    for (size_t second = 1; second < search->effective_count; second++) {
        for (size_t first = 0; first < second && tries < MOST_PAIRS && !search->has_advanced;
             first++) {
            const effective_variant *added = &search->effective[first];
            rtk_conditions pair = search->effective[second].conditions;
            if (added->variation == search->effective[second].variation) {
                continue;
            }
            tries++;
            rtk_conditions_copy(&pair, &added->conditions, added->variation);
            if (!try_to_advance(search, &pair)) {
                return false;
            }
        }
    }
    return true;
}

/* What goes by luck cannot be made to repeat a player's. */
static bool try_round(match_search *search)
{
    rtk_reproduction *match = search->match;
    search->has_advanced = false;
    search->effective_count = 0;
    for (const rtk_experiment_def *def = rtk_experiment_defs;
         def < rtk_experiment_defs + RTK_VARY_COUNT && !search->has_advanced; def++) {
        if (def->flaky || def->variation == RTK_VARY_REJOIN ||
            !rtk_hunt_wants(&search->options->hunt, rtk_experiment_name(def))) {
            continue;
        }
        const char *obstacle = def->obstacle(&search->pinned);
        match->obstacles[def->variation] = rtk_finding_copy(&match->store, obstacle);
        if (obstacle == NULL && !try_experiment(search, def)) {
            return false;
        }
    }
    return try_pairs(search);
}

/* A program that fails with everything pinned has nothing more to try. */
static bool try_experiments(match_search *search)
{
    rtk_reproduction *match = search->match;
    rtk_run_report failure = {0};
    bool ok = true;
    if (rtk_pinned_run_init(&search->pinned, &search->hunt, &failure, search->error)) {
        match->pins = search->pinned.pins;
        search->has_advanced = true;
        for (int round = 0; ok && search->has_advanced && !match->is_found && round < MOST_ROUNDS;
             round++) {
            ok = try_round(search);
        }
    } else if (!rtk_run_failed(&failure) || failure.outcome >= RTK_RUN_TIMED_OUT) {
        match->failure = failure;
        ok = false;
    }
    /* A locale that was compiled for the hunt is needed for as long as the match. */
    if (search->pinned.locale.folder != NULL &&
        match->conditions.locale.folder == search->pinned.locale.folder) {
        match->conditions.locale.folder =
            rtk_finding_copy(&match->store, search->pinned.locale.folder);
    }
    rtk_pinned_run_free(&search->pinned);
    return ok;
}

static bool try_machine(match_search *search, const rtk_launch *program)
{
    rtk_reproduction *match = search->match;
    rtk_conditions theirs = search->options->base;
    rtk_conditions_of_machine(&theirs, search->header.facts);
    search->hunt.program = program;
    rtk_pins_init(&match->pins, program);
    match->conditions = search->options->base;
    if (!try_conditions(search, &match->conditions, &search->best)) {
        return false;
    }
    match->is_found = search->best.matches;
    const try_result first = search->best;
    if (!match->is_found && conditions_differ(&theirs, &match->conditions) &&
        !try_to_advance(search, &theirs)) {
        return false;
    }
    try_result again = first;
    if (!match->is_found && !try_conditions(search, &search->options->base, &again)) {
        return false;
    }
    match->is_unstable = again.frame != first.frame || again.checksum != first.checksum;
    return true;
}

/* Gives up each condition that the match does not need. */
static bool reduce(match_search *search)
{
    rtk_reproduction *match = search->match;
    const rtk_conditions *base = &search->options->base;
    for (rtk_variation each = RTK_VARY_NOTHING; each < RTK_VARY_COUNT; each++) {
        rtk_conditions fewer = match->conditions;
        try_result result = {0};
        rtk_conditions_copy(&fewer, base, each);
        if (rtk_conditions_differ_in(&match->conditions, base, each) &&
            conditions_differ(&fewer, base) && !try_conditions(search, &fewer, &result)) {
            return false;
        }
        match->conditions = result.matches ? fewer : match->conditions;
    }
    return true;
}

/* Every program on the player's machine, before any under all the experiments. The first program
 * comes last then, so that it is the one described if none matches. */
static bool search_programs(match_search *search)
{
    const rtk_reproduce_options *options = search->options;
    rtk_reproduction *match = search->match;
    bool ok = true;
    for (size_t i = 0;
         ok && !match->is_found && options->other_count > 0 && i <= options->other_count; i++) {
        ok = try_machine(search, i == 0 ? options->hunt.program : &options->other_programs[i - 1]);
    }
    for (size_t i = options->other_count + 1; ok && !match->is_found && i-- > 0;) {
        ok =
            try_machine(search, i == 0 ? options->hunt.program : &options->other_programs[i - 1]) &&
            (match->is_found || match->is_unstable || try_experiments(search));
    }
    match->first_bad_frame = search->best.frame;
    return ok && (!match->is_found || reduce(search));
}

bool rtk_reproduce(const rtk_reproduce_options *options, rtk_reproduction *match, rtk_error *error)
{
    const rtk_named_log named = {options->hunt.log, options->hunt.log_name};
    memset(match, 0, sizeof *match);
    match_search *search = rtk_allocate(NULL, sizeof *search);
    if (search == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    search->options = options;
    search->match = match;
    search->error = error;
    search->hunt = options->hunt;
    search->control = (rtk_control){.timeout_seconds = options->hunt.timeout_seconds,
                                    .idle_seconds = options->hunt.idle_seconds};
    rtk_log *log = rtk_named_log_open(named, error);
    bool ok = log != NULL &&
              rtk_log_range_read(&search->range, named, &options->hunt.compare, error) &&
              (search->range.level != RETICK_LEVEL_INPUTS ||
               RTK_FAIL(error, RETICK_ERROR_MISUSE, "%s has no checksums to match", named.name));
    if (ok) {
        search->header = rtk_log_describe(log)->header;
        ok = search_programs(search) && rtk_finding_check(&match->store, error);
    }
    rtk_log_close(log);
    rtk_release(NULL, search);
    return ok;
}

void rtk_reproduction_free(rtk_reproduction *match)
{
    rtk_finding_free(&match->store);
    rtk_scratch_close(&match->scratch);
}

static void name_sides(rtk_finding *finding, const rtk_conditioned_side sides[RTK_SIDES])
{
    for (size_t side = 0; side < RTK_SIDES; side++) {
        rtk_buffer command = {0};
        if (sides[side].conditions != NULL) {
            rtk_put_pinned_command(&command, sides[side].pins, sides[side].conditions);
            finding->sides[side].name = rtk_finding_copy(finding, rtk_buffer_string(&command));
        }
        rtk_buffer_free(&command);
    }
    for (rtk_variation each = RTK_VARY_COUNT;
         sides[RTK_LEFT].conditions != NULL && each-- > RTK_VARY_NOTHING;) {
        if (rtk_conditions_differ_in(sides[RTK_LEFT].conditions, sides[RTK_RIGHT].conditions,
                                     each)) {
            finding->cause = rtk_experiment_defs[each].cause;
        }
    }
    if (finding->cause != RTK_CAUSE_NONE && finding->result == RTK_DIVERGED) {
        finding->next_step = rtk_cause_advice(finding->cause);
        finding->narrow_command = NULL;
    }
}

bool rtk_bisect_conditions(const rtk_hunt_options *options,
                           const rtk_conditioned_side sides[RTK_SIDES], rtk_bisection *bisection,
                           rtk_error *error)
{
    static const char *const names[RTK_SIDES] = {"the left side", "the right side"};
    rtk_staged_run staged[RTK_SIDES] = {0};
    rtk_bisect_options chosen = {.log = options->log,
                                 .log_name = options->log_name,
                                 .compare = options->compare,
                                 .control = {.timeout_seconds = options->timeout_seconds},
                                 .depth =
                                     options->no_root ? RTK_BISECT_TO_LINE : RTK_BISECT_TO_ROOT,
                                 .root_seconds = options->root_seconds,
                                 .no_snapshots = true,
                                 .source_root = options->source_root};
    bool ok = true;
    memset(bisection, 0, sizeof *bisection);
    for (uint32_t side = 0; side < RTK_SIDES; side++) {
        const rtk_conditions *conditions = sides[side].conditions;
        chosen.sides[side] = conditions != NULL ? &staged[side].launch : &sides[side].pins->program;
        ok =
            ok && (conditions == NULL || rtk_staged_run_init(&staged[side], sides[side].pins,
                                                             conditions, names[side], side, error));
    }
    ok = ok && rtk_bisect(&chosen, bisection, error);
    if (ok) {
        name_sides(&bisection->finding, sides);
    }
    rtk_staged_run_free(&staged[RTK_LEFT]);
    rtk_staged_run_free(&staged[RTK_RIGHT]);
    return ok;
}
