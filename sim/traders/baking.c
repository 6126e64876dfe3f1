/* Bakes a proved world's people, buildings and quests, and runs the other steps. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/settlers/names.h"
#include "sim/traders/baking_steps.h"

typedef struct batch {
    const world *proved;
    baked_world *baked;
    baking_texts texts;
    uint32_t *new_settlement; /* by proved index, as is the next */
    uint32_t *new_person;
} batch;

static const baked_trade baked_trades[TRADE_COUNT] = {
    [TRADE_NONE] = BAKED_LABOURER,     [TRADE_FARMER] = BAKED_FARMER,
    [TRADE_HERDER] = BAKED_HERDER,     [TRADE_FISHER] = BAKED_FISHER,
    [TRADE_FORESTER] = BAKED_FORESTER, [TRADE_MINER] = BAKED_MINER,
    [TRADE_MILLER] = BAKED_MILLER,     [TRADE_SMITH] = BAKED_SMITH,
    [TRADE_WEAVER] = BAKED_WEAVER,     [TRADE_INNKEEPER] = BAKED_INNKEEPER,
    [TRADE_MERCHANT] = BAKED_MERCHANT, [TRADE_LAIRD] = BAKED_LAIRD,
};

static uint32_t add_text(batch *work, uint32_t proved_text)
{
    return baking_texts_add(&work->texts, world_text(work->proved, proved_text));
}

/* Puts people in order of home, which compresses well and keeps neighbours close in memory. */
static bool number_people(batch *work)
{
    const world *proved = work->proved;
    uint32_t *next = calloc((size_t)proved->settlement_count + 1, sizeof *next);
    if (next == NULL) {
        return false;
    }
    for (uint32_t i = 0; i < proved->person_count; i++) {
        next[work->new_settlement[proved->people[i].settlement] + 1]++;
    }
    for (uint32_t home = 1; home < proved->settlement_count; home++) {
        next[home] += next[home - 1];
    }
    for (uint32_t i = 0; i < proved->person_count; i++) {
        work->new_person[i] = next[work->new_settlement[proved->people[i].settlement]]++;
    }
    free(next);
    return true;
}

static void bake_person(batch *work, uint32_t index)
{
    const world *proved = work->proved;
    const world_person *who = &proved->people[index];
    baked_person *person = &work->baked->people[work->new_person[index]];
    char name[WORLD_NAME_SIZE];
    world_person_name(proved, index, name);
    char *space = who->designed ? NULL : strchr(name, ' ');
    if (space != NULL) {
        *space = '\0';
        person->family_name = baking_texts_add(&work->texts, space + 1);
    }
    person->given_name = baking_texts_add(&work->texts, name);

    const bool married = who->spouse != WORLD_NONE && who->spouse != index &&
                         proved->people[who->spouse].spouse == index;
    const bool apprentice = who->trade == TRADE_NONE && who->household != WORLD_NONE;
    const uint8_t trade = apprentice ? proved->households[who->household].trade : who->trade;
    person->home = work->new_settlement[who->settlement];
    person->spouse = married ? work->new_person[who->spouse] : BAKED_NONE;
    person->age = who->age;
    person->female = who->sex == SEX_FEMALE;
    person->trade = (uint8_t)baked_trades[trade];
}

static void bake_buildings(batch *work)
{
    for (uint32_t i = 0; i < work->proved->building_count; i++) {
        const world_building *designed = &work->proved->buildings[i];
        baked_building *building = &work->baked->buildings[i];
        building->name = add_text(work, designed->name);
        building->kind = add_text(work, designed->kind);
        building->settlement = work->new_settlement[designed->settlement];
        building->x = designed->x;
        building->y = designed->y;
        building->width = designed->width;
        building->depth = designed->depth;
    }
    work->baked->building_count = work->proved->building_count;
}

static int compare_roles(const void *left, const void *right)
{
    const baked_role *one = left;
    const baked_role *other = right;
    if (one->quest != other->quest) {
        return one->quest < other->quest ? -1 : 1;
    }
    return (one->person > other->person) - (one->person < other->person);
}

/* A quest that needs nobody cannot be played, and is left out. */
static void bake_quests(batch *work)
{
    const world *proved = work->proved;
    baked_world *baked = work->baked;
    for (uint32_t i = 0; i < proved->tag_count; i++) {
        baked->roles[i].quest = proved->tags[i].quest;
        baked->roles[i].person = work->new_person[proved->tags[i].person];
    }
    qsort(baked->roles, proved->tag_count, sizeof *baked->roles, compare_roles);
    baked_role last = {BAKED_NONE, BAKED_NONE};
    for (uint32_t i = 0; i < proved->tag_count; i++) {
        const baked_role role = baked->roles[i];
        if (role.quest != last.quest) {
            baked_quest *quest = &baked->quests[baked->quest_count++];
            quest->name = add_text(work, proved->quests[role.quest].name);
            quest->description = add_text(work, proved->quests[role.quest].description);
        }
        if (compare_roles(&role, &last) != 0) {
            baked->roles[baked->role_count++] = (baked_role){baked->quest_count - 1, role.person};
        }
        last = role;
    }
}

static bool bake(batch *work)
{
    const world *proved = work->proved;
    baked_world *baked = work->baked;
    work->new_settlement = calloc((size_t)proved->settlement_count + 1, sizeof(uint32_t));
    work->new_person = calloc((size_t)proved->person_count + 1, sizeof(uint32_t));
    baked->people = calloc((size_t)proved->person_count + 1, sizeof *baked->people);
    baked->buildings = calloc((size_t)proved->building_count + 1, sizeof *baked->buildings);
    baked->quests = calloc((size_t)proved->quest_count + 1, sizeof *baked->quests);
    baked->roles = calloc((size_t)proved->tag_count + 1, sizeof *baked->roles);
    if (work->new_settlement == NULL || work->new_person == NULL || baked->people == NULL ||
        baked->buildings == NULL || baked->quests == NULL || baked->roles == NULL ||
        !baking_ground(baked, &proved->land) ||
        !baking_routes(baked, proved, work->new_settlement) || !number_people(work)) {
        return false;
    }
    baking_texts_add(&work->texts, "");
    for (uint32_t i = 0; i < proved->person_count; i++) {
        bake_person(work, i);
    }
    baked->person_count = proved->person_count;
    for (uint32_t i = 0; i < proved->settlement_count; i++) {
        baked->settlements[work->new_settlement[i]].name =
            add_text(work, proved->settlements[i].name);
    }
    bake_buildings(work);
    bake_quests(work);
    return true;
}

bool baked_from_proved(baked_world *baked, const world *proved, sim_error *error)
{
    *baked = (baked_world){0};
    if (proved->settlement_count > BAKED_MAX_SETTLEMENTS) {
        return sim_fail(error, "the world has %" PRIu32 " settlements, but a baked world takes %d",
                        proved->settlement_count, BAKED_MAX_SETTLEMENTS);
    }
    batch work = {.proved = proved, .baked = baked};
    bool done = bake(&work);
    done = baking_texts_finish(&work.texts, baked) && done;
    free(work.new_settlement);
    free(work.new_person);
    done = done ? baked_check(baked, error) : sim_fail(error, "out of memory for baking");
    if (!done) {
        baked_free(baked);
    }
    return done;
}

bool baked_body_from_proved(sim_writer *body, const world *proved, sim_error *error)
{
    baked_world baked;
    if (!baked_from_proved(&baked, proved, error)) {
        return false;
    }
    baked_encode(&baked, body);
    baked_free(&baked);
    return !body->failed || sim_fail(error, "out of memory for baking");
}
