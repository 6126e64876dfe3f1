// A call into a unit's script claims two arguments and fills one, so the script takes what the
// stack held, which depends on the compiler. It sleeps, and then turns a dish by it.
#include "corpora/roots/harness.h"

#include <array>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace
{

struct dish {
    int32_t id;
    int32_t heading;
    int32_t pitch;
    int32_t charge;
};

struct fibre {
    int32_t waking_frame;
    size_t dish_index;
    std::vector<int32_t> locals;
};

// Their number, and then the arguments.
using argument_list = std::array<int32_t, 17>;

std::vector<dish> dishes;
std::list<fibre> fibres;
retick_table dish_table;

struct script {
    virtual ~script() = default;
    virtual void call(size_t dish_index, const argument_list &arguments) = 0;
};

struct sleeping_script : script {
    __attribute__((noinline)) void call(size_t dish_index, const argument_list &arguments) override
    {
        fibres.push_back({frame + 9, dish_index, {&arguments[1], &arguments[1] + arguments[0]}});
    }
};

std::map<std::string, std::unique_ptr<script>> scripts;

void start(int32_t seed)
{
    static const retick_field fields[] = {
        RETICK_FIELD(dish, id, RETICK_I32, RETICK_KEY), RETICK_FIELD(dish, heading, RETICK_I32, 0),
        RETICK_FIELD(dish, pitch, RETICK_I32, 0), RETICK_FIELD(dish, charge, RETICK_I32, 0)};
    dish_table = DEFINE_STATE("dishes", fields);
    scripts["aim"].reset(new sleeping_script);
    for (int32_t i = 0; i < 3; i++) {
        dishes.push_back({i + 1, 0, 0, seed % 50});
    }
}

__attribute__((noinline)) int32_t sunlight(int32_t cloud)
{
    volatile int32_t rays[64];
    for (int32_t i = 0; i < 64; i++) {
        rays[i] = 3 * i + cloud;
    }
    return rays[cloud % 64] % 4;
}

__attribute__((noinline)) void aim(script &aiming, size_t dish_index, int32_t heading)
{
    argument_list arguments; /* ORIGIN */
    arguments[0] = 2;        /* ORIGIN */
    arguments[1] = heading;
    aiming.call(dish_index, arguments);
}

bool resume_if_due(const fibre &sleeper)
{
    if (sleeper.waking_frame != frame) {
        return false;
    }
    dishes[sleeper.dish_index].heading = sleeper.locals[0];
    dishes[sleeper.dish_index].pitch = sleeper.locals.size() > 1 ? sleeper.locals[1] % 1000 : 0;
    return true;
}

void tick(int32_t order)
{
    script &aiming = *scripts.at("aim");
    for (dish &each : dishes) {
        each.charge += sunlight(order % 100);
    }
    if (frame % 70 == 69) {
        aim(aiming, static_cast<size_t>(order) % dishes.size(), order % 360);
    }
    fibres.remove_if(resume_if_due);
}

void capture()
{
    retick_rows(recorder, dish_table, dishes.data(), dishes.size(), sizeof(dish));
}

} // namespace

const game the_game = {start, tick, capture, nullptr, nullptr, nullptr};
