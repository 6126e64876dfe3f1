/* The smallest of matches, for the programs of survival.sh and tests/platforms/dll.sh. */
#ifndef TESTS_SURVIVAL_MATCH_H
#define TESTS_SURVIVAL_MATCH_H

#include <retick.h>

/* The tables are defined in this order. */
enum { SETTINGS_TABLE = 1, UNITS_TABLE = 2 };

static inline retick_recorder *match_open(const char *path, uint32_t flags)
{
    const retick_field seed[] = {RETICK_FIELD_COLUMN("seed", int32_t, RETICK_I32, 0)};
    const retick_field x[] = {RETICK_FIELD_COLUMN("x", int32_t, RETICK_I32, 0)};
    const retick_desc desc = {
        .size = sizeof desc, .program = "survivor", .path = path, .flags = flags};
    retick_recorder *recorder = retick_open(&desc);
    retick_define(recorder, "settings", RETICK_INPUT, seed, 1);
    retick_define(recorder, "units", RETICK_STATE, x, 1);
    return recorder;
}

static inline void match_seed(retick_recorder *recorder, int32_t seed)
{
    retick_input(recorder, SETTINGS_TABLE, &seed, 1, 1, sizeof seed);
}

/* Plays the frames from `first` up to `end`, and returns how many had a checksum to send. */
static inline int32_t match_play(retick_recorder *recorder, int32_t first, int32_t end)
{
    int32_t checksums = 0;
    for (int32_t frame = first; frame < end && retick_begin(recorder, frame); frame++) {
        retick_rows(recorder, UNITS_TABLE, &frame, 1, sizeof frame);
        retick_end(recorder);
        uint64_t checksum = 0;
        checksums += retick_checksum(recorder, frame, &checksum);
    }
    return checksums;
}

#endif
