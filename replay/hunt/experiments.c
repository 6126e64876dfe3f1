/* What each experiment varies, and when it cannot. */
#include "replay/hunt/experiments.h"

#include "support/os/workers.h"
#include "support/text/escape.h"

enum { DEFAULT_REPEATS = 3, VALUE_SIZE = 24 };

static const char *never(const rtk_pinned_run *pinned)
{
    (void)pinned;
    return NULL;
}

static const char *needs_glibc(const rtk_pinned_run *pinned)
{
    return pinned->on_glibc ? NULL : "needs Linux and glibc";
}

static const char *needs_library(const rtk_pinned_run *pinned)
{
    return pinned->pins.library.text[0] != '\0' ? NULL : pinned->pins.no_library.message;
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

static const char *needs_fma(const rtk_pinned_run *pinned)
{
    if (!pinned->on_glibc || !pinned->on_x86) {
        return "needs glibc on x86-64";
    }
    return rtk_cpu_has_fma() ? NULL : "this CPU has no fused multiply-add to take away";
}

static const char *needs_locale(const rtk_pinned_run *pinned)
{
    return pinned->has_locale ? needs_glibc(pinned)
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

static const char all_zones[] =
    "+01:00 +02:00 -05:00 -04:00 -08:00 -07:00 -06:00 +08:00 +09:00 +03:00 +00:00 -03:00 +10:00 "
    "+11:00 +05:30 +07:00 +04:00 +05:00 +06:00 +12:00 +13:00 +14:00 -01:00 -02:00 -09:00 -10:00 "
    "-11:00 -03:30 -02:30 +03:30 +04:30 +05:45 +06:30 +09:30 +10:30";

/* As numbers, one fill is large and positive, and the other negative. The zones put the pinned
 * instant on two dates. */
/* clang-format off */
const rtk_experiment_def rtk_experiment_defs[RTK_VARY_COUNT] = {
    {.variation = RTK_VARY_NOTHING, .varied = "nothing", .cause = RTK_CAUSE_UNSTABLE,
     .obstacle = never, .seeds = 1, .flaky = true},
    {.variation = RTK_VARY_HEAP, .varied = "what malloc's blocks hold",
     .cause = RTK_CAUSE_UNINITIALISED, .obstacle = needs_glibc, .values = "90 197",
     .needs_check = true},
    {.variation = RTK_VARY_STACK, .varied = "what the unused stack holds",
     .cause = RTK_CAUSE_UNINITIALISED, .obstacle = needs_glibc, .values = "90 197"},
    {.variation = RTK_VARY_FREED, .varied = "what freed blocks hold",
     .cause = RTK_CAUSE_USE_AFTER_FREE, .obstacle = needs_library, .values = "90 197"},
    {.variation = RTK_VARY_HEAP_ORDER, .varied = "the order of malloc's blocks",
     .cause = RTK_CAUSE_ADDRESSES, .obstacle = needs_glibc, .values = "reversed", .seeds = 1,
     .needs_check = true},
    {.variation = RTK_VARY_ADDRESSES, .varied = "address randomisation",
     .cause = RTK_CAUSE_ADDRESSES, .obstacle = needs_randomisation, .values = "random", .seeds = 2,
     .flaky = true},
    {.variation = RTK_VARY_SCHEDULING, .varied = "the order of threads", .cause = RTK_CAUSE_THREADS,
     .obstacle = needs_library, .seeds = 4, .use = RTK_USED_THREADS},
    {.variation = RTK_VARY_CPUS, .varied = "all CPUs, not one", .cause = RTK_CAUSE_THREADS,
     .obstacle = needs_cpus, .values = "all", .seeds = 1, .use = RTK_USED_THREADS, .flaky = true,
     .alone = true},
    {.variation = RTK_VARY_CPU_COUNT, .varied = "how many CPUs it is told of",
     .cause = RTK_CAUSE_CPU_COUNT, .obstacle = needs_library, .values = "1 7 16",
     .others = "2 4 6 8 10 12 20 24 28 32 64"},
    {.variation = RTK_VARY_CLOCK_HOURS, .varied = "the clock, by 13 hours",
     .cause = RTK_CAUSE_CLOCK, .obstacle = needs_library, .values = "13"},
    {.variation = RTK_VARY_CLOCK_YEARS, .varied = "the clock, by 11 years",
     .cause = RTK_CAUSE_CLOCK, .obstacle = needs_library, .values = "11"},
    {.variation = RTK_VARY_CLOCK_SPEED, .varied = "how fast time passes", .cause = RTK_CAUSE_CLOCK,
     .obstacle = needs_library, .values = "37"},
    {.variation = RTK_VARY_TIME_ZONE, .varied = "the time zone", .cause = RTK_CAUSE_TIME_ZONE,
     .obstacle = needs_glibc, .values = "+13:45 -09:30", .others = all_zones},
    {.variation = RTK_VARY_RANDOM_DEVICE, .varied = "the system's random bytes",
     .cause = RTK_CAUSE_RANDOM_DEVICE, .obstacle = needs_library, .seeds = 4,
     .use = RTK_USED_RANDOM_DEVICE},
    {.variation = RTK_VARY_DIRECTORY_ORDER, .varied = "the order of a folder's files",
     .cause = RTK_CAUSE_DIRECTORY_ORDER, .obstacle = needs_library, .values = "reversed",
     .seeds = 2, .use = RTK_USED_DIRECTORY},
    {.variation = RTK_VARY_CPU_FEATURES, .varied = "libm without FMA",
     .cause = RTK_CAUSE_CPU_FEATURES, .obstacle = needs_fma, .values = "no-fma",
     .others = "no-avx2 no-avx"},
    {.variation = RTK_VARY_FP_MODE, .varied = "how floats are rounded", .cause = RTK_CAUSE_FP_MODE,
     .obstacle = needs_library, .values = "flush-to-zero toward-zero upward", .others = "downward"},
    {.variation = RTK_VARY_LOCALE, .varied = "the locale", .cause = RTK_CAUSE_LOCALE,
     .obstacle = needs_locale},
    {.variation = RTK_VARY_SAVE_LOAD, .varied = "a save and load each frame",
     .cause = RTK_CAUSE_SAVE_LOAD, .obstacle = needs_saves, .values = "always"},
    {.variation = RTK_VARY_REJOIN, .varied = "a new process from a save",
     .cause = RTK_CAUSE_SAVE_LOAD, .obstacle = needs_snapshots},
    {.variation = RTK_VARY_ROLLBACK, .varied = "frames simulated twice",
     .cause = RTK_CAUSE_ROLLBACK, .obstacle = needs_saves, .values = "always", .seeds = 1,
     .rewinds = true},
};
/* clang-format on */

rtk_experiment_def rtk_experiment_for_variable(const char *variable)
{
    return (rtk_experiment_def){.varied = variable, .obstacle = never, .variable = variable};
}

const char *rtk_experiment_name(const rtk_experiment_def *def)
{
    return def->variable != NULL ? "vary" : rtk_variation_name(def->variation);
}

static uint32_t count_values(const char *values)
{
    uint32_t count = values != NULL;
    for (; values != NULL && *values != '\0'; values++) {
        count += *values == ' ';
    }
    return count;
}

bool rtk_experiment_value(const rtk_experiment_def *def, const char *values, uint32_t index,
                          rtk_conditions *conditions)
{
    if (index >= count_values(values)) {
        return false;
    }
    for (; index > 0; index--) {
        values = strchr(values, ' ') + 1;
    }
    char value[VALUE_SIZE];
    rtk_error ignored;
    snprintf(value, sizeof value, "%.*s", (int)strcspn(values, " "), values);
    return rtk_conditions_set(conditions, def->variation, value, &ignored);
}

bool rtk_experiment_variant(const rtk_experiment_def *def, const rtk_pinned_run *pinned,
                            uint32_t variant, rtk_conditions *conditions)
{
    const uint32_t asked = pinned->options->repeats;
    const uint64_t seeds = (uint64_t)def->seeds * (asked > 0 ? asked : DEFAULT_REPEATS);
    const uint32_t values = count_values(def->values);
    if (variant > 0 && (pinned->used & def->use) != def->use) {
        return false;
    }
    if (def->variable != NULL) {
        conditions->variables[0] = def->variable;
        return variant == 0;
    }
    if (def->flaky) {
        rtk_experiment_value(def, def->values, 0, conditions);
        return variant < seeds;
    }
    conditions->is_varied[def->variation] = true;
    if (def->variation == RTK_VARY_LOCALE) {
        conditions->locale = pinned->locale;
        return variant == 0;
    }
    if (def->variation == RTK_VARY_REJOIN) {
        conditions->values[def->variation] = pinned->rejoin_frames[variant % RTK_MAX_REJOINS];
        return variant < pinned->rejoin_count;
    }
    conditions->values[def->variation] = (int64_t)variant - values + 1;
    return rtk_experiment_value(def, def->values, variant, conditions) || variant - values < seeds;
}

bool rtk_experiments_check(const char *const *names, size_t count, rtk_error *error)
{
    for (size_t i = 0; i < count; i++) {
        rtk_buffer known = {0};
        bool is_known = false;
        for (rtk_variation each = RTK_VARY_NOTHING; each < RTK_VARY_COUNT; each++) {
            is_known |= strcmp(rtk_variation_name(each), names[i]) == 0;
            rtk_put_format(&known, "%s%s", known.size > 0 ? ", " : "", rtk_variation_name(each));
        }
        rtk_error_set(error, RETICK_ERROR_MISUSE, "there is no experiment \"%s\"; there are %s",
                      names[i], rtk_buffer_string(&known));
        rtk_buffer_free(&known);
        if (!is_known) {
            return false;
        }
    }
    return true;
}
