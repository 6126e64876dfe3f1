/* A machine's facts on Linux, macOS, the BSDs and WASI. Only Linux has build ids and libraries. */
#include "record/platform/facts.h"

#if !defined(_WIN32)

#include "record/platform/platform.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#if defined(__linux__) && !defined(__TINYC__)

#include <link.h>
#include <sched.h>

#if defined(__GLIBC__)
#include <gnu/libc-version.h>
#endif

enum { LONGEST_BUILD_ID = 64, MOST_LIBRARY_LINKS = 4 };

typedef struct build_id_search {
    rtk_fact_texts *facts;
    uintptr_t game_code;
    bool is_past_program;
} build_id_search;

/* A note is its name's size, its value's size, its type, and then those two, padded. */
static void add_build_id(rtk_fact_texts *facts, rtk_span notes, size_t alignment)
{
    rtk_cursor cursor = rtk_cursor_over(notes);
    ElfW(Nhdr) note;
    for (const uint8_t *at = NULL; (at = rtk_get_bytes(&cursor, sizeof note)) != NULL;) {
        memcpy(&note, at, sizeof note);
        const uint8_t *name = rtk_get_bytes(&cursor, note.n_namesz);
        rtk_get_bytes(&cursor, (0 - (uintptr_t)cursor.at) % alignment);
        const uint8_t *id = rtk_get_bytes(&cursor, note.n_descsz);
        if (id != NULL && note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof "GNU" &&
            memcmp(name, "GNU", sizeof "GNU") == 0 && note.n_descsz <= LONGEST_BUILD_ID) {
            char digits[2 * LONGEST_BUILD_ID + 1] = "";
            for (size_t i = 0; i < note.n_descsz; i++) {
                snprintf(digits + 2 * i, sizeof "00", "%02x", id[i]);
            }
            rtk_fact_add(facts, RTK_FACT_BUILD_ID, "%s", digits);
            return;
        }
        rtk_get_bytes(&cursor, (0 - (uintptr_t)cursor.at) % alignment);
    }
}

/* The program comes first. Without its id, a library's would be taken for that. */
static int visit_for_build_id(struct dl_phdr_info *info, size_t size, void *user)
{
    build_id_search *search = user;
    bool holds_game = false;
    (void)size;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        holds_game |= segment->p_type == PT_LOAD &&
                      search->game_code - (info->dlpi_addr + segment->p_vaddr) < segment->p_memsz;
    }
    for (size_t i = 0; (holds_game || !search->is_past_program) && i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE) {
            const uint8_t *start = (const uint8_t *)(uintptr_t)(info->dlpi_addr + segment->p_vaddr);
            add_build_id(search->facts, (rtk_span){start, segment->p_memsz},
                         segment->p_align == 8 ? 8 : 4);
        }
    }
    search->is_past_program = true;
    return holds_game || search->facts->text[RTK_FACT_BUILD_ID][0] == '\0';
}

void rtk_facts_read_build(rtk_fact_texts *facts, uintptr_t game_code)
{
    dl_iterate_phdr(visit_for_build_id, &(build_id_search){facts, game_code, false});
}

/* A library's version is in the name of the file that its link leads to. One without a version is
 * somebody's own, and is left out. */
static int visit_for_version(struct dl_phdr_info *info, size_t size, void *user)
{
    char path[RTK_PATH_SIZE];
    (void)size;
    snprintf(path, sizeof path, "%s", info->dlpi_name != NULL ? info->dlpi_name : "");
    char *name = strrchr(path, '/');
    if (name == NULL) {
        return 0;
    }
    name++;
    char target[RTK_MAX_NAME + 1];
    ssize_t length = 0;
    for (int links = 0; links < MOST_LIBRARY_LINKS && name + sizeof target < path + sizeof path &&
                        (length = readlink(path, target, RTK_MAX_NAME)) > 0 &&
                        memchr(target, '/', (size_t)length) == NULL;
         links++) {
        snprintf(name, sizeof target, "%.*s", (int)length, target);
    }
    if (strncmp(name, "lib", strlen("lib")) == 0 && strstr(name, ".so.") != NULL) {
        rtk_fact_add(user, RTK_FACT_LIBRARIES, "%s", name);
    }
    return 0;
}

static void read_linux_facts(rtk_fact_texts *facts)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        rtk_fact_add(facts, RTK_FACT_CPUS_ALLOWED, "%d", CPU_COUNT(&allowed));
    }
#if defined(__GLIBC__)
    rtk_fact_add(facts, RTK_FACT_LIBRARIES, "glibc-%s", gnu_get_libc_version());
#endif
    dl_iterate_phdr(visit_for_version, facts);
}

#else

void rtk_facts_read_build(rtk_fact_texts *facts, uintptr_t game_code)
{
    (void)facts;
    (void)game_code;
}

static void read_linux_facts(rtk_fact_texts *facts)
{
    (void)facts;
}

#endif

/* The locale that setlocale would take for numbers, since a game may call that later. */
static const char *chosen_locale(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_NUMERIC", "LANG"};
    for (size_t i = 0; i < RETICK_COUNT(variables); i++) {
        const char *name = getenv(variables[i]);
        if (name != NULL && name[0] != '\0') {
            return name;
        }
    }
    return "C";
}

void rtk_facts_read_system(rtk_fact_texts *facts)
{
    int32_t seconds_east = 0;
    if (rtk_zone_offset(getenv("TZ"), time(NULL), &seconds_east)) {
        rtk_fact_add_zone(facts, seconds_east);
    }
    rtk_fact_add_locale(facts, chosen_locale());
    const long count = sysconf(_SC_NPROCESSORS_ONLN);
    if (count > 0) {
        rtk_fact_add(facts, RTK_FACT_CPU_COUNT, "%ld", count);
    }
    read_linux_facts(facts);
}

#endif
