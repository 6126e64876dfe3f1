// A game with nested state, whose last bonus is never set.
#include <retick.hpp>

#include <cstdlib>
#include <map>
#include <string>
#include <vector>

struct stall {
    int x;
    int keeper;
    std::map<std::string, int> stock;
    RETICK_DESCRIBE(stall, x, keeper, stock)
};

struct market {
    int gold;
    std::vector<stall> stalls;
    RETICK_DESCRIBE(market, gold, stalls)
} world;

enum { BONUSES = 40 };

static int *bonus;

int main()
{
    retick::recorder recorder{retick::options("market")};
    bonus = static_cast<int *>(std::malloc(BONUSES * sizeof *bonus));
    for (int i = 0; i < BONUSES - 1; i++) {
        bonus[i] = i;
    }
    for (int i = 0; i < 6; i++) {
        world.stalls.push_back({0, i, {{"rope", i}}});
    }
    for (int frame = 0; frame < 120 && recorder.begin(frame); frame++) {
        for (stall &each : world.stalls) {
            each.x += each.keeper;
        }
        world.stalls[3].stock["rope"] += bonus[frame % BONUSES] % 1000;
        recorder.state("world", world);
        recorder.end();
    }
}
