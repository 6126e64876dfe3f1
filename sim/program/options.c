/* One table of flags feeds both the parser and --help. */
#include "sim/program/options.h"

#include <inttypes.h>
#include <string.h>

#include "sim/hazards/hazards.h"
#include "sim/program/scenarios.h"

enum { DEFAULT_SEED = 1, HIGHEST_RATE = 1000, FLAG_COLUMN = 17 };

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
    FLAG_TOTAL
} flag_id;

typedef struct flag {
    const char *name;
    const char *value; /* null for a switch */
    const char *about;
    uint64_t least; /* of a number; `most` is zero for other values */
    uint64_t most;
} flag;

static const flag flags[FLAG_TOTAL] = {
    [FLAG_SEED] = {"--seed", "N", "seeds the world and the bot (default 1)", 0, UINT64_MAX},
    [FLAG_FRAMES] = {"--frames", "N", "how many frames to run", 1, UINT32_MAX},
    [FLAG_COUNT] = {"--count", "N", "the scenario's size", 1, UINT32_MAX},
    [FLAG_WORLD] = {"--world", "FILE", "a world from `retick-world bake`", 0, 0},
    [FLAG_THREADS] = {"--threads", "N", "default: one a processor; any number gives the same bits",
                      1, SIM_MAX_THREADS},
    [FLAG_SIMD] = {"--simd", "on|off", "use AVX2 or NEON (default on); the same bits too", 0, 0},
    [FLAG_HAZARD] = {"--hazard", "NAME", "swap one phase for a version with a mistake", 0, 0},
    [FLAG_RECORD] = {"--record", "LOG", "record to this file, as RETICK_RECORD does", 0, 0},
    [FLAG_REPLAY] = {"--replay", "LOG",
                     "take set-up and commands from a log, as RETICK_REPLAY does", 0, 0},
    [FLAG_PLAY] = {"--play", NULL, "play in the terminal, recording; or watch a replay", 0, 0},
    [FLAG_RATE] = {"--rate", "HZ", "ticks a second in --play (default 10)", 1, HIGHEST_RATE},
    [FLAG_HELP] = {"--help", NULL, "show this", 0, 0},
    [FLAG_VERSION] = {"--version", NULL, "show the version", 0, 0},
};

static bool parse_number(const flag *wanted, const char *text, uint64_t *number, sim_error *error)
{
    bool valid = true;
    *number = 0;
    for (const char *at = text; valid && *at != '\0'; at++) {
        const uint64_t digit = (uint64_t)(*at - '0');
        valid = digit <= 9 && *number <= (UINT64_MAX - digit) / 10;
        *number = valid ? *number * 10 + digit : 0;
    }
    if (valid && *number >= wanted->least && *number <= wanted->most) {
        return true;
    }
    if (wanted->most == UINT32_MAX) {
        return sim_fail(error,
                        "%s takes a whole number from 1 to the scenario's limit, not '%s'; --help "
                        "gives the limits",
                        wanted->name, text);
    }
    return sim_fail(error, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                    wanted->name, wanted->least, wanted->most, text);
}

static bool parse_simd(const char *text, sim_simd *simd, sim_error *error)
{
    if (strcmp(text, "on") != 0 && strcmp(text, "off") != 0) {
        return sim_fail(error, "--simd takes on or off, not '%s'", text);
    }
    *simd = strcmp(text, "on") == 0 ? sim_simd_best() : SIM_SIMD_OFF;
    return true;
}

static bool apply(sim_options *options, flag_id id, const char *value, sim_error *error)
{
    sim_match_desc *match = &options->match;
    uint64_t number = 0;
    if (flags[id].most != 0 && !parse_number(&flags[id], value, &number, error)) {
        return false;
    }
    switch (id) {
    case FLAG_SEED:
        match->seed = number;
        options->seed_given = true;
        break;
    case FLAG_FRAMES:
        match->frames = (uint32_t)number;
        break;
    case FLAG_COUNT:
        match->count = (uint32_t)number;
        break;
    case FLAG_WORLD:
        match->world_path = value;
        break;
    case FLAG_THREADS:
        match->threads = (uint32_t)number;
        break;
    case FLAG_SIMD:
        return parse_simd(value, &match->simd, error);
    case FLAG_HAZARD:
        match->hazard = value;
        break;
    case FLAG_RECORD:
        match->record_path = value;
        break;
    case FLAG_REPLAY:
        match->replay_path = value;
        break;
    case FLAG_PLAY:
        options->play = true;
        match->open_ended = true;
        break;
    case FLAG_RATE:
        options->rate = (uint32_t)number;
        break;
    case FLAG_HELP:
        options->help = true;
        break;
    default:
        options->version = true;
        break;
    }
    return true;
}

/* Takes one flag, with its value after '=' or in the next argument, and moves `*next` past it. */
static bool parse_flag(sim_options *options, int count, const char *const *arguments, int *next,
                       sim_error *error)
{
    const char *argument = arguments[(*next)++];
    argument = strcmp(argument, "-h") == 0 ? flags[FLAG_HELP].name : argument;
    const size_t length = strcspn(argument, "=");
    for (size_t id = 0; id < FLAG_TOTAL; id++) {
        const flag *known = &flags[id];
        if (strlen(known->name) != length || strncmp(known->name, argument, length) != 0) {
            continue;
        }
        const char *value = "";
        if (argument[length] == '=') {
            if (known->value == NULL) {
                return sim_fail(error, "%s takes no value", known->name);
            }
            value = argument + length + 1;
        } else if (known->value != NULL && *next < count) {
            value = arguments[(*next)++];
        }
        if (known->value != NULL && (value[0] == '\0' || strncmp(value, "--", 2) == 0)) {
            return sim_fail(error, "%s needs a value: %s %s", known->name, known->name,
                            known->value);
        }
        return apply(options, (flag_id)id, value, error);
    }
    return sim_fail(error, "there is no flag '%s'; see --help", argument);
}

bool sim_options_parse(sim_options *options, int count, const char *const *arguments,
                       sim_error *error)
{
    *options = (sim_options){
        .match = {.scenarios = sim_scenarios,
                  .hazards = sim_hazards,
                  .seed = DEFAULT_SEED,
                  .simd = sim_simd_best()},
    };
    for (int next = 0; next < count;) {
        if (arguments[next][0] == '-') {
            if (!parse_flag(options, count, arguments, &next, error)) {
                return false;
            }
        } else if (options->match.scenario == NULL) {
            options->match.scenario = arguments[next++];
        } else {
            return sim_fail(error, "'%s' is one argument too many; see --help", arguments[next]);
        }
    }
    if (options->rate != 0 && !options->play) {
        return sim_fail(error, "--rate is for --play; without it, frames run as fast as they can");
    }
    if (options->match.record_path != NULL && options->match.replay_path != NULL) {
        return sim_fail(error, "give --record or --replay; `retick replay LOG -o OUT` does both");
    }
    options->rate = options->rate != 0 ? options->rate : SIM_TICKS_PER_SECOND;
    return true;
}

void sim_print_help(FILE *out)
{
    fputs("Usage: retick-sim SCENARIO [FLAGS]\n"
          "       retick-sim --replay LOG [FLAGS]\n\n"
          "Runs a deterministic fixed-point simulation, played by a seeded bot or by you.\n\n"
          "Scenarios:\n",
          out);
    for (const sim_scenario *const *at = sim_scenarios; *at != NULL; at++) {
        const sim_scenario *scenario = *at;
        fprintf(out, "  %-10s %s\n", scenario->name, scenario->about);
        fprintf(out, "%13s--count %" PRIu32 " to %" PRIu32 " %s (default %" PRIu32 ")\n", "",
                scenario->count.least, scenario->count.most, scenario->counted,
                scenario->count.usual);
        fprintf(out, "%13s--frames %" PRIu32 " to %" PRIu32 " (default %" PRIu32 ")\n", "",
                scenario->frames.least, scenario->frames.most, scenario->frames.usual);
    }
    fputs("\nFlags:\n", out);
    for (const flag *known = flags; known < flags + FLAG_TOTAL; known++) {
        const int width = FLAG_COLUMN - (int)strlen(known->name) - 1;
        fprintf(out, "  %s %-*s%s\n", known->name, width, known->value != NULL ? known->value : "",
                known->about);
    }
    fputs("\nHazards:\n", out);
    for (const sim_hazard *const *at = sim_hazards; *at != NULL; at++) {
        fprintf(out, "  %-10s in %s, %s\n", (*at)->name, (*at)->scenario, (*at)->about);
    }
    fputs("\nExamples:\n"
          "  retick-sim boids --play\n"
          "  retick record -o run.rtk -- retick-sim boids --seed 7 --count 5000\n"
          "  retick-sim --replay run.rtk --play\n"
          "  retick bisect run.rtk --left retick-sim --right 'retick-sim --hazard float'\n\n"
          "Exits with 0 when done, and with 2 on trouble.\n",
          out);
}
