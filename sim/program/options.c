#include "sim/program/options.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/core/flags.h"
#include "sim/hazards/hazards.h"
#include "sim/program/scenarios.h"

enum {
    DEFAULT_SEED = 1,
    HIGHEST_RATE = 1000,
    FLAG_WIDTH = 16,
    NAME_WIDTH = 10,
    MEANING_SIZE = 256
};

typedef enum flag_id {
    FLAG_SEED,
    FLAG_FRAMES,
    FLAG_COUNT,
    FLAG_WORLD,
    FLAG_THREADS,
    FLAG_SIMD,
    FLAG_HAZARD,
    FLAG_RECORD,
    FLAG_REPLAY,
    FLAG_PLAY,
    FLAG_RATE,
    FLAG_HELP,
    FLAG_VERSION,
    FLAG_MAN,
    FLAG_TOTAL
} flag_id;

static const sim_flag flags[FLAG_TOTAL + 1] = {
    [FLAG_SEED] = {"--seed", "N", "seeds the world and the bot (default 1)"},
    [FLAG_FRAMES] = {"--frames", "N", "how many frames to run"},
    [FLAG_COUNT] = {"--count", "N", "the scenario's size"},
    [FLAG_WORLD] = {"--world", "FILE", "a world from `retick-world bake`"},
    [FLAG_THREADS] = {"--threads", "N", "default: one a processor; any number gives the same bits"},
    [FLAG_SIMD] = {"--simd", "on|off", "use AVX2 or NEON (default on); the same bits too"},
    [FLAG_HAZARD] = {"--hazard", "NAME", "swap one phase for a version with a mistake"},
    [FLAG_RECORD] = {"--record", "LOG", "record to this file, as RETICK_RECORD does"},
    [FLAG_REPLAY] = {"--replay", "LOG",
                     "take set-up and commands from a log, as RETICK_REPLAY does"},
    [FLAG_PLAY] = {"--play", NULL, "play in the terminal, recording; or watch a replay"},
    [FLAG_RATE] = {"--rate", "HZ", "ticks a second in --play (default 10)"},
    [FLAG_HELP] = {"--help", NULL, "show this"},
    [FLAG_VERSION] = {"--version", NULL, "show the version"},
    [FLAG_MAN] = {"--man", NULL, NULL},
};

/* Leaves `number` alone if the flag was not given. */
static bool read_number(const sim_arguments *given, flag_id id, uint64_t least, uint64_t most,
                        uint64_t *number, sim_error *error)
{
    const char *text = given->values[id];
    if (text == NULL) {
        return true;
    }
    errno = 0;
    *number = strtoull(text, NULL, 10);
    if (errno == 0 && text[strspn(text, "0123456789")] == '\0' && *number >= least &&
        *number <= most) {
        return true;
    }
    if (most == UINT32_MAX) {
        return sim_fail(error,
                        "%s takes a whole number from 1 to the scenario's limit, not '%s'; --help "
                        "gives the limits",
                        flags[id].name, text);
    }
    return sim_fail(error, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                    flags[id].name, least, most, text);
}

/* Zero if the flag was not given. */
static bool read_count(const sim_arguments *given, flag_id id, uint32_t most, uint32_t *count,
                       sim_error *error)
{
    uint64_t number = 0;
    const bool ok = read_number(given, id, 1, most, &number, error);
    *count = (uint32_t)number;
    return ok;
}

static bool check_values(const sim_arguments *given, sim_error *error)
{
    for (size_t id = 0; id < FLAG_TOTAL; id++) {
        /* In "--record --play" the value was forgotten. */
        const char *value = flags[id].value != NULL ? given->values[id] : NULL;
        if (value != NULL && (value[0] == '\0' || strncmp(value, "--", 2) == 0)) {
            return sim_fail(error, "%s needs a value: %s %s", flags[id].name, flags[id].name,
                            flags[id].value);
        }
    }
    const char *simd = given->values[FLAG_SIMD];
    if (simd != NULL && strcmp(simd, "on") != 0 && strcmp(simd, "off") != 0) {
        return sim_fail(error, "--simd takes on or off, not '%s'", simd);
    }
    if (given->values[FLAG_RATE] != NULL && given->values[FLAG_PLAY] == NULL) {
        return sim_fail(error, "--rate is for --play; without it, frames run as fast as they can");
    }
    if (given->values[FLAG_RECORD] != NULL && given->values[FLAG_REPLAY] != NULL) {
        return sim_fail(error, "give --record or --replay; `retick replay LOG -o OUT` does both");
    }
    return true;
}

bool sim_options_parse(sim_options *options, int count, char *const *words, sim_error *error)
{
    sim_arguments given;
    if (!sim_parse_arguments(flags, 1, count, words, &given, error) ||
        !check_values(&given, error)) {
        return false;
    }
    const char *const *values = given.values;
    const bool wants_simd = values[FLAG_SIMD] == NULL || strcmp(values[FLAG_SIMD], "on") == 0;
    *options = (sim_options){
        .match = {.scenarios = sim_scenarios,
                  .hazards = sim_hazards,
                  .scenario = given.operands[0],
                  .seed = DEFAULT_SEED,
                  .simd = wants_simd ? sim_simd_best() : SIM_SIMD_OFF,
                  .world_path = values[FLAG_WORLD],
                  .hazard = values[FLAG_HAZARD],
                  .record_path = values[FLAG_RECORD],
                  .replay_path = values[FLAG_REPLAY],
                  .open_ended = values[FLAG_PLAY] != NULL},
        .seed_given = values[FLAG_SEED] != NULL,
        .play = values[FLAG_PLAY] != NULL,
        .help = values[FLAG_HELP] != NULL,
        .man = values[FLAG_MAN] != NULL,
        .version = values[FLAG_VERSION] != NULL,
    };
    sim_match_desc *match = &options->match;
    const bool ok = read_number(&given, FLAG_SEED, 0, UINT64_MAX, &match->seed, error) &&
                    read_count(&given, FLAG_FRAMES, UINT32_MAX, &match->frames, error) &&
                    read_count(&given, FLAG_COUNT, UINT32_MAX, &match->count, error) &&
                    read_count(&given, FLAG_THREADS, SIM_MAX_THREADS, &match->threads, error) &&
                    read_count(&given, FLAG_RATE, HIGHEST_RATE, &options->rate, error);
    options->rate = options->rate != 0 ? options->rate : SIM_TICKS_PER_SECOND;
    return ok;
}

static void print_scenario(const sim_help *help, const sim_scenario *scenario)
{
    const char *indent = help->is_man ? "" : "             ";
    sim_help_term(help, NAME_WIDTH, scenario->name, scenario->about);
    sim_help_lines(help, "%s--count %" PRIu32 " to %" PRIu32 " %s (default %" PRIu32 ")\n", indent,
                   scenario->count.least, scenario->count.most, scenario->counted,
                   scenario->count.usual);
    sim_help_lines(help, "%s--frames %" PRIu32 " to %" PRIu32 " (default %" PRIu32 ")\n", indent,
                   scenario->frames.least, scenario->frames.most, scenario->frames.usual);
}

void sim_print_help(bool as_man_page)
{
    const sim_help help =
        as_man_page ? sim_help_begin_man("retick-sim", "run a deterministic fixed-point simulation")
                    : (sim_help){.out = stdout};
    sim_help_section(&help, "Synopsis", true);
    sim_help_lines(
        &help, "Usage: retick-sim SCENARIO [FLAGS]\n"
               "       retick-sim --replay LOG [FLAGS]\n\n"
               "Runs a deterministic fixed-point simulation, played by a seeded bot or by you.\n");
    sim_help_section(&help, "Scenarios", false);
    for (const sim_scenario *const *at = sim_scenarios; *at != NULL; at++) {
        print_scenario(&help, *at);
    }
    sim_help_section(&help, "Flags", false);
    sim_help_flags(&help, FLAG_WIDTH, flags);
    sim_help_section(&help, "Hazards", false);
    for (const sim_hazard *const *at = sim_hazards; *at != NULL; at++) {
        char meaning[MEANING_SIZE];
        snprintf(meaning, sizeof meaning, "in %s, %s", (*at)->scenario, (*at)->about);
        sim_help_term(&help, NAME_WIDTH, (*at)->name, meaning);
    }
    sim_help_section(&help, "Examples", false);
    sim_help_lines(
        &help, "  retick-sim boids --play\n"
               "  retick record -o run.rtk -- retick-sim boids --seed 7 --count 5000\n"
               "  retick-sim --replay run.rtk --play\n"
               "  retick bisect run.rtk --left retick-sim --right 'retick-sim --hazard float'\n\n"
               "Exits with 0 when done, and with 2 on trouble.\n");
}
