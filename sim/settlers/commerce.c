/* Trade gathers in tiers. In each, the towns that are left compete over a longer reach than in the
 * last: the one with the most merit becomes a centre, then the best that is out of its reach, and
 * so on. Each of the others sends all the trade that it had gathered to the centre that draws it
 * most. Every tier gives the same number of livings, shared by the trade gathered. A tier has fewer
 * centres than the last, so each is larger, and sizes fall with rank as real towns' do. */
#include "sim/settlers/commerce.h"

#include <stdlib.h>

#include "sim/core/fixed.h"
#include "sim/settlers/heap.h"

enum { REACH_PERCENT = 160 /* of the last tier's */ };

typedef struct contest {
    commerce_town *towns;
    uint64_t *ranking; /* the towns that are left, each in the low half of a key */
    uint32_t left;
    uint32_t *gathered; /* by town: the custom of all that send it their trade */
    uint64_t *earned;   /* by town: what it had gathered, summed over the tiers */
} contest;

static uint64_t square_between(const commerce_town *one, const commerce_town *other)
{
    const int64_t east = (int64_t)one->x - other->x;
    const int64_t south = (int64_t)one->y - other->y;
    return (uint64_t)(east * east + south * south);
}

/* A town's own people count, so one that has grown keeps its lead unless its fortunes change. */
static void rank_by_merit(contest *race)
{
    for (uint32_t place = 0; place < race->left; place++) {
        const uint32_t index = (uint32_t)race->ranking[place];
        const commerce_town *town = &race->towns[index];
        const uint64_t merit =
            ((uint64_t)race->gathered[index] + town->people) * town->appeal / COMMERCE_USUAL_APPEAL;
        race->ranking[place] = (uint64_t) ~(uint32_t)merit << 32 | index;
    }
    qsort(race->ranking, race->left, sizeof *race->ranking, compare_packed_keys);
}

/* Moves the centres to the front of the ranking, and returns how many there are. */
static uint32_t choose_centres(contest *race, uint64_t reach)
{
    uint32_t centres = 0;
    for (uint32_t place = 0; place < race->left; place++) {
        const uint64_t key = race->ranking[place];
        bool served = false;
        for (uint32_t centre = 0; centre < centres && !served; centre++) {
            served = square_between(&race->towns[(uint32_t)key],
                                    &race->towns[(uint32_t)race->ranking[centre]]) < reach * reach;
        }
        if (!served) {
            race->ranking[place] = race->ranking[centres];
            race->ranking[centres++] = key;
        }
    }
    return centres;
}

static void send_trade(contest *race, uint32_t index, uint32_t centres)
{
    commerce_town *town = &race->towns[index];
    uint64_t least = UINT64_MAX;
    for (uint32_t place = 0; place < centres; place++) {
        const uint32_t centre = (uint32_t)race->ranking[place];
        const uint64_t trouble =
            square_between(town, &race->towns[centre]) / race->towns[centre].appeal;
        if (trouble < least) {
            least = trouble;
            town->centre = centre;
        }
    }
    race->gathered[town->centre] += race->gathered[index];
}

/* Returns all that the towns earned. */
static uint64_t run_tiers(contest *race, uint32_t gap)
{
    uint64_t total = 0;
    uint64_t reach = 2 + (uint64_t)gap;
    do {
        reach = reach * REACH_PERCENT / 100;
        rank_by_merit(race);
        const uint32_t centres = choose_centres(race, reach);
        for (uint32_t place = centres; place < race->left; place++) {
            send_trade(race, (uint32_t)race->ranking[place], centres);
        }
        const bool is_tier = centres < race->left;
        race->left = centres;
        for (uint32_t place = 0; is_tier && place < centres; place++) {
            const uint32_t centre = (uint32_t)race->ranking[place];
            race->earned[centre] += race->gathered[centre];
            total += race->gathered[centre];
        }
    } while (race->left > 1);
    return total;
}

bool commerce_share(commerce_town *towns, uint32_t count, uint32_t gap, uint32_t livings)
{
    contest race = {.towns = towns, .left = count};
    race.ranking = calloc((size_t)count + 1, sizeof *race.ranking);
    race.gathered = calloc((size_t)count + 1, sizeof *race.gathered);
    race.earned = calloc((size_t)count + 1, sizeof *race.earned);
    const bool allocated = race.ranking != NULL && race.gathered != NULL && race.earned != NULL;
    if (allocated) {
        for (uint32_t index = 0; index < count; index++) {
            race.ranking[index] = index;
            race.gathered[index] = towns[index].custom;
            towns[index].centre = WORLD_NONE;
        }
        const uint64_t total = run_tiers(&race, gap);
        for (uint32_t index = 0; index < count; index++) {
            towns[index].livings = (uint32_t)(race.earned[index] * livings / (total + 1));
        }
    }
    free(race.ranking);
    free(race.gathered);
    free(race.earned);
    return allocated;
}
