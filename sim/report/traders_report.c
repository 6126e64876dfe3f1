/* The figures of a history: how much of it has causes and consequences, how the map changes, and
 * how merchants travel. The player does nothing, so that the quests stay open. */
#include <math.h>
#include <stdlib.h>

#include "sim/core/figures.h"
#include "sim/report/report.h"
#include "sim/report/what_if.h"

enum { USUAL_YEARS = 300 };
enum { WARS, MURDERS, SCANDALS, JUDGED };
static const traders_news judged[JUDGED] = {NEWS_WAR, NEWS_MURDER, NEWS_SCANDAL};

typedef struct history_figures {
    double years;
    double events[NEWS_COUNT];
    double caused[NEWS_COUNT];
    double fateful_scandals; /* that ended a marriage or started a feud */
    double paid_victories;
    double first_people;
    double last_people;
    double correlation;
    double log_correlation;
    double journeys;
    double empty_journeys;
    double bulk; /* of all the cargoes */
    double plot_characters;
    double plot_losses;
    double reprieves;
    what_if_tally tests[JUDGED];
} history_figures;

/* `days_left` has yesterday's. One who was then in town, or a day from it, has just set out. */
static void count_departures(const traders_game *game, int32_t *days_left, history_figures *found)
{
    for (uint32_t i = 0; i < game->merchant_count; i++) {
        const traders_merchant *merchant = &game->merchants[i];
        if (days_left[i] <= 1 && merchant->journey.days_left > 0) {
            found->journeys++;
            found->empty_journeys += merchant->cargo == 0;
            found->bulk += merchant->cargo * traders_goods[merchant->good].bulk;
        }
        days_left[i] = merchant->journey.days_left;
    }
}

/* The founders' ids count from 1, and a row gets another id when its person has died. */
static void count_plot_characters(const traders_game *game, history_figures *found)
{
    for (uint32_t i = 0; i < game->errand_count; i++) {
        const uint32_t row = game->errands[i].person;
        const traders_person *person = &game->people[row];
        if (game->quests[game->errands[i].quest].errands_left > 0) {
            found->plot_characters++;
            found->plot_losses += !person->alive || person->id != row + 1 ||
                                  person->home != game->baked.people[row].home;
        }
    }
    for (uint32_t cause = 0; cause < DEATH_COUNT; cause++) {
        found->reprieves += game->chronicle.reprieves[cause];
    }
}

static double as_it_is(double people)
{
    return people;
}

/* Pearson's, over the settlements that there were at the start. */
static double correlate_sizes(const traders_game *game, double (*scale)(double))
{
    double count = 0;
    double sums[2] = {0};
    double squares[2] = {0};
    double products = 0;
    for (uint32_t place = 0; place < game->baked.settlement_count; place++) {
        if (game->origins[place].people == 0) {
            continue;
        }
        const double sizes[2] = {scale(game->origins[place].people),
                                 scale(game->settlements[place].people)};
        count++;
        products += sizes[0] * sizes[1];
        for (size_t i = 0; i < 2; i++) {
            sums[i] += sizes[i];
            squares[i] += sizes[i] * sizes[i];
        }
    }
    return sim_ratio(
        count * products - sums[0] * sums[1],
        sqrt((count * squares[0] - sums[0] * sums[0]) * (count * squares[1] - sums[1] * sums[1])));
}

static void count_events(const annals *book, history_figures *found)
{
    for (const annals_entry *entry = book->entries; entry != book->entries + book->count; entry++) {
        if (entry->echo || entry->tale.event == 0) {
            continue;
        }
        const traders_news kind = (traders_news)entry->tale.kind;
        const traders_tale *cause = &annals_find(book, entry->cause)->tale;
        found->events[kind]++;
        found->caused[kind] += cause->event != 0;
        found->fateful_scandals += (kind == NEWS_DIVORCE || kind == NEWS_FEUD) &&
                                   cause->event != 0 && cause->kind == NEWS_SCANDAL;
        found->paid_victories += kind == NEWS_VICTORY && entry->tale.amount > 0;
    }
}

static bool live_history(const sim_match_desc *desc, annals *book, history_figures *found,
                         sim_error *error)
{
    sim_match match;
    if (!sim_match_open(&match, desc, error)) {
        return false;
    }
    traders_game *game = match.state;
    annals_attach(book, game);
    int32_t *days_left = calloc(game->merchant_count, sizeof *days_left);
    while (days_left != NULL && sim_match_step(&match, NULL, 0)) {
        count_departures(game, days_left, found);
    }
    const bool whole = days_left != NULL && !book->out_of_memory;
    free(days_left);
    found->years = (double)match.frame / TRADERS_YEAR_DAYS;
    found->first_people = game->baked.person_count;
    for (uint32_t market = 0; market < game->baked.market_count; market++) {
        found->last_people += game->markets[market].people;
    }
    found->correlation = correlate_sizes(game, as_it_is);
    found->log_correlation = correlate_sizes(game, log1p);
    count_plot_characters(game, found);
    count_events(book, found);
    return sim_match_close(&match, error) &&
           (whole || sim_fail(error, "out of memory for the history"));
}

static double percent(double part, double whole)
{
    return 100 * sim_ratio(part, whole);
}

static void print_figures(const history_figures *found, bool json)
{
    const double *events = found->events;
    const what_if_tally *tests = found->tests;
#define CAUSES(name, kind, test)                                                                   \
    {name, name, events[kind], 0},                                                                 \
        {name "_caused_percent", "  percent name a cause",                                         \
         percent(found->caused[kind], events[kind]), 1},                                           \
        {name "_tested", "  were run again without their cause", tests[test].removed, 0},          \
        {name "_vanished", "  of those did not happen then", tests[test].vanished, 0},             \
        {name "_controls", "  were run again without an unrelated event", tests[test].controls,    \
         0},                                                                                       \
    {                                                                                              \
        name "_survived", "  of those still happened", tests[test].survived, 0                     \
    }
    const sim_figure figures[] = {
        {"years", "years", found->years, 0},
        {"first_people", "people at the start", found->first_people, 0},
        {"last_people", "people at the end", found->last_people, 0},
        CAUSES("wars", NEWS_WAR, WARS),
        CAUSES("murders", NEWS_MURDER, MURDERS),
        CAUSES("scandals", NEWS_SCANDAL, SCANDALS),
        {"fateful_percent", "percent of scandals end a marriage or start a feud",
         percent(found->fateful_scandals, events[NEWS_SCANDAL]), 1},
        {"won_percent", "percent of finished wars have a winner and a price",
         percent(found->paid_victories, events[NEWS_PEACE]), 1},
        {"famines", "famines", events[NEWS_FAMINE], 0},
        {"founded", "villages founded", events[NEWS_FOUNDING], 0},
        {"abandoned", "villages abandoned", events[NEWS_DESERTION], 0},
        {"roads_improved", "routes worn to a better grade", events[NEWS_TRACK] + events[NEWS_ROAD],
         0},
        {"roads_overgrown", "routes grown over", events[NEWS_OVERGROWTH], 0},
        {"size_correlation", "correlation of first and last sizes", found->correlation, 2},
        {"log_size_correlation", "the same, of their logarithms", found->log_correlation, 2},
        {"journeys", "merchants' journeys between two markets", found->journeys, 0},
        {"empty_percent", "percent of them are empty",
         percent(found->empty_journeys, found->journeys), 1},
        {"load_percent", "percent of a cart is the mean load of the others",
         percent(found->bulk / TRADERS_CART_BULK, found->journeys - found->empty_journeys), 1},
        {"plot_characters", "parts in quests are still open", found->plot_characters, 0},
        {"plot_losses", "of their characters have died or left home", found->plot_losses, 0},
        {"reprieves", "deaths were spared to plot characters", found->reprieves, 0},
    };
#undef CAUSES
    sim_print_figures(figures, RETICK_COUNT(figures), json);
}

bool report_traders(report_request *request, sim_error *error)
{
    sim_match_desc *desc = &request->match;
    desc->frames = desc->frames != 0 ? desc->frames : USUAL_YEARS * TRADERS_YEAR_DAYS;
    history_figures found = {0};
    annals book = {0};
    const bool done = live_history(desc, &book, &found, error) &&
                      (request->trials == 0 || what_if_run(desc, &book, judged, JUDGED,
                                                           request->trials, found.tests, error));
    annals_free(&book);
    if (done) {
        print_figures(&found, request->json);
    }
    return done;
}
