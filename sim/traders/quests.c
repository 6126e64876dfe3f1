/* Quests. Each plot character of a quest waits at home for goods, and the quest is complete when
 * the player has brought them to all. */
#include "sim/traders/dealing.h"
#include "sim/traders/news.h"
#include "sim/traders/phases.h"

enum {
    STOCK_ROLES = 2, /* in each quest of a world that has none of its own */
    LEAST_WORTH = 2000,
    MOST_WORTH = 6000,
    REWARD_FACTOR = 3
};

static const char *const stock_quests[] = {"The Dowry", "The Winter Store", "The Old Debt"};

void traders_count_quests(traders_game *game)
{
    const bool has_own = game->baked.quest_count > 0;
    const uint32_t castable = game->baked.person_count / STOCK_ROLES;
    game->quest_count = has_own ? game->baked.quest_count
                                : (uint32_t)traders_least(RETICK_COUNT(stock_quests), castable);
    game->errand_count = has_own ? game->baked.role_count : game->quest_count * STOCK_ROLES;
}

const char *traders_quest_name(const traders_game *game, uint32_t quest)
{
    const baked_world *baked = &game->baked;
    return baked->quest_count > 0 ? baked_text(baked, baked->quests[quest].name)
                                  : stock_quests[quest];
}

/* Somebody who has no role yet: an adult, if there is one. */
static uint32_t audition(const traders_game *game, uint64_t luck)
{
    const uint32_t first = sim_below(luck, game->person_count);
    uint32_t chosen = first;
    for (uint32_t i = 0; i < game->person_count; i++) {
        const uint32_t person = (first + i) % game->person_count;
        if (game->people[person].quests == 0) {
            chosen = person;
            if (game->people[person].months >= TRADERS_ADULT_MONTHS) {
                break;
            }
        }
    }
    return chosen;
}

void traders_cast_quests(traders_game *game)
{
    const uint64_t seed = sim_seed_for(game->seed, "quests");
    for (uint32_t i = 0; i < game->errand_count; i++) {
        const baked_role role =
            game->baked.quest_count > 0
                ? game->baked.roles[i]
                : (baked_role){i / STOCK_ROLES, audition(game, sim_hash(seed, i, 0))};
        const uint32_t good = sim_below(sim_hash(seed, i, 1), GOOD_COUNT);
        const uint32_t worth =
            LEAST_WORTH + sim_below(sim_hash(seed, i, 2), MOST_WORTH - LEAST_WORTH);
        game->errands[i] = (traders_errand){
            .id = i,
            .quest = role.quest,
            .person = role.person,
            .amount = (int32_t)worth / traders_goods[good].price,
            .good = (uint8_t)good,
        };
        game->people[role.person].quests++;
        game->quests[role.quest].id = role.quest;
        game->quests[role.quest].errands_left++;
    }
}

static void complete_quest(traders_game *game, const traders_errand *last)
{
    for (uint32_t i = 0; i < game->errand_count; i++) {
        if (game->errands[i].quest == last->quest) {
            game->people[game->errands[i].person].quests--;
        }
    }
    game->player.quests_done++;
    const traders_person *person = &game->people[last->person];
    traders_report(game,
                   (traders_event){.kind = NEWS_DEED, .place = person->home, .actor = person});
}

/* Returns whether that completed the quest. */
static bool deliver(traders_game *game, traders_errand *errand)
{
    traders_player *player = &game->player;
    traders_settlement *home = &game->settlements[player->journey.at];
    const int64_t worth = (int64_t)errand->amount * traders_goods[errand->good].price;
    player->pack[errand->good] -= errand->amount;
    traders_add_stock(home, errand->good, errand->amount);
    traders_pay(&home->coin, &player->coin, worth * REWARD_FACTOR);
    errand->done = 1;
    if (--game->quests[errand->quest].errands_left > 0) {
        return false;
    }
    complete_quest(game, errand);
    return true;
}

traders_outcome traders_run_errands(traders_game *game)
{
    bool waiting = false;
    bool delivered = false;
    bool completed = false;
    for (uint32_t i = 0; i < game->errand_count; i++) {
        traders_errand *errand = &game->errands[i];
        if (errand->done || game->people[errand->person].home != game->player.journey.at) {
            continue;
        }
        waiting = true;
        if (game->player.pack[errand->good] >= errand->amount) {
            delivered = true;
            completed = deliver(game, errand) || completed;
        }
    }
    if (delivered) {
        return completed ? OUTCOME_QUEST_DONE : OUTCOME_ERRAND_DONE;
    }
    return waiting ? OUTCOME_ERRAND_UNMET : OUTCOME_NOBODY_WAITING;
}
