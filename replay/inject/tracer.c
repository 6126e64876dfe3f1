/* Reads the plan, counts ticks from libretick's events, and starts and stops the steps. */
#include "replay/inject/machine.h"

#include "record/probe/protocol.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

typedef enum tracer_state { INACTIVE, WAITING, TRACING, STOPPED } tracer_state;

static rtk_tracer_plan plan;
static _Atomic tracer_state state;
static atomic_uint tick;
static int64_t tick_frame;
static uint64_t command_line;

bool rtk_tracer_is_active(void)
{
    return state != INACTIVE;
}

uint32_t rtk_tracer_tick(void)
{
    return tick;
}

bool rtk_tracer_is_tracing(void)
{
    return state == TRACING;
}

static void write_out(void)
{
    rtk_tracer_lock();
    rtk_step_output_flush();
    rtk_tracer_unlock();
}

void rtk_tracer_stop(rtk_trace_ending ending, uint64_t address)
{
    const rtk_end_record record = {address, command_line, ending, plan.first_tick};
    rtk_tracer_lock();
    const bool was_tracing = state == TRACING;
    if (was_tracing) {
        state = STOPPED;
        rtk_threads_flush();
    }
    rtk_tracer_unlock();
    if (was_tracing) {
        rtk_step_output_layout(plan.program);
        rtk_tracer_lock();
        rtk_step_output_put(RTK_RECORD_END, &record, sizeof record, NULL, 0);
        rtk_tracer_unlock();
        write_out();
    }
}

static bool start_steps(void)
{
    if (plan.invitation[0] != '\0') {
        state = STOPPED;
        rtk_step_output_layout(plan.program);
        write_out();
        rtk_tracer_await_debugger(plan.invitation);
        return false;
    }
    state = TRACING;
    if (!rtk_cache_open()) {
        rtk_tracer_stop(RTK_TRACE_NO_ROOM, 0);
        return false;
    }
    return rtk_thread_adopt(false) != NULL;
}

/* Through the kernel, since the memory may not be mapped yet. */
static uint64_t read_surveyed(const rtk_surveyed *surveyed)
{
    if (surveyed->is_register) {
        return rtk_machine_read_mode((uint32_t)surveyed->address);
    }
    uint64_t value = 0;
    const struct iovec to = {&value, surveyed->size};
    const struct iovec from = {(void *)surveyed->address, surveyed->size};
    const uint64_t process = (uint64_t)rtk_system_call(SYS_getpid, 0, 0, 0, 0, 0, 0);
    rtk_system_call(SYS_process_vm_readv, process, (uintptr_t)&to, 1, (uintptr_t)&from, 1, 0);
    return value;
}

static void begin_tick(int64_t frame)
{
    const rtk_tick_record record = {frame,
                                    plan.surveyed.size > 0 ? read_surveyed(&plan.surveyed) : 0};
    tick_frame = frame;
    rtk_tracer_lock();
    tick++;
    rtk_step_output_put(RTK_RECORD_TICK, &record, sizeof record, NULL, 0);
    rtk_tracer_unlock();
    if (plan.by_frame && frame >= plan.frame) {
        plan.by_frame = false;
        plan.first_tick = plan.first_tick < tick ? plan.first_tick : tick;
        plan.last_tick = tick;
    }
}

static void note_event(uint32_t event, uint64_t value)
{
    const rtk_frame_record frame = {(int64_t)value};
    if (event == RTK_TRACER_BEGIN) {
        begin_tick(frame.frame);
    } else if (event == RTK_TRACER_FRAME && frame.frame != tick_frame) {
        rtk_tracer_lock();
        rtk_step_output_put(RTK_RECORD_FRAME, &frame, sizeof frame, NULL, 0);
        rtk_tracer_unlock();
    } else if (event == RTK_TRACER_CLOSE) {
        rtk_tracer_stop(RTK_TRACE_WHOLE, 0);
        write_out();
    }
}

bool rtk_tracer_on_event(uint32_t event, uint64_t value)
{
    if (state == INACTIVE) {
        return false;
    }
    rtk_tracer_stop(RTK_TRACE_ESCAPED, 0);
    note_event(event, value);
    return state == WAITING && event == RTK_TRACER_BEGIN && tick == plan.first_tick &&
           start_steps();
}

void rtk_tracer_on_traced_event(uint32_t event, uint64_t value)
{
    note_event(event, value);
    if (plan.by_frame) {
        return;
    }
    if (tick > plan.last_tick ||
        (event == RTK_TRACER_CAPTURED && plan.until_captured && tick == plan.last_tick)) {
        rtk_tracer_stop(RTK_TRACE_WHOLE, 0);
    }
}

static char steps_path[RTK_TRACER_PATH_SIZE + sizeof RTK_STEPS_SUFFIX];

static bool read_plan(void)
{
    char program[RTK_TRACER_PATH_SIZE] = "";
    const char *path = getenv(RTK_VARIABLE_PLAN);
    const int file = path != NULL ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) {
        return false;
    }
    const bool is_whole = read(file, &plan, sizeof plan) == sizeof plan;
    close(file);
    memcpy(stpncpy(steps_path, path, RTK_TRACER_PATH_SIZE), RTK_STEPS_SUFFIX,
           sizeof RTK_STEPS_SUFFIX);
    return is_whole && plan.format == RTK_STEP_FORMAT &&
           readlink("/proc/self/exe", program, sizeof program - 1) > 0 &&
           strcmp(program, plan.program) == 0;
}

static void leave_child_alone(void)
{
    state = INACTIVE;
}

/* glibc gives a constructor the arguments of main, which lie just above the stack. */
__attribute__((constructor)) static void start_tracer(int argument_count, char **arguments)
{
    (void)argument_count;
    if (!read_plan() || !rtk_step_output_open(steps_path, plan.max_bytes)) {
        return;
    }
    command_line = (uintptr_t)(arguments - 1);
    rtk_natives_find();
    rtk_threads_start();
    pthread_atfork(NULL, NULL, leave_child_alone);
    rtk_step_output_put(RTK_RECORD_MACHINE, rtk_machine_describe(), sizeof(rtk_machine_record),
                        NULL, 0);
    state = WAITING;
    if (plan.first_tick == RTK_SETUP_TICK && start_steps()) {
        rtk_machine_enter();
    }
}
