/* A child's arguments and environment, and the parts of its set-up that only Linux has. */
#include "support/os/process.h"

#ifndef _WIN32
#include "support/os/child_posix.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__
#include <fcntl.h>
#include <sched.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#else
extern char **environ;
#endif

enum { SHELL_ARGUMENTS = 3, SPARE_VARIABLES = 48, SPARE_BYTES = 8192, PADDING_NAME_SIZE = 24 };

static size_t list_length(const char *const *list)
{
    size_t length = 0;
    while (list != NULL && list[length] != NULL) {
        length++;
    }
    return length;
}

static size_t list_append(const char **list, size_t length, const char *const *more)
{
    for (size_t i = 0; more != NULL && more[i] != NULL; i++) {
        list[length++] = more[i];
    }
    return length;
}

/* Returns the list's new length. */
static size_t apply_variable(const char **list, size_t length, const char *change)
{
    const size_t name_size = strcspn(change, "=");
    size_t kept = 0;
    for (size_t i = 0; i < length; i++) {
        if (strncmp(list[i], change, name_size) != 0 || list[i][name_size] != '=') {
            list[kept++] = list[i];
        }
    }
    if (change[name_size] == '=') {
        list[kept++] = change;
    }
    list[kept] = NULL;
    return kept;
}

static size_t list_bytes(const char *const *list)
{
    size_t bytes = 0;
    for (; *list != NULL; list++) {
        bytes += strlen(*list) + 1;
    }
    return bytes;
}

/* The environment lies on the stack, and setenv copies it to the heap. So addresses are the same
 * from run to run only if it has as many variables and bytes, however a run is steered. */
static bool pad_environment(rtk_exec *exec, size_t length, const char *const *inherited)
{
    const size_t wanted = list_length(inherited) + SPARE_VARIABLES;
    const size_t room = list_bytes(inherited) + SPARE_BYTES;
    const size_t used = list_bytes(exec->environment);
    if (length >= wanted || used + (wanted - length) * PADDING_NAME_SIZE >= room) {
        return true;
    }
    exec->padding = calloc(room - used, 1);
    if (exec->padding == NULL) {
        return false;
    }
    char *end = exec->padding;
    for (; length < wanted; length++) {
        exec->environment[length] = end;
        end += snprintf(end, PADDING_NAME_SIZE, "RETICK_PAD_%u=", (unsigned)(wanted - length)) + 1;
    }
    memset(end - 1, '.', (size_t)(exec->padding + room - used - end));
    exec->environment[length] = NULL;
    return true;
}

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static bool find_program(rtk_path *program, const char *name, rtk_error *error)
{
    if (strchr(name, '/') != NULL) {
        snprintf(program->text, sizeof program->text, "%s", name);
        return true;
    }
    const char *search = getenv("PATH");
    for (const char *at = search != NULL ? search : "/usr/bin:/bin";; at++) {
        const int size = (int)strcspn(at, ":");
        snprintf(program->text, sizeof program->text, "%.*s%s%s", size, at, size > 0 ? "/" : "",
                 name);
        if (is_program(program->text)) {
            return true;
        }
        at += size;
        if (*at == '\0') {
            break;
        }
    }
    if (is_program(name)) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "cannot run %s: not found in PATH; try ./%s", name,
                        name);
    }
    return RTK_FAIL(error, RETICK_ERROR_IO, "cannot run %s: not found in PATH", name);
}

bool rtk_exec_init(rtk_exec *exec, const rtk_process_spec *spec, rtk_error *error)
{
    const char *const shell[SHELL_ARGUMENTS + 1] = {"/bin/sh", "-c", spec->command, NULL};
    const char *const *arguments = spec->command != NULL ? shell : spec->arguments;
    const char *const *inherited = (const char *const *)environ;
    const size_t change_count = list_length(spec->environment);

    exec->padding = NULL;
    exec->arguments =
        calloc(list_length(spec->wrapper) + list_length(arguments) + 1, sizeof(char *));
    exec->environment =
        calloc(list_length(inherited) + change_count + SPARE_VARIABLES + 1, sizeof(char *));
    if (exec->arguments == NULL || exec->environment == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    list_append(exec->arguments, list_append(exec->arguments, 0, spec->wrapper), arguments);
    size_t length = list_append(exec->environment, 0, inherited);
    for (size_t i = 0; i < change_count; i++) {
        length = apply_variable(exec->environment, length, spec->environment[i]);
    }
    if (spec->setup.fixed_addresses && !pad_environment(exec, length, inherited)) {
        return RTK_FAIL_MEMORY(error);
    }
    if (exec->arguments[0] == NULL || exec->arguments[0][0] == '\0') {
        return RTK_FAIL(error, RETICK_ERROR_IO, "there is no program to run");
    }
    return find_program(&exec->program, exec->arguments[0], error);
}

void rtk_exec_free(rtk_exec *exec)
{
    free((void *)exec->arguments);
    free((void *)exec->environment);
    free(exec->padding);
}

#ifdef __linux__

static bool confine(uint32_t first, uint32_t count)
{
    cpu_set_t ours;
    cpu_set_t chosen;
    if (sched_getaffinity(0, sizeof ours, &ours) != 0) {
        return false;
    }
    const uint32_t total = (uint32_t)CPU_COUNT(&ours);
    uint32_t place = total - first % total;
    CPU_ZERO(&chosen);
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, &ours) && place++ % total < count) {
            CPU_SET(cpu, &chosen);
        }
    }
    return sched_setaffinity(0, sizeof chosen, &chosen) == 0;
}

/* From Linux 6.12 a thread can also ask for the longest time slice, so that a job is seldom cut. */
static bool schedule_as_batch(void)
{
    enum { SLICE_NANOSECONDS = 100 * 1000 * 1000 };
    const struct sched_param no_priority = {0};
    const struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } long_slices = {.size = sizeof long_slices,
                     .policy = SCHED_BATCH,
                     .nice = getpriority(PRIO_PROCESS, 0),
                     .runtime = SLICE_NANOSECONDS};
    return syscall(SYS_sched_setattr, 0, &long_slices, 0) == 0 ||
           sched_setscheduler(0, SCHED_BATCH, &no_priority) == 0;
}

static unsigned long own_personality(void)
{
    return (unsigned long)personality(0xffffffffUL);
}

bool rtk_process_has_fixed_addresses(void)
{
    return (own_personality() & ADDR_NO_RANDOMIZE) != 0;
}

bool rtk_child_apply(const rtk_process_setup *setup)
{
    if (setup->fixed_addresses && personality(own_personality() | ADDR_NO_RANDOMIZE) < 0) {
        return false;
    }
    if (setup->batch && !schedule_as_batch()) {
        return false;
    }
    return setup->cpu_count == 0 || confine(setup->first_cpu, setup->cpu_count);
}

void rtk_child_tie_to_parent(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static char *append_text(char *at, const char *text)
{
    const size_t size = strlen(text);
    memcpy(at, text, size + 1);
    return at + size;
}

static char *append_number(char *at, pid_t number)
{
    pid_t place = 1;
    while (number / place >= 10) {
        place *= 10;
    }
    for (; place > 0; place /= 10) {
        *at++ = (char)('0' + number / place % 10);
    }
    return at;
}

/* Appends the children of a process's main thread, without stdio. */
static size_t add_children(pid_t process, pid_t *list, size_t count, size_t capacity)
{
    char text[RTK_PATH_SIZE];
    char *end = append_number(append_text(text, "/proc/"), process);
    append_text(append_number(append_text(end, "/task/"), process), "/children");
    const int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return count;
    }
    const ssize_t size = read(file, text, sizeof text);
    close(file);
    pid_t child = 0;
    for (ssize_t i = 0; i < size && count < capacity; i++) {
        if (text[i] != ' ') {
            child = child * 10 + (text[i] - '0');
        } else if (child > 1) {
            list[count++] = child;
            child = 0;
        }
    }
    return count;
}

size_t rtk_child_descendants(pid_t process, pid_t *descendants, size_t capacity)
{
    size_t count = add_children(process, descendants, 0, capacity);
    for (size_t i = 0; i < count; i++) {
        count = add_children(descendants[i], descendants, count, capacity);
    }
    return count;
}

#else

bool rtk_process_has_fixed_addresses(void)
{
    return false;
}

bool rtk_child_apply(const rtk_process_setup *setup)
{
    errno = ENOSYS;
    return !setup->fixed_addresses && setup->cpu_count == 0 && !setup->batch;
}

void rtk_child_tie_to_parent(void)
{
}

size_t rtk_child_descendants(pid_t process, pid_t *descendants, size_t capacity)
{
    (void)process;
    (void)descendants;
    (void)capacity;
    return 0;
}

#endif
#endif
