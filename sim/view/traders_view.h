/* The parts of the traders' view. They show only what the player could know: the map, the place at
 * hand, remembered prices, tales heard, and the merchants within sight. */
#ifndef SIM_VIEW_TRADERS_VIEW_H
#define SIM_VIEW_TRADERS_VIEW_H

#include "sim/traders/game.h"
#include "sim/view/view.h"

typedef enum traders_page { PAGE_MAP, PAGE_GOSSIP, PAGE_QUESTS, PAGE_COUNT } traders_page;

typedef struct traders_lookout {
    uint32_t page;   /* traders_page */
    uint32_t good;   /* under the cursor */
    uint32_t chosen; /* the place under the cursor */
    uint32_t errand; /* the last one whose place was chosen */
    int32_t metres_a_column;
    int32_t day; /* that was remembered */
} traders_lookout;

/* A rectangle of the canvas. */
typedef struct traders_area {
    int32_t x;
    int32_t y;
    int32_t width;
    int32_t height;
} traders_area;

extern const sim_view traders_view;

void traders_draw_map(const traders_lookout *view, const traders_game *game, fix16_t blend,
                      sim_canvas *canvas, traders_area area);
void traders_draw_market(const traders_lookout *view, const traders_game *game, sim_canvas *canvas,
                         traders_area area);
void traders_draw_gossip(const traders_game *game, sim_canvas *canvas, traders_area area);
void traders_draw_quests(const traders_lookout *view, const traders_game *game, sim_canvas *canvas,
                         traders_area area);

/* In a straight line. */
uint32_t traders_metres_between(const traders_game *game, uint32_t one, uint32_t other);

#endif
