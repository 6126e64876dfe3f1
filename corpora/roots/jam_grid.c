/* Of two grids of counts, one is never cleared. With THUMBNAIL set, it holds what the menu left on
 * the heap. */
#include "corpora/roots/harness.h"

enum { BOATS = 5, CELLS = 1024, THUMBNAIL_BYTES = 16384, MENU_TEXT_BYTES = 20000 };

typedef struct boat {
    int32_t x;
    int32_t hull;
} boat;

typedef struct sensors {
    uint16_t *heard;
    uint16_t *masked;
} sensors;

static boat boats[BOATS];
static sensors sea;
static void *volatile thumbnail;
static void *volatile menu_text;
static retick_table boat_table;

static void show_menu(void)
{
    thumbnail = malloc(THUMBNAIL_BYTES);
    menu_text = malloc(MENU_TEXT_BYTES);
    if (thumbnail) {
        memset(thumbnail, 0x7f, THUMBNAIL_BYTES);
    }
    free(thumbnail);
}

static void start(int32_t seed)
{
    static const retick_field fields[] = {RETICK_FIELD(boat, x, RETICK_I32, 0),
                                          RETICK_FIELD(boat, hull, RETICK_I32, 0)};
    boat_table = DEFINE_STATE("boats", fields);
    if (getenv("THUMBNAIL")) {
        show_menu();
    }
    sea.heard = calloc(CELLS, sizeof *sea.heard);
    sea.masked = malloc(CELLS * sizeof *sea.masked); /* ORIGIN */
    if (!sea.heard || !sea.masked) {
        exit(EXIT_FAILURE);
    }
    for (int32_t i = 0; i < BOATS; i++) {
        boats[i] = (boat){.x = 100 + (seed + i * 61) % 200, .hull = 500};
    }
}

static void cover(uint16_t *grid, int32_t centre, int32_t radius)
{
    for (int32_t x = centre - radius; x <= centre + radius; x++) {
        grid[x]++;
    }
}

static bool is_detected(const boat *vessel)
{
    return sea.heard[vessel->x] && !sea.masked[vessel->x];
}

static void tick(int32_t order)
{
    if (frame == 40) {
        cover(sea.heard, 400, 40);
    }
    if (frame == 200) {
        cover(sea.masked, 420, 10);
    }
    for (int32_t i = 0; i < BOATS; i++) {
        boats[i].x++;
        if (frame % 10 == 0 && is_detected(&boats[i])) {
            boats[i].hull -= 5 + order % 5;
        }
    }
}

static void capture(void)
{
    HAND_OVER(boat_table, boats);
}

const game the_game = {.start = start, .tick = tick, .capture = capture};
