// A C++ game for root_search.sh. Its argument picks the way by which something from outside gets
// into a forecast in frame 5. The forecast changes a unit in frame 20, through a virtual call.
#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <ctime>
#include <deque>
#include <dirent.h>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <retick.hpp>
#include <string>
#include <thread>
#include <unistd.h>
#include <variant>
#include <vector>

extern "C" int library_tide(int frame);

namespace game
{

constexpr int FRAMES = 30;
constexpr int FORECAST_FRAME = 5;
constexpr int STORM_FRAME = 20;

struct unit {
    int id;
    int health;
    std::map<std::string, int> bag;
    std::string mood = "calm";
    std::vector<int> scars{};
    std::optional<int> shelter{};
    std::variant<int, std::string> task{};
    RETICK_DESCRIBE(unit, retick::key(id), health, bag, mood, scars, shelter, task)
};

struct weather {
    weather() = default;
    weather(const weather &) = delete;
    weather &operator=(const weather &) = delete;
    virtual ~weather() = default;
    virtual void strike(unit &victim) const = 0;
};

class storm : public weather
{
  public:
    explicit storm(int forecast) : force(forecast)
    {
    }
    void strike(unit &victim) const override
    {
        victim.health -= force; /* at:strike */
    }

  private:
    int force;
};

struct flood {
    int height;
};

// One thread that lives as long as the game, and runs jobs in turn.
class pool
{
  public:
    pool() : worker([this] { serve(); })
    {
    }
    pool(const pool &) = delete;
    pool &operator=(const pool &) = delete;
    ~pool()
    {
        run(nullptr);
        worker.join();
    }

    void run(std::function<void()> next)
    {
        std::unique_lock<std::mutex> held(lock);
        job = std::move(next);
        is_busy = true;
        changed.notify_all();
        changed.wait(held, [this] { return !is_busy; });
    }

  private:
    void serve()
    {
        std::unique_lock<std::mutex> held(lock);
        for (bool goes_on = true; goes_on;) {
            changed.wait(held, [this] { return is_busy; });
            goes_on = job != nullptr;
            if (goes_on) {
                job();
            }
            is_busy = false;
            changed.notify_all();
        }
    }

    std::mutex lock;
    std::condition_variable changed;
    std::function<void()> job;
    bool is_busy = false;
    std::thread worker;
};

static int from_variable()
{
    const char *wind = std::getenv("WIND"); // at:variable
    return wind != nullptr ? 7 : 2;
}

__attribute__((noinline)) static void raise_flood()
{
    throw flood{from_variable() * 3};
}

static int from_exception()
{
    try {
        raise_flood();
    } catch (const flood &caught) {
        return caught.height;
    }
    return 0;
}

static int from_file()
{
    int wind = 0;
    std::ifstream settings("settings.txt");
    settings >> wind; // at:file
    return wind;
}

static int from_clock()
{
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now); // at:clock
    return static_cast<int>(now.tv_nsec % 1000003);
}

static int from_random_device()
{
    std::random_device device;
    return static_cast<int>(device() >> 8); // at:random
}

static int from_directory()
{
    int mods = 0;
    DIR *folder = opendir("mods");
    while (readdir(folder) != nullptr) { // at:directory
        mods++;
    }
    closedir(folder);
    return mods;
}

static int from_cpus()
{
    return static_cast<int>(std::thread::hardware_concurrency()); // at:cpus
}

static int from_library()
{
    return library_tide(FORECAST_FRAME);
}

static int from_pool()
{
    static pool workers;
    int wind = 0;
    workers.run([&wind] { wind = from_variable() + 1; });
    return wind;
}

static int armour_of(const unit &member)
{
    return member.health / 2 + member.id;
}

struct unit_row {
    int id;
    int health;
};

class world
{
  public:
    explicit world(std::string chosen) : way(std::move(chosen))
    {
        for (int id = 0; id < 4; id++) {
            units.push_back({id, 100, {{"rope", id}}});
        }
    }

    void step(int frame)
    {
        if (frame == FORECAST_FRAME) {
            forecasts.push_back(forecast());
        }
        if (frame == STORM_FRAME - 5) {
            coming.push_back(std::make_unique<storm>(forecasts.front()));
        }
        if (frame == STORM_FRAME && !change_shape(units[2], forecasts.front() > 5)) {
            coming.back()->strike(units[2]);
        }
        if (way == "heals") {
            units[0].bag["rope"] = frame == 2 && std::getenv("GLINT") != nullptr ? 9 : 0;
        }
    }

    void define(retick::recorder &recorder)
    {
        if (way == "computed") {
            computed = recorder.define<unit>("units", RETICK_STATE,
                                             {RETICK_COMPUTED(unit, "armour", armour_of)});
        } else if (way == "copied") {
            copied = recorder.define<unit_row>(
                "units", RETICK_STATE,
                {RETICK_MEMBER(unit_row, id).key(), RETICK_MEMBER(unit_row, health)});
        }
    }

    void capture(retick::recorder &recorder) const
    {
        if (way == "computed") {
            recorder.rows(computed, units);
        } else if (way == "copied") {
            for (const unit &member : units) {
                recorder.row(copied, unit_row{member.id, member.health});
            }
        } else {
            recorder.state("units", units);
        }
    }

  private:
    // False unless the way is one of those that change something other than a number.
    bool change_shape(unit &victim, bool is_gale)
    {
        if (way == "text") {
            victim.mood = is_gale ? "cold" : "cool";
        } else if (way == "length") {
            victim.mood.append(is_gale ? 3 : 1, '!');
        } else if (way == "element") {
            victim.scars.resize(is_gale ? 2 : 1);
        } else if (way == "entry") {
            victim.bag[is_gale ? "cloak" : "rope"] = 2;
        } else if (way == "key") {
            victim.bag[is_gale ? "cloak" : "clock"] = 2;
        } else if (way == "newcomer") {
            units.push_back({is_gale ? 8 : 9, 100, {}});
        } else if (way == "optional") {
            victim.shelter = is_gale ? std::optional<int>(4) : std::nullopt;
        } else if (way == "variant" && is_gale) {
            victim.task = "hide";
        } else if (way == "order" && is_gale) {
            std::swap(victim, units[3]);
        } else {
            return way == "variant" || way == "order";
        }
        return true;
    }

    int forecast() const
    {
        static const std::map<std::string, int (*)()> sources = {
            {"exception", from_exception}, {"file", from_file},
            {"clock", from_clock},         {"random", from_random_device},
            {"directory", from_directory}, {"cpus", from_cpus},
            {"library", from_library},     {"pool", from_pool}};
        const auto source = sources.find(way);
        return source != sources.end() ? source->second() : from_variable();
    }

    std::string way;
    std::vector<unit> units;
    std::deque<int> forecasts;
    std::vector<std::unique_ptr<weather>> coming;
    retick::table<unit> computed;
    retick::table<unit_row> copied;
};

} // namespace game

int main(int argc, char **argv)
try {
    game::world world(argc > 1 ? argv[1] : "");
    retick::recorder recorder{retick::options("forecast")};
    world.define(recorder);
    for (int frame = 0; frame < game::FRAMES && recorder.begin(frame); frame++) {
        world.step(frame);
        world.capture(recorder);
        recorder.end();
    }
    return 0;
} catch (...) {
    return 1;
}
