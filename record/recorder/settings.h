/* What a recorder was asked to do: its descriptor, overridden by the environment. */
#ifndef RTK_SETTINGS_H
#define RTK_SETTINGS_H

#include "record/base/limits.h"
#include "record/platform/platform.h"

typedef enum rtk_snapshot_experiment {
    RTK_EXPERIMENT_NONE,
    RTK_EXPERIMENT_SAVE_LOAD,
    RTK_EXPERIMENT_ROLLBACK
} rtk_snapshot_experiment;

typedef struct rtk_settings {
    char record_path[RTK_PATH_SIZE]; /* empty for none, as are the next two */
    char replay_path[RTK_PATH_SIZE];
    char status_path[RTK_PATH_SIZE];
    bool claimed_environment;
    bool keeps_previous; /* the path is one that the game uses for every match */
    bool writes_to_host;
    bool reads_from_host;
    retick_level level;
    uint32_t every;
    uint32_t max_rollback;
    uint32_t snapshot_every;
    uint32_t history_frames;
    uint64_t history_bytes;
    bool full_hashes;
    bool threads;
    bool simd;
    bool flushes_often;
    bool live;
    rtk_snapshot_experiment experiment;
    uint32_t rollback_seed;
    int64_t start_at; /* RTK_NO_FRAME for none, as is the probe's frame */
    int64_t probe_frame;
    int64_t stop_after;
    int64_t dump_from; /* above `dump_to` for none */
    int64_t dump_to;
} rtk_settings;

/* Claims the environment. `status_path` is set even on failure. */
bool rtk_settings_read(rtk_settings *settings, const retick_desc *desc, rtk_error *error);

/* Whether this recorder replays that file, or the variables told the process to. */
bool rtk_settings_replays(const rtk_settings *settings, const char *path);

#endif
