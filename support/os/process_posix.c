/* Child processes on POSIX. A captured child leads a session of its own, so that one signal
 * reaches a launcher and the game under it, and neither can stall on our terminal. */
#include "support/os/process.h"

#ifndef _WIN32
#include "support/os/child_posix.h"
#include "support/os/family_posix.h"
#include "support/os/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    SHELL_CANNOT_RUN = 126,
    SHELL_NOT_FOUND = 127,
    SHELL_SIGNAL_BASE = 128,
    MAX_WAITED = 16,
    READS_PER_POLL = 64, /* so that a flood of output cannot hold off a time-out */
    ENDING_POLL_MS = 1,
    STOP_POLL_MS = 5
};

struct rtk_process {
    pid_t id;
    int output; /* -1 once closed, or if not captured */
    bool own_group;
    bool holds_interrupt;
    struct sigaction held_action;
    bool ended;
    double output_closed_at;
    rtk_exit_status exit;
    size_t tail_size;
    char tail[RTK_OUTPUT_TAIL - 1];
};

/* What a child that could not exec tells its parent. */
typedef struct refusal {
    int in_setup;
    int number;
} refusal;

static const struct {
    int number;
    const char *text;
} signal_names[] = {
    {SIGSEGV, "SIGSEGV, segmentation fault"},
    {SIGABRT, "SIGABRT, aborted"},
    {SIGBUS, "SIGBUS, bus error"},
    {SIGFPE, "SIGFPE, arithmetic error"},
    {SIGILL, "SIGILL, illegal instruction"},
    {SIGTRAP, "SIGTRAP, trap"},
    {SIGKILL, "SIGKILL, killed"},
    {SIGTERM, "SIGTERM, terminated"},
    {SIGINT, "SIGINT, interrupted"},
    {SIGPIPE, "SIGPIPE, broken pipe"},
    {SIGSYS, "SIGSYS, bad system call"},
    {SIGXCPU, "SIGXCPU, CPU time limit"},
    {SIGXFSZ, "SIGXFSZ, file size limit"},
};

static const char *signal_name(int signal)
{
    for (size_t i = 0; i < RETICK_COUNT(signal_names); i++) {
        if (signal_names[i].number == signal) {
            return signal_names[i].text;
        }
    }
    return NULL;
}

void rtk_signal_describe(int signal, char *text, size_t size)
{
    const char *name = signal_name(signal);
    if (name != NULL) {
        snprintf(text, size, "%s", name);
    } else {
        snprintf(text, size, "signal %d", signal);
    }
}

double rtk_clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static bool open_pipe(int ends[2])
{
#ifdef __linux__
    return pipe2(ends, O_CLOEXEC) == 0;
#else
    return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
#endif
}

static void close_end(int *end)
{
    if (*end >= 0) {
        close(*end);
        *end = -1;
    }
}

/* A game on our terminal must stay in the foreground group to read its keys. */
static bool in_foreground(void)
{
    const int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (terminal < 0) {
        return false;
    }
    const bool foreground = tcgetpgrp(terminal) == getpgrp();
    close(terminal);
    return foreground;
}

static _Noreturn void become_child(const rtk_exec *exec, const rtk_process_setup *setup,
                                   bool own_group, int output, int report)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    rtk_child_tie_to_parent();
    if (own_group) {
        setsid();
    }
    if (output >= 0) {
        dup2(output, STDOUT_FILENO);
        dup2(output, STDERR_FILENO);
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    }
    refusal refused = {.in_setup = !rtk_child_apply(setup)};
    if (!refused.in_setup) {
        execve(exec->program.text, (char *const *)exec->arguments,
               (char *const *)exec->environment);
    }
    refused.number = errno;
    const ssize_t written = write(report, &refused, sizeof refused);
    (void)written;
    _exit(SHELL_NOT_FOUND);
}

/* The report pipe closes unwritten when the exec succeeds. */
static bool await_exec(int report, const rtk_exec *exec, rtk_error *error)
{
    refusal refused;
    ssize_t size = 0;
    do {
        size = read(report, &refused, sizeof refused);
    } while (size < 0 && errno == EINTR);
    if (size != (ssize_t)sizeof refused) {
        return true;
    }
    if (refused.in_setup) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT,
                        "this system refuses to fix a program's addresses or choose its CPUs: %s",
                        strerror(refused.number));
    }
    const char *reason = strerror(refused.number);
    if (refused.number == ENOENT) {
        reason = access(exec->program.text, F_OK) == 0 ? "its interpreter or loader was not found"
                                                       : "not found: no such file";
    }
    return RTK_FAIL(error, RETICK_ERROR_IO, "cannot run %s: %s", exec->arguments[0], reason);
}

static bool spawn(rtk_process *process, const rtk_exec *exec, const rtk_process_setup *setup,
                  rtk_error *error)
{
    const bool captured = setup->console == RTK_CONSOLE_CAPTURED;
    int output[2] = {-1, -1};
    int report[2] = {-1, -1};
    /* An ignored SIGCHLD, if we inherited one, would discard the child's exit status. */
    signal(SIGCHLD, SIG_DFL);
    process->own_group = captured || (setup->console != RTK_CONSOLE_LAUNCHED && !in_foreground());
    rtk_family_halt_if_dying();
    if (open_pipe(report) && (!captured || open_pipe(output))) {
        process->id = fork();
    }
    if (process->id == 0) {
        become_child(exec, setup, process->own_group, output[1], report[1]);
    }
    const int number = errno;
    if (process->id > 0) {
        rtk_family_add(process->id);
    }
    close_end(&output[1]);
    close_end(&report[1]);
    process->output = output[0];
    process->ended = process->id < 0;
    const bool started = process->id > 0 ? await_exec(report[0], exec, error)
                                         : RTK_FAIL(error, RETICK_ERROR_LIMIT,
                                                    "cannot start a process: %s", strerror(number));
    close_end(&report[0]);
    if (started && captured) {
        fcntl(process->output, F_SETFL, O_NONBLOCK);
    }
    return started;
}

rtk_process *rtk_process_start(const rtk_process_spec *spec, rtk_error *error)
{
    rtk_process *process = malloc(sizeof *process);
    if (process == NULL) {
        (void)RTK_FAIL_MEMORY(error);
        return NULL;
    }
    *process = (rtk_process){.id = -1, .output = -1, .ended = true};
    rtk_exec exec = {0};
    const bool started =
        rtk_exec_init(&exec, spec, error) && spawn(process, &exec, &spec->setup, error);
    rtk_exec_free(&exec);
    if (!started) {
        rtk_process_close(process);
        return NULL;
    }
    if (spec->setup.console == RTK_CONSOLE_DEBUGGER) {
        process->holds_interrupt = true;
        const struct sigaction ignore = {.sa_handler = SIG_IGN};
        sigaction(SIGINT, &ignore, &process->held_action);
    }
    return process;
}

static void keep_output(rtk_process *process, const char *bytes, size_t size)
{
    const size_t room = sizeof process->tail - size;
    if (process->tail_size > room) {
        memmove(process->tail, process->tail + process->tail_size - room, room);
        process->tail_size = room;
    }
    memcpy(process->tail + process->tail_size, bytes, size);
    process->tail_size += size;
}

static void drain(rtk_process *process)
{
    char bytes[sizeof process->tail];
    for (int i = 0; i < READS_PER_POLL && process->output >= 0; i++) {
        const ssize_t size = read(process->output, bytes, sizeof bytes);
        if (size < 0) {
            return;
        }
        if (size == 0) {
            close_end(&process->output);
            process->output_closed_at = rtk_clock_seconds();
        }
        keep_output(process, bytes, (size_t)size);
    }
}

static rtk_exit_status decode_status(int status)
{
    if (WIFSIGNALED(status)) {
        return (rtk_exit_status){.signal = WTERMSIG(status)};
    }
    const int code = WEXITSTATUS(status);
    const int relayed = code - SHELL_SIGNAL_BASE;
    return (rtk_exit_status){.status = code,
                             .signal = signal_name(relayed) != NULL ? relayed : 0,
                             .cannot_start = code == SHELL_CANNOT_RUN || code == SHELL_NOT_FOUND};
}

/* The group is killed before its leader is reaped, while its id cannot have been reused. */
static void reap(rtk_process *process)
{
    kill(process->own_group ? -process->id : process->id, SIGKILL);
    rtk_family_remove(process->id);
    int status = 0;
    while (waitpid(process->id, &status, 0) < 0 && errno == EINTR) {
    }
    rtk_family_halt_if_dying();
    process->exit = decode_status(status);
    process->ended = true;
    drain(process);
    close_end(&process->output);
}

static bool has_exited(const rtk_process *process)
{
    siginfo_t info;
    memset(&info, 0, sizeof info);
    if (waitid(P_PID, (id_t)process->id, &info, WEXITED | WNOHANG | WNOWAIT) != 0) {
        return errno == ECHILD;
    }
    return info.si_pid != 0;
}

bool rtk_process_poll(rtk_process *process, rtk_exit_status *exit)
{
    drain(process);
    if (!process->ended && has_exited(process)) {
        reap(process);
    }
    *exit = process->exit;
    return process->ended;
}

void rtk_process_finish(rtk_process *process, rtk_exit_status *exit)
{
    while (!rtk_process_poll(process, exit)) {
        siginfo_t info;
        waitid(P_PID, (id_t)process->id, &info, WEXITED | WNOWAIT);
    }
}

void rtk_process_wait(rtk_process *const *processes, size_t count, double seconds)
{
    /* The output closes a moment before the process can be reaped. */
    const double ending_seconds = 0.1;
    struct pollfd outputs[MAX_WAITED];
    nfds_t watched = 0;
    int milliseconds = (int)(seconds * 1000);
    for (size_t i = 0; i < count && watched < MAX_WAITED; i++) {
        const rtk_process *process = processes[i];
        if (process != NULL && process->output >= 0) {
            outputs[watched++] = (struct pollfd){.fd = process->output, .events = POLLIN};
        } else if (process != NULL && milliseconds > ENDING_POLL_MS &&
                   rtk_clock_seconds() - process->output_closed_at < ending_seconds) {
            milliseconds = ENDING_POLL_MS;
        }
    }
    poll(outputs, watched, milliseconds);
}

static void await_exit(rtk_process *process, double seconds)
{
    const double deadline = rtk_clock_seconds() + seconds;
    while (!has_exited(process) && rtk_clock_seconds() < deadline) {
        drain(process);
        poll(NULL, 0, STOP_POLL_MS);
    }
}

void rtk_process_stop(rtk_process *process, double grace_seconds)
{
    if (process->ended) {
        return;
    }
    rtk_family family;
    rtk_family_init(&family, process->id);
    if (grace_seconds > 0 && rtk_interrupted()) {
        /* A child in our own group has had the terminal's Ctrl-C already. */
        if (process->own_group) {
            rtk_family_signal(&family, SIGINT);
        }
        await_exit(process, grace_seconds);
    }
    if (grace_seconds > 0) {
        rtk_family_signal(&family, SIGTERM);
        await_exit(process, grace_seconds);
    }
    rtk_family_signal(&family, SIGKILL);
    reap(process);
}

void rtk_process_output(const rtk_process *process, char output[RTK_OUTPUT_TAIL])
{
    size_t size = 0;
    for (size_t i = 0; i < process->tail_size; i++) {
        if (process->tail[i] != '\0') {
            output[size++] = process->tail[i];
        }
    }
    output[size] = '\0';
}

void rtk_process_close(rtk_process *process)
{
    if (process == NULL) {
        return;
    }
    rtk_process_stop(process, 0);
    close_end(&process->output);
    if (process->holds_interrupt) {
        sigaction(SIGINT, &process->held_action, NULL);
    }
    free(process);
}

bool rtk_process_setup_works(const rtk_process_setup *setup, rtk_error *error)
{
    rtk_process_spec spec = {.command = ":", .setup = *setup};
    spec.setup.console = RTK_CONSOLE_CAPTURED;
    rtk_process *process = rtk_process_start(&spec, error);
    const bool started = process != NULL;
    rtk_process_close(process);
    return started;
}

#endif
