/* A tiny game that records into memory, for tests to plant differences in. */
#ifndef TEST_SKIRMISH_H
#define TEST_SKIRMISH_H

#include "diff/compare/compare.h"

enum { SKIRMISH_UNITS = 6, SKIRMISH_CAPACITY = 32, SKIRMISH_FRAMES = 40 };

typedef struct unit {
    uint32_t id;
    int32_t x; /* grows by 3 a frame */
    int32_t y; /* and by 5 */
    int32_t health;
    float heat;
    uint8_t glow;  /* cosmetic */
    int32_t extra; /* described only with `has_extra` */
} unit;

typedef struct skirmish {
    retick_recorder *recorder;
    retick_table unit_table;
    retick_table world_table;
    int64_t frame;
    unit units[SKIRMISH_CAPACITY];
    size_t count;
    uint32_t generator;
    int32_t order; /* this frame's input; none if zero */
} skirmish;

/* Zero means default. Each hook may be null. */
typedef struct script {
    retick_desc desc; /* its level, flags, sampling and ids; dumps by default */
    uint32_t table_flags;
    int64_t first_frame;
    int64_t frames;
    uint32_t seed;
    bool has_extra;
    bool is_keyless;
    bool has_fixed_health; /* the same bits, described as fixed point */
    void (*start)(skirmish *game);
    void (*poll)(skirmish *game);  /* before the input is logged */
    void (*think)(skirmish *game); /* in phase "think", before "move" */
    void (*after)(skirmish *game); /* in phase "move", at its end */
} script;

uint32_t skirmish_draw(skirmish *game, int32_t line);
unit *skirmish_spawn(skirmish *game, uint32_t id);

/* The log's bytes, which the caller frees; or with a path in the descriptor, none. */
rtk_buffer skirmish_record(const script *plan);

/* Copies a log's inputs and checksums under another header, but for one bit of the checksum of
 * `spoiled_frame`. */
void copy_log(rtk_log *log, const rtk_header *header, int64_t spoiled_frame, rtk_sink sink);

/* Each fills `finding`, which the caller frees. `options` may be null. */
bool compare_bytes(rtk_span left, rtk_span right, const rtk_compare_options *options,
                   rtk_finding *finding, rtk_error *error);
bool try_scripts(script left, script right, const rtk_compare_options *options,
                 rtk_finding *finding, rtk_error *error);

/* Asserts that they could be compared. */
rtk_finding compare_scripts(script left, script right, const rtk_compare_options *options);

/* Asserts that they could not, with a message that holds `reason`. */
void expect_refusal(script left, script right, const rtk_compare_options *options,
                    const char *reason);

bool mentions(const rtk_sentences *sentences, const char *text);

/* For retick_io, with an rtk_buffer as its user. */
int write_to_buffer(const void *bytes, size_t size, void *user);

#endif
