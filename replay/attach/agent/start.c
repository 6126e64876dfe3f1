/* Finds out whether this process has the tick, at its start and whenever it loads a library.
 *
 * Every process of a launcher script gets here. Each asks retick for a plan of its modules, and
 * plans are kept in a file, so that DWARF is read once for each program. */
#include "replay/attach/agent/agent.h"
#include "replay/symbols/system_library.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PLANNER_WORDS = 6, MESSAGE_SIZE = 2048, BREAKPOINT = 0xcc };

rtk_agent rtk_game;

typedef struct module_list {
    const char *words[PLANNER_WORDS + RTK_PLAN_MODULES + 1];
    uintptr_t bases[RTK_PLAN_MODULES];
    size_t count;
    uint64_t files;  /* a hash of the game's own, and of when they were built */
    uint64_t places; /* and of where they lie */
} module_list;

/* Copies, since a game may clear or overwrite its environment. */
static char description[PATH_MAX];
static char planner[PATH_MAX];
static char plans[PATH_MAX];
static char replayed_log[PATH_MAX];
static char status_path[PATH_MAX];
static char program[PATH_MAX];
static uint64_t planned_places;

/* Hints have a file of their own, since a recorder must be the one to create the status file. */
static void tell_tool(const char *suffix, const char *start, const char *message)
{
    char path[PATH_MAX + sizeof RTK_HINT_SUFFIX];
    snprintf(path, sizeof path, "%s%s", status_path, suffix);
    char line[MESSAGE_SIZE + 32];
    const int size = snprintf(line, sizeof line, "%s %.*s\n", start, MESSAGE_SIZE, message);
    const int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0 || write(file, line, (size_t)size) != size) {
        fprintf(stderr, "retick: %s\n", message);
    }
    close(file);
}

void rtk_agent_fail(const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    tell_tool("", "refused", message);
    _exit(2);
}

/* By the system call, since the tracer takes what mmap gives for the game's. */
void *rtk_agent_map(size_t size)
{
    const long pages = syscall(SYS_mmap, NULL, size + 1, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == -1) {
        rtk_agent_fail("there is no address space left in the game to take its state with");
    }
    return (void *)pages;
}

static int add_module(struct dl_phdr_info *info, size_t size, void *user)
{
    (void)size;
    module_list *modules = user;
    const char *path = modules->count == 0 ? program : info->dlpi_name;
    struct stat status = {0};
    if (modules->count == RTK_PLAN_MODULES || strchr(path, '/') == NULL) {
        return 0;
    }
    if (modules->count == 0 || !rtk_is_system_library(path)) {
        stat(path, &status);
        modules->files = rtk_stir(modules->files, retick_text_word(path, strlen(path)));
        modules->files = rtk_stir(modules->files, status.st_ino ^ (uint64_t)status.st_mtim.tv_nsec);
        modules->places = rtk_stir(modules->places ^ modules->files, info->dlpi_addr);
    }
    modules->bases[modules->count] = info->dlpi_addr;
    modules->words[PLANNER_WORDS + modules->count++] = path;
    return 0;
}

/* A plan numbers the modules, so it serves only the same list, the system's included. */
static uint64_t plan_key(const module_list *modules)
{
    uint64_t key = rtk_stir(modules->files, retick_text_word(replayed_log, strlen(replayed_log)));
    key = rtk_stir(key, retick_text_word(description, strlen(description)));
    for (size_t i = 0; i < modules->count; i++) {
        const char *path = modules->words[PLANNER_WORDS + i];
        key = rtk_stir(key, retick_text_word(path, strlen(path)));
    }
    return key;
}

/* Null if it has not been made. */
static const rtk_plan_header *find_plan(uint64_t key)
{
    const int file = open(plans, O_RDONLY | O_CLOEXEC);
    rtk_plan_header header = {0};
    long start = -1;
    flock(file, LOCK_SH);
    for (off_t at = 0; start == -1 && pread(file, &header, sizeof header, at) == sizeof header;
         at += (off_t)header.size) {
        if (header.key == key) {
            start = syscall(SYS_mmap, NULL, header.size, PROT_READ, MAP_PRIVATE, file, at);
        }
    }
    /* The mapping would keep the lock. */
    flock(file, LOCK_UN);
    close(file);
    return start != -1 ? (const rtk_plan_header *)start : NULL;
}

static const rtk_plan_header *fetch_plan(module_list *modules)
{
    const uint64_t key = plan_key(modules);
    const rtk_plan_header *plan = find_plan(key);
    if (plan != NULL) {
        return plan;
    }
    char digits[32];
    snprintf(digits, sizeof digits, "%" PRIx64, key);
    const char *const words[PLANNER_WORDS] = {planner, RTK_PLANNER_FLAG, plans,
                                              digits,  description,      replayed_log};
    char *const no_variables[] = {NULL};
    pid_t child = 0;
    memcpy((void *)modules->words, (const void *)words, sizeof words);
    if (posix_spawn(&child, planner, NULL, NULL, (char **)modules->words, no_variables) == 0) {
        while (waitpid(child, NULL, 0) < 0 && errno == EINTR) {
        }
    }
    if ((plan = find_plan(key)) == NULL) {
        rtk_agent_fail("%s could not run %s to read its debug information", program, planner);
    }
    return plan;
}

/* The symbols are sorted within each module, so the modules are taken from the lowest up. */
static void place_globals(const rtk_plan_symbol *symbols, size_t count)
{
    rtk_game.globals = rtk_agent_map(count * sizeof *rtk_game.globals);
    rtk_game.global_count = 0;
    for (uintptr_t above = 0; rtk_game.global_count < count;) {
        uintptr_t lowest = UINTPTR_MAX;
        for (size_t i = 0; i < count; i++) {
            const uintptr_t base = rtk_game.bases[symbols[i].module];
            lowest = base >= above && base < lowest ? base : lowest;
        }
        for (size_t i = 0; i < count; i++) {
            if (rtk_game.bases[symbols[i].module] == lowest) {
                rtk_game.globals[rtk_game.global_count++] =
                    (rtk_global){.address = lowest + symbols[i].offset, .symbol = &symbols[i]};
            }
        }
        above = lowest + 1;
    }
    for (size_t i = 0; i < rtk_game.root_count; i++) {
        const rtk_location *place = &rtk_game.places[rtk_game.roots[i].place];
        const rtk_global *global =
            place->origin == RTK_ORIGIN_MODULE && rtk_game.roots[i].flags == RETICK_STATE
                ? rtk_global_at(rtk_game.bases[place->index] + (uintptr_t)place->offsets[0])
                : NULL;
        if (global != NULL) {
            rtk_game.globals[global - rtk_game.globals].is_named_state = true;
        }
    }
}

const rtk_global *rtk_global_at(uintptr_t address)
{
    const rtk_global *first = rtk_game.globals;
    size_t count = rtk_game.global_count;
    if (count == 0 || address < first->address) {
        return NULL;
    }
    for (; count > 1; count -= count / 2) {
        first += first[count / 2].address <= address ? count / 2 : 0;
    }
    return address - first->address < first->symbol->size ? first : NULL;
}

static void adopt_plan(const rtk_plan_header *header, const void *const parts[RTK_PARTS],
                       const module_list *modules)
{
    rtk_game.header = header;
    rtk_game.types = parts[RTK_PART_TYPES];
    rtk_game.members = parts[RTK_PART_MEMBERS];
    rtk_game.places = parts[RTK_PART_PLACES];
    rtk_game.roots = parts[RTK_PART_ROOTS];
    rtk_game.text = parts[RTK_PART_TEXT];
    rtk_game.root_count = header->sizes[RTK_PART_ROOTS] / sizeof *rtk_game.roots;
    memcpy(rtk_game.bases, modules->bases, sizeof rtk_game.bases);
    place_globals(parts[RTK_PART_SYMBOLS],
                  header->sizes[RTK_PART_SYMBOLS] / sizeof(rtk_plan_symbol));
    rtk_rows_forget_types();
    if (header->zeroes_heap) {
        rtk_heap_zero_new_blocks();
    }
    for (uint32_t i = 0; i < header->entry_count; i++) {
        const rtk_plan_entry *entry = &header->entries[i];
        rtk_hook_tick(rtk_game.bases[entry->module] + entry->offset, entry->size);
    }
}

void rtk_agent_plan(void)
{
    static module_list modules;
    modules = (module_list){0};
    dl_iterate_phdr(add_module, &modules);
    if (modules.places == planned_places) {
        return;
    }
    planned_places = modules.places;
    const rtk_plan_header *header = fetch_plan(&modules);
    const void *parts[RTK_PARTS] = {header + 1};
    for (int i = 1; i < RTK_PARTS; i++) {
        parts[i] = (const char *)parts[i - 1] + header->sizes[i - 1];
    }
    const char *message = (const char *)parts[RTK_PART_TEXT] + header->message;
    if (header->result == RTK_PLAN_FAILED) {
        rtk_agent_fail("%s", message);
    }
    if (header->result == RTK_PLAN_READY) {
        adopt_plan(header, parts, &modules);
        char hint[MESSAGE_SIZE];
        snprintf(hint, sizeof hint, "%.999s never called %.999s", program,
                 rtk_text_at(header->tick));
        tell_tool(RTK_HINT_SUFFIX, "hint", hint);
    } else if (*message != '\0') {
        tell_tool(RTK_HINT_SUFFIX, "hint", message);
    }
}

/* The dynamic linker calls this, in place of the empty function that debuggers stop in, once a
 * library is mapped and before its constructors run. */
static void on_modules_changed(void)
{
    const int saved = errno;
    if (_r_debug.r_state == RT_CONSISTENT && description[0] != '\0') {
        rtk_agent_plan();
    }
    errno = saved;
}

static void copy_variable(char copy[PATH_MAX], const char *name)
{
    const char *value = getenv(name);
    snprintf(copy, PATH_MAX, "%s", value != NULL ? value : "");
}

__attribute__((constructor)) static void start_agent(void)
{
    const int saved = errno;
    copy_variable(description, RTK_VARIABLE_DESCRIPTION);
    copy_variable(planner, RTK_VARIABLE_PLANNER);
    copy_variable(plans, RTK_VARIABLE_PLANS);
    copy_variable(replayed_log, "RETICK_REPLAY");
    copy_variable(status_path, "RETICK_STATUS");
    if (description[0] != '\0' && status_path[0] != '\0' &&
        readlink("/proc/self/exe", program, sizeof program - 1) > 0) {
        rtk_agent_plan();
        if (*(const uint8_t *)_r_debug.r_brk != BREAKPOINT) {
            rtk_hook_replace(_r_debug.r_brk, on_modules_changed);
        }
        pthread_atfork(NULL, NULL, rtk_frames_leave_alone);
        const char *seed = getenv(RTK_VARIABLE_PIN);
        if (seed != NULL && (rtk_game.header != NULL || strstr(program, "/bin/") == NULL)) {
            rtk_pin_surroundings(strtoull(seed, NULL, 10));
        }
    }
    errno = saved;
}
