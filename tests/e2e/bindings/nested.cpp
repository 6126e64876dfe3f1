// A game with every kind of nested state, for tests/e2e/nested.sh. BUG names a difference to plant
// in frame 3, or a fault. The first argument, if any, is how many frames to run.
#include <retick.hpp>

#include <atomic>
#include <bitset>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <list>
#include <queue>
#include <random>
#include <stdexcept>
#include <unordered_map>
#include <unordered_set>

namespace foreign
{
struct vec2 {
    float x;
    float y;
};
} // namespace foreign

RETICK_DESCRIBE_TYPE(foreign::vec2, self.x, self.y)

namespace
{

std::string_view bug;

enum class job : uint8_t { idle, hauling };

class entity
{
  public:
    int id = 0;
    RETICK_DESCRIBE(entity, retick::key(id))
};

class unit : public entity
{
  public:
    int hp = 100;
    job doing = job::idle;
    foreign::vec2 at{0.5F, 1};
    std::vector<foreign::vec2> path;
    std::map<std::string, int> bag;
    std::optional<float> aim;
    unit *target = nullptr;
    float glow = 0;
    bool angry : 1;
    int forgotten = 0;

    unit() : angry(false)
    {
    }
    int level() const
    {
        if (bug == "throw" && level_ > 0) {
            throw std::runtime_error("no level");
        }
        return level_;
    }
    void set_level(int level)
    {
        level_ = level;
    }

  private:
    int level_ = 0;
    RETICK_DESCRIBE(unit, retick::base<entity>(this), hp, doing, at, path, bag, aim, target,
                    retick::cosmetic(glow), RETICK_BITS(angry),
                    retick::with_setter(level(), [&](int to) { set_level(to); }))
};

struct shape {
    virtual ~shape() = default;
    virtual int corners() const = 0;
};
struct circle : shape {
    double radius = 1;
    int corners() const override
    {
        return 0;
    }
    RETICK_DESCRIBE(circle, radius)
};
struct box : shape {
    int width = 2;
    int corners() const override
    {
        return 4;
    }
    RETICK_DESCRIBE(box, width)
};
struct unlisted_box : box {
};
RETICK_SUBCLASSES(shape, circle, box)

struct move {
    int who = 0;
    foreign::vec2 to{};
    RETICK_DESCRIBE(move, who, to)
};
struct say {
    std::string text;
    RETICK_DESCRIBE(say, text)
};
using order = std::variant<move, say>;

struct chain {
    std::unique_ptr<chain> next;
    RETICK_DESCRIBE(chain, next)
};

struct room {
    std::string name;
    std::vector<std::shared_ptr<room>> doors;
    RETICK_DESCRIBE(room, name, doors)
};

struct ledger {
    int gold = 5;
    std::vector<int> debts{1, 2};
    template <class Archive> void serialize(Archive &archive)
    {
        archive(gold, debts);
    }
};

// All that the quick way to a checksum can take.
struct world {
    std::vector<unit> units;
    std::unordered_map<int, std::string> signs;
    std::map<int, int> from_one{{1, 5}, {2, 6}};
    std::map<double, bool> marks{{-1.5, true}, {2, false}};
    std::unordered_set<std::string> tags{"north", "cold"};
    std::vector<std::unique_ptr<shape>> shapes;
    order last;
    std::pair<int, std::optional<int>> score{1, std::nullopt};
    std::tuple<bool, char, uint64_t, int64_t> oddments{true, '\xf0', UINT64_MAX - 6,
                                                       -(INT64_C(1) << 53)};
    std::array<float, 3> extremes{1e-42F, -0.0F, NAN};
    std::vector<bool> seen{true, false};
    std::vector<uint8_t> tiles{1, 2, 3};
    std::list<int> queue{10, 20, 30, 40};
    std::queue<int> waiting;
    std::atomic<int> counter{3};
    std::chrono::milliseconds elapsed{16};
    std::minstd_rand random;
    char motto[8] = "onward";
    chain links;
    std::shared_ptr<say> notice = std::make_shared<say>(say{"keep out"});
    RETICK_DESCRIBE(world, units, signs, from_one, marks, tags, shapes, last, score, oddments,
                    extremes, seen, retick::bytes(tiles), queue, waiting, counter, elapsed, random,
                    motto, links, notice)
};

// And what it cannot.
struct annex {
    std::vector<std::shared_ptr<room>> rooms;
    std::map<std::pair<int, int>, int> grid{{{0, 1}, 7}, {{2, 3}, 8}};
    std::unordered_multimap<int, int> scores{{1, 5}, {1, 4}, {2, 0}};
    std::multiset<int> dice{6, 6, 1};
    std::optional<std::optional<int>> maybe{std::optional<int>()};
    std::bitset<3> lamps{5};
    std::set<unit *> chosen;
    ledger books;
    RETICK_DESCRIBE(annex, rooms, grid, scores, dice, maybe, lamps, chosen, books)
};

world game;
annex more;

void populate()
{
    game.units.reserve(16);
    for (int id : {9, 5, 7}) {
        unit &added = game.units.emplace_back();
        added.id = id;
        added.bag = {{"rope", 1}, {"torch", 2}};
        added.path = {{1, 2}, {3, 4}};
    }
    game.units[0].target = &game.units[2];
    more.chosen = {&game.units[0], &game.units[1]};
    game.signs.rehash(bug == "hash-order" ? 1000 : 1);
    for (int i = 0; i < 20; i++) {
        const int key = bug == "hash-order" ? 19 - i : i;
        game.signs[key * 37] = std::to_string(key);
    }
    game.shapes.push_back(std::make_unique<circle>());
    game.shapes.push_back(nullptr);
    for (const char *name : {"hall", "cellar"}) {
        more.rooms.push_back(std::make_shared<room>(room{name, {}}));
    }
    more.rooms[0]->doors = {more.rooms[1], more.rooms[0]};
}

void plant_difference(unit &five)
{
    if (bug == "bag") {
        five.bag["rope"] += 2; // the bag's line
    } else if (bug == "new-key") {
        five.bag["axe"] = 1;
    } else if (bug == "new-unit") {
        game.units.emplace_back().id = 6;
        std::rotate(game.units.begin() + 1, game.units.end() - 1, game.units.end());
        game.units[0].target = &game.units[3];
        more.chosen = {&game.units[0], &game.units[2]};
    } else if (bug == "order") {
        std::swap(game.units[0], game.units[1]);
    } else if (bug == "insert") {
        game.queue.insert(std::next(game.queue.begin()), 15);
    } else if (bug == "drift") {
        five.path[1].y = std::nextafter(five.path[1].y, 9.0F);
    } else if (bug == "aim") {
        five.aim = 1.5F;
    } else if (bug == "target") {
        game.units[0].target = &five;
    } else if (bug == "glow") {
        five.glow = 9;
    } else if (bug == "getter") {
        five.set_level(8);
    } else if (bug == "sign") {
        game.signs[74] = "two";
    } else if (bug == "class") {
        game.shapes[0] = std::make_unique<box>();
    } else if (bug == "radius") {
        static_cast<circle &>(*game.shapes[0]).radius = 2.5;
    } else if (bug == "large") {
        std::get<2>(game.oddments)--;
    } else if (bug == "door") {
        more.rooms[0]->doors[1] = more.rooms[1];
    } else if (bug == "grid") {
        more.grid[{2, 3}] = 9;
    } else if (bug == "archive") {
        more.books.debts[1] = 3;
    }
}

void plant_fault(unit &five)
{
    if (bug == "duplicate") {
        five.id = 9;
    } else if (bug == "nan") {
        game.marks = {{NAN, true}};
    } else if (bug == "unlisted") {
        game.shapes[1] = std::make_unique<unlisted_box>();
    }
    chain *last = &game.links;
    for (int i = 0; bug == "deep" && i < 600; i++) {
        last = (last->next = std::make_unique<chain>()).get();
    }
}

std::vector<order> poll(int frame)
{
    if (frame == 1) {
        return {move{5, {0.1F, 2}}, say{"hold \"the\" line"}};
    }
    return frame == 4 ? std::vector<order>{say{"retreat"}} : std::vector<order>();
}

void step(int frame, const std::vector<order> &orders)
{
    unit &five = *std::find_if(game.units.begin(), game.units.end(),
                               [](const unit &each) { return each.id == 5 || bug == "duplicate"; });
    for (const order &each : orders) {
        game.last = each;
        const say *const said = std::get_if<say>(&each);
        if (bug == "orders" && said != nullptr && said->text == "retreat") {
            five.hp--;
        }
    }
    game.units[0].hp -= static_cast<int>(game.random() % 3);
    game.units[0].forgotten++;
    game.waiting.push(frame);
    five.set_level(frame / 3);
    five.angry = frame % 2 != 0;
    if (frame == 2) {
        game.shapes.push_back(std::make_unique<box>());
        more.rooms[1]->name += "s";
        game.signs.erase(0);
    }
    if (frame == 3) {
        plant_difference(five);
        plant_fault(game.units[1]);
    }
}

} // namespace

int main(int count, char **arguments)
{
    const char *const chosen = std::getenv("BUG");
    const int frames = count > 1 ? std::atoi(arguments[1]) : 6;
    int frame = 0;
    std::optional<retick::recorder> recorder;
    bug = chosen != nullptr ? chosen : "";
    populate();
    retick::options options("nested");
    options.on_capture = [](retick::recorder &into) {
        into.state("world", game);
        into.state("annex", more);
    };
    options.on_save = [](retick::recorder &into) { return into.save(game, more); };
    options.on_load = [&](int64_t at, const void *bytes, size_t size) {
        frame = static_cast<int>(at);
        return recorder->load(bytes, size, game, more);
    };
    recorder.emplace(options);
    std::map<std::string, int> settings{{"seed", recorder->replaying() ? 0 : 42}};
    recorder->input("settings", settings);
    game.random.seed(static_cast<unsigned>(settings["seed"]));
    for (; frame < frames && recorder->begin(frame); frame++) {
        std::vector<order> orders = poll(recorder->replaying() ? -1 : frame);
        recorder->input("orders", orders);
        step(frame, orders);
        recorder->end();
    }
    std::printf("ran %d frames\n", frame);
    more.rooms[0]->doors.clear();
    return 0;
}
