/* A table's rows placed on a grid by two of their fields, with those that diverged counted. */
#ifndef RTK_SCATTER_H
#define RTK_SCATTER_H

#include "tui/model/series.h"

enum { RTK_AXES = 2, RTK_SCATTER_DOTS_ACROSS = 2, RTK_SCATTER_DOTS_DOWN = 4 };

/* Zero means default. */
typedef struct rtk_scatter_options {
    int32_t width;
    int32_t height;
    char
        table[RTK_MAX_NAME + 1]; /* default: the selection's if it has a position, or the largest */
    char fields[RTK_AXES][RTK_MAX_NAME + 1]; /* default: what looks like a position */
    int32_t zoom;                            /* doublings, around the selection's row */
} rtk_scatter_options;

typedef struct rtk_scatter_cell {
    uint32_t rows;
    uint32_t diverged;
    uint32_t row;      /* one of them, diverged if any is */
    uint8_t side;      /* whose row that is */
    uint8_t one_sided; /* a bit for each side that has a row here which the other lacks */
    uint8_t dots;      /* a bit for each part of the cell that has a row, row by row */
} rtk_scatter_cell;

typedef struct rtk_scatter {
    const rtk_inspected_table *table; /* null if no table can be plotted */
    const rtk_field_pair *fields[RTK_AXES];
    rtk_extent whole[RTK_AXES];
    rtk_extent shown[RTK_AXES];
    int32_t width;
    int32_t height;
    rtk_scatter_cell *cells; /* from the top left; the second field rises upwards */
} rtk_scatter;

/* If `earlier` plots the same fields its extent is kept, so that a playback holds still. It may be
 * null. Free the scatter whatever the result. */
bool rtk_scatter_init(rtk_scatter *scatter, const rtk_inspection *inspection,
                      const rtk_scatter_options *options, const rtk_selection *selection,
                      const rtk_scatter *earlier, rtk_error *error);
void rtk_scatter_free(rtk_scatter *scatter);

/* The index of the cell in which a row of its table lies, or -1. */
int32_t rtk_scatter_find(const rtk_scatter *scatter, const rtk_cell_ref *cell_ref);

/* Whether a field can be an axis, and whether a table has one that can. */
bool rtk_field_is_plottable(const rtk_field_pair *field);
bool rtk_table_is_plottable(const rtk_table_pair *table);

#endif
