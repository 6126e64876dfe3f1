/* With GUEST_LIST=open in the environment, the guest list marks the guest under the cursor in the
 * guest's own flags. */
#include "corpora/desyncs/harness.h"

#include <stdlib.h>

typedef struct guest {
    uint8_t id;
    uint16_t flags;
} guest;

enum { HUNGRY = 1, HIGHLIGHTED = 0x400, HOVER_FRAME = 27 };

static guest guests[] = {{1, 0}, {2, 0}, {3, 0}};

static void tick(int64_t frame)
{
    guests[frame % 3].flags ^= HUNGRY;
}

static void draw(int64_t frame)
{
    const char *list = getenv("GUEST_LIST");
    if (list && strcmp(list, "open") == 0 && frame >= HOVER_FRAME) {
        guests[1].flags |= HIGHLIGHTED; /* BUG */ /* ORIGIN */
    }
}

static const retick_field fields[] = {
    RETICK_FIELD(guest, id, RETICK_U8, RETICK_KEY),
    RETICK_FIELD(guest, flags, RETICK_U16, 0),
};

const game the_game = {GAME_TABLE("guests", fields), GAME_ROWS(guests), .tick = tick, .draw = draw};
