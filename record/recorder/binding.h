/* Ties a table to the game's own struct: where each field lies, and how it is read. */
#ifndef RTK_BINDING_H
#define RTK_BINDING_H

#include "record/kernels/kernels.h"
#include "record/probe/probe.h"

typedef enum rtk_access {
    RTK_ACCESS_NUMBER,  /* a member */
    RTK_ACCESS_TEXT,    /* a char array or a blob in the row */
    RTK_ACCESS_POINTER, /* a `const char *` */
    RTK_ACCESS_READ,    /* through a function */
    RTK_ACCESS_GIVEN    /* the key of retick_row */
} rtk_access;

typedef struct rtk_reading {
    rtk_access access;
    retick_read_fn read;
    bool in_lane_group; /* a group copies it */
} rtk_reading;

#define RTK_UNUSED_LANE UINT32_MAX

/* A longer char array or blob is not part of the span. */
enum { RTK_LONGEST_SHORT_TEXT = 64 };

/* A member that is only part of a lane, or that must be widened or turned into 0 or 1. */
typedef struct rtk_lane_part {
    uint32_t field;
    uint16_t lane;
    uint16_t shift; /* of its lowest bit in the lane's word */
} rtk_lane_part;

/* 16 or 32 adjacent bytes of a row that are copied at once, and the word that each lane is. */
typedef struct rtk_lane_group {
    uint32_t offset;
    uint32_t lane_count;
    uint32_t words[RTK_LANES];
    uint32_t part_count;
    rtk_lane_part *parts;
} rtk_lane_group;

/* A field that must be read while the game's call lasts, with all that reading it needs. */
typedef struct rtk_other {
    retick_read_fn read;
    rtk_access access;
    retick_type type;
    uint32_t field;
    uint32_t offset;
    uint32_t word;
    bool is_integer; /* a function gives it, and it is an integer of one word */
} rtk_other;

/* A row's span is the bytes that hold its numbers and its short texts. A copy of those is as good
 * as the row itself, so they can be read later. */
typedef struct rtk_binding {
    const rtk_table *table;
    rtk_member *members;   /* by field */
    rtk_reading *readings; /* by field */
    uint32_t column_count; /* retick_fields as declared */
    uint32_t row_size;     /* the end of the last member */
    bool has_given_key;

    uint32_t span_start;
    uint32_t span_size;
    uint32_t span_pitch; /* its size, padded as a struct of those members would be */
    rtk_lane_group *lane_groups;
    uint32_t lane_group_count;
    uint32_t *loose; /* fields of the span that no group copies */
    uint32_t loose_count;
    rtk_other *others; /* fields outside the span */
    uint32_t other_count;
} rtk_binding;

/* Adds a table to the schema, in whose arena the binding then lives. */
rtk_binding *rtk_bind(rtk_schema *schema, const char *name, uint32_t flags,
                      const retick_field *fields, size_t count, rtk_error *error);

/* How to read a field that is not a number in the row. */
rtk_other rtk_binding_other(const rtk_binding *binding, uint32_t index);

#endif
