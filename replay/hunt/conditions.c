/* Spells conditions as variables for the preloaded library, glibc, the sanitizers and the recorder.
 * glibc's tunables do for a static program a part of what the library does for any other. */
#include "replay/hunt/conditions.h"

#include "record/probe/protocol.h"
#include "replay/run/preload.h"
#include "support/text/escape.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

void rtk_pins_init(rtk_pins *pins, const rtk_launch *program)
{
    const rtk_process_setup addresses = {.fixed_addresses = true};
    const rtk_process_setup cpus = {.cpu_count = 1};
    const rtk_process_setup scheduling = {.batch = true};
    rtk_error ignored;
    *pins = (rtk_pins){.program = *program,
                       .addresses = rtk_process_setup_works(&addresses, &ignored),
                       .cpus = rtk_process_setup_works(&cpus, &ignored),
                       .scheduling = rtk_process_setup_works(&scheduling, &ignored)};
    if (!rtk_preload_find(&pins->library, RTK_CONDITIONS_FILE, &pins->no_library)) {
        pins->library.text[0] = '\0';
    }
}

static void add(rtk_staged_run *staged, const char *format, ...) RTK_PRINTF(2, 3);

static void add(rtk_staged_run *staged, const char *format, ...)
{
    rtk_buffer text = {0};
    va_list values;
    va_start(values, format);
    rtk_put_format_list(&text, format, values);
    va_end(values);
    const char *entry = text.failed ? NULL : rtk_arena_copy(&staged->arena, text.data, text.size);
    staged->failed = staged->failed || !entry;
    assert(staged->count + 1 < RTK_MAX_STAGED_VARIABLES); /* the list ends in a null */
    staged->variables[staged->count++] = entry;
    rtk_buffer_free(&text);
}

/* A variable's own value and a separator, so that ours can follow it. Empties `more`. */
static void add_to_list(rtk_staged_run *staged, const char *name, rtk_buffer *more)
{
    const char *own = getenv(name);
    const bool has_own = own && own[0] != '\0';
    add(staged, "%s=%s%s%s", name, has_own ? own : "", has_own ? ":" : "", rtk_buffer_string(more));
    staged->failed = staged->failed || more->failed;
    rtk_buffer_free(more);
}

static int64_t value_or(const rtk_conditions *conditions, rtk_variation variation, int64_t pinned)
{
    return conditions->is_varied[variation] ? conditions->values[variation] : pinned;
}

/* glibc fills a new block with the complement of `perturb`, but not one from its thread cache. */
static void stage_c_library(rtk_staged_run *staged, const rtk_conditions *conditions)
{
    const int64_t features = value_or(conditions, RTK_VARY_CPU_FEATURES, 0);
    const int minutes = (int)value_or(conditions, RTK_VARY_TIME_ZONE, 0);
    rtk_buffer text = {0};
    rtk_put_format(&text, "glibc.malloc.tcache_count=0:glibc.malloc.perturb=%d%s",
                   UINT8_MAX - (int)value_or(conditions, RTK_VARY_HEAP, 0),
                   conditions->is_varied[RTK_VARY_HEAP_ORDER] ? ":glibc.malloc.mmap_threshold=0"
                                                              : "");
    if (features >= RTK_NO_FMA) {
        rtk_put_format(&text, ":glibc.cpu.hwcaps=-FMA,-FMA4,-FMA_Usable,-FMA4_Usable%s%s",
                       features >= RTK_NO_AVX2 ? ",-AVX2,-AVX512F" : "",
                       features >= RTK_NO_AVX ? ",-AVX" : "");
    }
    add_to_list(staged, "GLIBC_TUNABLES", &text);
    if (conditions->is_varied[RTK_VARY_TIME_ZONE]) {
        /* POSIX counts westwards. */
        add(staged, "TZ=UTC%c%02d:%02d", minutes > 0 ? '-' : '+', abs(minutes) / 60,
            abs(minutes) % 60);
    } else {
        add(staged, "TZ=UTC0");
    }
    add(staged, RTK_VARIABLE_PINNED "=1");
    const bool has_locale = conditions->is_varied[RTK_VARY_LOCALE];
    add(staged, "LC_ALL=%s", has_locale ? conditions->locale.name : "C");
    if (has_locale && conditions->locale.folder != NULL) {
        add(staged, "LOCPATH=%s", conditions->locale.folder);
    }
}

/* A race that ThreadSanitizer reports would otherwise change the program's exit status. */
static void stage_sanitizers(rtk_staged_run *staged, const rtk_conditions *conditions)
{
    rtk_buffer text = {0};
    /* A leak is no desync, and glibc itself leaks when it loads a locale from LOCPATH. */
    rtk_put_format(
        &text,
        "verify_asan_link_order=0:detect_leaks=0:malloc_fill_byte=%d:max_malloc_fill_size=%d",
        (int)value_or(conditions, RTK_VARY_HEAP, 0), INT32_MAX);
    add_to_list(staged, "ASAN_OPTIONS", &text);
    rtk_put_string(&text, "report_bugs=0:exitcode=0:atexit_sleep_ms=0");
    add_to_list(staged, "TSAN_OPTIONS", &text);
}

static void stage_library(rtk_staged_run *staged, const rtk_pins *pins,
                          const rtk_conditions *conditions)
{
    rtk_buffer text = {0};
    rtk_put_string(&text, pins->library.text);
    add_to_list(staged, "LD_PRELOAD", &text);
    for (rtk_variation each = RTK_VARY_NOTHING; each < RTK_VARY_COUNT; each++) {
        rtk_put_format(&text, "%0*" PRIx32 ",", RTK_SETTING_DIGITS,
                       (uint32_t)value_or(conditions, each, RTK_SETTING_PINNED));
    }
    add(staged, RTK_VARIABLE_SETTINGS "=%s", rtk_buffer_string(&text));
    rtk_buffer_free(&text);
}

static void stage_recorder(rtk_staged_run *staged, const rtk_conditions *conditions)
{
    /* The recorder's worker would read the clock and map pages at moments of its own. */
    add(staged, "RETICK_THREADS=0");
    add(staged, "%s=%d", RTK_VARIABLE_SCRIBBLE, (int)value_or(conditions, RTK_VARY_STACK, 0));
    add(staged, "%s=%d", RTK_VARIABLE_UNWATCHED, conditions->unwatched);
    if (conditions->is_varied[RTK_VARY_ROLLBACK]) {
        add(staged, "RETICK_EXPERIMENT=rollback");
        add(staged, "RETICK_ROLLBACK_SEED=%" PRId64,
            conditions->values[RTK_VARY_ROLLBACK] % RTK_SETTING_WORD);
    } else {
        add(staged, "RETICK_EXPERIMENT=%s",
            conditions->is_varied[RTK_VARY_SAVE_LOAD] ? "save-load" : "");
    }
    if (conditions->is_varied[RTK_VARY_REJOIN]) {
        add(staged, "RETICK_START_AT=%" PRId64, conditions->values[RTK_VARY_REJOIN]);
    }
}

bool rtk_staged_run_init(rtk_staged_run *staged, const rtk_pins *pins,
                         const rtk_conditions *conditions, const char *name, uint32_t cpu,
                         rtk_error *error)
{
    const bool *is_varied = conditions->is_varied;
    *staged = (rtk_staged_run){.launch = pins->program};
    stage_c_library(staged, conditions);
    stage_sanitizers(staged, conditions);
    if (pins->library.text[0] != '\0') {
        stage_library(staged, pins, conditions);
    }
    stage_recorder(staged, conditions);
    for (size_t i = 0; i < RETICK_COUNT(conditions->variables); i++) {
        if (conditions->variables[i] != NULL) {
            add(staged, "%s", conditions->variables[i]);
        }
    }
    staged->launch.name = name;
    staged->launch.environment = staged->variables;
    staged->launch.setup = (rtk_process_setup){
        .fixed_addresses = pins->addresses && !is_varied[RTK_VARY_ADDRESSES],
        .cpu_count = pins->cpus && !is_varied[RTK_VARY_CPUS],
        .first_cpu = cpu,
        .batch = pins->scheduling && !is_varied[RTK_VARY_SCHEDULING] && !is_varied[RTK_VARY_CPUS]};
    return !staged->failed || RTK_FAIL_MEMORY(error);
}

void rtk_staged_run_free(rtk_staged_run *staged)
{
    rtk_arena_free(&staged->arena);
}
