/* What each experiment varies, and when it cannot. */
#include "replay/hunt/experiments.h"

#include "support/os/workers.h"

/* As numbers, one is large and positive, and the other negative. */
static const uint8_t fills[] = {0x5a, 0xc5};

static const char *never(const rtk_pinned_run *pinned)
{
    (void)pinned;
    return NULL;
}

static const char *needs_glibc(const rtk_pinned_run *pinned)
{
    return pinned->on_glibc ? NULL : "needs Linux and glibc";
}

static const char *needs_malloc(const rtk_pinned_run *pinned)
{
    return pinned->has_own_malloc ? "the program does not use glibc's malloc" : needs_glibc(pinned);
}

static const char *needs_plain_malloc(const rtk_pinned_run *pinned)
{
    return pinned->has_sanitizer ? "the sanitizer has its own malloc" : needs_malloc(pinned);
}

static const char *needs_randomisation(const rtk_pinned_run *pinned)
{
    if (!pinned->pins.addresses) {
        return "address randomisation cannot be turned off here, so every run has it";
    }
    return rtk_system_randomises_addresses() ? NULL : "this system does not randomise addresses";
}

static const char *needs_cpus(const rtk_pinned_run *pinned)
{
    if (!pinned->pins.cpus) {
        return "a run cannot be kept to one CPU here";
    }
    return rtk_cpu_count() > 1 ? NULL : "there is only one CPU";
}

static const char *needs_scheduler(const rtk_pinned_run *pinned)
{
    return pinned->pins.scheduling ? NULL : "the scheduling policy cannot be set here";
}

static const char *needs_clock(const rtk_pinned_run *pinned)
{
    return pinned->no_clock_reason;
}

static const char *needs_fma(const rtk_pinned_run *pinned)
{
    if (!pinned->on_glibc || !pinned->on_x86) {
        return "needs glibc on x86-64";
    }
    return rtk_cpu_has_fma() ? NULL : "this CPU has no fused multiply-add to take away";
}

static const char *needs_locale(const rtk_pinned_run *pinned)
{
    return pinned->locale.name ? needs_glibc(pinned)
                               : "no other locale is installed, and localedef could not make one";
}

static const char *needs_saves(const rtk_pinned_run *pinned)
{
    return pinned->can_restore ? NULL : "the program has no save and load callbacks";
}

static const char *needs_snapshots(const rtk_pinned_run *pinned)
{
    return pinned->can_restore && pinned->rejoin_count == 0 ? "no snapshot could be taken"
                                                            : needs_saves(pinned);
}

static bool vary_nothing(rtk_conditions *conditions, const rtk_pinned_run *pinned, uint32_t variant)
{
    (void)conditions;
    (void)pinned;
    return variant == 0;
}

static bool vary_heap(rtk_conditions *conditions, const rtk_pinned_run *pinned, uint32_t variant)
{
    (void)pinned;
    conditions->heap_fill = fills[variant % RETICK_COUNT(fills)];
    return variant < RETICK_COUNT(fills);
}

static bool vary_stack(rtk_conditions *conditions, const rtk_pinned_run *pinned, uint32_t variant)
{
    (void)pinned;
    conditions->stack_fill = fills[variant % RETICK_COUNT(fills)];
    return variant < RETICK_COUNT(fills);
}

static bool vary_heap_order(rtk_conditions *conditions, const rtk_pinned_run *pinned,
                            uint32_t variant)
{
    conditions->scattered_heap = true;
    return vary_nothing(conditions, pinned, variant);
}

static bool vary_addresses(rtk_conditions *conditions, const rtk_pinned_run *pinned,
                           uint32_t variant)
{
    conditions->random_addresses = true;
    return vary_nothing(conditions, pinned, variant);
}

static bool vary_cpus(rtk_conditions *conditions, const rtk_pinned_run *pinned, uint32_t variant)
{
    conditions->all_cpus = true;
    return vary_nothing(conditions, pinned, variant);
}

static bool vary_scheduling(rtk_conditions *conditions, const rtk_pinned_run *pinned,
                            uint32_t variant)
{
    conditions->preemption = true;
    return vary_nothing(conditions, pinned, variant);
}

/* By an odd number of seconds, so that no small modulus hides it. */
static bool vary_hours(rtk_conditions *conditions, const rtk_pinned_run *pinned, uint32_t variant)
{
    conditions->clock = "@2021-03-04 18:29:44 i0.001";
    return vary_nothing(conditions, pinned, variant);
}

static bool vary_years(rtk_conditions *conditions, const rtk_pinned_run *pinned, uint32_t variant)
{
    conditions->clock = "@2032-12-25 05:06:07 i0.001";
    return vary_nothing(conditions, pinned, variant);
}

static bool vary_speed(rtk_conditions *conditions, const rtk_pinned_run *pinned, uint32_t variant)
{
    conditions->clock = "@2021-03-04 05:06:07 i0.037";
    return vary_nothing(conditions, pinned, variant);
}

static bool vary_features(rtk_conditions *conditions, const rtk_pinned_run *pinned,
                          uint32_t variant)
{
    conditions->no_fma = true;
    return vary_nothing(conditions, pinned, variant);
}

static bool vary_locale(rtk_conditions *conditions, const rtk_pinned_run *pinned, uint32_t variant)
{
    conditions->locale = pinned->locale.name;
    return vary_nothing(conditions, pinned, variant);
}

static bool vary_saves(rtk_conditions *conditions, const rtk_pinned_run *pinned, uint32_t variant)
{
    conditions->recorder_experiment = "save-load";
    return vary_nothing(conditions, pinned, variant);
}

static bool vary_start(rtk_conditions *conditions, const rtk_pinned_run *pinned, uint32_t variant)
{
    conditions->rejoins = true;
    conditions->rejoin_frame = pinned->rejoin_frames[variant % RTK_MAX_REJOINS];
    return variant < pinned->rejoin_count;
}

static bool vary_rollbacks(rtk_conditions *conditions, const rtk_pinned_run *pinned,
                           uint32_t variant)
{
    conditions->recorder_experiment = "rollback";
    return vary_nothing(conditions, pinned, variant);
}

/* clang-format off */
const rtk_experiment_def rtk_experiment_defs[] = {
    {.name = "pinned", .varied = "nothing", .cause = RTK_CAUSE_UNSTABLE,
     .flaky = true, .obstacle = never, .vary = vary_nothing},
    {.name = "heap", .varied = "what malloc's blocks hold", .cause = RTK_CAUSE_UNINITIALISED,
     .obstacle = needs_malloc, .vary = vary_heap},
    {.name = "stack", .varied = "what the unused stack holds", .cause = RTK_CAUSE_UNINITIALISED,
     .obstacle = needs_glibc, .vary = vary_stack},
    {.name = "heap-order", .varied = "the order of malloc's blocks", .cause = RTK_CAUSE_ADDRESSES,
     .obstacle = needs_plain_malloc, .vary = vary_heap_order},
    {.name = "addresses", .varied = "address randomisation", .cause = RTK_CAUSE_ADDRESSES,
     .flaky = true, .obstacle = needs_randomisation, .vary = vary_addresses},
    {.name = "cpus", .varied = "all CPUs, not one", .cause = RTK_CAUSE_THREADS,
     .flaky = true, .alone = true, .obstacle = needs_cpus, .vary = vary_cpus},
    {.name = "scheduling", .varied = "woken threads run at once", .cause = RTK_CAUSE_THREADS,
     .flaky = true, .obstacle = needs_scheduler, .vary = vary_scheduling},
    {.name = "clock-hours", .varied = "the clock, by 13 hours", .cause = RTK_CAUSE_CLOCK,
     .obstacle = needs_clock, .vary = vary_hours},
    {.name = "clock-years", .varied = "the clock, by 11 years", .cause = RTK_CAUSE_CLOCK,
     .obstacle = needs_clock, .vary = vary_years},
    {.name = "clock-speed", .varied = "how fast time passes", .cause = RTK_CAUSE_CLOCK,
     .obstacle = needs_clock, .vary = vary_speed},
    {.name = "cpu-features", .varied = "libm without FMA", .cause = RTK_CAUSE_CPU_FEATURES,
     .obstacle = needs_fma, .vary = vary_features},
    {.name = "locale", .varied = "the locale", .cause = RTK_CAUSE_LOCALE,
     .obstacle = needs_locale, .vary = vary_locale},
    {.name = "save-load", .varied = "a save and load each frame", .cause = RTK_CAUSE_SAVE_LOAD,
     .obstacle = needs_saves, .vary = vary_saves},
    {.name = "rejoin", .varied = "a new process from a save", .cause = RTK_CAUSE_SAVE_LOAD,
     .obstacle = needs_snapshots, .vary = vary_start},
    {.name = "rollback", .varied = "frames simulated twice", .cause = RTK_CAUSE_ROLLBACK,
     .rewinds = true, .obstacle = needs_saves, .vary = vary_rollbacks},
};
/* clang-format on */

const size_t rtk_experiment_def_count = RETICK_COUNT(rtk_experiment_defs);

rtk_experiment_def rtk_experiment_for_variable(const char *variable)
{
    return (rtk_experiment_def){.name = "vary",
                                .varied = variable,
                                .obstacle = never,
                                .vary = vary_nothing,
                                .variable = variable};
}
