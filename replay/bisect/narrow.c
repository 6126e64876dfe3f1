/* From the frame to the phase, row and field: re-runs with dumps, and what to believe when a side
 * does not repeat itself. */
#include "replay/bisect/steps.h"

#include <inttypes.h>

/* An unstable side's first difference moves from run to run, so many frames around it are
 * dumped, several times over. */
enum { UNSTABLE_ATTEMPTS = 3, UNSTABLE_RADIUS = 128 };

/* On a long way to the window, a few checksums are enough to show that a side repeats itself. */
enum { LONG_WAY_FRAMES = 1000, LONG_WAY_EVERY = 64 };

typedef enum rerun_result {
    SEEN_NOTHING,   /* the re-runs agree with each other */
    SEEN_ELSEWHERE, /* they differ outside the window */
    SEEN_DUMPED     /* they differ in a dumped frame, and the finding is now theirs */
} rerun_result;

static int64_t least(int64_t one, int64_t other)
{
    return one < other ? one : other;
}

static rtk_named_log side_log(const rtk_bisection *bisection, size_t side, const rtk_path *path)
{
    return (rtk_named_log){path->text, rtk_launch_name(bisection->options.sides[side])};
}

static bool is_unstable(const rtk_bisection *bisection, size_t side)
{
    return bisection->reruns[side].unrepeated_frame != RTK_NO_FRAME;
}

static rtk_window window_around(rtk_bisection *bisection, int64_t frame, int64_t from, int64_t to)
{
    rtk_window window = {
        .from = from,
        .to = to,
        .needed = frame,
        .probe_frame = frame,
        .compare = &bisection->options.compare,
        .control = &bisection->options.control,
        .scratch = &bisection->scratch,
        .progress = rtk_bisect_progress_of(RTK_STAGE_DUMPS, bisection->range.first_frame, to)};
    window.progress.last_equal_frame = bisection->finding.first.last_equal_frame;
    window.progress.first_bad_frame = frame;
    return window;
}

static void adopt(rtk_bisection *bisection, rtk_finding *closer)
{
    if (closer->first.frame == bisection->finding.first.frame) {
        rtk_finding_take_extent(closer, &bisection->finding);
    }
    rtk_finding_free(&bisection->finding);
    bisection->finding = *closer;
}

/* Compares the re-runs where both ran: one may have started from a snapshot and the other not. */
static bool compare_reruns(rtk_bisection *bisection, const rtk_window *window, rtk_finding *finding,
                           rtk_error *error)
{
    rtk_compare_options options = bisection->options.compare;
    rtk_named_log logs[RTK_SIDES];
    rtk_finding_init(finding);
    for (size_t side = 0; side < RTK_SIDES; side++) {
        rtk_log_range range;
        logs[side] = side_log(bisection, side, &bisection->reruns[side].run.log);
        if (!rtk_log_range_read(&range, logs[side], NULL, error)) {
            return false;
        }
        const int64_t start = window->every > 0 ? window->from : range.first_frame;
        if (start > bisection->range.first_frame && (!options.has_from || start > options.from)) {
            options.has_from = true;
            options.from = start;
        }
    }
    return rtk_named_logs_compare(logs[RTK_LEFT], logs[RTK_RIGHT], &options, finding, error);
}

/* Re-runs both sides. `*frame` becomes the frame at which they differ this time. */
static bool look(rtk_bisection *bisection, const rtk_window *window, rerun_result *seen,
                 int64_t *frame, rtk_error *error)
{
    const int64_t unrepeated[RTK_SIDES] = {bisection->reruns[RTK_LEFT].unrepeated_frame,
                                           bisection->reruns[RTK_RIGHT].unrepeated_frame};
    rtk_run_report failure;
    const bool ran = rtk_rerun_window(bisection->reruns, RTK_SIDES, window, &failure, error);
    for (size_t side = 0; side < RTK_SIDES; side++) {
        if (!is_unstable(bisection, side)) {
            bisection->reruns[side].unrepeated_frame = unrepeated[side];
        }
    }
    rtk_finding closer;
    rtk_finding_init(&closer);
    if (!ran || !compare_reruns(bisection, window, &closer, error)) {
        rtk_finding_free(&closer);
        return false;
    }
    /* What differs in the first frame that was compared may have begun before it. */
    const bool began_earlier = closer.first.last_equal_frame == RTK_NO_FRAME &&
                               closer.first.frame > bisection->range.first_frame &&
                               closer.first.frame < window->probe_frame;
    *seen = closer.result != RTK_DIVERGED ? SEEN_NOTHING : SEEN_ELSEWHERE;
    if (*seen == SEEN_ELSEWHERE && !closer.first.from_checksums && !began_earlier &&
        closer.first.missing_side == RTK_NO_SIDE) {
        *seen = SEEN_DUMPED;
    }
    if (*seen != SEEN_NOTHING) {
        *frame = closer.first.frame;
    }
    if (*seen != SEEN_DUMPED) {
        rtk_finding_free(&closer);
        return true;
    }
    adopt(bisection, &closer);
    for (size_t side = 0; side < RTK_SIDES; side++) {
        bisection->dump_logs[side] = bisection->reruns[side].run.log;
    }
    return true;
}

/* The difference did not come back. If one side is steady, its dump and the other's first checksums
 * can still name the row and the value. */
static void read_against_steady_side(rtk_bisection *bisection, const rtk_path dumps[RTK_SIDES])
{
    if (is_unstable(bisection, RTK_LEFT) == is_unstable(bisection, RTK_RIGHT)) {
        return;
    }
    rtk_named_log logs[RTK_SIDES];
    for (size_t side = 0; side < RTK_SIDES; side++) {
        const bool unstable = is_unstable(bisection, side);
        logs[side] =
            side_log(bisection, side, unstable ? &bisection->checksum_logs[side] : &dumps[side]);
    }
    rtk_finding closer;
    rtk_error ignored;
    if (rtk_named_logs_compare(logs[RTK_LEFT], logs[RTK_RIGHT], &bisection->options.compare,
                               &closer, &ignored) &&
        closer.result == RTK_DIVERGED && closer.first.frame == bisection->finding.first.frame) {
        adopt(bisection, &closer);
    } else {
        rtk_finding_free(&closer);
    }
}

/* A re-run that fails takes nothing from what the first runs showed. */
static bool give_up(rtk_bisection *bisection, const rtk_error *error)
{
    bisection->finding.narrow_command = NULL; /* it would be this very bisection */
    rtk_finding_warn(&bisection->finding, "a re-run failed, so this is from checksums alone: %s",
                     error->message);
    return !rtk_control_cancelled(&bisection->options.control);
}

bool rtk_bisection_narrow(rtk_bisection *bisection, bool *probed, rtk_error *error)
{
    const rtk_divergence *first = &bisection->finding.first;
    int64_t frame = first->frame;
    /* Past what the first runs reached, a side may crash or hang. */
    int64_t last = frame + RTK_SYMPTOM_FRAMES_AFTER;
    for (size_t side = 0; side < RTK_SIDES; side++) {
        int64_t reached = RTK_NO_FRAME;
        if (!rtk_last_whole_frame(bisection->checksum_logs[side].text, &reached, error)) {
            return give_up(bisection, error);
        }
        last = least(last, reached);
    }
    const int64_t before =
        first->last_equal_frame != RTK_NO_FRAME ? first->last_equal_frame : frame;
    rtk_window window = window_around(bisection, frame, before, last > frame ? last : frame);
    if (!bisection->options.no_snapshots &&
        frame - bisection->range.first_frame > LONG_WAY_FRAMES) {
        window.every = LONG_WAY_EVERY;
    }
    rerun_result seen = SEEN_NOTHING;
    if (!look(bisection, &window, &seen, &frame, error)) {
        return give_up(bisection, error);
    }
    const rtk_path dumps[RTK_SIDES] = {bisection->reruns[RTK_LEFT].run.log,
                                       bisection->reruns[RTK_RIGHT].run.log};
    for (int attempt = 0; attempt < UNSTABLE_ATTEMPTS; attempt++) {
        if (seen == SEEN_DUMPED && first->frame == window.probe_frame) {
            break;
        }
        window = window_around(bisection, frame, frame - UNSTABLE_RADIUS,
                               least(frame + UNSTABLE_RADIUS, bisection->range.last_frame));
        if (!look(bisection, &window, &seen, &frame, error)) {
            return give_up(bisection, error);
        }
    }
    *probed = seen == SEEN_DUMPED && first->frame == window.probe_frame;
    if (bisection->dump_logs[RTK_LEFT].text[0] == '\0') {
        read_against_steady_side(bisection, dumps);
        rtk_finding_note(&bisection->finding,
                         "the first runs differed at frame %" PRId64
                         " and the re-runs did not, so this is read from the first runs' checksums",
                         first->frame);
    }
    if (!*probed) {
        bisection->finding.first.site.no_line = RTK_NO_LINE_NOT_ONE_FRAME;
    }
    return true;
}
