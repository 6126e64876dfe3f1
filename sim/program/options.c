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
    USUAL_TRIALS = 20,
    MOST_TRIALS = 10000,
    FLAG_WIDTH = 18,
    NAME_WIDTH = 10,
    HAZARD_WIDTH = 14,
    MEANING_SIZE = 256
};

typedef enum flag_id {
    FLAG_SEED,
    FLAG_FRAMES,
    FLAG_COUNT,
    FLAG_SET,
    FLAG_RULES,
    FLAG_WORLD,
    FLAG_THREADS,
    FLAG_SIMD,
    FLAG_HAZARD,
    FLAG_AFTER,
    FLAG_RECORD,
    FLAG_REPLAY,
    FLAG_PLAY,
    FLAG_RATE,
    FLAG_TRIALS,
    FLAG_JSON,
    FLAG_PLACE,
    FLAG_PERSON,
    FLAG_YEARS,
    FLAG_ALL,
    FLAG_HEARD,
    FLAG_HEARD_AT,
    FLAG_HELP,
    FLAG_VERSION,
    FLAG_MAN,
    FLAG_TOTAL
} flag_id;

static const sim_flag flags[FLAG_TOTAL + 1] = {
    [FLAG_SEED] = {"--seed", "N", "seeds the world and the bot (default 1)"},
    [FLAG_FRAMES] = {"--frames", "N", "how many frames to run"},
    [FLAG_COUNT] = {"--count", "N", "the scenario's size"},
    [FLAG_SET] = {"--set", "NAME=N,...", "change the scenario's parameters; all=0 turns each off"},
    [FLAG_RULES] = {"--rules", "N", "an earlier version of the scenario's rules"},
    [FLAG_WORLD] = {"--world", "FILE", "a world from `retick-world bake`"},
    [FLAG_THREADS] = {"--threads", "N", "default: one a processor; any number gives the same bits"},
    [FLAG_SIMD] = {"--simd", "on|off", "use AVX2 or NEON (default on); the same bits too"},
    [FLAG_HAZARD] = {"--hazard", "NAME", "run with one of the mistakes below"},
    [FLAG_AFTER] = {"--after", "N", "first play N frames of another match, unrecorded"},
    [FLAG_RECORD] = {"--record", "LOG", "record to this file, as RETICK_RECORD does"},
    [FLAG_REPLAY] = {"--replay", "LOG",
                     "take set-up and commands from a log, as RETICK_REPLAY does"},
    [FLAG_PLAY] = {"--play", NULL, "play in the terminal, recording; or watch a replay"},
    [FLAG_RATE] = {"--rate", "HZ", "ticks a second in --play (default 10)"},
    [FLAG_TRIALS] = {"--trials", "N", "report: causes of each kind to test (default 20)"},
    [FLAG_JSON] = {"--json", NULL, "report: print JSON"},
    [FLAG_PLACE] = {"--place", "NAME", "chronicle: only this town or village"},
    [FLAG_PERSON] = {"--person", "NAME", "chronicle: the lives of those with this name, or id"},
    [FLAG_YEARS] = {"--years", "FIRST-LAST", "chronicle: only these years, counted from 1"},
    [FLAG_ALL] = {"--all", NULL, "chronicle: small events too, such as robberies"},
    [FLAG_HEARD] = {"--heard", NULL, "chronicle: as the log's player heard it"},
    [FLAG_HEARD_AT] = {"--heard-at", "NAME", "chronicle: as a player who stayed there would have"},
    [FLAG_HELP] = {"--help", NULL, "show this"},
    [FLAG_VERSION] = {"--version", NULL, "show the version"},
    [FLAG_MAN] = {"--man", NULL, NULL},
};

#define BITS(first, last) ((UINT32_C(2) << (last)) - (UINT32_C(1) << (first)))

static const struct {
    const char *word; /* that names it, before all other arguments */
    const char *title;
    uint32_t flags;
} commands[SIM_COMMANDS] = {
    [SIM_RUN] = {"", "a match", BITS(FLAG_SEED, FLAG_RATE)},
    [SIM_REPORT] = {"report", "report", BITS(FLAG_SEED, FLAG_SIMD) | BITS(FLAG_TRIALS, FLAG_JSON)},
    [SIM_CHRONICLE] = {"chronicle", "chronicle",
                       BITS(FLAG_WORLD, FLAG_THREADS) | BITS(FLAG_PLACE, FLAG_HEARD_AT)},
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

/* One year, or two with a hyphen between. */
static bool read_years(const char *text, chronicle_request *request, sim_error *error)
{
    enum { LAST_YEAR = 10000000 };
    char *end = NULL;
    const bool digits = text != NULL && text[strspn(text, "0123456789-")] == '\0';
    const unsigned long long first = digits ? strtoull(text, &end, 10) : 1;
    unsigned long long last = digits ? first : LAST_YEAR;
    if (digits && *end == '-') {
        last = strtoull(end + 1, &end, 10);
    }
    request->first_year = (uint32_t)first;
    request->last_year = (uint32_t)last;
    return text == NULL ||
           (digits && *end == '\0' && first >= 1 && first <= last && last <= LAST_YEAR) ||
           sim_fail(error, "--years takes a year or a span of them, such as 1-100, not '%s'", text);
}

static bool read_chronicle(const sim_arguments *given, sim_options *options, sim_error *error)
{
    const char *const *values = given->values;
    options->match.replay_path = options->match.scenario;
    options->match.scenario = NULL;
    options->chronicle = (chronicle_request){.place = values[FLAG_PLACE],
                                             .person = values[FLAG_PERSON],
                                             .heard_at = values[FLAG_HEARD_AT],
                                             .heard = values[FLAG_HEARD] != NULL,
                                             .all = values[FLAG_ALL] != NULL};
    if (options->match.replay_path == NULL && !options->help) {
        return sim_fail(error, "chronicle needs a log of traders: retick-sim chronicle LOG");
    }
    if (values[FLAG_HEARD] != NULL && values[FLAG_HEARD_AT] != NULL) {
        return sim_fail(error, "give --heard or --heard-at, not both");
    }
    return read_years(values[FLAG_YEARS], &options->chronicle, error);
}

static sim_command command_named(const char *word)
{
    for (size_t command = SIM_REPORT; command < SIM_COMMANDS; command++) {
        if (strcmp(word, commands[command].word) == 0) {
            return (sim_command)command;
        }
    }
    return SIM_RUN;
}

static bool check_values(const sim_arguments *given, sim_command command, sim_error *error)
{
    for (size_t id = 0; id < FLAG_TOTAL; id++) {
        if (id < FLAG_HELP && given->values[id] != NULL &&
            (commands[command].flags >> id & 1) == 0) {
            return sim_fail(error, "%s takes no %s; see --help", commands[command].title,
                            flags[id].name);
        }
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
    const sim_command command = count > 1 ? command_named(words[1]) : SIM_RUN;
    const int skipped = command != SIM_RUN;
    if (!sim_parse_arguments(flags, 1, count - skipped, words + skipped, &given, error) ||
        !check_values(&given, command, error)) {
        return false;
    }
    const char *const *values = given.values;
    const bool wants_simd = values[FLAG_SIMD] == NULL || strcmp(values[FLAG_SIMD], "on") == 0;
    *options = (sim_options){
        .command = command,
        .json = values[FLAG_JSON] != NULL,
        .match = {.scenarios = sim_scenarios,
                  .hazards = sim_hazards,
                  .scenario = given.operands[0],
                  .seed = DEFAULT_SEED,
                  .simd = wants_simd ? sim_simd_best() : SIM_SIMD_OFF,
                  .parameters = values[FLAG_SET],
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
    uint64_t trials = USUAL_TRIALS;
    const bool ok = read_number(&given, FLAG_TRIALS, 0, MOST_TRIALS, &trials, error) &&
                    read_count(&given, FLAG_AFTER, INT32_MAX, &match->earlier_frames, error) &&
                    read_number(&given, FLAG_SEED, 0, UINT64_MAX, &match->seed, error) &&
                    read_count(&given, FLAG_FRAMES, UINT32_MAX, &match->frames, error) &&
                    read_count(&given, FLAG_COUNT, UINT32_MAX, &match->count, error) &&
                    read_count(&given, FLAG_RULES, UINT16_MAX, &match->rules, error) &&
                    read_count(&given, FLAG_THREADS, SIM_MAX_THREADS, &match->threads, error) &&
                    read_count(&given, FLAG_RATE, HIGHEST_RATE, &options->rate, error);
    options->rate = options->rate != 0 ? options->rate : SIM_TICKS_PER_SECOND;
    options->trials = (uint32_t)trials;
    return ok && (command != SIM_CHRONICLE || read_chronicle(&given, options, error));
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
    for (const sim_parameter *at = scenario->parameters; at != NULL && at->name != NULL; at++) {
        sim_help_lines(help, "%s--set %s=%" PRIu32 ", %s\n", indent, at->name, at->usual,
                       at->about);
    }
}

void sim_print_help(bool as_man_page)
{
    const sim_help help =
        as_man_page ? sim_help_begin_man("retick-sim", "run a deterministic fixed-point simulation")
                    : (sim_help){.out = stdout};
    sim_help_section(&help, "Synopsis", true);
    sim_help_lines(
        &help, "Usage: retick-sim SCENARIO [FLAGS]\n"
               "       retick-sim --replay LOG [FLAGS]\n"
               "       retick-sim chronicle LOG [--place NAME] [--person NAME] [--heard]\n"
               "       retick-sim report signals|traders [FLAGS]\n\n"
               "Runs a deterministic fixed-point simulation, played by a seeded bot or by you.\n"
               "chronicle tells the history in a log of traders; report measures a long match.\n");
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
        sim_help_term(&help, HAZARD_WIDTH, (*at)->name, meaning);
    }
    sim_help_section(&help, "Examples", false);
    sim_help_lines(
        &help, "  retick-sim boids --play\n"
               "  retick record -o run.rtk -- retick-sim boids --seed 7 --count 5000\n"
               "  retick-sim --replay run.rtk --play\n"
               "  retick bisect run.rtk --left retick-sim --right 'retick-sim --hazard float'\n\n"
               "Exits with 0 when done, and with 2 on trouble.\n");
}
