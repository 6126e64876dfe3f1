/* Runs a scenario under a recorder. */
#include "sim/core/match.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/core/setup.h"

enum { FRAME_LIMIT = INT32_MAX };

/* Keeps the first failure. */
static void fail_match(sim_match *match, const char *message)
{
    if (!match->failed) {
        match->failed = true;
        sim_error_set(&match->failure, "%s", message);
    }
}

static bool recorder_is_sound(sim_match *match)
{
    const char *message = "";
    if (retick_status(match->host.recorder, &message) == RETICK_OK) {
        return true;
    }
    fail_match(match, message);
    return false;
}

void sim_match_save(const sim_match *match, sim_writer *writer)
{
    sim_write_u64(writer, sim_setup_digest(&match->setup));
    sim_write_i64(writer, match->frame);
    match->scenario->save(match->state, writer);
}

bool sim_match_load(sim_match *match, const void *bytes, size_t size)
{
    sim_reader reader = sim_reader_over(bytes, size);
    const uint64_t digest = sim_read_u64(&reader);
    sim_reader_require(&reader, digest == sim_setup_digest(&match->setup),
                       "it belongs to another set-up");
    const int64_t frame = sim_read_i64(&reader);
    sim_reader_require(&reader, frame >= 0 && frame < FRAME_LIMIT, "its frame is out of range");

    sim_error error = {"the snapshot is damaged"};
    const bool loaded =
        reader.fault == NULL && match->scenario->load(match->state, frame, &reader, &error);
    const bool read_whole =
        (loaded || reader.fault != NULL) && sim_reader_finish(&reader, "the snapshot", &error);
    if (!loaded || !read_whole) {
        fail_match(match, error.message);
        return false;
    }
    if (match->hazard.feature.load != NULL) {
        match->hazard.feature.load(match->state, match->feature_memory);
    }
    match->frame = frame;
    return true;
}

static void on_capture(retick_recorder *recorder, void *user)
{
    const sim_match *match = user;
    if (match->state != NULL && !match->failed) {
        match->scenario->capture(match->state, recorder);
    }
}

static int on_save(retick_recorder *recorder, void *user)
{
    sim_writer writer = {0};
    sim_match_save(user, &writer);
    const bool failed = writer.failed;
    if (!failed) {
        retick_save_bytes(recorder, writer.bytes, writer.size);
    }
    sim_writer_free(&writer);
    return failed;
}

static int on_load(int64_t frame, const void *bytes, size_t size, void *user)
{
    sim_match *match = user;
    if (sim_match_load(match, bytes, size) && match->frame != frame) {
        fail_match(match, "the snapshot is damaged: it is not of the frame that the log says");
    }
    return match->failed;
}

/* Keeps the recorder's reason, which retick_close would free. It can come from any call. */
static void on_log(int result, const char *message, void *user)
{
    if (result != RETICK_OK) {
        fail_match(user, message);
    }
}

static bool open_recorder(sim_match *match, const sim_match_desc *desc)
{
    const retick_desc recording = {
        .size = sizeof recording,
        .program = "retick-sim",
        .build = RETICK_VERSION,
        .path = desc->record_path,
        .replay_path = desc->replay_path,
        .level = desc->level,
        .flags = RETICK_OVERWRITE,
        .user = match,
        .capture = on_capture,
        .save = on_save,
        .load = on_load,
        .log = on_log,
    };
    match->host.recorder = retick_open(&recording);
    if (match->host.recorder == NULL) {
        fail_match(match, "out of memory for the recorder");
        return false;
    }
    match->replaying = retick_replaying(match->host.recorder) != 0;
    return recorder_is_sound(match);
}

static bool open_feature(sim_match *match, sim_error *error)
{
    const sim_feature *feature = &match->hazard.feature;
    if (feature->memory_size > 0) {
        match->feature_memory = calloc(1, feature->memory_size);
        if (match->feature_memory == NULL) {
            return sim_fail(error, "out of memory for the hazard");
        }
    }
    if (feature->open != NULL) {
        feature->open(match->state, match->feature_memory);
    }
    return true;
}

/* The smallest match of the same scenario. */
static bool play_earlier_match(const sim_match *match, const sim_match_desc *desc, sim_error *error)
{
    const sim_match_desc earlier_desc = {.scenarios = desc->scenarios,
                                         .hazards = desc->hazards,
                                         .scenario = match->scenario->name,
                                         .hazard = desc->hazard,
                                         .count = match->scenario->count.least,
                                         .frames = desc->earlier_frames,
                                         .threads = 1,
                                         .unrecorded = true};
    sim_match earlier;
    const bool opened = sim_match_open(&earlier, &earlier_desc, error);
    while (opened && sim_match_step_bot(&earlier)) {
    }
    return (opened && sim_match_close(&earlier, error)) ||
           sim_fail(error, "the match before this one: %s", error->message);
}

static bool open_scenario(sim_match *match, const sim_match_desc *desc, sim_error *error)
{
    sim_host *host = &match->host;
    match->scenario = sim_setup_settle(&match->setup, desc, host->recorder, error);
    if (!recorder_is_sound(match) || match->scenario == NULL) {
        return false;
    }
    const sim_scenario *scenario = match->scenario;
    if (!sim_host_configure(host, &match->hazard, scenario, desc, error) ||
        (desc->earlier_frames > 0 && !play_earlier_match(match, desc, error))) {
        return false;
    }
    if (scenario->command_fields != NULL) {
        match->command_table =
            retick_define(host->recorder, "commands", RETICK_INPUT, scenario->command_fields,
                          scenario->command_field_count);
        match->commands = calloc(SIM_MAX_COMMANDS, scenario->command_size);
        if (match->commands == NULL) {
            return sim_fail(error, "out of memory for commands");
        }
    }
    host->pool = sim_pool_open(desc->threads);
    match->state = scenario->open(&match->setup, host, error);
    return recorder_is_sound(match) && match->state != NULL && open_feature(match, error);
}

bool sim_match_open(sim_match *match, const sim_match_desc *desc, sim_error *error)
{
    *match = (sim_match){0};
    sim_error reason = {""};
    if ((desc->unrecorded || open_recorder(match, desc)) && open_scenario(match, desc, &reason)) {
        return true;
    }
    fail_match(match, reason.message);
    return sim_match_close(match, error);
}

/* Opens the next frame and clears the commands. A snapshot loaded here moves match->frame. */
static bool begin_frame(sim_match *match)
{
    const int64_t end = match->setup.frames == 0 ? FRAME_LIMIT : (int64_t)match->setup.frames;
    if (match->failed || match->frame >= end) {
        return false;
    }
    if (!retick_begin(match->host.recorder, match->frame)) {
        return false;
    }
    if (match->commands != NULL) {
        memset(match->commands, 0, SIM_MAX_COMMANDS * match->scenario->command_size);
    }
    return recorder_is_sound(match) && !match->failed;
}

static bool finish_frame(sim_match *match, size_t count)
{
    retick_recorder *recorder = match->host.recorder;
    const sim_scenario *scenario = match->scenario;
    if (match->commands != NULL) {
        count = retick_input(recorder, match->command_table, match->commands, count,
                             SIM_MAX_COMMANDS, scenario->command_size);
    }
    if (!recorder_is_sound(match)) {
        return false;
    }
    sim_error error = {""};
    if (!scenario->tick(match->state, match->frame, match->commands, count, &error)) {
        sim_error_set(&error, "frame %" PRId64 ": %s", match->frame, error.message);
        fail_match(match, error.message);
        return false;
    }
    const sim_feature *feature = &match->hazard.feature;
    if (feature->run != NULL) {
        retick_phase(recorder, match->hazard.name);
        feature->run(match->state, match->feature_memory);
    }
    retick_end(recorder);
    if (feature->draw != NULL) {
        feature->draw(match->state, match->feature_memory);
    }
    match->frame++;
    return true;
}

bool sim_match_step(sim_match *match, const void *commands, size_t count)
{
    if (!begin_frame(match)) {
        return false;
    }
    if (match->replaying || match->commands == NULL || count == 0) {
        return finish_frame(match, 0);
    }
    count = count < SIM_MAX_COMMANDS ? count : SIM_MAX_COMMANDS;
    memcpy(match->commands, commands, count * match->scenario->command_size);
    return finish_frame(match, count);
}

bool sim_match_step_bot(sim_match *match)
{
    if (!begin_frame(match)) {
        return false;
    }
    const sim_scenario *scenario = match->scenario;
    if (match->replaying || match->commands == NULL || scenario->bot == NULL) {
        return finish_frame(match, 0);
    }
    const size_t count =
        scenario->bot(match->state, match->frame, match->commands, SIM_MAX_COMMANDS);
    return finish_frame(match, count);
}

bool sim_match_close(sim_match *match, sim_error *error)
{
    if (retick_close(match->host.recorder) != RETICK_OK) {
        fail_match(match, "the recorder failed");
    }
    if (match->state != NULL) {
        match->scenario->close(match->state);
    }
    sim_pool_close(match->host.pool);
    free(match->commands);
    free(match->feature_memory);
    match->feature_memory = NULL;
    match->host = (sim_host){0};
    match->state = NULL;
    match->commands = NULL;
    return !match->failed || sim_fail(error, "%s", match->failure.message);
}
