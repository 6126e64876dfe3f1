/* Child processes on Windows. Each has a job, which holds whatever it starts in turn and dies with
 * us. An exception that ends a process stands for a signal. */
#include "support/os/process.h"

#ifdef _WIN32
#include "record/platform/win32.h"
#include "support/os/child_windows.h"
#include "support/os/temporary.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SHELL_NOT_FOUND = 9009,
    KILLED_STATUS = 137,
    STREAMS = 3,
    PIPE_BYTES = 1 << 20, /* an anonymous pipe cannot be waited for, so it is roomy and polled */
    OUTPUT_POLL_MS = 10,
    DYING_POLLS = 1000
};

struct rtk_process {
    rtk_process *next_alive;
    HANDLE job;
    HANDLE handle; /* null once it has ended */
    HANDLE output; /* null if not captured */
    bool holds_interrupt;
    bool lacks_program;
    rtk_exit_status exit;
    size_t tail_size;
    char tail[RTK_OUTPUT_TAIL - 1];
};

static SRWLOCK alive_lock = SRWLOCK_INIT;
static rtk_process *alive;

static const struct {
    DWORD code;
    const char *text;
    bool is_loader_failure;
} exceptions[] = {
    {0x80000003, "breakpoint", false},
    {0xC0000005, "access violation", false},
    {0xC000001D, "illegal instruction", false},
    {0xC000007B, "a DLL is for another processor", true},
    {0xC0000094, "integer division by zero", false},
    {0xC0000095, "integer overflow", false},
    {0xC00000FD, "stack overflow", false},
    {0xC0000135, "a DLL was not found", true},
    {0xC0000139, "a DLL lacks a function", true},
    {0xC000013A, "interrupted", false},
    {0xC0000374, "heap corruption", false},
    {0xC0000409, "aborted, or a stack buffer overrun", false},
    {0xE0434352, "uncaught .NET exception", false},
    {0xE06D7363, "uncaught C++ exception", false},
};

/* The count of exceptions if the code is none of them. */
static size_t find_exception(DWORD code)
{
    size_t index = 0;
    while (index < RETICK_COUNT(exceptions) && exceptions[index].code != code) {
        index++;
    }
    return index;
}

void rtk_signal_describe(int signal, char *text, size_t size)
{
    const size_t index = find_exception((DWORD)signal);
    const bool known = index < RETICK_COUNT(exceptions);
    snprintf(text, size, "exception 0x%08X%s%s", (unsigned)signal, known ? ", " : "",
             known ? exceptions[index].text : "");
}

static rtk_exit_status decode_status(DWORD code)
{
    const DWORD system_error = 0xC000;
    const size_t index = find_exception(code);
    const bool known = index < RETICK_COUNT(exceptions);
    const bool not_loaded = known && exceptions[index].is_loader_failure;
    if ((known || code >> 16 == system_error) && !not_loaded) {
        return (rtk_exit_status){.signal = (int)code};
    }
    return (rtk_exit_status){.status = (int)code,
                             .cannot_start = not_loaded || code == SHELL_NOT_FOUND};
}

double rtk_clock_seconds(void)
{
    LARGE_INTEGER count;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return (double)count.QuadPart / (double)rate.QuadPart;
}

static void close_handle(HANDLE *handle)
{
    if (*handle != NULL && *handle != INVALID_HANDLE_VALUE) {
        CloseHandle(*handle);
    }
    *handle = NULL;
}

/* Waits for the members to die, since a file cannot be removed while one holds it. */
static void empty_job(HANDLE job)
{
    TerminateJobObject(job, KILLED_STATUS);
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION members;
    for (int poll = 0; poll < DYING_POLLS; poll++) {
        if (!QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &members,
                                       sizeof members, NULL) ||
            members.ActiveProcesses == 0) {
            return;
        }
        Sleep(1);
    }
}

/* Keeps the lock, so that no child is started behind its back or reported as a crash. */
static void kill_all(void)
{
    AcquireSRWLockExclusive(&alive_lock);
    for (const rtk_process *process = alive; process != NULL; process = process->next_alive) {
        empty_job(process->job);
    }
}

static void note_alive(rtk_process *process)
{
    rtk_interrupt_hook(kill_all);
    AcquireSRWLockExclusive(&alive_lock);
    process->next_alive = alive;
    alive = process;
    ReleaseSRWLockExclusive(&alive_lock);
}

static void note_ended(const rtk_process *process)
{
    AcquireSRWLockExclusive(&alive_lock);
    rtk_process **link = &alive;
    while (*link != process) {
        link = &(*link)->next_alive;
    }
    *link = process->next_alive;
    ReleaseSRWLockExclusive(&alive_lock);
}

static bool fail_to_start(rtk_error *error)
{
    rtk_win32_reason reason;
    return RTK_FAIL(error, RETICK_ERROR_LIMIT, "cannot start a process: %s",
                    rtk_win32_explain(&reason, GetLastError()));
}

/* What an editor or a debugger starts, such as its window, stays out of the job and outlives it. */
static bool open_job(rtk_process *process, rtk_console console)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits;
    memset(&limits, 0, sizeof limits);
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    if (console == RTK_CONSOLE_DEBUGGER) {
        limits.BasicLimitInformation.LimitFlags |= JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK;
    }
    process->job = CreateJobObjectW(NULL, NULL);
    return process->job != NULL &&
           SetInformationJobObject(process->job, JobObjectExtendedLimitInformation, &limits,
                                   sizeof limits);
}

/* Null if there is nothing to copy. */
static HANDLE inheritable_copy(HANDLE handle)
{
    HANDLE self = GetCurrentProcess();
    HANDLE copy = NULL;
    const bool copied = handle != NULL && handle != INVALID_HANDLE_VALUE &&
                        DuplicateHandle(self, handle, self, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS);
    return copied ? copy : NULL;
}

/* The child's standard input, output and error. */
static bool open_streams(rtk_process *process, bool captured, HANDLE streams[STREAMS])
{
    if (!captured) {
        streams[0] = inheritable_copy(GetStdHandle(STD_INPUT_HANDLE));
        streams[1] = inheritable_copy(GetStdHandle(STD_OUTPUT_HANDLE));
        streams[2] = inheritable_copy(GetStdHandle(STD_ERROR_HANDLE));
        return true;
    }
    HANDLE write_end = NULL;
    if (!CreatePipe(&process->output, &write_end, NULL, PIPE_BYTES)) {
        return false;
    }
    HANDLE nothing =
        rtk_win32_open("NUL", GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE, OPEN_EXISTING);
    streams[0] = inheritable_copy(nothing);
    streams[1] = inheritable_copy(write_end);
    streams[2] = inheritable_copy(write_end);
    close_handle(&nothing);
    close_handle(&write_end);
    return true;
}

static bool fail_to_run(const char *program, rtk_error *error)
{
    const DWORD code = GetLastError();
    rtk_win32_reason reason;
    if (code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "cannot run %s: not found", program);
    }
    return RTK_FAIL(error, RETICK_ERROR_IO, "cannot run %s: %s", program,
                    code == ERROR_BAD_EXE_FORMAT ? "it is not a program for this system"
                                                 : rtk_win32_explain(&reason, code));
}

/* One at a time, or a child would inherit the streams that another thread means for its own. */
static bool create_suspended(rtk_process *process, const rtk_child_text *text, bool captured,
                             PROCESS_INFORMATION *child, rtk_error *error)
{
    HANDLE streams[STREAMS] = {NULL, NULL, NULL};
    AcquireSRWLockExclusive(&alive_lock);
    bool created = open_streams(process, captured, streams) || fail_to_start(error);
    if (created) {
        STARTUPINFOW startup = {.cb = sizeof startup,
                                .dwFlags = STARTF_USESTDHANDLES,
                                .hStdInput = streams[0],
                                .hStdOutput = streams[1],
                                .hStdError = streams[2]};
        /* A group of its own is deaf to Ctrl-C. The error mode is inherited: no dialog box may
         * hold up a run that nobody watches. */
        const DWORD flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT |
                            (captured ? CREATE_NEW_PROCESS_GROUP : CREATE_DEFAULT_ERROR_MODE);
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
        created = CreateProcessW(NULL, text->command_line, NULL, NULL, TRUE, flags,
                                 text->environment, NULL, &startup, child) ||
                  fail_to_run(text->program, error);
    }
    for (int i = 0; i < STREAMS; i++) {
        close_handle(&streams[i]);
    }
    ReleaseSRWLockExclusive(&alive_lock);
    return created;
}

static bool confine(HANDLE child, uint32_t first, uint32_t count)
{
    DWORD_PTR ours = 0;
    DWORD_PTR all = 0;
    if (!GetProcessAffinityMask(GetCurrentProcess(), &ours, &all) || ours == 0) {
        return false;
    }
    uint32_t total = 0;
    for (DWORD_PTR cpu = 1; cpu != 0; cpu <<= 1) {
        total += (ours & cpu) != 0;
    }
    uint32_t place = total - first % total;
    DWORD_PTR chosen = 0;
    for (DWORD_PTR cpu = 1; cpu != 0; cpu <<= 1) {
        if ((ours & cpu) != 0 && place++ % total < count) {
            chosen |= cpu;
        }
    }
    return SetProcessAffinityMask(child, chosen) != 0;
}

static bool spawn(rtk_process *process, const rtk_child_text *text, const rtk_process_setup *setup,
                  rtk_error *error)
{
    if (!open_job(process, setup->console)) {
        return fail_to_start(error);
    }
    PROCESS_INFORMATION child;
    if (!create_suspended(process, text, setup->console == RTK_CONSOLE_CAPTURED, &child, error)) {
        return false;
    }
    process->handle = child.hProcess;
    process->lacks_program = text->lacks_program;
    const bool placed =
        (AssignProcessToJobObject(process->job, child.hProcess) &&
         (setup->cpu_count == 0 || confine(child.hProcess, setup->first_cpu, setup->cpu_count))) ||
        fail_to_start(error);
    note_alive(process);
    if (placed) {
        ResumeThread(child.hThread);
    }
    CloseHandle(child.hThread);
    return placed;
}

static BOOL WINAPI ignore_interrupt(DWORD event)
{
    return event == CTRL_C_EVENT;
}

rtk_process *rtk_process_start(const rtk_process_spec *spec, rtk_error *error)
{
    if (!rtk_process_setup_works(&spec->setup, error)) {
        return NULL;
    }
    rtk_process *process = calloc(1, sizeof *process);
    if (process == NULL) {
        (void)RTK_FAIL_MEMORY(error);
        return NULL;
    }
    rtk_child_text text;
    const bool started =
        rtk_child_text_init(&text, spec, error) && spawn(process, &text, &spec->setup, error);
    rtk_child_text_free(&text);
    if (!started) {
        rtk_process_close(process);
        return NULL;
    }
    process->holds_interrupt = spec->setup.console == RTK_CONSOLE_DEBUGGER &&
                               SetConsoleCtrlHandler(ignore_interrupt, TRUE);
    return process;
}

/* Takes only what is there at the start, so that a flood of output cannot hold off a time-out. */
static void drain(rtk_process *process)
{
    DWORD waiting = 0;
    if (process->output == NULL || !PeekNamedPipe(process->output, NULL, 0, NULL, &waiting, NULL)) {
        return;
    }
    while (waiting > 0) {
        const DWORD wanted = waiting < sizeof process->tail ? waiting : sizeof process->tail;
        const size_t room = sizeof process->tail - wanted;
        if (process->tail_size > room) {
            memmove(process->tail, process->tail + process->tail_size - room, room);
            process->tail_size = room;
        }
        DWORD got = 0;
        if (!ReadFile(process->output, process->tail + process->tail_size, wanted, &got, NULL) ||
            got == 0) {
            return;
        }
        process->tail_size += got;
        waiting -= got;
    }
}

static void reap(rtk_process *process)
{
    TerminateProcess(process->handle, KILLED_STATUS);
    WaitForSingleObject(process->handle, INFINITE);
    DWORD code = KILLED_STATUS;
    GetExitCodeProcess(process->handle, &code);
    close_handle(&process->handle);
    empty_job(process->job);
    note_ended(process);
    process->exit = decode_status(code);
    process->exit.cannot_start |= code == 1 && process->lacks_program;
    drain(process);
    close_handle(&process->output);
}

bool rtk_process_poll(rtk_process *process, rtk_exit_status *exit)
{
    drain(process);
    if (process->handle != NULL && WaitForSingleObject(process->handle, 0) == WAIT_OBJECT_0) {
        reap(process);
    }
    *exit = process->exit;
    return process->handle == NULL;
}

void rtk_process_finish(rtk_process *process, rtk_exit_status *exit)
{
    while (!rtk_process_poll(process, exit)) {
        rtk_process_wait(&process, 1, 1);
    }
}

void rtk_process_wait(rtk_process *const *processes, size_t count, double seconds)
{
    HANDLE handles[MAXIMUM_WAIT_OBJECTS];
    DWORD watched = 0;
    DWORD milliseconds = seconds > 0 ? (DWORD)(seconds * 1000) : 0;
    for (size_t i = 0; i < count && watched < MAXIMUM_WAIT_OBJECTS; i++) {
        if (processes[i] == NULL || processes[i]->handle == NULL) {
            continue;
        }
        handles[watched++] = processes[i]->handle;
        if (processes[i]->output != NULL && milliseconds > OUTPUT_POLL_MS) {
            milliseconds = OUTPUT_POLL_MS;
        }
    }
    if (watched > 0) {
        WaitForMultipleObjects(watched, handles, FALSE, milliseconds);
    } else {
        Sleep(milliseconds);
    }
}

/* Windows has no way to ask any program to end. But one on our console has had its Ctrl-C. */
void rtk_process_stop(rtk_process *process, double grace_seconds)
{
    if (process->handle == NULL) {
        return;
    }
    if (grace_seconds > 0 && process->output == NULL && rtk_interrupted()) {
        WaitForSingleObject(process->handle, (DWORD)(grace_seconds * 1000));
    }
    reap(process);
}

void rtk_process_output(const rtk_process *process, char output[RTK_OUTPUT_TAIL])
{
    size_t size = 0;
    for (size_t i = 0; i < process->tail_size; i++) {
        const char letter = process->tail[i];
        if (letter == '\n' && size > 0 && output[size - 1] == '\r') {
            size--;
        }
        if (letter != '\0') {
            output[size++] = letter;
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
    close_handle(&process->output);
    close_handle(&process->job);
    if (process->holds_interrupt) {
        SetConsoleCtrlHandler(ignore_interrupt, FALSE);
    }
    free(process);
}

bool rtk_process_has_fixed_addresses(void)
{
    return false;
}

bool rtk_process_setup_works(const rtk_process_setup *setup, rtk_error *error)
{
    return (!setup->fixed_addresses && !setup->batch) ||
           RTK_FAIL(error, RETICK_ERROR_LIMIT,
                    "Windows cannot fix a program's addresses or schedule it as a batch");
}

#endif
