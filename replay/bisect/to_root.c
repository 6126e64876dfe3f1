/* From the frame to the root: sets up the search, at a later frame if the difference healed. */
#include "replay/bisect/steps.h"

#include "diff/finding/chain_text.h"
#include "replay/bisect/root_starts.h"

#include <inttypes.h>

enum { MAX_RELAPSES = 256 };

const char *rtk_tracing_obstacle(const rtk_probe_log *log, const char *name, rtk_finding *finding)
{
    if (log->log == NULL) {
        return rtk_finding_format(finding, "%s has no dump of the frame", name);
    }
    if (log->modules.count == 0 || log->modules.is_windows) {
        return rtk_finding_format(
            finding, "%s is not a native program on Linux with glibc, so it cannot be traced",
            name);
    }
    if (log->modules.lacks_tracer) {
        return rtk_finding_format(
            finding,
            "%s runs on another machine, where it can be traced only if retick " RETICK_VERSION
            " for x86-64 Linux is installed",
            name);
    }
    if (rtk_modules_include(&log->modules, "libasan") ||
        rtk_modules_include(&log->modules, "libtsan")) {
        return rtk_finding_format(
            finding, "%s was built with a sanitizer, which the tracer cannot be loaded beside",
            name);
    }
    return NULL;
}

/* A side may roll back by itself, though the game that made the log did not. */
static bool rolls_back(const rtk_bisection *shown)
{
    bool does = shown->range.has_rollbacks;
    for (size_t side = 0; side < RTK_SIDES; side++) {
        rtk_error ignored;
        rtk_frame last;
        rtk_log *log = rtk_log_open(shown->checksum_logs[side].text, &ignored);
        const rtk_log_info *info = log != NULL ? rtk_log_describe(log) : NULL;
        does |= log != NULL &&
                rtk_frame_find(log, info->last_frame, &last, &ignored) == RTK_FOUND &&
                last.serial > (uint64_t)(info->last_frame - info->first_frame + 1);
        rtk_log_close(log);
    }
    return does;
}

/* `shown` is the bisection whose difference is followed, and `finding` gets the chain. */
static void search(rtk_bisection *shown, double seconds, rtk_finding *finding)
{
    const rtk_divergence *first = &shown->finding.first;
    rtk_probe_log logs[RTK_SIDES] = {{0}, {0}};
    rtk_root_query query = {.compare = &shown->options.compare,
                            .frame = first->frame,
                            .stop_after = rolls_back(shown) ? shown->reruns[RTK_LEFT].env.stop_after
                                                            : first->frame,
                            .suspect = shown->query.suspect,
                            .source_root = shown->options.source_root,
                            .seconds = seconds,
                            .control = &shown->options.control,
                            .scratch = &shown->scratch};
    const char *obstacle = NULL;
    for (size_t side = 0; side < RTK_SIDES && obstacle == NULL; side++) {
        rtk_error error;
        query.sides[side] = shown->options.sides[side];
        query.envs[side] = shown->reruns[side].first_env;
        query.first_logs[side] =
            shown->unstable[side] ? shown->dump_logs[side].text : shown->checksum_logs[side].text;
        obstacle =
            rtk_probe_log_init(&logs[side], shown->dump_logs[side].text, first->frame, &error)
                ? rtk_tracing_obstacle(&logs[side], rtk_launch_name(query.sides[side]), finding)
                : rtk_finding_copy(finding, error.message);
        query.programs[side] = obstacle == NULL ? logs[side].modules.items[0].own_path : NULL;
    }
    if (obstacle == NULL) {
        rtk_choose_root_starts(&query, logs, first, finding);
        obstacle = query.start_count == 0
                       ? "no cell, row or trace of the frame differs, so there is nothing to follow"
                       : NULL;
    }
    if (obstacle == NULL) {
        rtk_root_find(&query, finding);
    } else {
        finding->chain.no_root_reason = obstacle;
    }
    rtk_probe_log_free(&logs[RTK_LEFT]);
    rtk_probe_log_free(&logs[RTK_RIGHT]);
}

/* Runs both sides to the end. Returns the frame of the last difference that follows equal frames,
 * or RTK_NO_FRAME if the first never comes back. */
static int64_t find_last_relapse(rtk_bisection *bisection)
{
    rtk_runner runner = {
        .sides = {bisection->options.sides[RTK_LEFT], bisection->options.sides[RTK_RIGHT]},
        .env = {bisection->reruns[RTK_LEFT].first_env, bisection->reruns[RTK_RIGHT].first_env},
        .control = &bisection->options.control,
        .scratch = &bisection->scratch,
        .progress = rtk_bisect_progress_of(RTK_STAGE_CHECKSUMS, bisection->range.first_frame,
                                           bisection->range.last_frame)};
    rtk_compare_options options = bisection->options.compare;
    rtk_error ignored;
    int64_t relapse = RTK_NO_FRAME;
    rtk_runner_run(&runner, NULL, &ignored); /* a side that fails is compared as far as it went */
    options.has_from = true;
    options.from = bisection->finding.healed_frame;
    for (uint32_t i = 0; i < MAX_RELAPSES && options.from != RTK_NO_FRAME; i++) {
        rtk_finding later;
        const bool differs =
            rtk_named_logs_compare((rtk_named_log){runner.runs[RTK_LEFT].log.text, NULL},
                                   (rtk_named_log){runner.runs[RTK_RIGHT].log.text, NULL}, &options,
                                   &later, &ignored) &&
            later.result == RTK_DIVERGED && later.first.missing_side == RTK_NO_SIDE;
        options.from = differs ? later.healed_frame : RTK_NO_FRAME;
        relapse = differs && later.healed_frame == RTK_NO_FRAME ? later.first.frame : relapse;
        rtk_finding_free(&later);
    }
    return relapse;
}

/* True if a later difference lasts, and was the one followed. */
static bool search_lasting(rtk_bisection *bisection, double seconds)
{
    const int64_t frame = bisection->finding.healed_frame != RTK_NO_FRAME
                              ? find_last_relapse(bisection)
                              : RTK_NO_FRAME;
    rtk_bisection *lasting = frame != RTK_NO_FRAME ? rtk_allocate(NULL, sizeof *lasting) : NULL;
    if (lasting == NULL) {
        return false;
    }
    rtk_bisect_options options = bisection->options;
    rtk_error ignored;
    options.depth = RTK_BISECT_TO_LINE;
    options.no_snapshots = true;
    options.unwatched = false;
    options.compare.has_from = true;
    options.compare.from = frame - 1;
    const bool is_found = rtk_bisect(&options, lasting, &ignored) &&
                          lasting->finding.first.frame == frame && lasting->query.scratch != NULL;
    if (is_found) {
        search(lasting, seconds, &bisection->finding);
        rtk_finding_note(&bisection->finding,
                         "the first difference healed, so the chain is that of the one that lasts, "
                         "from frame %" PRId64,
                         frame);
    }
    rtk_bisection_free(lasting);
    rtk_release(NULL, lasting);
    return is_found;
}

/* A store that the compiler merged from several lines has none, but the steps show the way taken.
 */
static void lend_line(rtk_finding *finding)
{
    const rtk_first_site *site = &finding->first.site;
    rtk_call *write = site->stack.depth > 0 ? (rtk_call *)site->stack.calls : NULL;
    const rtk_chain_step *step = &finding->chain.steps[0];
    if (write != NULL && write->line == 0 && write->function != NULL &&
        finding->chain.step_count > 0 && step->action == RTK_CHAIN_WROTE &&
        step->frame == finding->first.frame && step->stack.calls[0].function != NULL &&
        strcmp(write->function, step->stack.calls[0].function) == 0 &&
        (step->side == RTK_ON_BOTH || step->side == (rtk_chain_side)site->side)) {
        write->file = step->stack.calls[0].file;
        write->line = step->stack.calls[0].line;
    }
}

/* A game's own allocator is only code to the search, which follows what the slot's last user left
 * in it. But the watchpoints saw that the row was new and that nothing set the cell. */
static void blame_new_row(rtk_finding *finding)
{
    const rtk_divergence *first = &finding->first;
    rtk_root *root = &finding->chain.root;
    const rtk_first_site *site = &first->site;
    if (site->kind != RTK_WRITE_NEVER_INITIALISED || site->cell == NULL || site->stack.depth == 0 ||
        site->stack.calls[0].line == 0 || root->kind == RTK_ROOT_UNINITIALISED ||
        finding->chain.frame != first->frame || !finding->chain.was_searched) {
        return;
    }
    *root = (rtk_root){.kind = RTK_ROOT_UNINITIALISED,
                       .is_sure = true,
                       .side = RTK_ON_BOTH,
                       .frame = first->frame,
                       .stack = site->stack,
                       .excerpt = site->excerpt,
                       .name = site->cell->field};
    finding->chain.step_count = finding->chain.step_count > 0;
    finding->chain.no_root_reason = NULL;
}

void rtk_bisection_find_root(rtk_bisection *bisection, bool is_probed)
{
    const rtk_bisect_options *options = &bisection->options;
    const double seconds = options->root_seconds > 0 ? options->root_seconds : RTK_ROOT_SECONDS;
    rtk_finding *finding = &bisection->finding;
    if (!is_probed) {
        finding->chain.no_root_reason =
            "no re-run showed the difference in one frame, so there is nothing to follow";
        return;
    }
    if (bisection->managed_language != NULL) {
        finding->chain.no_root_reason =
            rtk_finding_format(finding, "the search follows machine code, and cannot see into %s",
                               bisection->managed_language);
        return;
    }
    if (options->before_root != NULL) {
        options->before_root(finding, options->before_root_user);
    }
    if (!search_lasting(bisection, seconds)) {
        search(bisection, seconds, finding);
    }
    lend_line(finding);
    blame_new_row(finding);
    /* What was guessed from the symptoms gives way to what was seen. */
    if (finding->chain.root.kind != RTK_ROOT_NONE) {
        finding->next_step = rtk_root_advice(&finding->chain.root);
    }
}
