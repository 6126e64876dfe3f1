// Gusts are forecast with a standard distribution. The engine's numbers are the same everywhere,
// but libstdc++ and libc++ make different values of them.
#include "corpora/roots/harness.h"

#include <map>
#include <random>
#include <vector>

namespace
{

struct glider {
    int32_t id;
    float x;
    float height;
    float climb;
};

class weather
{
  public:
    void seed(uint32_t value)
    {
        engine.seed(value);
    }

    void plan(int32_t when)
    {
        std::normal_distribution<float> strength(0, 2); /* ORIGIN */
        forecast[when] = strength(engine);              /* ORIGIN */
    }

    template <class Visitor> void blow(Visitor visit)
    {
        while (!forecast.empty() && forecast.begin()->first <= frame) {
            visit(forecast.begin()->second);
            forecast.erase(forecast.begin());
        }
    }

  private:
    std::mt19937 engine;
    std::map<int32_t, float> forecast;
};

std::vector<glider> gliders;
weather sky;
retick_table glider_table;

void start(int32_t seed)
{
    static const retick_field fields[] = {
        RETICK_FIELD(glider, id, RETICK_I32, RETICK_KEY), RETICK_FIELD(glider, x, RETICK_F32, 0),
        RETICK_FIELD(glider, height, RETICK_F32, 0), RETICK_FIELD(glider, climb, RETICK_F32, 0)};
    glider_table = DEFINE_STATE("gliders", fields);
    sky.seed(static_cast<uint32_t>(seed));
    for (int32_t i = 0; i < 5; i++) {
        gliders.push_back({i + 1, 10 * static_cast<float>(i), 100, 0});
    }
}

void tick(int32_t order)
{
    if (frame % 45 == 44) {
        sky.plan(frame + 20);
    }
    sky.blow([order](float gust) {
        for (glider &each : gliders) {
            if (each.id % 2 == order % 2) {
                each.climb += gust * 0.25F;
            }
        }
    });
    for (glider &each : gliders) {
        each.x += 0.5F;
        each.height += each.climb;
        each.climb *= 0.875F;
    }
}

void capture()
{
    retick_rows(recorder, glider_table, gliders.data(), gliders.size(), sizeof(glider));
}

} // namespace

const game the_game = {start, tick, capture, nullptr, nullptr, nullptr};
