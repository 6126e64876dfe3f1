/* Re-runs both sides with the tracer loaded, and checks each against its first run.
 *
 * Addresses are fixed, so that a cell lies at one address in every re-run. If a side then does not
 * repeat its checksums, the desync hangs on chance or on where things lie. One run of each side is
 * then traced from its start, as the first runs were made, until two of them show the desync. */
#include "replay/root/search.h"

#include "replay/remote/copies.h"
#include "replay/run/runner.h"
#include "support/text/escape.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_WHOLE_RUNS = 12, VARIABLE_COUNT = 4, RARELY = 1 << 30 };

static const uint64_t max_log_bytes = (uint64_t)4 << 30;

/* What one side is run with. */
typedef struct traced_side {
    rtk_launch launch;
    rtk_path plan;
    rtk_path steps;
    rtk_buffer variables[VARIABLE_COUNT];
    RTK_LIST(const char *) environment;
} traced_side;

static const char preload_setting[] = "LD_PRELOAD=";

/* The tracer comes first among what the side preloads, so that it sees the others' allocators. */
static bool set_environment(const rtk_search *search, uint32_t side, traced_side *traced)
{
    const char *preloaded = getenv("LD_PRELOAD");
    char request[RTK_WATCH_REQUEST_SIZE];
    bool is_set = rtk_watch_request_format(&search->start->cells[side], request);
    for (const char *const *entry = traced->launch.environment;
         is_set && entry != NULL && *entry != NULL; entry++) {
        preloaded = strncmp(*entry, preload_setting, strlen(preload_setting)) == 0
                        ? *entry + strlen(preload_setting)
                        : preloaded;
        is_set = RTK_LIST_ADD(&traced->environment, *entry);
    }
    rtk_put_format(&traced->variables[0], "%s%s%s%s", preload_setting, search->tracer.text,
                   preloaded != NULL ? ":" : "", preloaded != NULL ? preloaded : "");
    rtk_put_format(&traced->variables[1], RTK_VARIABLE_PLAN "=%s", traced->plan.text);
    rtk_put_format(&traced->variables[2], RTK_VARIABLE_TRACER "=%s", request);
    /* A first call through the dynamic linker is thousands of steps that have no partner. */
    rtk_put_string(&traced->variables[3], "LD_BIND_NOW=1");
    for (uint32_t i = 0; is_set && i < VARIABLE_COUNT - (uint32_t)search->binds_lazily; i++) {
        is_set = RTK_LIST_ADD(&traced->environment, rtk_buffer_string(&traced->variables[i])) &&
                 !traced->variables[i].failed;
    }
    is_set = is_set && RTK_LIST_ADD(&traced->environment, NULL);
    traced->launch.environment = traced->environment.items;
    return is_set;
}

static bool prepare_side(rtk_search *search, uint32_t side, rtk_tracer_plan *plan,
                         traced_side *traced, rtk_error *error)
{
    const rtk_root_query *query = search->query;
    const rtk_process_setup fixed = {.fixed_addresses = true};
    rtk_error ignored;
    traced->launch = *query->sides[side];
    traced->launch.setup.fixed_addresses |=
        !search->is_whole_run && rtk_process_setup_works(&fixed, &ignored);
    rtk_scratch_name(query->scratch, ".plan", &traced->plan);
    snprintf(traced->steps.text, sizeof traced->steps.text, "%.*s" RTK_STEPS_SUFFIX,
             (int)(sizeof traced->steps.text - sizeof RTK_STEPS_SUFFIX), traced->plan.text);
    plan->format = RTK_STEP_FORMAT;
    plan->max_bytes = max_log_bytes;
    snprintf(plan->program, sizeof plan->program, "%s", query->programs[side]);
    FILE *file = rtk_file_open(traced->plan.text, "wb", error);
    if (file == NULL) {
        return false;
    }
    const bool is_written = fwrite(plan, sizeof *plan, 1, file) == 1;
    if (fclose(file) != 0 || !is_written) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "%s could not be written", traced->plan.text);
    }
    return set_environment(search, side, traced) || RTK_FAIL_MEMORY(error);
}

/* Only the frame in question and the one before it are checksummed, since that is traced too. */
static rtk_recorder_env env_of(const rtk_root_query *query, uint32_t side)
{
    rtk_recorder_env env = query->envs[side];
    env.record = NULL;
    env.level = RETICK_LEVEL_CHECKSUMS;
    env.every = RARELY;
    env.unbuffered = true;
    env.dump_from = query->frame - 1;
    env.dump_to = query->frame;
    env.stop_after = query->stop_after;
    env.probe_frame = RTK_NO_FRAME;
    return env;
}

static void release_side(traced_side *traced)
{
    rtk_file_remove(traced->steps.text); /* its mapping keeps it */
    for (uint32_t i = 0; i < VARIABLE_COUNT; i++) {
        rtk_buffer_free(&traced->variables[i]);
    }
    rtk_release(NULL, traced->environment.items);
}

bool rtk_run_with_tracer(rtk_search *search, uint32_t side, rtk_tracer_plan *plan,
                         rtk_attendant *attend, void *user, rtk_error *error)
{
    const rtk_recorder_env env = env_of(search->query, side);
    traced_side traced = {.launch = {0}};
    bool ok = prepare_side(search, side, plan, &traced, error);
    if (ok) {
        rtk_run run;
        rtk_run_start(&run, &traced.launch, &env, &search->control, search->query->scratch);
        ok = attend(&run, traced.steps.text, user, error);
        rtk_run_stop(&run);
    }
    release_side(&traced);
    return ok;
}

typedef enum attempt { ATTEMPT_FAILED, ATTEMPT_UNREPEATED, ATTEMPT_GOOD } attempt;

static bool check_ending(const rtk_step_log *log, bool wants_steps, rtk_error *error)
{
    if (log->ticks.count < 2) {
        return RTK_FAIL(
            error, RETICK_ERROR_REPLAY,
            "its libretick does not report to the tracer; link it with release 1.1 or later");
    }
    if (log->end == NULL) {
        return !wants_steps || RTK_FAIL(error, RETICK_ERROR_REPLAY, "it never came to the frame");
    }
    switch (log->end->ending) {
    case RTK_TRACE_WHOLE:
        return true;
    case RTK_TRACE_TOO_LONG:
        return RTK_FAIL(error, RETICK_ERROR_LIMIT,
                        "the steps to be traced are past the limit of %" PRIu64 " GiB",
                        max_log_bytes >> 30);
    case RTK_TRACE_UNKNOWN_INSTRUCTION:
        return RTK_FAIL(error, RETICK_ERROR_LIMIT,
                        "the instruction at 0x%" PRIx64 " is one that the tracer cannot run",
                        log->end->address);
    case RTK_TRACE_ESCAPED:
        return RTK_FAIL(error, RETICK_ERROR_LIMIT,
                        "it left the tracer, as by a jump out of a signal handler");
    default:
        return RTK_FAIL(error, RETICK_ERROR_LIMIT,
                        "the tracer ran out of room for code, threads or its log");
    }
}

/* Runs that are never alike need only agree with the first ones up to the frame. */
static attempt judge_side(rtk_search *search, uint32_t side, const rtk_run *run, bool may_vary,
                          rtk_error *error)
{
    const rtk_root_query *query = search->query;
    int64_t unrepeated = RTK_NO_FRAME;
    if (rtk_run_failed(&run->report)) {
        *error = run->report.error;
        return search->binds_lazily || run->report.outcome == RTK_RUN_CANCELLED ||
                       run->report.outcome == RTK_RUN_TIMED_OUT
                   ? ATTEMPT_FAILED
                   : ATTEMPT_UNREPEATED;
    }
    if (!rtk_first_unrepeated(query->first_logs[side], run->log.text, query->compare, &unrepeated,
                              error)) {
        return ATTEMPT_FAILED;
    }
    if (unrepeated == RTK_NO_FRAME || (may_vary && unrepeated >= query->frame)) {
        return ATTEMPT_GOOD;
    }
    rtk_error_set(error, RETICK_ERROR_REPLAY,
                  "it does not repeat its first run in frame %" PRId64 " when it is traced",
                  unrepeated);
    return ATTEMPT_UNREPEATED;
}

static attempt open_side(rtk_search *search, const traced_side *traced, const rtk_run *run,
                         bool wants_steps, rtk_step_log *log, rtk_error *error)
{
    if (rtk_path_kind_of(traced->steps.text) != RTK_PATH_FILE) {
        rtk_error_set(error, RETICK_ERROR_REPLAY,
                      "the tracer could not be loaded into it. It must be a dynamically linked "
                      "x86-64 program, whose launcher keeps LD_PRELOAD");
        return ATTEMPT_FAILED;
    }
    rtk_path folder;
    const rtk_path *copies = rtk_remote_folder(run->log.text, &folder) ? &folder : NULL;
    return rtk_step_log_open(log, traced->steps.text, copies, &search->files, error) &&
                   check_ending(log, wants_steps, error)
               ? ATTEMPT_GOOD
               : ATTEMPT_FAILED;
}

static attempt judge_runs(rtk_search *search, const rtk_runner *runner, const traced_side sides[2],
                          bool wants_steps, bool may_vary, rtk_log_pair *pair, rtk_error *error)
{
    int64_t frame = search->query->frame;
    for (uint32_t i = 0; i < 4; i++) {
        const uint32_t side = i % 2;
        const attempt result = i < 2
                                   ? judge_side(search, side, &runner->runs[side], may_vary, error)
                                   : open_side(search, &sides[side], &runner->runs[side],
                                               wants_steps, &pair->logs[side], error);
        if (result != ATTEMPT_GOOD) {
            rtk_error_prefix(error, "%s could not be traced", rtk_launch_name(&sides[side].launch));
            return result;
        }
        if (i == 1 && may_vary &&
            rtk_first_unrepeated(runner->runs[0].log.text, runner->runs[1].log.text,
                                 search->query->compare, &frame, error) &&
            frame != search->query->frame) {
            rtk_error_set(error, RETICK_ERROR_REPLAY,
                          "the desync did not come back in %d traced runs of each side",
                          MAX_WHOLE_RUNS);
            return ATTEMPT_UNREPEATED;
        }
    }
    return ATTEMPT_GOOD;
}

static attempt run_once(rtk_search *search, rtk_tracer_plan plans[2], int64_t frame, bool may_vary,
                        rtk_log_pair *pair, rtk_error *error)
{
    const rtk_root_query *query = search->query;
    const rtk_log_range range = {.last_frame = query->stop_after,
                                 .last_required_frame = query->frame,
                                 .stop_after = RTK_NO_FRAME};
    traced_side sides[2] = {{.launch = {0}}, {.launch = {0}}};
    rtk_runner runner = {.sides = {&sides[0].launch, &sides[1].launch},
                         .env = {env_of(query, 0), env_of(query, 1)},
                         .range = &range,
                         .compare = query->compare,
                         .control = &search->control,
                         .scratch = query->scratch,
                         .progress = rtk_bisect_progress_of(RTK_STAGE_ROOT, frame, query->frame),
                         .range_suffices = true};
    attempt result = ATTEMPT_FAILED;
    if (prepare_side(search, 0, &plans[0], &sides[0], error) &&
        prepare_side(search, 1, &plans[1], &sides[1], error)) {
        rtk_runner_run(&runner, NULL, error); /* each side is judged by its own report */
        result = judge_runs(search, &runner, sides,
                            plans[0].by_frame || plans[0].first_tick != RTK_NO_TICK, may_vary, pair,
                            error);
    }
    for (uint32_t side = 0; side < 2; side++) {
        release_side(&sides[side]);
    }
    return result;
}

static bool has_same_ticks(const rtk_search *search, const rtk_log_pair *pair)
{
    const rtk_log_pair *first = search->pairs.count > 0 ? search->pairs.items[0] : pair;
    return pair->logs[0].ticks.count == first->logs[0].ticks.count &&
           pair->logs[1].ticks.count == first->logs[1].ticks.count;
}

/* `frame` is the one that the search has come to. */
static rtk_log_pair *run_plans(rtk_search *search, rtk_tracer_plan plans[2], int64_t frame)
{
    rtk_log_pair *pair = rtk_allocate(NULL, sizeof *pair);
    rtk_error error = {RETICK_ERROR_MEMORY, "the search ran out of memory"};
    attempt result =
        pair != NULL ? run_once(search, plans, frame, false, pair, &error) : ATTEMPT_FAILED;
    if (result == ATTEMPT_UNREPEATED && !search->binds_lazily && search->pairs.count == 0) {
        search->binds_lazily = true;
        result = run_once(search, plans, frame, false, pair, &error);
    }
    for (uint32_t i = 1; result == ATTEMPT_UNREPEATED && search->is_whole_run && i < MAX_WHOLE_RUNS;
         i++) {
        result = run_once(search, plans, frame, true, pair, &error);
    }
    if (result == ATTEMPT_GOOD && has_same_ticks(search, pair) && rtk_log_pair_align(pair) &&
        RTK_LIST_ADD(&search->pairs, pair)) {
        return pair;
    }
    if (result == ATTEMPT_UNREPEATED && !search->has_turned_back) {
        search->is_whole_run = search->binds_lazily = true;
        search->leads.count = 0;
    }
    if (!search->is_stopped) {
        rtk_search_give_up(
            search, "%s",
            result != ATTEMPT_GOOD
                ? error.message
                : "the sides do not roll back alike from run to run, or memory ran out");
    }
    if (pair != NULL) {
        rtk_log_pair_free(pair);
        rtk_release(NULL, pair);
    }
    return NULL;
}

/* The tick whose state the log keeps for a frame is the last that ran it. */
static uint32_t last_tick_of(const rtk_step_log *log, int64_t frame)
{
    uint32_t tick = (uint32_t)log->ticks.count - 1;
    while (tick > RTK_SETUP_TICK && log->ticks.items[tick].frame != frame) {
        tick--;
    }
    return tick;
}

/* Ticks are not known before a first run, so it traces the first that begins the frame. A trace
 * that was made between two frames counts for the second, but lies in the tick of the first. */
rtk_log_pair *rtk_trace_start(rtk_search *search)
{
    const int64_t frame = search->query->frame;
    const uint32_t ticks_before = search->start->cells[0].table[0] == '\0';
    rtk_tracer_plan plans[2] = {
        {.first_tick = RTK_NO_TICK, .by_frame = true, .frame = frame, .until_captured = true}};
    if (search->is_whole_run) {
        plans[0].first_tick = RTK_SETUP_TICK;
    }
    plans[1] = plans[0];
    rtk_log_pair *pair = run_plans(search, plans, frame);
    if (pair == NULL) {
        return NULL;
    }
    const uint32_t last[2] = {last_tick_of(&pair->logs[0], frame),
                              last_tick_of(&pair->logs[1], frame)};
    if (last[0] == pair->logs[0].last_tick && last[1] == pair->logs[1].last_tick &&
        (ticks_before == 0 || search->is_whole_run)) {
        return pair;
    }
    size_t first = search->is_whole_run ? 0 : pair->tick_indexes[0][last[0]] - ticks_before;
    while (pair->ticks.items[first].ticks[0] == RTK_NO_TICK ||
           pair->ticks.items[first].ticks[1] == RTK_NO_TICK) {
        first--;
    }
    for (uint32_t side = 0; side < 2; side++) {
        plans[side] = (rtk_tracer_plan){.first_tick = pair->ticks.items[first].ticks[side],
                                        .last_tick = last[side],
                                        .until_captured = true};
    }
    return run_plans(search, plans, frame);
}

rtk_log_pair *rtk_trace_ticks(rtk_search *search, const rtk_log_pair *known, size_t first,
                              size_t last)
{
    rtk_tracer_plan plans[2];
    for (uint32_t side = 0; side < 2; side++) {
        size_t index = last;
        while (known->ticks.items[index].ticks[side] == RTK_NO_TICK) {
            index--;
        }
        plans[side] = (rtk_tracer_plan){.first_tick = known->ticks.items[first].ticks[side],
                                        .last_tick = known->ticks.items[index].ticks[side]};
    }
    return run_plans(search, plans, known->logs[0].ticks.items[plans[0].last_tick].frame);
}

rtk_log_pair *rtk_survey_cell(rtk_search *search, const rtk_location where[2])
{
    rtk_tracer_plan plans[2];
    for (uint32_t side = 0; side < 2; side++) {
        plans[side] = (rtk_tracer_plan){.first_tick = RTK_NO_TICK};
        plans[side].surveyed = (rtk_surveyed){
            where[side].is_memory ? where[side].start : rtk_location_register(where[side]),
            (uint32_t)where[side].size, !where[side].is_memory};
    }
    return run_plans(search, plans, search->query->frame);
}
