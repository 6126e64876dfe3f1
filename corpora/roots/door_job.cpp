// A route job reads the guards' live positions while the tick moves them. Its answer is kept, and
// steers the courier some frames later. FIRST=job or FIRST=tick decides the race.
#include "corpora/roots/harness.h"

#include <algorithm>
#include <future>
#include <string>
#include <thread>
#include <vector>

namespace
{

constexpr int32_t door_x = 20;
constexpr int32_t corridor_length = 37;

struct guard {
    int32_t id;
    int32_t x;
};

struct walker {
    int32_t walked;
    int32_t trips;
};

std::vector<guard> guards;
walker courier;
std::vector<int32_t> route;
std::string runs_first;
retick_table guard_table;
retick_table courier_table;

void start(int32_t seed)
{
    static const retick_field guard_fields[] = {RETICK_FIELD(guard, id, RETICK_I32, RETICK_KEY),
                                                RETICK_FIELD(guard, x, RETICK_I32, 0)};
    static const retick_field courier_fields[] = {RETICK_FIELD(walker, walked, RETICK_I32, 0),
                                                  RETICK_FIELD(walker, trips, RETICK_I32, 0)};
    guard_table = DEFINE_STATE("guards", guard_fields);
    courier_table = DEFINE_STATE("courier", courier_fields);
    if (const char *first = getenv("FIRST")) {
        runs_first = first;
    }
    for (int32_t i = 0; i < 4; i++) {
        guards.push_back({i + 1, (seed + i * 9) % corridor_length});
    }
}

bool blocks_door(const guard &seen)
{
    return seen.x == door_x;
}

std::vector<int32_t> find_route(const std::vector<guard> &seen)
{
    if (std::any_of(seen.begin(), seen.end(), blocks_door)) {
        return {3, 3, 2, 1, 1, 1, 1, 1};
    }
    return {1, 1, 1, 1, 1, 1, 1, 1};
}

void plan_route(std::future<void> guards_moved)
{
    if (runs_first == "tick") {
        guards_moved.wait();
    }
    route = find_route(guards); /* ORIGIN */
}

void follow_route()
{
    if (!route.empty()) {
        courier.walked += route.back();
        route.pop_back();
        courier.trips += route.empty() ? 1 : 0;
    }
}

void tick(int32_t order)
{
    follow_route();
    std::promise<void> guards_moved;
    std::thread job;
    if (frame % 10 == 0) {
        job = std::thread(plan_route, guards_moved.get_future());
    }
    if (runs_first == "job" && job.joinable()) {
        job.join();
    }
    for (guard &each : guards) {
        each.x = (each.x + (order % 4 == each.id ? 2 : 1)) % corridor_length;
    }
    guards_moved.set_value();
    if (job.joinable()) {
        job.join();
    }
}

void capture()
{
    retick_rows(recorder, guard_table, guards.data(), guards.size(), sizeof(guard));
    retick_rows(recorder, courier_table, &courier, 1, sizeof courier);
}

} // namespace

const game the_game = {start, tick, capture, nullptr, nullptr, nullptr};
