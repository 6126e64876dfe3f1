/* Lives, a generation at a time: children come of age and marry, parents grow old, elders die. */
#include "sim/settlers/proving.h"

#include <stdlib.h>
#include <string.h>

#include "sim/core/fixed.h"
#include "sim/settlers/prefetch.h"

enum { YOUNGEST_MOTHER = 17, DEAD = UINT8_MAX, LARGEST_FAMILY = 460, FRONTIER_GENERATIONS = 4 };

static uint32_t draw(proving *state, uint32_t bound)
{
    return sim_random_below(&state->streams[STREAM_LIVES], bound);
}

static bool is_adult(const world_person *person)
{
    return person->age >= ADULT_AGE && person->age < ELDER_AGE;
}

/* Returns `rows` with room for one more, or null. */
static void *make_room(void *rows, uint32_t count, uint32_t *capacity, size_t row_size)
{
    enum { FIRST_CAPACITY = 256, MOST_ROWS = 1 << 25 };
    if (count < *capacity) {
        return rows;
    }
    const uint32_t wanted = count + count / 2 + FIRST_CAPACITY;
    void *grown = wanted <= MOST_ROWS ? realloc(rows, wanted * row_size) : NULL;
    *capacity = grown != NULL ? wanted : *capacity;
    return grown;
}

static bool add_household(proving *state, uint32_t settlement, uint32_t culture, uint32_t surname)
{
    world *w = &state->world;
    world_household *rows =
        make_room(w->households, w->household_count, &state->household_capacity, sizeof *rows);
    if (rows == NULL) {
        return false;
    }
    w->households = rows;
    rows[w->household_count++] = (world_household){.id = ++state->last_household_id,
                                                   .settlement = settlement,
                                                   .culture = culture,
                                                   .surname = surname,
                                                   .holding = world_settlement_cell(w, settlement)};
    return true;
}

static bool add_person(proving *state, uint32_t household, uint32_t sex, uint32_t age)
{
    world *w = &state->world;
    world_person *rows =
        make_room(w->people, w->person_count, &state->person_capacity, sizeof *rows);
    if (rows == NULL) {
        return false;
    }
    w->people = rows;
    rows[w->person_count++] = (world_person){.id = ++state->last_person_id,
                                             .settlement = w->households[household].settlement,
                                             .household = household,
                                             .spouse = WORLD_NONE,
                                             .culture = w->households[household].culture,
                                             .age = (uint8_t)age,
                                             .sex = (uint8_t)sex};
    return true;
}

bool families_arrive(proving *state, uint32_t settlement, uint32_t culture)
{
    world *w = &state->world;
    if (!add_household(state, settlement, culture, draw(state, UINT32_MAX))) {
        return false;
    }
    for (uint32_t sex = 0; sex < SEX_COUNT; sex++) {
        if (!add_person(state, w->household_count - 1, sex,
                        ADULT_AGE + draw(state, ELDER_AGE - ADULT_AGE))) {
            return false;
        }
    }
    w->people[w->person_count - 1].spouse = w->person_count - 2;
    w->people[w->person_count - 2].spouse = w->person_count - 1;
    return true;
}

/* Drops the dead, and the households that are left empty. */
static bool bury(world *w)
{
    uint32_t *person_moves = malloc(((size_t)w->person_count + 1) * sizeof *person_moves);
    uint32_t *household_moves = calloc((size_t)w->household_count + 1, sizeof *household_moves);
    const bool allocated = person_moves != NULL && household_moves != NULL;
    if (allocated) {
        uint32_t people = 0;
        for (uint32_t index = 0; index < w->person_count; index++) {
            person_moves[index] = w->people[index].age == DEAD ? WORLD_NONE : people;
            if (w->people[index].age != DEAD) {
                household_moves[w->people[index].household] = 1;
                w->people[people++] = w->people[index];
            }
        }
        uint32_t households = 0;
        for (uint32_t index = 0; index < w->household_count; index++) {
            if (household_moves[index] != 0) {
                household_moves[index] = households;
                w->households[households++] = w->households[index];
            }
        }
        for (uint32_t index = 0; index < people; index++) {
            world_person *person = &w->people[index];
            person->household = household_moves[person->household];
            person->spouse =
                person->spouse == WORLD_NONE ? WORLD_NONE : person_moves[person->spouse];
        }
        w->person_count = people;
        w->household_count = households;
    }
    free(person_moves);
    free(household_moves);
    return allocated;
}

bool families_age(proving *state)
{
    enum { GROW_UP_PERCENT = 94, GROW_OLD_PERCENT = 35 };
    world *w = &state->world;
    for (uint32_t index = 0; index < w->person_count; index++) {
        world_person *person = &w->people[index];
        const uint32_t fate = draw(state, 100);
        if (person->age < ADULT_AGE && fate < GROW_UP_PERCENT) {
            person->age = (uint8_t)(ADULT_AGE + draw(state, ELDER_AGE - ADULT_AGE));
        } else if (is_adult(person) && fate < GROW_OLD_PERCENT) {
            person->age = (uint8_t)(ELDER_AGE + draw(state, OLDEST_AGE - ELDER_AGE));
        } else {
            person->age = DEAD;
        }
    }
    return bury(w);
}

bool families_suffer_plague(proving *state, uint32_t settlement, uint32_t percent)
{
    world *w = &state->world;
    for (uint32_t index = 0; index < w->person_count; index++) {
        if (w->people[index].settlement == settlement && draw(state, 100) < percent) {
            w->people[index].age = DEAD;
        }
    }
    return bury(w);
}

/* The couple takes over his parents' household, or else hers, or else starts one that must find a
 * living. `inherited` has a flag for each household that there was before any wedding. */
static bool wed(proving *state, uint32_t man, uint32_t woman, uint8_t *inherited)
{
    world *w = &state->world;
    uint32_t home = w->people[man].household;
    const world_household his = w->households[home];
    if (inherited[home]) {
        home = w->people[woman].household;
    }
    if (!inherited[home]) {
        inherited[home] = 1;
    } else if (add_household(state, his.settlement, his.culture, his.surname)) {
        home = w->household_count - 1;
    } else {
        return false;
    }
    w->people[man].household = home;
    w->people[woman].household = home;
    w->people[man].spouse = woman;
    w->people[woman].spouse = man;
    return true;
}

/* People meet at their market, and those of one household do not marry. */
static bool pair_off(proving *state, uint32_t *women, const uint32_t *men, const uint32_t *men_end,
                     uint8_t *inherited)
{
    enum { TRIES = 4 };
    const world_person *people = state->world.people;
    uint32_t left = (uint32_t)(men - women);
    for (const uint32_t *man = men; man < men_end && left > 0; man++) {
        for (uint32_t attempt = 0; attempt < TRIES; attempt++) {
            uint32_t *woman = &women[draw(state, left)];
            if (people[*woman].household == people[*man].household) {
                continue;
            }
            if (!wed(state, *man, *woman, inherited)) {
                return false;
            }
            *woman = women[--left];
            break;
        }
    }
    return true;
}

/* The group of a person who is free to marry: their market's women, or its men. */
static uint32_t group_of(const world *w, const world_person *person)
{
    if (!is_adult(person) || person->spouse != WORLD_NONE) {
        return WORLD_NONE;
    }
    return w->settlements[person->settlement].market * SEX_COUNT + person->sex;
}

bool families_marry(proving *state)
{
    world *w = &state->world;
    const uint32_t groups = w->settlement_count * SEX_COUNT;
    uint32_t *starts = calloc((size_t)groups + 2, sizeof *starts);
    uint32_t *singles = malloc(((size_t)w->person_count + 1) * sizeof *singles);
    uint8_t *inherited = calloc((size_t)w->household_count + 1, sizeof *inherited);
    bool done = starts != NULL && singles != NULL && inherited != NULL;
    for (uint32_t index = 0; done && index < w->person_count; index++) {
        const uint32_t group = group_of(w, &w->people[index]);
        if (group != WORLD_NONE) {
            starts[group + 2]++;
        } else if (is_adult(&w->people[index])) {
            inherited[w->people[index].household] = 1;
        }
    }
    for (uint32_t group = 0; done && group < groups; group++) {
        starts[group + 2] += starts[group + 1];
    }
    for (uint32_t index = 0; done && index < w->person_count; index++) {
        const uint32_t group = group_of(w, &w->people[index]);
        if (group != WORLD_NONE) {
            singles[starts[group + 1]++] = index;
        }
    }
    for (uint32_t group = 0; done && group < groups; group += SEX_COUNT) {
        done = pair_off(state, singles + starts[group], singles + starts[group + 1],
                        singles + starts[group + 2], inherited);
    }
    free(starts);
    free(singles);
    free(inherited);
    return done && bury(w);
}

/* In hundredths of a child. Families are large while the world has room. They are always so on new
 * land, and wanderers' are small.
 */
static uint32_t family_size(const proving *state)
{
    enum { STEADY = 250, SMALLEST = 150 };
    const int64_t room =
        (int64_t)state->settings.settlers - state->world.person_count * (int64_t)9 / 5;
    return (uint32_t)sim_clamp(STEADY + room * 500 / state->settings.settlers, SMALLEST,
                               LARGEST_FAMILY);
}

bool families_bear_children(proving *state)
{
    world *w = &state->world;
    const uint32_t size = family_size(state);
    const uint32_t parents = w->person_count;
    for (uint32_t index = 0; index < parents; index++) {
        const world_person mother = w->people[index];
        if (index + PREFETCH_ROWS < parents) {
            const world_person *later = &w->people[index + PREFETCH_ROWS];
            SETTLERS_PREFETCH(&w->households[later->household]);
            SETTLERS_PREFETCH(&w->settlements[later->settlement].founded);
        }
        if (mother.sex != SEX_FEMALE || !is_adult(&mother) || mother.spouse == WORLD_NONE) {
            continue;
        }
        const world_household *home = &w->households[mother.household];
        const bool new_land =
            w->settlements[home->settlement].founded + FRONTIER_GENERATIONS > w->generations;
        const uint32_t settled_size = new_land ? LARGEST_FAMILY : size;
        const uint32_t children =
            ((home->trade == TRADE_NONE ? size / 3 : settled_size) + draw(state, 300)) / 100;
        const uint32_t eldest = (uint32_t)sim_min(mother.age - YOUNGEST_MOTHER, ADULT_AGE);
        for (uint32_t child = 1; child < children; child++) {
            const uint32_t sex = draw(state, SEX_COUNT);
            if (!add_person(state, mother.household, sex, draw(state, eldest))) {
                return false;
            }
        }
    }
    return true;
}
