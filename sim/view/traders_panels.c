/* The text of the traders' view: the market, the gossip and the quests. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "sim/traders/dealing.h"
#include "sim/traders/news.h"
#include "sim/traders/phases.h"
#include "sim/view/traders_view.h"

enum {
    LINE_SIZE = 512,
    NAME_SIZE = 160,
    INDENT = 2,
    FIGURE_SIZE = 24,
    METRES_A_KM = 1000,
    DATE_BLURRED = 2, /* from this retelling on, a tale's date is vague */
    ROWS_AN_ERRAND = 4
};

static const char *const outcomes[OUTCOME_COUNT] = {
    [OUTCOME_NONE] = "Buy cheap, sell dear. ? lists keys.",
    [OUTCOME_BOUGHT] = "Bought.",
    [OUTCOME_SOLD] = "Sold.",
    [OUTCOME_HEARD_NEWS] = "You hear the gossip.",
    [OUTCOME_NO_NEWS] = "There is nothing new to hear.",
    [OUTCOME_SET_OUT] = "You set out.",
    [OUTCOME_ARRIVED] = "You have arrived.",
    [OUTCOME_ROBBED] = "You were robbed on the way!",
    [OUTCOME_ERRAND_DONE] = "The errand is done, and rewarded.",
    [OUTCOME_QUEST_DONE] = "The quest is complete!",
    [OUTCOME_ERRAND_UNMET] = "You lack what they asked for.",
    [OUTCOME_NOBODY_WAITING] = "Nobody here has an errand for you.",
    [OUTCOME_NO_DEAL] = "No deal: no goods, coin or room.",
    [OUTCOME_ON_THE_ROAD] = "Not while you are on the way.",
    [OUTCOME_NONSENSE] = "That makes no sense.",
};

/* Prints on the area's top row, as much as fits, and takes that row off the area. */
static void add_line(sim_canvas *canvas, traders_area *area, uint8_t ink, const char *format, ...)
    SIM_PRINTF(4, 5);

static void add_line(sim_canvas *canvas, traders_area *area, uint8_t ink, const char *format, ...)
{
    char line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (area->height > 0 && area->width > 0) {
        sim_canvas_print(canvas, area->x, area->y, ink, "%.*s", (int)area->width, line);
    }
    area->y++;
    area->height--;
}

/* Breaks the text between words, and indents the later lines. */
static void add_paragraph(sim_canvas *canvas, traders_area *area, uint8_t ink, const char *text)
{
    for (int32_t indent = 0; *text != '\0' && area->height > 0 && area->width > INDENT;
         indent = INDENT) {
        const int32_t room = area->width - indent;
        int32_t length = (int32_t)strlen(text);
        if (length > room) {
            length = room;
            while (length > 0 && text[length] != ' ') {
                length--;
            }
            length = length > 0 ? length : room;
        }
        add_line(canvas, area, ink, "%*s%.*s", (int)indent, "", (int)length, text);
        text += length + (text[length] == ' ');
    }
}

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

static void draw_whereabouts(const traders_game *game, sim_canvas *canvas, traders_area *area)
{
    const traders_player *player = &game->player;
    const traders_journey *journey = &player->journey;
    const int32_t day = game->chronicle.day;
    add_line(canvas, area, SIM_YELLOW, "Year %" PRId32 ", day %" PRId32 "   %" PRId64 " coin%s",
             day / TRADERS_YEAR_DAYS + 1, day % TRADERS_YEAR_DAYS + 1, player->coin,
             plural(player->coin));
    const char *name = traders_place_name(game, journey->to);
    if (journey->days_left > 0) {
        const bool afloat = journey->route != BAKED_NONE && traders_is_by_sea(game, journey->route);
        add_line(canvas, area, SIM_WHITE, "%s to %s, %" PRId32 " day%s",
                 afloat ? "By sea" : "By road", name, journey->days_left,
                 plural(journey->days_left));
        add_line(canvas, area, SIM_GREY, "Bound for %s", traders_place_name(game, player->goal));
        return;
    }
    const traders_market *market = &game->markets[traders_market_of(game, journey->at)];
    add_line(canvas, area, SIM_WHITE, "%s, %s of %" PRId32, name,
             traders_is_market(game, journey->at) ? "market" : "village",
             game->settlements[journey->at].people);
    if (market->war != BAKED_NONE || market->starving || market->plague_days > 0) {
        add_line(canvas, area, SIM_RED, "Here:%s%s%s", market->war != BAKED_NONE ? " war" : "",
                 market->starving ? " famine" : "", market->plague_days > 0 ? " plague" : "");
        return;
    }
    for (uint32_t i = 0; i < game->baked.building_count; i++) {
        const baked_building *building = &game->baked.buildings[i];
        if (building->settlement == journey->at) {
            add_line(canvas, area, SIM_GREY, "%s (%s)", baked_text(&game->baked, building->name),
                     baked_text(&game->baked, building->kind));
            return;
        }
    }
    add_line(canvas, area, SIM_GREY, " ");
}

static const char *figure(char text[FIGURE_SIZE], bool known, int64_t value)
{
    snprintf(text, FIGURE_SIZE, "%" PRId64, value);
    return known ? text : "-";
}

static void draw_goods(const traders_lookout *view, const traders_game *game,
                       const traders_quote *quote, sim_canvas *canvas, traders_area *area)
{
    const traders_player *player = &game->player;
    const traders_settlement *here = &game->settlements[player->journey.at];
    const bool in_town = player->journey.days_left == 0;
    add_line(canvas, area, SIM_GREY, "        price   stock  yours   there");
    for (uint32_t good = 0; good < GOOD_COUNT; good++) {
        char texts[4][FIGURE_SIZE];
        add_line(canvas, area, good == view->good ? SIM_CYAN : SIM_WHITE, "%c%-6s%6s%8s%7s%8s",
                 good == view->good ? '>' : ' ', traders_goods[good].name,
                 figure(texts[0], in_town, here->price[good]),
                 figure(texts[1], in_town, here->stock[good]),
                 figure(texts[2], player->pack[good] > 0, player->pack[good]),
                 figure(texts[3], quote != NULL, quote != NULL ? quote->price[good] : 0));
    }
}

/* The chosen errand, or else the first that is open. */
static void draw_errand(const traders_lookout *view, const traders_game *game, sim_canvas *canvas,
                        traders_area *area)
{
    const uint32_t first = view->errand == BAKED_NONE ? 0 : view->errand;
    for (uint32_t step = 0; step < game->errand_count; step++) {
        const traders_errand *errand = &game->errands[(first + step) % game->errand_count];
        if (!errand->done) {
            add_line(canvas, area, SIM_MAGENTA, "Errand: %" PRId32 " %s to %s", errand->amount,
                     traders_goods[errand->good].name,
                     traders_place_name(game, game->people[errand->person].home));
            return;
        }
    }
    add_line(canvas, area, SIM_MAGENTA, "Every quest is complete.");
}

void traders_draw_market(const traders_lookout *view, const traders_game *game, sim_canvas *canvas,
                         traders_area area)
{
    const traders_player *player = &game->player;
    const traders_quote *quote = traders_find_quote(player->quotes, view->chosen);
    draw_whereabouts(game, canvas, &area);
    draw_goods(view, game, quote, canvas, &area);
    add_line(canvas, &area, SIM_GREY, " your cart is %" PRId32 "%% full",
             100 - traders_pack_room(player) * 100 / TRADERS_CART_BULK);
    add_line(canvas, &area, SIM_CYAN, "There: %s, %" PRIu32 " km",
             traders_place_name(game, view->chosen),
             traders_metres_between(game, player->journey.to, view->chosen) / METRES_A_KM);
    if (player->journey.days_left == 0 && view->chosen == player->journey.at) {
        add_line(canvas, &area, SIM_GREY, " you are here; right chooses another");
    } else if (quote != NULL) {
        const int32_t age = game->chronicle.day - 1 - quote->day;
        add_line(canvas, &area, SIM_GREY, " its prices are %" PRId32 " day%s old", age,
                 plural(age));
    } else {
        add_line(canvas, &area, SIM_GREY, " you do not know its prices");
    }
    draw_errand(view, game, canvas, &area);
    add_line(canvas, &area, player->outcome == OUTCOME_ROBBED ? SIM_RED : SIM_GREEN, "%s",
             outcomes[player->outcome]);
}

void traders_draw_gossip(const traders_game *game, sim_canvas *canvas, traders_area area)
{
    const traders_tale *journal = game->player.journal;
    if (journal[0].event == 0) {
        add_line(canvas, &area, SIM_GREY, "No gossip yet: press l in each town to listen.");
    }
    for (uint32_t i = 0; i < TRADERS_JOURNAL_TALES && journal[i].event != 0; i++) {
        const int32_t age = game->chronicle.day - journal[i].day;
        const bool blurred = journal[i].retellings >= DATE_BLURRED;
        char words[LINE_SIZE];
        if (blurred) {
            snprintf(words, sizeof words,
                     "%s ago: ", age < TRADERS_MONTH_DAYS ? "A while" : "Long");
        } else {
            snprintf(words, sizeof words, "%" PRId32 " day%s ago: ", age, plural(age));
        }
        const size_t used = strlen(words);
        traders_describe_tale(game, &journal[i], words + used, sizeof words - used);
        add_paragraph(canvas, &area, blurred ? SIM_GREY : SIM_WHITE, words);
    }
}

static void draw_quest_heading(const traders_game *game, uint32_t quest, sim_canvas *canvas,
                               traders_area *area)
{
    const bool complete = game->quests[quest].errands_left == 0;
    add_line(canvas, area, complete ? SIM_GREY : SIM_YELLOW, "%s%s",
             traders_quest_name(game, quest), complete ? " (complete)" : "");
    if (game->baked.quest_count > 0 && game->baked.quests[quest].description != 0) {
        add_paragraph(canvas, area, SIM_GREY,
                      baked_text(&game->baked, game->baked.quests[quest].description));
    }
}

/* Scrolls to keep the chosen errand in sight. */
void traders_draw_quests(const traders_lookout *view, const traders_game *game, sim_canvas *canvas,
                         traders_area area)
{
    const uint32_t fitting = (uint32_t)sim_max(area.height / ROWS_AN_ERRAND, 1);
    const uint32_t first = view->errand == BAKED_NONE ? 0 : view->errand / fitting * fitting;
    for (uint32_t i = first; i < game->errand_count && area.height > 0; i++) {
        const traders_errand *errand = &game->errands[i];
        if (i == first || errand->quest != game->errands[i - 1].quest) {
            draw_quest_heading(game, errand->quest, canvas, &area);
        }
        if (game->quests[errand->quest].errands_left == 0) {
            continue;
        }
        const traders_person *person = &game->people[errand->person];
        const uint8_t ink = i == view->errand ? SIM_CYAN : SIM_WHITE;
        char name[NAME_SIZE];
        traders_describe_name(game, person->name, name, sizeof name);
        add_line(canvas, &area, errand->done ? SIM_GREY : ink, "%c%s of %s",
                 i == view->errand ? '>' : ' ', name, traders_place_name(game, person->home));
        add_line(canvas, &area, SIM_GREY, "   %s %" PRId32 " %s",
                 errand->done ? "has had" : "wants", errand->amount,
                 traders_goods[errand->good].name);
    }
}
