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

/* 32 adjacent bytes of a row that are copied at once, and the word that each lane is. */
typedef struct rtk_lane_group {
    uint32_t offset;
    uint32_t words[RTK_LANES];
} rtk_lane_group;

typedef struct rtk_binding {
    const rtk_table *table;
    rtk_member *members;   /* by field */
    rtk_reading *readings; /* by field */
    uint32_t column_count; /* retick_fields as declared */
    uint32_t row_size;     /* the end of the last member */
    bool has_given_key;

    rtk_lane_group *lane_groups;
    uint32_t lane_group_count;
    uint32_t *numbers; /* members that no group copies */
    uint32_t number_count;
    uint32_t *others; /* fields that are not numbers in the row */
    uint32_t other_count;
    uint32_t numbers_start; /* the bytes of a row that hold all its numbers */
    uint32_t numbers_end;
} rtk_binding;

/* Adds a table to the schema, in whose arena the binding then lives. */
rtk_binding *rtk_bind(rtk_schema *schema, const char *name, uint32_t flags,
                      const retick_field *fields, size_t count, rtk_error *error);

/* ---- Reading the game's rows (gather.c). Rows are counted from `row`, within one tile. ---- */

typedef struct rtk_gather {
    const rtk_binding *binding;
    const rtk_kernels *kernels;
    void *user;
    uint64_t given_key;
    rtk_rows *rows;
} rtk_gather;

/* `from` is the byte at `numbers_start` of the first row. */
void rtk_gather_numbers(const rtk_gather *gather, const uint8_t *from, size_t stride, uint32_t row,
                        uint32_t count);
bool rtk_gather_others(const rtk_gather *gather, const uint8_t *from, size_t stride, uint32_t row,
                       uint32_t count, rtk_error *error);
/* Starts at element `first` of each array. */
bool rtk_gather_columns(const rtk_gather *gather, const void *const *columns, size_t first,
                        uint32_t row, uint32_t count, rtk_error *error);

#endif
