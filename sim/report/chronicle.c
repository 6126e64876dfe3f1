/* A log holds the set-up and the player's commands, and no events, so the chronicle replays it with
 * annals attached. After each day it tells what is new: the events themselves, or the tales that
 * reached a listener. A person's lines are kept until the end, since namesakes' lives overlap. */
#include "sim/report/chronicle.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/report/lives.h"
#include "sim/report/sentences.h"
#include "sim/traders/news.h"

typedef struct chronicler {
    const chronicle_request *request;
    const traders_game *game;
    annals book;
    annals hearsay; /* each event's tale as the listener first heard it */
    lives people;
    uint32_t place; /* BAKED_NONE for all */
    uint32_t listening_at;
    uint32_t told; /* the last event that has been looked at */
    bool any;
    page common;
} chronicler;

static bool find_place(const traders_game *game, const char *name, uint32_t *place,
                       sim_error *error)
{
    uint32_t largest = 0;
    for (*place = 0; name != NULL && *place < game->baked.settlement_count; ++*place) {
        if (strcmp(traders_place_name(game, *place), name) == 0) {
            return true;
        }
        largest = game->origins[*place].people > game->origins[largest].people ? *place : largest;
    }
    *place = BAKED_NONE;
    return name == NULL || sim_fail(error, "the log's world has no place '%s'; its largest is %s",
                                    name, traders_place_name(game, largest));
}

/* These are told only as the causes of others, unless all are asked for. */
static bool is_small(const annals_entry *entry)
{
    switch (entry->tale.kind) {
    case NEWS_JILTING:
    case NEWS_DEPARTURE:
    case NEWS_WEDDING:
    case NEWS_ROBBERY:
    case NEWS_OUTLAWS:
    case NEWS_HANGING:
    case NEWS_BATTLE:
    case NEWS_EXHAUSTION:
        return true;
    default:
        return false;
    }
}

/* A market's history includes the founding and the end of its villages. */
static bool concerns_place(const chronicler *teller, const traders_tale *tale)
{
    const bool of_land =
        tale->kind == NEWS_FOUNDING || tale->kind == NEWS_DESERTION || tale->kind == NEWS_SACK;
    return teller->place == BAKED_NONE || tale->place == teller->place ||
           tale->other_place == teller->place ||
           (of_land && traders_market_of(teller->game, tale->place) == teller->place);
}

/* The pages that an event belongs on: the common one, or those of its two parties. */
static void find_pages(chronicler *teller, const annals_entry *entry, page *pages[2])
{
    const uint32_t ids[2] = {entry->actor_id, entry->other_id};
    pages[0] = NULL;
    pages[1] = NULL;
    if (!concerns_place(teller, &entry->tale)) {
        return;
    }
    if (teller->request->person == NULL) {
        pages[0] = &teller->common;
    }
    for (size_t i = 0; i < 2 && teller->request->person != NULL; i++) {
        life *own = lives_find(&teller->people, ids[i]);
        pages[i] = own != NULL ? &own->story : NULL;
    }
}

/* A peace that follows a victory adds nothing to it. */
static bool is_worth_telling(const chronicler *teller, const annals_entry *entry)
{
    const chronicle_request *request = teller->request;
    const bool repeats =
        entry->tale.kind == NEWS_PEACE &&
        annals_find(&teller->book, entry->tale.event - 1)->tale.kind == NEWS_VICTORY;
    return entry->tale.event != 0 && !entry->echo && !repeats &&
           (request->all || request->person != NULL || !is_small(entry));
}

static void tell_events(chronicler *teller)
{
    for (uint32_t number = teller->told + 1; number <= teller->book.count; number++) {
        const annals_entry *entry = annals_find(&teller->book, number);
        page *pages[2];
        find_pages(teller, entry, pages);
        for (size_t i = 0; i < 2; i++) {
            if (pages[i] != NULL && is_worth_telling(teller, entry)) {
                sentences_event(pages[i], teller->game, &teller->book, entry);
            }
        }
    }
}

static void hear_tale(chronicler *teller, const traders_tale *tale, bool telling)
{
    const uint32_t number = tale->event - annals_find(&teller->book, tale->event)->echo;
    const annals_entry *entry = annals_find(&teller->book, number);
    if (number == 0 || annals_find(&teller->hearsay, number)->tale.event != 0) {
        return;
    }
    annals_put(&teller->hearsay, number, &(annals_entry){.tale = *tale});
    const traders_tale *cause = &annals_find(&teller->hearsay, entry->cause)->tale;
    page *pages[2];
    find_pages(teller, entry, pages);
    for (size_t i = 0; i < 2; i++) {
        if (pages[i] != NULL && telling && is_worth_telling(teller, entry)) {
            sentences_gossip(pages[i], teller->game, tale, cause->event != 0 ? cause : NULL);
        }
    }
}

static void tell_gossip(chronicler *teller, bool telling)
{
    uint32_t count = TRADERS_JOURNAL_TALES;
    const traders_tale *tales = teller->game->player.journal;
    if (teller->listening_at != BAKED_NONE) {
        tales = traders_tales_at(teller->game, teller->listening_at, &count);
    }
    for (uint32_t i = count; i-- > 0;) {
        hear_tale(teller, &tales[i], telling);
    }
}

static void print_page(chronicler *teller, page *out)
{
    teller->book.out_of_memory = teller->book.out_of_memory || out->text.failed;
    if (out->text.size > 0) {
        fwrite(out->text.bytes, 1, out->text.size, stdout);
        teller->any = true;
    }
    out->text.size = 0;
}

static bool is_gossip(const chronicle_request *request)
{
    return request->heard || request->heard_at != NULL;
}

static void tell_day(chronicler *teller, bool telling)
{
    if (is_gossip(teller->request)) {
        tell_gossip(teller, telling);
    } else if (telling) {
        tell_events(teller);
    }
    teller->told = teller->book.count;
    print_page(teller, &teller->common);
}

static void look_at_people(chronicler *teller, bool telling)
{
    if (teller->request->person != NULL) {
        lives_look(&teller->people, teller->game, telling && !is_gossip(teller->request));
    }
}

static void print_lives(chronicler *teller)
{
    for (uint32_t i = 0; i < teller->people.count; i++) {
        life *own = &teller->people.found[i];
        char name[SIM_MESSAGE_SIZE];
        traders_describe_name(teller->game, own->last_seen.name, name, sizeof name);
        if (own->story.text.size > 0) {
            printf("%s%s, person %" PRIu32 "\n", teller->any ? "\n" : "", name, own->last_seen.id);
        }
        print_page(teller, &own->story);
    }
}

static bool tell_years(chronicler *teller, sim_match *match, sim_error *error)
{
    const chronicle_request *request = teller->request;
    const int64_t first = ((int64_t)request->first_year - 1) * TRADERS_YEAR_DAYS;
    annals_attach(&teller->book, match->state);
    look_at_people(teller, first == 0);
    while (match->frame < (int64_t)request->last_year * TRADERS_YEAR_DAYS &&
           sim_match_step_bot(match)) {
        tell_day(teller, match->frame > first);
        look_at_people(teller, match->frame > first);
    }
    print_lives(teller);
    if (teller->book.out_of_memory || teller->hearsay.out_of_memory ||
        teller->people.out_of_memory) {
        return sim_fail(error, "out of memory for the chronicle");
    }
    if (match->frame <= first && !match->failed) {
        return sim_fail(error, "the log ends before year %" PRIu32 ", after %" PRId64 " days",
                        request->first_year, match->frame);
    }
    if (request->person != NULL && teller->people.count == 0) {
        return sim_fail(error, "nobody in these years has the name or id '%s'", request->person);
    }
    if (!teller->any) {
        puts("There is nothing to tell.");
    }
    return true;
}

bool chronicle_tell(const chronicle_request *request, sim_error *error)
{
    sim_match match;
    if (!sim_match_open(&match, &request->match, error)) {
        return false;
    }
    chronicler teller = {.request = request, .game = match.state, .people.name = request->person};
    bool done =
        strcmp(match.scenario->name, "traders") == 0 ||
        sim_fail(error, "the log is of %s, and only traders has a chronicle", match.scenario->name);
    done = done && find_place(teller.game, request->place, &teller.place, error) &&
           find_place(teller.game, request->heard_at, &teller.listening_at, error) &&
           tell_years(&teller, &match, error);
    annals_free(&teller.book);
    annals_free(&teller.hearsay);
    lives_free(&teller.people);
    sim_writer_free(&teller.common.text);
    return sim_match_close(&match, error) && done;
}
