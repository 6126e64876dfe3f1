/* The traders' view: its layout, its cursors, and the keys that become commands. */
#include "sim/view/traders_view.h"

#include <stdlib.h>

#include "sim/traders/history.h"

enum {
    MARKET_WIDTH = 38,
    GOSSIP_ROWS = 3,
    LOTS_A_CART = 40,
    FIRST_METRES_A_COLUMN = 1600,
    FEWEST_METRES_A_COLUMN = 50,
    FIRST_COLUMNS = 40, /* a small world starts this wide */
    PLACE_BITS = 32,
    WALKING_PACE = -3 /* ten days a second would be too fast to play */
};

static const sim_key_help keys[] = {
    {"left right", "market"},
    {"enter", "go"},
    {"up down", "good"},
    {"b s", "buy, sell"},
    {"l", "listen"},
    {"t", "talk"},
    {"tab", "map, gossip, quests"},
    {"g", "choose an errand's place"},
    {"v", "choose a village of this district"},
    {"B S", "buy, sell all you can"},
    {"z x", "zoom in, out"},
    {NULL, NULL},
};

uint32_t traders_metres_between(const traders_game *game, uint32_t one, uint32_t other)
{
    const baked_settlement *places = game->baked.settlements;
    const int64_t east = (int64_t)places[one].x - places[other].x;
    const int64_t south = (int64_t)places[one].y - places[other].y;
    return sim_isqrt((uint64_t)(east * east + south * south));
}

static uint64_t remoteness(const traders_game *game, uint32_t place)
{
    return (uint64_t)traders_metres_between(game, game->player.journey.to, place) << PLACE_BITS |
           place;
}

/* The next market further from the player, or nearer; the differences wrap round at the ends. */
static uint32_t next_market(const traders_game *game, uint32_t chosen, bool further)
{
    const uint64_t from = remoteness(game, chosen);
    uint32_t next = chosen;
    uint64_t least = UINT64_MAX;
    for (uint32_t market = 0; market < game->baked.market_count; market++) {
        const uint64_t to = remoteness(game, market);
        const uint64_t step = further ? to - from : from - to;
        if (market != chosen && step <= least) {
            next = market;
            least = step;
        }
    }
    return next;
}

static uint32_t next_village(const traders_game *game, uint32_t chosen)
{
    const uint32_t count = game->baked.settlement_count;
    const uint32_t market = traders_market_of(game, game->player.journey.to);
    for (uint32_t step = 1; step <= count; step++) {
        const uint32_t place = (chosen + step) % count;
        if (place != market && traders_market_of(game, place) == market &&
            !traders_is_wild(game, place)) {
            return place;
        }
    }
    return chosen;
}

static void choose_errand(traders_lookout *view, const traders_game *game)
{
    for (uint32_t step = 1; step <= game->errand_count; step++) {
        const traders_errand *errand = &game->errands[(view->errand + step) % game->errand_count];
        if (!errand->done) {
            view->errand = errand->id;
            view->chosen = game->people[errand->person].home;
            view->good = errand->good;
            return;
        }
    }
}

static void *open_view(const void *state)
{
    const traders_game *game = state;
    traders_lookout *view = calloc(1, sizeof *view);
    if (view != NULL) {
        view->chosen = next_market(game, game->player.journey.to, true);
        view->errand = BAKED_NONE;
        view->metres_a_column = sim_clamp(game->baked.width_metres / FIRST_COLUMNS,
                                          FEWEST_METRES_A_COLUMN, FIRST_METRES_A_COLUMN);
    }
    return view;
}

static void remember(void *data, const void *state)
{
    traders_lookout *view = data;
    const traders_game *game = state;
    view->day = game->chronicle.day;
}

static void draw(void *data, const void *state, fix16_t blend, sim_canvas *canvas)
{
    const traders_lookout *view = data;
    const traders_game *game = state;
    const int32_t width = sim_max(canvas->width - MARKET_WIDTH, 0);
    const int32_t height = sim_max(canvas->height - GOSSIP_ROWS, 0);
    if (view->page == PAGE_GOSSIP) {
        traders_draw_gossip(game, canvas, (traders_area){1, 0, canvas->width - 1, canvas->height});
        return;
    }
    if (view->page == PAGE_MAP) {
        const fix16_t since = view->day == game->chronicle.day ? SIM_ONE : blend;
        traders_draw_map(view, game, since, canvas, (traders_area){0, 0, width, height});
    } else {
        traders_draw_quests(view, game, canvas, (traders_area){1, 0, width - 1, height});
    }
    traders_draw_market(view, game, canvas, (traders_area){width + 1, 0, MARKET_WIDTH - 1, height});
    traders_draw_gossip(game, canvas, (traders_area){1, height, canvas->width - 1, GOSSIP_ROWS});
}

static void move_cursor(traders_lookout *view, const traders_game *game, int32_t key)
{
    const int32_t widest =
        sim_max((int32_t)(game->baked.width_metres / FIRST_COLUMNS) * 2, FEWEST_METRES_A_COLUMN);
    switch (key) {
    case SIM_KEY_UP:
    case SIM_KEY_DOWN:
        view->good = (view->good + (key == SIM_KEY_UP ? GOOD_COUNT - 1 : 1)) % GOOD_COUNT;
        break;
    case SIM_KEY_LEFT:
    case SIM_KEY_RIGHT:
        view->chosen = next_market(game, view->chosen, key == SIM_KEY_RIGHT);
        break;
    case 'v':
        view->chosen = next_village(game, view->chosen);
        break;
    case 'g':
        choose_errand(view, game);
        break;
    case SIM_KEY_TAB:
        view->page = (view->page + 1) % PAGE_COUNT;
        break;
    case 'z':
        view->metres_a_column = sim_max(view->metres_a_column / 2, FEWEST_METRES_A_COLUMN);
        break;
    case 'x':
        view->metres_a_column = sim_min(view->metres_a_column * 2, widest);
        break;
    default:
        break;
    }
}

static bool press(void *data, const void *state, int32_t key, void *result)
{
    traders_lookout *view = data;
    traders_command *command = result;
    const int32_t cartload = TRADERS_CART_BULK / traders_goods[view->good].bulk;
    switch (key) {
    case SIM_KEY_ENTER:
        command->verb = VERB_TRAVEL;
        command->place = view->chosen;
        return true;
    case 'b':
    case 'B':
    case 's':
    case 'S':
        command->verb = key == 'b' || key == 'B' ? VERB_BUY : VERB_SELL;
        command->good = view->good;
        command->amount = key == 'B' || key == 'S' ? cartload : cartload / LOTS_A_CART;
        return true;
    case 'l':
    case 't':
        command->verb = key == 'l' ? VERB_LISTEN : VERB_TALK;
        return true;
    default:
        move_cursor(view, state, key);
        return false;
    }
}

const sim_view traders_view = {
    .scenario = "traders",
    .keys = keys,
    .speed = WALKING_PACE,
    .open = open_view,
    .close = free,
    .remember = remember,
    .draw = draw,
    .press = press,
};
