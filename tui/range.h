/* A stretch of frames. */
#ifndef TUI_RANGE_H
#define TUI_RANGE_H

#include <stdbool.h>
#include <stdint.h>

/* Frames `from` to `to`; none if `from` is above `to`. */
typedef struct tui_range {
    int64_t from;
    int64_t to;
} tui_range;

#define TUI_NO_RANGE ((tui_range){1, 0})

static inline bool tui_range_holds(tui_range range, int64_t frame)
{
    return frame >= range.from && frame <= range.to;
}

static inline bool tui_range_equal(tui_range one, tui_range other)
{
    return one.from == other.from && one.to == other.to;
}

static inline int64_t tui_clamp(int64_t value, int64_t low, int64_t high)
{
    if (value < low) {
        return low;
    }
    return value > high ? high : value;
}

static inline int64_t tui_range_size(tui_range range)
{
    return range.to - range.from + 1;
}

#endif
