/* The match runs again. On the day of a chosen cause it is saved, and run on twice: once with the
 * cause omitted, and once with an unrelated event omitted instead. The second run is the control.
 * Without it the test could not fail, since in a chaotic world any change removes any later event.
 * An effect counts as happening if the same parties do the same thing by a month after its day. */
#include "sim/report/what_if.h"

#include <stdlib.h>

#include "sim/settlers/heap.h"

typedef struct experiment {
    sim_match match;
    const annals *book;
    annals rerun;
} experiment;

static bool is_same_deed(const annals_entry *one, const annals_entry *other)
{
    const bool same_places =
        one->tale.place == other->tale.place && one->tale.other_place == other->tale.other_place;
    return one->tale.event != 0 && !one->echo && one->tale.kind == other->tale.kind &&
           one->actor_id == other->actor_id && one->other_id == other->other_id &&
           (one->actor_id != 0 || same_places);
}

static bool happens_without(experiment *test, const sim_writer *saved, uint32_t omitted,
                            const annals_entry *effect)
{
    traders_game *game = test->match.state;
    game->parameters[TRADERS_OMIT] = omitted;
    while (game->chronicle.day <= effect->tale.day + TRADERS_MONTH_DAYS &&
           sim_match_step(&test->match, NULL, 0)) {
    }
    bool found = false;
    for (uint32_t number = effect->cause; number <= game->chronicle.last_event; number++) {
        found =
            found || (number != omitted && is_same_deed(annals_find(&test->rerun, number), effect));
    }
    game->parameters[TRADERS_OMIT] = 0;
    sim_match_load(&test->match, saved->bytes, saved->size);
    return found;
}

/* The first event between the cause and the effect that could itself cause something, and is in
 * neither's district. Zero if there is none. */
static uint32_t choose_control(const experiment *test, const annals_entry *effect)
{
    const traders_game *game = test->match.state;
    const annals_entry *cause = annals_find(test->book, effect->cause);
    const uint32_t near[] = {cause->tale.place, cause->tale.other_place, effect->tale.place,
                             effect->tale.other_place};
    for (uint32_t number = effect->cause + 1; number < effect->tale.event; number++) {
        const traders_tale *tale = &annals_find(test->book, number)->tale;
        bool apart = tale->kind == NEWS_JILTING || tale->kind == NEWS_SCANDAL ||
                     tale->kind == NEWS_MURDER || tale->kind == NEWS_ROBBERY;
        for (size_t i = 0; i < RETICK_COUNT(near); i++) {
            const uint32_t market = traders_market_of(game, near[i]);
            apart = apart && traders_market_of(game, tale->place) != market &&
                    traders_market_of(game, tale->other_place) != market;
        }
        if (apart) {
            return number;
        }
    }
    return 0;
}

static bool try_effect(experiment *test, const annals_entry *effect, what_if_tally *tally)
{
    while (test->match.frame < annals_find(test->book, effect->cause)->tale.day &&
           sim_match_step(&test->match, NULL, 0)) {
    }
    sim_writer saved = {0};
    sim_match_save(&test->match, &saved);
    const bool whole = !saved.failed;
    if (whole) {
        tally->removed++;
        tally->vanished += !happens_without(test, &saved, effect->cause, effect);
        const uint32_t control = choose_control(test, effect);
        tally->controls += control != 0;
        tally->survived += control != 0 && happens_without(test, &saved, control, effect);
    }
    sim_writer_free(&saved);
    return whole;
}

static bool is_effect(const annals_entry *entry, traders_news kind)
{
    return entry->tale.kind == kind && entry->cause != 0 && !entry->echo;
}

/* Appends keys of a cause above its effect, evenly spaced among the effects of one kind. */
static size_t choose_effects(const annals *book, traders_news kind, uint32_t trials, uint64_t *keys)
{
    uint64_t effects = 0;
    for (uint32_t i = 0; i < book->count; i++) {
        effects += is_effect(&book->entries[i], kind);
    }
    size_t chosen = 0;
    uint64_t seen = 0;
    for (uint32_t i = 0; i < book->count && chosen < trials; i++) {
        if (is_effect(&book->entries[i], kind) && seen++ * trials >= chosen * effects) {
            keys[chosen++] = (uint64_t)book->entries[i].cause << 32 | (i + 1);
        }
    }
    return chosen;
}

bool what_if_run(const sim_match_desc *desc, const annals *book, const traders_news *kinds,
                 size_t kind_count, uint32_t trials, what_if_tally *tallies, sim_error *error)
{
    experiment test = {.book = book};
    if (!sim_match_open(&test.match, desc, error)) {
        return false;
    }
    annals_attach(&test.rerun, test.match.state);
    uint64_t *keys = calloc(kind_count * trials + 1, sizeof *keys);
    bool whole = keys != NULL;
    size_t count = 0;
    for (size_t kind = 0; whole && kind < kind_count; kind++) {
        count += choose_effects(book, kinds[kind], trials, keys + count);
    }
    if (whole) {
        qsort(keys, count, sizeof *keys, compare_packed_keys);
    }
    for (size_t i = 0; whole && i < count && !test.match.failed; i++) {
        const annals_entry *effect = annals_find(book, (uint32_t)keys[i]);
        size_t kind = 0;
        while (kinds[kind] != effect->tale.kind) {
            kind++;
        }
        whole = try_effect(&test, effect, &tallies[kind]) && !test.rerun.out_of_memory;
    }
    free(keys);
    annals_free(&test.rerun);
    return sim_match_close(&test.match, error) &&
           (whole || sim_fail(error, "out of memory for testing the causes"));
}
