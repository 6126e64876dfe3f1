/* What a game that links libretick would do around its tick. */
#include "replay/attach/agent/agent.h"

#include "record/model/inputs.h"
#include "record/probe/protocol.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static retick_recorder *recorder;
static int64_t frame;
static bool is_left_alone;
static bool is_survey;
static bool lifts_hooks;
/* Whether some thread is in the tick; and for that thread, the stack pointer of the caller. */
static atomic_bool is_ticking;
static RTK_AGENT_LOCAL uintptr_t ticking_at;

enum { DEEPEST_ROLLBACK = 256 };

static void capture(retick_recorder *to, void *user)
{
    (void)user;
    rtk_heap_hold();
    rtk_objects_find(RETICK_STATE);
    rtk_put_state(to);
    rtk_heap_release();
}

/* The tool says it, with the side's name. */
static void keep_quiet(int result, const char *message, void *user)
{
    (void)result;
    (void)message;
    (void)user;
}

static void on_crash(int number)
{
    retick_crash(recorder);
    if (is_survey) {
        rtk_survey_finish();
    }
    raise(number);
}

static void catch_crashes(void)
{
    static const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    const struct sigaction ours = {.sa_handler = on_crash,
                                   .sa_flags = (int)(SA_RESETHAND | SA_NODEFER)};
    for (size_t i = 0; i < RETICK_COUNT(numbers); i++) {
        struct sigaction theirs;
        if (sigaction(numbers[i], NULL, &theirs) == 0 && theirs.sa_handler == SIG_DFL) {
            sigaction(numbers[i], &ours, NULL);
        }
    }
}

static void log_description(void)
{
    static const retick_field letter = {.name = "text", .type = RETICK_U8, .size = 1};
    enum { MAX_DESCRIPTION = 4 << 20 };
    char *text = rtk_agent_map(MAX_DESCRIPTION);
    const size_t size = strnlen(rtk_text_at(rtk_game.header->description), MAX_DESCRIPTION);
    memcpy(text, rtk_text_at(rtk_game.header->description), size);
    retick_input(recorder, retick_define(recorder, RTK_DESCRIPTION_INPUT, RETICK_INPUT, &letter, 1),
                 text, size, MAX_DESCRIPTION, 1);
}

/* Nothing says when a game has confirmed a frame, so it is when no rollback can reach it. */
static void confirm_through(int64_t last)
{
    if (rtk_game.header->frame_counter != 0) {
        retick_confirm(recorder, last);
    }
}

static void close_recorder(void)
{
    if (recorder != NULL && !is_left_alone) {
        is_left_alone = true;
        if (is_survey) {
            rtk_survey_finish();
        }
        confirm_through(frame - 1);
        retick_close(recorder);
    }
}

/* The program is named after its tick, since two builds' files seldom have one name. */
static void open_recorder(void)
{
    const retick_desc desc = {.size = sizeof desc,
                              .program = rtk_text_at(rtk_game.header->tick),
                              .flags = rtk_game.header->frame_counter != 0 ? RETICK_ROLLBACK : 0,
                              .capture = capture,
                              .log = keep_quiet};
    is_survey = rtk_survey_start();
    lifts_hooks = getenv(RTK_VARIABLE_WATCH) != NULL || getenv(RTK_VARIABLE_DEBUGGER) != NULL;
    recorder = retick_open(&desc);
    if (recorder == NULL) {
        rtk_agent_fail("out of memory");
    }
    atexit(close_recorder); /* before libretick's destructor ends its threads */
    log_description();
    if (getenv(RTK_VARIABLE_TRACER) == NULL) {
        catch_crashes();
    }
    rtk_pinned_ticks_begin();
}

/* A child that is forked before the first tick may be the game, as a daemon is. */
void rtk_frames_leave_alone(void)
{
    is_left_alone = recorder != NULL;
}

static void end_frame(void)
{
    if (is_survey) {
        rtk_survey_after_tick();
    }
    retick_end(recorder);
    confirm_through(frame - DEEPEST_ROLLBACK);
    frame++;
    ticking_at = 0;
    is_ticking = false;
}

static void note_dead_stack(uintptr_t stack)
{
    enum { MAIN_STACK_REACH = 1 << 20 };
    static RTK_AGENT_LOCAL int is_main_thread = -1;
    if (is_main_thread < 0) {
        is_main_thread = gettid() == getpid();
    }
    const bool is_known = is_main_thread && rtk_heap_at(stack) == RTK_HEAP_UNKNOWN;
    rtk_game.dead_stack[0] = is_known ? stack - MAIN_STACK_REACH : stack;
    rtk_game.dead_stack[1] = stack;
}

static void begin_frame(const uint64_t arguments[RTK_ARGUMENT_REGISTERS], uintptr_t stack)
{
    if (atomic_exchange(&is_ticking, true)) {
        rtk_agent_fail("two threads are in %s at once; name a function that runs once a frame",
                       rtk_text_at(rtk_game.header->tick));
    }
    ticking_at = stack;
    memcpy(rtk_game.arguments, arguments, sizeof rtk_game.arguments);
    note_dead_stack(stack);
    if (recorder == NULL) {
        open_recorder();
    }
    if (rtk_game.header->frame_counter != 0) {
        frame = (int64_t)rtk_location_length((uint32_t)rtk_game.header->frame_counter, 0);
    }
    if (!retick_begin(recorder, frame)) {
        close_recorder();
        fflush(stdout);
        _exit(EXIT_SUCCESS);
    }
    rtk_take_inputs(recorder);
    if (is_survey) {
        rtk_survey_before_tick();
    }
    if (lifts_hooks) {
        rtk_hooks_lift(true);
    }
}

/* A call from within the tick is part of its frame. One that is no deeper than the open frame's
 * means that an exception or a jump has left that frame. */
void rtk_tick_begin(const uint64_t arguments[RTK_ARGUMENT_REGISTERS], uintptr_t stack)
{
    const int saved = errno;
    if (!is_left_alone && stack >= ticking_at) {
        if (ticking_at != 0) {
            end_frame();
        }
        begin_frame(arguments, stack);
    }
    errno = saved;
}

void rtk_tick_end(const uint64_t results[RTK_ARGUMENT_REGISTERS], uintptr_t stack)
{
    (void)results;
    const int saved = errno;
    if (!is_left_alone && stack == ticking_at) {
        if (lifts_hooks) {
            rtk_hooks_lift(false);
        }
        end_frame();
    }
    errno = saved;
}
