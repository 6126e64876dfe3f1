// With CLICKS set, the player selects a tower, which adds a local entry to its hash map of
// listeners. The rehash reorders the others, who then hear of the tower's fall in another order.
#include "corpora/roots/harness.h"

#include <deque>
#include <functional>
#include <unordered_map>
#include <vector>

namespace
{

constexpr int32_t squad_count = 5;
constexpr int32_t selection_key = squad_count;

struct squad {
    int32_t id;
    int32_t goal;
    int32_t marched;
};

struct building {
    int32_t health;
};

std::vector<squad> squads;
building tower;
std::unordered_map<int32_t, std::function<void()>> listeners;
std::deque<int32_t> idle_squads;
int32_t next_goal = 100;
volatile bool shows_outline;
retick_table squad_table;
retick_table tower_table;

void start(int32_t seed)
{
    static const retick_field squad_fields[] = {RETICK_FIELD(squad, id, RETICK_I32, RETICK_KEY),
                                                RETICK_FIELD(squad, goal, RETICK_I32, 0),
                                                RETICK_FIELD(squad, marched, RETICK_I32, 0)};
    static const retick_field tower_fields[] = {RETICK_FIELD(building, health, RETICK_I32, 0)};
    squad_table = DEFINE_STATE("squads", squad_fields);
    tower_table = DEFINE_STATE("tower", tower_fields);
    tower.health = 130 + seed % 10;
    listeners.reserve(squad_count);
    for (int32_t i = 0; i < squad_count; i++) {
        squads.push_back({i + 1, 1, 0});
        listeners[i] = [i] { idle_squads.push_back(i); };
    }
}

void handle_clicks()
{
    if (getenv("CLICKS") == nullptr) {
        return;
    }
    if (frame == 40) {
        listeners[selection_key] = [] { shows_outline = false; }; /* ORIGIN */
    }
    if (frame == 50) {
        listeners.erase(selection_key);
    }
}

void fall()
{
    for (const auto &listener : listeners) { /* ORIGIN */
        listener.second();                   /* ORIGIN */
    }
    listeners.clear();
}

void give_work()
{
    if (!idle_squads.empty()) {
        squads[static_cast<size_t>(idle_squads.front())].goal = next_goal++;
        idle_squads.pop_front();
    }
}

void tick(int32_t order)
{
    if (frame % 12 == 0) {
        give_work();
    }
    if (tower.health > 0) {
        tower.health -= 1 + order % 2;
        if (tower.health <= 0) {
            fall();
        }
    }
    for (squad &each : squads) {
        each.marched += each.goal % 3;
    }
}

void capture()
{
    retick_rows(recorder, squad_table, squads.data(), squads.size(), sizeof(squad));
    retick_rows(recorder, tower_table, &tower, 1, sizeof tower);
}

} // namespace

const game the_game = {start, tick, capture, handle_clicks, nullptr, nullptr};
