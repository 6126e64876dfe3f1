/* Spells conditions as variables for glibc, ASan, libfaketime and the recorder. */
#include "replay/hunt/conditions.h"

#include "record/probe/protocol.h"
#include "support/text/escape.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

/* The pinned clock starts at one instant, and moves on by a millisecond each time it is read. */
static const char pinned_clock[] = "@2021-03-04 05:06:07 i0.001";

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
    assert(staged->count + 1 < RTK_MAX_CONDITIONS); /* the list ends in a null */
    staged->variables[staged->count++] = entry;
    rtk_buffer_free(&text);
}

/* A variable's own value and a separator, so that ours can follow it. */
static void add_to_list(rtk_staged_run *staged, const char *name, const char *more)
{
    const char *own = getenv(name);
    const bool has_own = own && own[0] != '\0';
    add(staged, "%s=%s%s%s", name, has_own ? own : "", has_own ? ":" : "", more);
}

/* glibc fills a new block with the complement of `perturb`, but not one from its thread cache. */
static void stage_memory(rtk_staged_run *staged, const rtk_conditions *conditions)
{
    rtk_buffer text = {0};
    rtk_put_format(&text, "glibc.malloc.tcache_count=0:glibc.malloc.perturb=%d%s%s",
                   UINT8_MAX - conditions->heap_fill,
                   conditions->scattered_heap ? ":glibc.malloc.mmap_threshold=0" : "",
                   conditions->no_fma ? ":glibc.cpu.hwcaps=-FMA,-FMA4,-FMA_Usable,-FMA4_Usable"
                                      : "");
    add_to_list(staged, "GLIBC_TUNABLES", rtk_buffer_string(&text));
    text.size = 0;
    rtk_put_format(&text, "verify_asan_link_order=0:malloc_fill_byte=%d:max_malloc_fill_size=%d",
                   conditions->heap_fill, INT32_MAX);
    add_to_list(staged, "ASAN_OPTIONS", rtk_buffer_string(&text));
    staged->failed = staged->failed || text.failed;
    rtk_buffer_free(&text);
    add(staged, "%s=%d", RTK_VARIABLE_SCRIBBLE, conditions->stack_fill);
}

static void stage_clock(rtk_staged_run *staged, const rtk_pins *pins,
                        const rtk_conditions *conditions)
{
    if (pins->clock_library) {
        add_to_list(staged, "LD_PRELOAD", pins->clock_library);
        add(staged, "FAKETIME=%s", conditions->clock ? conditions->clock : pinned_clock);
        add(staged, "NO_FAKE_STAT=1");
        add(staged, "%s=1", RTK_VARIABLE_PRIVATE_CLOCK);
    }
}

static void stage_recorder(rtk_staged_run *staged, const rtk_conditions *conditions)
{
    /* The recorder's worker would read the clock and map pages at moments of its own. */
    add(staged, "RETICK_THREADS=0");
    add(staged, "RETICK_EXPERIMENT=%s",
        conditions->recorder_experiment ? conditions->recorder_experiment : "");
    add(staged, "%s=%d", RTK_VARIABLE_UNWATCHED, conditions->unwatched);
    if (conditions->rejoins) {
        add(staged, "RETICK_START_AT=%" PRId64, conditions->rejoin_frame);
    }
}

bool rtk_staged_run_init(rtk_staged_run *staged, const rtk_pins *pins,
                         const rtk_conditions *conditions, const char *name, uint32_t cpu,
                         rtk_error *error)
{
    *staged = (rtk_staged_run){0};
    stage_memory(staged, conditions);
    stage_clock(staged, pins, conditions);
    stage_recorder(staged, conditions);
    add(staged, "LC_ALL=%s", conditions->locale ? conditions->locale : "C");
    if (pins->locale_folder) {
        add(staged, "LOCPATH=%s", pins->locale_folder);
    }
    if (conditions->variable) {
        add(staged, "%s", conditions->variable);
    }
    staged->launch =
        (rtk_launch){.name = name,
                     .arguments = pins->program,
                     .environment = staged->variables,
                     .setup = {.fixed_addresses = pins->addresses && !conditions->random_addresses,
                               .cpu_count = pins->cpus && !conditions->all_cpus,
                               .first_cpu = cpu,
                               .batch = pins->scheduling && !conditions->preemption}};
    return !staged->failed || RTK_FAIL_MEMORY(error);
}

void rtk_staged_run_free(rtk_staged_run *staged)
{
    rtk_arena_free(&staged->arena);
}
