/* Temporary paths on Windows, and what Ctrl-C does there. Its handler has a thread of its own, so
 * it takes the lock like any other. */
#include "support/os/temporary.h"

#ifdef _WIN32

#include "record/platform/win32.h"
#include "support/os/files.h"

#include <signal.h>
#include <stdlib.h>

enum { MAX_HOOKS = 4, REMOVAL_ATTEMPTS = 8, REMOVAL_PAUSE_MS = 10, NAMING_ATTEMPTS = 100 };

typedef struct temporary_file {
    struct temporary_file *next;
    char path[RTK_PATH_SIZE];
} temporary_file;

static SRWLOCK lock = SRWLOCK_INIT;
static temporary_file *files;
static char folder[RTK_PATH_SIZE]; /* empty until it is made */
static unsigned long serial;
static void (*hooks[MAX_HOOKS])(void);
static rtk_atomic is_deferred;
static rtk_atomic interruptions;

/* With the lock held. A child that is being stopped may make a file meanwhile. */
static void remove_all(void)
{
    rtk_wide_path wide;
    for (int attempt = 0; attempt < REMOVAL_ATTEMPTS; attempt++) {
        for (const temporary_file *item = files; item != NULL; item = item->next) {
            rtk_file_remove(item->path);
        }
        if (folder[0] == '\0' || !rtk_win32_path(&wide, folder) || RemoveDirectoryW(wide.text)) {
            folder[0] = '\0';
            return;
        }
        Sleep(REMOVAL_PAUSE_MS);
    }
}

static void remove_at_exit(void)
{
    AcquireSRWLockExclusive(&lock);
    remove_all();
    ReleaseSRWLockExclusive(&lock);
}

static unsigned long clock_bits(void)
{
    LARGE_INTEGER now;
    QueryPerformanceCounter(&now);
    return now.LowPart;
}

/* Each user has a temporary folder of their own, so what is made in it is private. */
static bool make_folder(rtk_error *error)
{
    enum { NAME_ROOM = 32 };
    rtk_wide_path wide;
    char base[RTK_PATH_SIZE - NAME_ROOM] = "the temporary folder";
    bool may_retry = GetTempPathW(RTK_WIDE_PATH_SIZE, wide.text) > 0 &&
                     rtk_win32_narrow(base, sizeof base, wide.text);
    for (int attempt = 0; may_retry && attempt < NAMING_ATTEMPTS; attempt++) {
        snprintf(folder, sizeof folder, "%sretick-%08lx", base, clock_bits());
        if (rtk_win32_path(&wide, folder) && CreateDirectoryW(wide.text, NULL)) {
            return true;
        }
        may_retry = GetLastError() == ERROR_ALREADY_EXISTS;
    }
    folder[0] = '\0';
    rtk_win32_reason reason;
    return RTK_FAIL(error, RETICK_ERROR_IO, "%s: cannot make a temporary folder there: %s; set TMP",
                    base, rtk_win32_explain(&reason, GetLastError()));
}

/* With the lock held. `beside` is null for a path in the private folder. */
static const char *claim(const char *beside, const char *suffix, rtk_error *error)
{
    if (serial++ == 0) {
        atexit(remove_at_exit);
    }
    if (beside == NULL && folder[0] == '\0' && !make_folder(error)) {
        return NULL;
    }
    temporary_file *item = malloc(sizeof *item);
    if (item == NULL) {
        (void)RTK_FAIL_MEMORY(error);
        return NULL;
    }
    const int length =
        beside == NULL ? snprintf(item->path, RTK_PATH_SIZE, "%s\\%08lu%s", folder, serial, suffix)
                       : snprintf(item->path, RTK_PATH_SIZE, "%.*s.retick-%lu-%lx-%lu%s",
                                  (int)(rtk_base_name(beside) - beside), beside,
                                  GetCurrentProcessId(), clock_bits(), serial, suffix);
    if (length < 0 || length >= RTK_PATH_SIZE) {
        free(item);
        rtk_error_set(error, RETICK_ERROR_LIMIT, "a temporary file's path would be too long");
        return NULL;
    }
    item->next = files;
    files = item;
    return item->path;
}

static const char *claim_with_lock(const char *beside, const char *suffix, rtk_error *error)
{
    AcquireSRWLockExclusive(&lock);
    const char *path = claim(beside, suffix, error);
    ReleaseSRWLockExclusive(&lock);
    return path;
}

const char *rtk_temporary_path(const char *suffix, rtk_error *error)
{
    return claim_with_lock(NULL, suffix, error);
}

const char *rtk_temporary_beside(const char *path, rtk_error *error)
{
    return claim_with_lock(path, ".part", error);
}

void rtk_temporary_remove(const char *path)
{
    if (path == NULL) {
        return;
    }
    AcquireSRWLockExclusive(&lock);
    temporary_file **link = &files;
    while (*link != NULL && strcmp((*link)->path, path) != 0) {
        link = &(*link)->next;
    }
    temporary_file *item = *link;
    if (item != NULL) {
        *link = item->next;
        rtk_file_remove(item->path);
        free(item);
    }
    ReleaseSRWLockExclusive(&lock);
}

/* Keeps the lock, so that no other thread makes a file behind its back. */
static void end_by_interrupt(int signal_number)
{
    (void)signal_number;
    AcquireSRWLockExclusive(&lock);
    for (int i = 0; i < MAX_HOOKS && hooks[i] != NULL; i++) {
        hooks[i]();
    }
    remove_all();
    TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
}

static BOOL WINAPI on_console_event(DWORD event)
{
    const bool may_wait = event == CTRL_C_EVENT && rtk_atomic_load(&is_deferred) != 0;
    if (!may_wait || rtk_atomic_add(&interruptions, 1) > 0) {
        end_by_interrupt(SIGINT);
    }
    return TRUE;
}

/* The first is for raise(SIGINT). The console asks its newest handler first. */
void rtk_interrupt_install(void)
{
    signal(SIGINT, end_by_interrupt);
    SetConsoleCtrlHandler(on_console_event, TRUE);
}

void rtk_interrupt_hook(void (*hook)(void))
{
    AcquireSRWLockExclusive(&lock);
    for (int i = 0; i < MAX_HOOKS; i++) {
        if (hooks[i] == NULL || hooks[i] == hook) {
            hooks[i] = hook;
            break;
        }
    }
    ReleaseSRWLockExclusive(&lock);
}

void rtk_interrupt_defer(bool defer)
{
    rtk_atomic_store(&is_deferred, defer);
}

bool rtk_interrupted(void)
{
    return rtk_atomic_load(&interruptions) > 0;
}

#endif
