// Two draws are the arguments of one constructor, which gcc and clang evaluate in opposite orders.
// The spore flies unrecorded, and takes root later.
#include "corpora/roots/harness.h"

#include <list>
#include <memory>
#include <vector>

namespace
{

struct generator {
    uint32_t state;
};

struct bed {
    int32_t moss;
    int32_t water;
};

generator dice;
std::vector<bed> beds(32);
retick_table dice_table;
retick_table bed_table;

int32_t roll(int32_t sides)
{
    dice.state = dice.state * 1664525U + 1013904223U;
    RETICK_TRACE(recorder, "roll", dice.state);
    return static_cast<int32_t>(dice.state >> 16) % sides;
}

bed &bed_at(int32_t place)
{
    return beds[static_cast<size_t>(place) % beds.size()];
}

struct thinker {
    virtual ~thinker() = default;
    // False when it is done.
    virtual bool think() = 0;
};

class spore : public thinker
{
  public:
    spore(int32_t push, int32_t height) : speed(1 + push), life(10 + height)
    {
    }

    bool think() override
    {
        x += speed;
        if (--life == 0) {
            bed_at(x / 4).moss += 5;
        }
        return life > 0;
    }

  private:
    int32_t x = 0;
    int32_t speed;
    int32_t life;
};

std::list<std::unique_ptr<thinker>> thinkers;

void start(int32_t seed)
{
    static const retick_field dice_fields[] = {
        RETICK_FIELD(generator, state, RETICK_U32, RETICK_RNG)};
    static const retick_field bed_fields[] = {RETICK_FIELD(bed, moss, RETICK_I32, 0),
                                              RETICK_FIELD(bed, water, RETICK_I32, 0)};
    dice_table = DEFINE_STATE("dice", dice_fields);
    bed_table = DEFINE_STATE("beds", bed_fields);
    dice.state = static_cast<uint32_t>(seed);
}

void burst()
{
    thinkers.emplace_back(new spore(roll(8), roll(16))); /* ORIGIN */
}

void tick(int32_t order)
{
    bed_at(order).water += roll(3);
    if (frame % 60 == 55) {
        burst();
    }
    thinkers.remove_if([](const std::unique_ptr<thinker> &each) { return !each->think(); });
}

void capture()
{
    retick_rows(recorder, dice_table, &dice, 1, sizeof dice);
    retick_rows(recorder, bed_table, beds.data(), beds.size(), sizeof(bed));
}

} // namespace

const game the_game = {start, tick, capture, nullptr, nullptr, nullptr};
