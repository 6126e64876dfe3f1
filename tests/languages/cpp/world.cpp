// One world, which rust/world.rs, lua/world.lua and csharp/World.cs also have.
#include <retick.hpp>

#include <cstdlib>
#include <unordered_map>
#include <unordered_set>

namespace
{

enum class job { idle, hauling };

struct point {
    float x;
    double y;
    RETICK_DESCRIBE(point, x, y)
};

struct unit {
    int id;
    job doing;
    std::vector<point> path;
    std::unordered_map<std::string, int> bag;
    std::optional<float> aim;
    float glow;
    RETICK_DESCRIBE(unit, retick::key(id), doing, path, bag, aim, retick::cosmetic(glow))
};

struct wait {
    RETICK_DESCRIBE(wait)
};
struct say {
    std::string text;
    RETICK_DESCRIBE(say, text)
};

struct room {
    bool lit;
    std::shared_ptr<room> door;
    RETICK_DESCRIBE(room, lit, door)
};

struct world {
    int64_t tick = -(INT64_C(1) << 40);
    std::vector<unit> units{
        {9, job::idle, {}, {}, 0.5F, 1},
        {5, job::hauling, {{1.5F, 0.1}, {-2, 3}}, {{"rope", 1}, {"tin cup", 2}}, {}, 2}};
    std::map<int, std::string> names{{1, "één"}, {2, ""}};
    std::unordered_map<int, bool> signs{{40, true}, {-7, false}};
    std::unordered_set<std::string> tags{"north", "cold"};
    std::variant<wait, say> order = say{"hold"};
    std::vector<std::shared_ptr<room>> rooms{std::make_shared<room>(room{true, {}}),
                                             std::make_shared<room>(room{false, {}})};
    RETICK_DESCRIBE(world, tick, units, names, signs, tags, order, rooms)
};

} // namespace

int main()
{
    world game;
    game.rooms[0]->door = game.rooms[1];
    game.rooms[1]->door = game.rooms[0];
    retick::recorder recorder{retick::options("world")};
    for (int frame = 0; frame < 5 && recorder.begin(frame); frame++) {
        game.tick++;
        game.units[1].bag["rope"] += frame == 3 && std::getenv("BUG") != nullptr ? 2 : 0;
        recorder.state("world", game);
        recorder.end();
    }
    game.rooms[0]->door.reset();
    return 0;
}
