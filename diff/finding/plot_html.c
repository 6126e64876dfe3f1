/* The spread of a difference, as a plot in SVG. It was measured after 1, 2, 4 ... frames, so the
 * points stand evenly apart and each has its frame beneath it. */
#include "diff/finding/html.h"

#include "support/text/escape.h"

#include <inttypes.h>

enum { WIDTH = 360, HEIGHT = 170, MARGIN = 26, TOP = 20, FLOOR = 140, MOST_POINTS = 12 };

typedef struct spread_point {
    int64_t frame;
    int64_t count;
} spread_point;

typedef struct spread_plot {
    spread_point points[MOST_POINTS];
    size_t count;
    int64_t highest;
} spread_plot;

static void add_point(spread_plot *plot, int64_t frame, int64_t count)
{
    if (frame != RTK_NO_FRAME && count != RTK_UNKNOWN && plot->count < MOST_POINTS) {
        plot->points[plot->count++] = (spread_point){frame, count};
        plot->highest = count > plot->highest ? count : plot->highest;
    }
}

static int x_of(const spread_plot *plot, size_t index)
{
    return MARGIN + (int)((WIDTH - 2 * MARGIN) * index / (plot->count - 1));
}

static int y_of(const spread_plot *plot, size_t index)
{
    return FLOOR - (int)((FLOOR - TOP) * (double)plot->points[index].count / (double)plot->highest);
}

static void put_point(rtk_buffer *out, const spread_plot *plot, size_t index)
{
    enum { ABOVE = 7, BELOW = 18 };
    const int x = x_of(plot, index);
    const int y = y_of(plot, index);
    rtk_put_format(out,
                   "<circle cx=\"%d\" cy=\"%d\" r=\"3\"/><text x=\"%d\" y=\"%d\">%" PRId64
                   "</text><text x=\"%d\" y=\"%d\">%" PRId64 "</text>\n",
                   x, y, x, y - ABOVE, plot->points[index].count, x, FLOOR + BELOW,
                   plot->points[index].frame);
}

void rtk_put_spread_plot(rtk_buffer *out, const rtk_finding *finding)
{
    /* Rows are known only where there are dumps, and fields everywhere. */
    bool counts_rows = true;
    for (size_t i = 0; i < finding->spread_count; i++) {
        counts_rows &= finding->spread[i].cells != RTK_UNKNOWN;
    }
    spread_plot plot = {.count = 0};
    add_point(&plot, finding->first.last_equal_frame, 0);
    for (size_t i = 0; i < finding->spread_count; i++) {
        const rtk_spread *spread = &finding->spread[i];
        add_point(&plot, spread->frame, counts_rows ? spread->rows : spread->fields);
    }
    add_point(&plot, finding->healed_frame, 0);
    if (plot.count < 2 || plot.highest == 0) {
        return;
    }
    const char *title = counts_rows ? "Rows that differ, by frame" : "Fields that differ, by frame";
    rtk_put_html_element(out, "p class=\"faint\"", title);
    rtk_put_format(out,
                   "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\" "
                   "text-anchor=\"middle\">\n<line x1=\"0\" y1=\"%d\" x2=\"%d\" y2=\"%d\"/>\n"
                   "<polyline points=\"",
                   WIDTH, HEIGHT, title, FLOOR, WIDTH, FLOOR);
    for (size_t i = 0; i < plot.count; i++) {
        rtk_put_format(out, "%d,%d ", x_of(&plot, i), y_of(&plot, i));
    }
    rtk_put_string(out, "\"/>\n");
    for (size_t i = 0; i < plot.count; i++) {
        put_point(out, &plot, i);
    }
    rtk_put_string(out, "</svg>\n");
}
