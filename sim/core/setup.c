/* Settles a match's set-up from the flags or from a log, and checks it. */
#include "sim/core/setup.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "sim/core/random.h"

enum { LIST_SIZE = 160 };

static const retick_field setup_fields[] = {
    RETICK_FIELD(sim_setup, scenario, RETICK_STRING, 0),
    RETICK_FIELD(sim_setup, rules, RETICK_U32, 0),
    RETICK_FIELD(sim_setup, seed, RETICK_U64, 0),
    RETICK_FIELD(sim_setup, count, RETICK_U32, 0),
    RETICK_FIELD(sim_setup, frames, RETICK_U32, 0),
};

static void add_to_list(char list[LIST_SIZE], const char *name)
{
    const size_t used = strlen(list);
    snprintf(list + used, LIST_SIZE - used, "%s%s", used > 0 ? ", " : "", name);
}

static const sim_scenario *find_scenario(const sim_match_desc *desc, const char *name,
                                         sim_error *error)
{
    char known[LIST_SIZE] = "";
    for (const sim_scenario *const *at = desc->scenarios; *at != NULL; at++) {
        if (name != NULL && strcmp((*at)->name, name) == 0) {
            return *at;
        }
        add_to_list(known, (*at)->name);
    }
    if (name == NULL) {
        sim_error_set(error, "name a scenario (%s), or a log in RETICK_REPLAY; see --help", known);
    } else {
        sim_error_set(error, "there is no scenario '%s'; choose from %s", name, known);
    }
    return NULL;
}

static bool check_limits(const sim_setup *setup, const sim_scenario *scenario, sim_error *error)
{
    if (setup->rules < 1 || setup->rules > scenario->rules) {
        return sim_fail(error,
                        "version %" PRIu32 " of the rules of %s is unknown here, where the newest "
                        "is %" PRIu32 "; use the release that recorded it",
                        setup->rules, scenario->name, scenario->rules);
    }
    const sim_limits *count = &scenario->count;
    if (setup->count < count->least || setup->count > count->most) {
        return sim_fail(
            error, "--count %" PRIu32 " is out of range: %s takes %" PRIu32 " to %" PRIu32 " %s",
            setup->count, scenario->name, count->least, count->most, scenario->counted);
    }
    const sim_limits *frames = &scenario->frames;
    if (setup->frames != 0 && (setup->frames < frames->least || setup->frames > frames->most)) {
        return sim_fail(error,
                        "--frames %" PRIu32 " is out of range: %s takes %" PRIu32 " to %" PRIu32,
                        setup->frames, scenario->name, frames->least, frames->most);
    }
    return true;
}

/* Version 1 of any rules has none, and its logs lack their table. */
static const sim_parameter *parameters_of(const sim_setup *setup, const sim_scenario *scenario)
{
    return setup->rules > 1 ? scenario->parameters : NULL;
}

static bool exchange_parameters(sim_setup *setup, const sim_scenario *scenario,
                                retick_recorder *recorder, sim_error *error)
{
    const sim_parameter *list = parameters_of(setup, scenario);
    return list == NULL || sim_parameters_exchange(list, recorder, setup->parameters, error);
}

static const sim_scenario *from_flags(sim_setup *setup, const sim_match_desc *desc,
                                      sim_error *error)
{
    const sim_scenario *scenario = find_scenario(desc, desc->scenario, error);
    if (scenario == NULL) {
        return NULL;
    }
    const uint32_t usual_frames = desc->open_ended ? 0 : scenario->frames.usual;
    *setup = (sim_setup){
        .rules = desc->rules != 0 ? desc->rules : scenario->rules,
        .seed = desc->seed,
        .count = desc->count != 0 ? desc->count : scenario->count.usual,
        .frames = desc->frames != 0 ? desc->frames : usual_frames,
    };
    snprintf(setup->scenario, sizeof setup->scenario, "%s", scenario->name);
    const bool sound = check_limits(setup, scenario, error) &&
                       sim_parameters_choose(parameters_of(setup, scenario), desc->parameters,
                                             setup->parameters, error);
    return sound ? scenario : NULL;
}

static const sim_scenario *from_log(sim_setup *setup, const sim_match_desc *desc,
                                    retick_recorder *recorder, retick_table table, sim_error *error)
{
    *setup = (sim_setup){0};
    if (retick_input(recorder, table, setup, 0, 1, sizeof *setup) != 1) {
        sim_error_set(error, "the log has no set-up of retick-sim; did another program record it?");
        return NULL;
    }
    setup->scenario[sizeof setup->scenario - 1] = '\0';
    const sim_scenario *scenario = find_scenario(desc, setup->scenario, error);
    if (scenario == NULL || !check_limits(setup, scenario, error) ||
        !exchange_parameters(setup, scenario, recorder, error)) {
        sim_error_set(error, "the log's set-up is refused: %s", error->message);
        return NULL;
    }
    if (desc->scenario != NULL && strcmp(desc->scenario, scenario->name) != 0) {
        sim_error_set(error, "the log is of %s, not %s; leave the scenario out to replay it",
                      scenario->name, desc->scenario);
        return NULL;
    }
    return scenario;
}

const sim_scenario *sim_setup_settle(sim_setup *setup, const sim_match_desc *desc,
                                     retick_recorder *recorder, sim_error *error)
{
    const retick_table table =
        retick_define(recorder, "setup", RETICK_INPUT, setup_fields, RETICK_COUNT(setup_fields));
    if (retick_replaying(recorder)) {
        return from_log(setup, desc, recorder, table, error);
    }
    const sim_scenario *scenario = from_flags(setup, desc, error);
    if (scenario == NULL) {
        return NULL;
    }
    retick_input(recorder, table, setup, 1, 1, sizeof *setup);
    return exchange_parameters(setup, scenario, recorder, error) ? scenario : NULL;
}

static bool choose_hazard(sim_hazard *hazard, const sim_scenario *scenario,
                          const sim_match_desc *desc, sim_error *error)
{
    char known[LIST_SIZE] = "";
    for (const sim_hazard *const *at = desc->hazards; at != NULL && *at != NULL; at++) {
        if (strcmp((*at)->scenario, scenario->name) != 0) {
            continue;
        }
        if (strcmp((*at)->name, desc->hazard) == 0) {
            *hazard = **at;
            return true;
        }
        add_to_list(known, (*at)->name);
    }
    if (known[0] == '\0') {
        return sim_fail(error, "%s has no hazards; --help lists the scenarios that do",
                        scenario->name);
    }
    return sim_fail(error, "%s has no hazard '%s'; choose from %s", scenario->name, desc->hazard,
                    known);
}

bool sim_host_configure(sim_host *host, sim_hazard *hazard, const sim_scenario *scenario,
                        const sim_match_desc *desc, sim_error *error)
{
    if (desc->world_path != NULL && !scenario->takes_world) {
        return sim_fail(error, "%s takes no --world", scenario->name);
    }
    host->simd = desc->simd;
    host->world_path = desc->world_path;
    const bool found = desc->hazard == NULL || choose_hazard(hazard, scenario, desc, error);
    host->hazard = hazard->hooks;
    return found;
}

static const char *variable_or(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value != NULL && value[0] != '\0' ? value : otherwise;
}

const char *sim_replay_path(const sim_match_desc *desc)
{
    return variable_or("RETICK_REPLAY", desc->replay_path);
}

const char *sim_record_path(const sim_match_desc *desc)
{
    return variable_or("RETICK_RECORD", desc->record_path);
}

/* Some systems number no files; there only the names are compared. */
static bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    if (a == NULL || b == NULL || stat(a, &first) != 0 || stat(b, &second) != 0) {
        return false;
    }
    return strcmp(a, b) == 0 ||
           (first.st_ino != 0 && first.st_ino == second.st_ino && first.st_dev == second.st_dev);
}

bool sim_setup_check(const sim_match_desc *desc, sim_error *error)
{
    if (is_same_file(sim_record_path(desc), desc->world_path)) {
        return sim_fail(error, "%s is the world; record to another file", desc->world_path);
    }
    sim_setup setup;
    sim_host host = {0};
    sim_hazard hazard = {0};
    const sim_scenario *scenario = from_flags(&setup, desc, error);
    return scenario != NULL && sim_host_configure(&host, &hazard, scenario, desc, error);
}

uint64_t sim_setup_digest(const sim_setup *setup)
{
    uint64_t digest =
        sim_hash(sim_seed_for(setup->seed, setup->scenario), setup->rules, setup->count);
    for (int32_t i = 0; i < SIM_MOST_PARAMETERS; i++) {
        digest = setup->parameters[i] != 0 ? sim_hash(digest, i, setup->parameters[i]) : digest;
    }
    return digest;
}
