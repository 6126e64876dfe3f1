/* A plain run is compared with one that has another clock, other addresses, other entropy and
 * other bytes in its new heap blocks. Usually they agree, and that is all.
 *
 * A slot that differs is taken for noise only if every test says so. It must not have started as
 * the same non-zero value in both runs, or have first changed alike, as a position that goes astray
 * has. The tick must not compute it from a seed or from unset bytes. And when it is perturbed
 * before each tick of a run that otherwise repeats exactly, no other slot may change. */
#include "replay/attach/noise.h"

#include "replay/attach/plan.h"

#include <assert.h>

enum { MAX_SEARCHES = 2, MAX_PERTURBED_RUNS = 24, PATIENCE_FACTOR = 10 };

static const double patience_seconds = 10;
static const rtk_survey_setup plain_setup = {.fill = RTK_FILL_ZERO};
static const rtk_survey_setup pinned_setup = {.fill = RTK_FILL_PATTERN, .seed = 1};

static void start_survey(const rtk_noise_search *search, rtk_survey_run *run,
                         rtk_survey_setup setup, const rtk_control *control)
{
    rtk_recorder_env env = search->env;
    rtk_survey_prepare(run, search->launch, setup, &env, search->scratch);
    rtk_run_start(&run->run, &run->launch, &env, control, search->scratch);
}

/* A run that was tampered with may well crash or hang, so it has a limit of its own. */
static rtk_control patient_control(const rtk_noise_search *search)
{
    rtk_control control = search->control != NULL ? *search->control : (rtk_control){0};
    control.timeout_seconds = search->patience;
    return control;
}

static bool finish_survey(rtk_survey_run *run, rtk_globals_survey *survey, rtk_error *error)
{
    rtk_runs_finish(&run->run, 1);
    if (run->run.report.outcome == RTK_RUN_CANCELLED) {
        *error = run->run.report.error;
        return false;
    }
    return rtk_survey_read(survey, run, error);
}

static bool survey_once(const rtk_noise_search *search, rtk_survey_setup setup,
                        rtk_globals_survey *survey, rtk_error *error)
{
    const rtk_control control = patient_control(search);
    rtk_survey_run *run = rtk_allocate(NULL, sizeof *run);
    if (run == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    start_survey(search, run, setup, &control);
    const bool is_read = finish_survey(run, survey, error);
    rtk_release(NULL, run);
    return is_read;
}

static bool differs(const rtk_globals_survey *one, const rtk_globals_survey *other,
                    const char *name)
{
    const rtk_surveyed_slot *slots[2] = {rtk_survey_find(one, name), rtk_survey_find(other, name)};
    return slots[0] == NULL || slots[1] == NULL ? slots[0] != slots[1]
                                                : slots[0]->hash != slots[1]->hash;
}

static const char *name_of(const rtk_noise_search *search, size_t slot)
{
    return search->natural.slots.items[slot].name;
}

/* Returns whether they differ. */
static bool compare_first_runs(rtk_noise_search *search)
{
    bool has_difference = false;
    for (size_t i = 0; i < search->natural.slots.count; i++) {
        const rtk_surveyed_slot *slot = &search->natural.slots.items[i];
        const rtk_surveyed_slot *other = rtk_survey_find(&search->pinned, slot->name);
        if (other != NULL && other->hash == slot->hash) {
            continue;
        }
        const bool went_astray =
            other == NULL || (slot->start != 0 && slot->start == other->start) ||
            (slot->first_change != 0 && slot->first_change == other->first_change);
        search->verdicts[i] = went_astray ? RTK_SLOT_UNSTABLE : RTK_SLOT_NOISE;
        has_difference = true;
    }
    return has_difference;
}

/* What differs even between two pinned runs, such as a process id or a cycle count, cannot be
 * tested. It is noise only if the tick changes at most that one slot. */
static bool find_unrepeatable(rtk_noise_search *search, rtk_error *error)
{
    size_t count = 0;
    bool is_changed = false;
    if (!survey_once(search, pinned_setup, &search->other, error)) {
        return false;
    }
    for (size_t i = 0; i < search->natural.slots.count; i++) {
        search->is_unrepeatable[i] = differs(&search->pinned, &search->other, name_of(search, i));
        count += search->is_unrepeatable[i];
        is_changed |=
            search->is_unrepeatable[i] && search->natural.slots.items[i].first_change != 0;
    }
    for (size_t i = 0; i < search->natural.slots.count; i++) {
        if (search->is_unrepeatable[i] && count > 1 && is_changed) {
            search->verdicts[i] = RTK_SLOT_UNSTABLE;
        }
    }
    return true;
}

/* Keeps what the tick computes from whatever this set-up changes. */
static bool keep_dependents(rtk_noise_search *search, rtk_survey_setup setup, bool *has_any,
                            rtk_error *error)
{
    if (!survey_once(search, setup, &search->other, error)) {
        return false;
    }
    for (size_t i = 0; i < search->natural.slots.count; i++) {
        const rtk_surveyed_slot *pinned = rtk_survey_find(&search->pinned, name_of(search, i));
        const bool changes = search->natural.slots.items[i].first_change != 0 ||
                             (pinned != NULL && pinned->first_change != 0);
        if (!search->is_unrepeatable[i] && changes &&
            differs(&search->pinned, &search->other, name_of(search, i))) {
            search->verdicts[i] = RTK_SLOT_UNSTABLE;
            *has_any = true;
        }
    }
    return true;
}

static bool is_testable(const rtk_noise_search *search, size_t slot)
{
    return search->verdicts[slot] == RTK_SLOT_NOISE && !search->is_unrepeatable[slot];
}

static bool run_perturbed(rtk_noise_search *search, const size_t *slots, size_t count,
                          rtk_error *error)
{
    rtk_survey_setup setup = pinned_setup;
    setup.perturbed = rtk_scratch_path(search->scratch, "slots", error);
    FILE *file = setup.perturbed != NULL ? rtk_file_open(setup.perturbed, "wb", error) : NULL;
    if (file == NULL) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        fprintf(file, "\n%s\n", name_of(search, slots[i]));
    }
    search->runs++;
    return (fclose(file) == 0 ||
            RTK_FAIL(error, RETICK_ERROR_IO, "%s could not be written", setup.perturbed)) &&
           survey_once(search, setup, &search->other, error);
}

static bool is_affected(const rtk_noise_search *search, size_t slot)
{
    return !search->is_unrepeatable[slot] &&
           differs(&search->pinned, &search->other, name_of(search, slot));
}

/* Perturbs a group, and halves it until each slot that has an effect stands alone. A slot may
 * affect itself, as a running total does. */
static bool test_group(rtk_noise_search *search, const size_t *slots, size_t count,
                       rtk_error *error)
{
    const bool is_tested = search->runs < MAX_PERTURBED_RUNS;
    if (count == 0 || (is_tested && !run_perturbed(search, slots, count, error))) {
        return count == 0;
    }
    bool has_effect = !is_tested;
    for (size_t i = 0; i < search->natural.slots.count; i++) {
        has_effect |= is_affected(search, i) && (count > 1 || i != slots[0]);
    }
    if (has_effect && is_tested && count > 1) {
        return test_group(search, slots, count / 2, error) &&
               test_group(search, slots + count / 2, count - count / 2, error);
    }
    for (size_t i = 0; has_effect && i < count; i++) {
        search->verdicts[slots[i]] = RTK_SLOT_UNSTABLE;
    }
    for (size_t i = 0; has_effect && is_tested && i < search->natural.slots.count; i++) {
        if (search->verdicts[i] == RTK_SLOT_NOISE && is_affected(search, i)) {
            search->verdicts[i] = RTK_SLOT_UNSTABLE;
        }
    }
    return true;
}

static bool test_noise(rtk_noise_search *search, rtk_error *error)
{
    RTK_LIST(size_t) slots = {0};
    bool has_memory = true;
    for (size_t i = 0; i < search->natural.slots.count && has_memory; i++) {
        has_memory = !is_testable(search, i) || RTK_LIST_ADD(&slots, i);
    }
    const bool is_tested = (has_memory || RTK_FAIL_MEMORY(error)) &&
                           test_group(search, slots.items, slots.count, error);
    rtk_release(NULL, slots.items);
    return is_tested;
}

static bool judge(rtk_noise_search *search, rtk_error *error)
{
    const size_t count = search->natural.slots.count;
    search->verdicts = rtk_allocate(NULL, (count + 1) * sizeof *search->verdicts);
    search->is_unrepeatable = rtk_allocate(NULL, count + 1);
    if (search->verdicts == NULL || search->is_unrepeatable == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    /* A game that does not survive the pinned run has everything that differs kept. */
    if (search->pinned.frames != search->natural.frames) {
        search->reads_unset_heap = true;
        return true;
    }
    bool is_seeded = false;
    return !compare_first_runs(search) ||
           (find_unrepeatable(search, error) &&
            keep_dependents(search, (rtk_survey_setup){RTK_FILL_ZERO, 1, NULL},
                            &search->reads_unset_heap, error) &&
            keep_dependents(search, (rtk_survey_setup){RTK_FILL_PATTERN, 2, NULL}, &is_seeded,
                            error) &&
            test_noise(search, error));
}

/* Both programs at once. */
static bool survey_each(rtk_noise_search *searches, size_t count, bool is_pinned, rtk_error *error)
{
    rtk_survey_run *runs = rtk_allocate(NULL, count * sizeof *runs);
    rtk_control controls[MAX_SEARCHES];
    bool is_read = runs != NULL || RTK_FAIL_MEMORY(error);
    for (size_t i = 0; is_read && i < count; i++) {
        controls[i] = patient_control(&searches[i]);
        if (is_pinned || searches[i].natural.frames == 0) {
            start_survey(&searches[i], &runs[i], is_pinned ? pinned_setup : plain_setup,
                         is_pinned ? &controls[i] : searches[i].control);
        }
    }
    for (size_t i = 0; runs != NULL && i < count; i++) {
        rtk_noise_search *search = &searches[i];
        if (runs[i].run.launch == NULL) {
            continue;
        }
        is_read &= finish_survey(&runs[i], is_pinned ? &search->pinned : &search->natural, error);
        if (!is_pinned) {
            search->patience += PATIENCE_FACTOR * runs[i].run.report.seconds;
        }
        if (is_read && !is_pinned && search->natural.frames == 0) {
            search->failure = runs[i].run.report;
            is_read =
                RTK_FAIL(error, RETICK_ERROR_REPLAY, "%s ended before its first tick returned",
                         rtk_launch_name(search->launch));
            if (rtk_run_failed(&search->failure)) {
                *error = search->failure.error;
            }
        }
    }
    rtk_release(NULL, runs);
    return is_read;
}

bool rtk_noise_search_run(rtk_noise_search *searches, size_t count, rtk_error *error)
{
    assert(count <= MAX_SEARCHES);
    for (size_t i = 0; i < count; i++) {
        searches[i].patience = patience_seconds + PATIENCE_FACTOR * searches[i].natural_seconds;
    }
    bool is_done =
        survey_each(searches, count, false, error) && survey_each(searches, count, true, error);
    for (size_t i = 0; is_done && i < count; i++) {
        is_done = judge(&searches[i], error);
    }
    return is_done;
}

void rtk_noise_search_free(rtk_noise_search *search)
{
    rtk_survey_free(&search->natural);
    rtk_survey_free(&search->pinned);
    rtk_survey_free(&search->other);
    rtk_release(NULL, search->verdicts);
    rtk_release(NULL, search->is_unrepeatable);
}
