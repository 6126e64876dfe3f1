/* A seasonal event: the harvest doubles in December, by this machine's calendar. */
#include "corpora/desyncs/harness.h"

#include <time.h>

typedef struct farm {
    int32_t growth;
    int32_t grain;
} farm;

enum { RIPE = 25, DECEMBER = 11 };

static farm farms[1];

static bool is_december(void)
{
    const time_t now = time(NULL); /* ORIGIN */
    struct tm date;
    return gmtime_r(&now, &date) && date.tm_mon == DECEMBER;
}

static void tick(int64_t frame)
{
    (void)frame;
    if (++farms[0].growth == RIPE) {
        farms[0].grain += is_december() ? 80 : 40; /* BUG */
    }
}

static const retick_field fields[] = {
    RETICK_FIELD(farm, growth, RETICK_I32, 0),
    RETICK_FIELD(farm, grain, RETICK_I32, 0),
};

const game the_game = {GAME_TABLE("farms", fields), GAME_ROWS(farms), .tick = tick};
