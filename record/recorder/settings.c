/* The first recorder to open takes the RETICK_* variables out of the environment. Only
 * RETICK_STATUS stays, to tell later recorders, in this process or its children, that a tool is
 * running the game. They then write nothing, because the game's own log may be the very one that is
 * being replayed, and in any case belongs to a real match. */
#include "record/recorder/settings.h"

#include "record/log/records.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    DEFAULT_HISTORY_BYTES = 128 << 20,
    WORD_SIZE = 64,
    KNOWN_DESC_FLAGS = RETICK_OVERWRITE * 2 - 1
};

/* What RETICK_REPLAY was, for the process's later recorders. The path is set before the flag. */
static char claimed_replay[RTK_PATH_SIZE];
static rtk_atomic has_claimed_replay;

/* Every variable is taken even after a bad one, so that none is left for a child process. */
typedef struct environment {
    rtk_error *error;
    bool failed;
} environment;

static void refuse(environment *from, const char *name, const char *value, const char *wanted)
{
    if (!from->failed) {
        rtk_error_set(from->error, RETICK_ERROR_MISUSE, "%s is '%.64s', but must be %s", name,
                      value, wanted);
    }
    from->failed = true;
}

static bool take_path(environment *from, const char *name, char path[RTK_PATH_SIZE])
{
    char value[RTK_PATH_SIZE];
    if (!rtk_env_take(name, value, sizeof value)) {
        return false;
    }
    if (strlen(value) == sizeof value - 1) {
        refuse(from, name, value, "a shorter path");
        return false;
    }
    memcpy(path, value, strlen(value) + 1);
    return true;
}

static int64_t take_number(environment *from, const char *name, int64_t lowest, int64_t highest,
                           int64_t otherwise)
{
    char value[WORD_SIZE];
    if (!rtk_env_take(name, value, sizeof value)) {
        return otherwise;
    }
    char *end = NULL;
    const long long number = strtoll(value, &end, 10);
    if (*end != '\0' || number < lowest || number > highest) {
        char wanted[2 * WORD_SIZE];
        snprintf(wanted, sizeof wanted, "a whole number from %lld to %lld", (long long)lowest,
                 (long long)highest);
        refuse(from, name, value, wanted);
        return otherwise;
    }
    return number;
}

static int64_t take_frame(environment *from, const char *name, int64_t otherwise)
{
    return take_number(from, name, -RTK_MAX_FRAME, RTK_MAX_FRAME, otherwise);
}

static void take_words(environment *from, rtk_settings *settings)
{
    char value[WORD_SIZE];
    if (rtk_env_take("RETICK_LEVEL", value, sizeof value)) {
        settings->level = rtk_level_from_name(value);
        if (settings->level == RETICK_LEVEL_DEFAULT) {
            refuse(from, "RETICK_LEVEL", value, "inputs, checksums or dumps");
        }
    }
    if (rtk_env_take("RETICK_EXPERIMENT", value, sizeof value)) {
        if (strcmp(value, "save-load") == 0) {
            settings->experiment = RTK_EXPERIMENT_SAVE_LOAD;
        } else if (strcmp(value, "rollback") == 0) {
            settings->experiment = RTK_EXPERIMENT_ROLLBACK;
        } else {
            refuse(from, "RETICK_EXPERIMENT", value, "save-load or rollback");
        }
    }
}

static void forget_own_log(rtk_settings *settings)
{
    settings->record_path[0] = '\0';
    settings->writes_to_host = false;
}

static void take_variables(environment *from, rtk_settings *settings)
{
    if (take_path(from, "RETICK_REPLAY", settings->replay_path)) {
        forget_own_log(settings);
        settings->reads_from_host = false;
        settings->history_frames = 0;
        if (rtk_atomic_load(&has_claimed_replay) == 0) {
            memcpy(claimed_replay, settings->replay_path, RTK_PATH_SIZE);
            rtk_atomic_store(&has_claimed_replay, 1);
        }
    }
    if (take_path(from, "RETICK_RECORD", settings->record_path)) {
        settings->writes_to_host = false;
        settings->keeps_previous = false;
    }
    take_words(from, settings);
    settings->every = (uint32_t)take_number(from, "RETICK_EVERY", 1, UINT32_MAX, settings->every);
    settings->snapshot_every = (uint32_t)take_number(from, "RETICK_SNAPSHOT_EVERY", 0, UINT32_MAX,
                                                     settings->snapshot_every);
    settings->history_frames =
        (uint32_t)take_number(from, "RETICK_HISTORY", 0, UINT32_MAX, settings->history_frames);
    settings->rollback_seed = (uint32_t)take_number(from, "RETICK_ROLLBACK_SEED", 0, UINT32_MAX, 0);
    settings->full_hashes =
        take_number(from, "RETICK_FULL_HASHES", 0, 1, settings->full_hashes) != 0;
    settings->threads = take_number(from, "RETICK_THREADS", 0, 1, settings->threads) != 0;
    settings->simd = take_number(from, "RETICK_SIMD", 0, 1, settings->simd) != 0;
    settings->flushes_often = take_number(from, "RETICK_FLUSH_OFTEN", 0, 1, 0) != 0;
    settings->start_at = take_frame(from, "RETICK_START_AT", RTK_NO_FRAME);
    settings->stop_after = take_frame(from, "RETICK_STOP_AFTER", RTK_MAX_FRAME);
    settings->probe_frame = take_frame(from, "RETICK_PROBE_FRAME", RTK_NO_FRAME);
    const int64_t dump_from = take_frame(from, "RETICK_DUMP_FROM", RTK_NO_FRAME);
    const int64_t dump_to = take_frame(from, "RETICK_DUMP_TO", RTK_NO_FRAME);
    if (dump_from != RTK_NO_FRAME || dump_to != RTK_NO_FRAME) {
        settings->dump_from = dump_from;
        settings->dump_to = dump_to != RTK_NO_FRAME ? dump_to : RTK_MAX_FRAME;
    }
}

static bool copy_path(char path[RTK_PATH_SIZE], const char *from)
{
    const size_t size = rtk_text_size(from, RTK_PATH_SIZE);
    if (size > 0 && size < RTK_PATH_SIZE) {
        memcpy(path, from, size + 1);
    }
    return size < RTK_PATH_SIZE;
}

static const char *take_desc(rtk_settings *settings, const retick_desc *desc)
{
    settings->writes_to_host = desc->io.write != NULL;
    settings->reads_from_host = desc->io.read != NULL;
    settings->level = desc->level != 0 && desc->level <= RETICK_LEVEL_DUMPS
                          ? (retick_level)desc->level
                          : RETICK_LEVEL_CHECKSUMS;
    settings->every = desc->every > 0 ? desc->every : 1;
    settings->max_rollback = desc->max_rollback > 0 ? desc->max_rollback : RTK_DEFAULT_ROLLBACK;
    settings->snapshot_every = desc->snapshot_every;
    settings->history_frames = desc->history_frames;
    settings->history_bytes = desc->history_bytes > 0 ? desc->history_bytes : DEFAULT_HISTORY_BYTES;
    settings->full_hashes = (desc->flags & RETICK_FULL_HASHES) != 0;
    settings->keeps_previous = (desc->flags & RETICK_OVERWRITE) == 0;
    settings->threads = (desc->flags & RETICK_NO_THREADS) == 0;
    settings->simd = (desc->flags & RETICK_NO_SIMD) == 0;
    settings->live = (desc->flags & RETICK_LIVE) != 0 || desc->desync != NULL;
    settings->start_at = RTK_NO_FRAME;
    settings->probe_frame = RTK_NO_FRAME;
    settings->stop_after = RTK_MAX_FRAME;
    settings->dump_from = RTK_MAX_FRAME;
    settings->dump_to = RTK_NO_FRAME;
    if (!copy_path(settings->record_path, desc->path) ||
        !copy_path(settings->replay_path, desc->replay_path)) {
        return "a path is too long";
    }
    if (desc->level > RETICK_LEVEL_DUMPS || (desc->flags & ~(uint32_t)KNOWN_DESC_FLAGS) != 0) {
        return "its level or one of its flags is unknown";
    }
    if (desc->max_rollback > RTK_MAX_ROLLBACK) {
        return "max_rollback is past the limit of 65536";
    }
    if ((desc->flags & RETICK_LATE_JOIN) != 0 && desc->save == NULL) {
        return "RETICK_LATE_JOIN needs `save`";
    }
    return (desc->allocator.allocate == NULL) != (desc->allocator.release == NULL)
               ? "its allocator needs both functions"
               : NULL;
}

/* A game with a log has checksums to send, and keeps them whatever becomes of the log. */
static void keep_checksums_live(rtk_settings *settings)
{
    const bool has_log = settings->writes_to_host || settings->record_path[0] != '\0';
    settings->live |= has_log && settings->level != RETICK_LEVEL_INPUTS;
}

static void claim_variables(environment *from, rtk_settings *settings)
{
    const bool has_tool =
        rtk_env_peek("RETICK_STATUS", settings->status_path, sizeof settings->status_path);
    settings->claimed_environment = !has_tool || !rtk_os_file_exists(settings->status_path);
    if (!settings->claimed_environment || rtk_atomic_load(&has_claimed_replay) != 0) {
        keep_checksums_live(settings);
        forget_own_log(settings);
    }
    if (settings->claimed_environment) {
        take_variables(from, settings);
    } else {
        rtk_settings discarded = *settings;
        take_variables(from, &discarded);
        settings->status_path[0] = '\0';
        from->failed = false;
    }
}

bool rtk_settings_replays(const rtk_settings *settings, const char *path)
{
    char unclaimed[RTK_PATH_SIZE];
    return rtk_os_file_same(path, settings->replay_path) ||
           (rtk_env_peek("RETICK_REPLAY", unclaimed, sizeof unclaimed) &&
            rtk_os_file_same(path, unclaimed)) ||
           (rtk_atomic_load(&has_claimed_replay) != 0 && rtk_os_file_same(path, claimed_replay));
}

bool rtk_settings_read(rtk_settings *settings, const retick_desc *desc, rtk_error *error)
{
    environment from = {error, false};
    const char *fault = take_desc(settings, desc);
    if ((desc->flags & RETICK_IGNORE_ENVIRONMENT) == 0) {
        claim_variables(&from, settings);
    }
    keep_checksums_live(settings);
    if (settings->level != RETICK_LEVEL_CHECKSUMS || settings->probe_frame != RTK_NO_FRAME ||
        settings->dump_from <= settings->dump_to) {
        settings->history_frames = 0; /* dumps go to the log, or were not asked for */
    }
    if (fault != NULL) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "retick_open: bad descriptor: %s", fault);
    }
    return !from.failed;
}
