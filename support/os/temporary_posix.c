/* Temporary paths in a list that a signal handler can walk, and the handler. */
#include "support/os/temporary.h"

#ifndef _WIN32

#include "support/os/files.h"

#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MAX_HOOKS = 4, REMOVAL_ATTEMPTS = 8 };

/* They are reused and never freed, so the handler needs no lock. */
typedef struct temporary_file {
    struct temporary_file *next;
    atomic_bool in_use;
    char path[PATH_MAX];
} temporary_file;

typedef void (*hook_function)(void);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(temporary_file *) files;
static char folder[PATH_MAX];
static atomic_bool has_folder;
static pid_t owner; /* a forked child leaves its parent's files alone */
static unsigned long serial;
static _Atomic(hook_function) hooks[MAX_HOOKS];
static atomic_bool is_deferred;
static atomic_bool was_interrupted;

/* A signal handler cannot walk a folder, but it can start a program that does. */
static void remove_folder(void)
{
    const pid_t child = fork();
    if (child == 0) {
        execl("/bin/rm", "rm", "-rf", "--", folder, (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    if (child > 0) {
        waitpid(child, NULL, 0);
    }
}

static void remove_all(void)
{
    /* Another thread, or a child that is being stopped, may make a file meanwhile. */
    for (int attempt = 0; owner == getpid() && attempt < REMOVAL_ATTEMPTS; attempt++) {
        for (temporary_file *item = atomic_load(&files); item != NULL; item = item->next) {
            if (atomic_load(&item->in_use)) {
                unlink(item->path);
            }
        }
        if (!atomic_load(&has_folder) || rmdir(folder) == 0 || errno == ENOENT) {
            return;
        }
        remove_folder();
    }
}

static bool make_folder(rtk_error *error)
{
    const char *base = getenv("TMPDIR");
    base = base != NULL && *base != '\0' ? base : "/tmp";
    char real[PATH_MAX];
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const bool made = realpath(base, real) != NULL &&
                      snprintf(folder, sizeof folder, "%s/retick-XXXXXX", real) < PATH_MAX &&
                      mkdtemp(folder) != NULL;
    const int cause = errno;
    atomic_store(&has_folder, made);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return made || RTK_FAIL(error, RETICK_ERROR_IO,
                            "%s: cannot make a temporary folder there: %s; set TMPDIR", base,
                            strerror(cause));
}

static temporary_file *unused_file(void)
{
    for (temporary_file *item = atomic_load(&files); item != NULL; item = item->next) {
        if (!atomic_load(&item->in_use)) {
            return item;
        }
    }
    temporary_file *item = calloc(1, sizeof *item);
    if (item != NULL) {
        item->next = atomic_load(&files);
        atomic_store(&files, item);
    }
    return item;
}

/* With the lock held. `beside` is null for a path in the private folder. */
static const char *claim(const char *beside, const char *suffix, rtk_error *error)
{
    if (owner == 0) {
        owner = getpid();
        atexit(remove_all);
    }
    if (beside == NULL && !atomic_load(&has_folder) && !make_folder(error)) {
        return NULL;
    }
    temporary_file *item = unused_file();
    if (item == NULL) {
        rtk_error_set(error, RETICK_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    int length = 0;
    if (beside == NULL) {
        /* Of one length, so that a program that is given them has its stack in one place. */
        length = snprintf(item->path, PATH_MAX, "%s/%08lu%s", folder, ++serial, suffix);
    } else {
        struct timespec now = {0};
        clock_gettime(CLOCK_REALTIME, &now);
        length = snprintf(item->path, PATH_MAX, "%.*s.retick-%ld-%lx-%lu%s",
                          (int)(rtk_base_name(beside) - beside), beside, (long)getpid(),
                          (unsigned long)now.tv_nsec, ++serial, suffix);
    }
    if (length < 0 || length >= PATH_MAX) {
        rtk_error_set(error, RETICK_ERROR_LIMIT, "a temporary file's path would be too long");
        return NULL;
    }
    atomic_store(&item->in_use, true);
    return item->path;
}

static const char *claim_with_lock(const char *beside, const char *suffix, rtk_error *error)
{
    pthread_mutex_lock(&lock);
    const char *path = claim(beside, suffix, error);
    pthread_mutex_unlock(&lock);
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
    pthread_mutex_lock(&lock);
    for (temporary_file *item = atomic_load(&files); item != NULL; item = item->next) {
        if (atomic_load(&item->in_use) && strcmp(item->path, path) == 0) {
            unlink(item->path);
            atomic_store(&item->in_use, false);
        }
    }
    pthread_mutex_unlock(&lock);
}

static void on_signal(int number)
{
    if (number == SIGINT && atomic_load(&is_deferred) && !atomic_exchange(&was_interrupted, true)) {
        return;
    }
    for (int i = 0; i < MAX_HOOKS; i++) {
        const hook_function hook = atomic_load(&hooks[i]);
        if (hook != NULL) {
            hook();
        }
    }
    remove_all();
    signal(number, SIG_DFL);
    raise(number);
}

/* A write past the file size limit then fails like any other. Unlike SIG_IGN, a handler is not
 * passed on to the programs that are run. */
static void on_file_too_large(int number)
{
    (void)number;
}

void rtk_interrupt_install(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ};
    for (size_t i = 0; i < RETICK_COUNT(signals); i++) {
        struct sigaction action = {0};
        sigaction(signals[i], NULL, &action);
        /* nohup's choice stands. A script's background job starts with SIGINT ignored too, but
         * whoever sends it one means it. */
        if (action.sa_handler == SIG_IGN && signals[i] != SIGINT) {
            continue;
        }
        action.sa_handler = signals[i] == SIGXFSZ ? on_file_too_large : on_signal;
        action.sa_flags = SA_RESTART;
        sigfillset(&action.sa_mask);
        sigaction(signals[i], &action, NULL);
    }
}

void rtk_interrupt_hook(void (*hook)(void))
{
    for (int i = 0; i < MAX_HOOKS; i++) {
        hook_function present = NULL;
        if (atomic_compare_exchange_strong(&hooks[i], &present, hook) || present == hook) {
            return;
        }
    }
    assert(false && "more hooks than MAX_HOOKS");
}

void rtk_interrupt_defer(bool defer)
{
    atomic_store(&is_deferred, defer);
}

bool rtk_interrupted(void)
{
    return atomic_load(&was_interrupted);
}

#endif
