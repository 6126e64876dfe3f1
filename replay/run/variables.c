/* From an rtk_recorder_env to environment variables. */
#include "replay/run/variables.h"

#include "record/log/records.h"
#include "support/os/files.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { NUMBER_SIZE = 24 };

static void add(rtk_variables *variables, const char *entry)
{
    if (entry == NULL || !rtk_reserve(NULL, (void *)&variables->list, &variables->capacity,
                                      variables->count + 2, sizeof *variables->list)) {
        variables->failed = true;
        return;
    }
    variables->list[variables->count++] = entry;
}

static void add_all(rtk_variables *variables, const char *const *entries)
{
    for (size_t i = 0; entries != NULL && entries[i] != NULL; i++) {
        add(variables, entries[i]);
    }
}

static void set_text(rtk_variables *variables, const char *name, const char *value)
{
    const size_t size = strlen(name) + strlen(value) + sizeof "=";
    char *entry = rtk_arena_allocate(&variables->arena, size);
    if (entry != NULL) {
        snprintf(entry, size, "%s=%s", name, value);
    }
    add(variables, entry);
}

static void set_number(rtk_variables *variables, const char *name, int64_t value)
{
    char text[NUMBER_SIZE];
    snprintf(text, sizeof text, "%" PRId64, value);
    set_text(variables, name, text);
}

/* Without a frame the variable is unset, so that a stray one in our environment has no effect. */
static void set_frame(rtk_variables *variables, const char *name, int64_t frame)
{
    if (frame == RTK_NO_FRAME) {
        add(variables, name);
    } else {
        set_number(variables, name, frame);
    }
}

/* A live game keeps its own choices, and the user's variables. */
static void set_recording(rtk_variables *variables, const rtk_recorder_env *env)
{
    if (env->level != RETICK_LEVEL_DEFAULT) {
        set_text(variables, "RETICK_LEVEL", rtk_level_name(env->level));
    }
    if (env->every > 0) {
        set_number(variables, "RETICK_EVERY", env->every);
    }
    if (env->full_hashes) {
        set_number(variables, "RETICK_FULL_HASHES", 1);
    }
    if (env->snapshot_every > 0) {
        set_number(variables, "RETICK_SNAPSHOT_EVERY", env->snapshot_every);
    }
    if (env->stop_after != RTK_NO_FRAME) {
        set_number(variables, "RETICK_STOP_AFTER", env->stop_after);
    }
}

static void set_replay(rtk_variables *variables, const rtk_recorder_env *env, const char *log)
{
    const retick_level level =
        env->level != RETICK_LEVEL_DEFAULT ? env->level : RETICK_LEVEL_CHECKSUMS;
    set_text(variables, "RETICK_REPLAY", log);
    set_text(variables, "RETICK_LEVEL", rtk_level_name(level));
    set_number(variables, "RETICK_EVERY", env->every > 0 ? env->every : 1);
    set_number(variables, "RETICK_FULL_HASHES", env->full_hashes);
    set_number(variables, "RETICK_SNAPSHOT_EVERY", env->snapshot_every);
    set_number(variables, "RETICK_HISTORY", 0);
    if (env->unbuffered) {
        set_number(variables, "RETICK_THREADS", 0);
    }
    set_frame(variables, "RETICK_START_AT", env->start_at);
    set_frame(variables, "RETICK_STOP_AFTER", env->stop_after);
    set_frame(variables, "RETICK_DUMP_FROM", env->dump_from);
    set_frame(variables, "RETICK_DUMP_TO", env->dump_to);
    set_frame(variables, "RETICK_PROBE_FRAME", env->probe_frame);
}

bool rtk_variables_init(rtk_variables *variables, const rtk_launch *launch,
                        const rtk_recorder_env *env, const char *record, const char *status,
                        rtk_error *error)
{
    *variables = (rtk_variables){0};
    set_text(variables, "RETICK_RECORD", record);
    set_text(variables, "RETICK_STATUS", status);
    if (env->replay != NULL) {
        rtk_path log;
        if (!rtk_path_absolute(&log, env->replay, error)) {
            return false;
        }
        set_replay(variables, env, log.text);
    } else {
        set_recording(variables, env);
    }
    add_all(variables, env->environment);
    add_all(variables, launch->environment);
    return !variables->failed || RTK_FAIL_MEMORY(error);
}

void rtk_variables_free(rtk_variables *variables)
{
    rtk_release(NULL, (void *)variables->list);
    rtk_arena_free(&variables->arena);
}
