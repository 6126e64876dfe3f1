// A small game in C++ with one real desync: split() draws two random numbers in the arguments of
// one call, and C++ leaves their order to the compiler. On x86-64, gcc and clang disagree.
//
//     make examples
//     cd build/examples
//     ../retick record -o run.rtk -- ./asteroids-gcc
//     ../retick bisect run.rtk --left ./asteroids-gcc --right ./asteroids-clang
#include <retick.hpp>

#include <cstdio>
#include <vector>

namespace
{

constexpr int64_t frame_count = 200;
constexpr size_t most_shots = 4;

enum class rock_size { small, large };
const retick_enum_name size_names[] = {{0, "small"}, {1, "large"}};

struct point {
    int32_t x;
    int32_t y;
};

struct rock {
    uint32_t id;
    rock_size size;
    point position;
    point velocity;
    float spin; // for the eye only
};

struct shot {
    uint32_t target;
};

struct sector {
    uint32_t random;
    uint32_t next_id;
};

class game
{
  public:
    sector world{};
    std::vector<rock> rocks;

    void start(uint32_t seed)
    {
        world = {seed, 1};
        for (int32_t i = 0; i < 8; i++) {
            spawn(rock_size::large, {100 * i, 0}, i - 4, 3);
        }
    }

    void split(const shot &fired)
    {
        rock &hit = rocks[fired.target % rocks.size()];
        if (hit.size == rock_size::large) {
            hit.size = rock_size::small;
            spawn(rock_size::small, hit.position, draw_speed(), draw_speed()); // the bug
        }
    }

    void move()
    {
        for (rock &each : rocks) {
            each.position.x += each.velocity.x;
            each.position.y += each.velocity.y;
            each.spin += 0.1F;
        }
    }

  private:
    int32_t draw_speed()
    {
        world.random = world.random * 1664525U + 1013904223U;
        return static_cast<int32_t>(world.random >> 24) - 128;
    }

    void spawn(rock_size size, point position, int32_t speed_x, int32_t speed_y)
    {
        rocks.push_back({world.next_id++, size, position, {speed_x, speed_y}, 0});
    }
};

// Stands in for a player.
std::vector<shot> poll_shots(int64_t frame)
{
    return frame % 50 == 40 ? std::vector<shot>{{static_cast<uint32_t>(frame)}}
                            : std::vector<shot>{};
}

} // namespace

int main()
{
    game state;
    retick::table<rock> rocks;
    retick::table<sector> world;

    retick::options options("asteroids");
    options.on_capture = [&](retick::recorder &recorder) {
        recorder.rows(rocks, state.rocks);
        recorder.row(world, state.world);
    };
    retick::recorder recorder(options);

    rocks = recorder.define<rock>("rocks", RETICK_STATE,
                                  {
                                      RETICK_MEMBER(rock, id).key(),
                                      RETICK_MEMBER(rock, size).names(size_names),
                                      RETICK_MEMBER(rock, position.x),
                                      RETICK_MEMBER(rock, position.y),
                                      RETICK_MEMBER(rock, velocity.x),
                                      RETICK_MEMBER(rock, velocity.y),
                                      RETICK_MEMBER(rock, spin).cosmetic(),
                                  });
    world = recorder.define<sector>(
        "world", RETICK_STATE,
        {RETICK_MEMBER(sector, random).rng(), RETICK_MEMBER(sector, next_id)});
    const auto shots = recorder.define<shot>("shots", RETICK_INPUT, {RETICK_MEMBER(shot, target)});

    state.start(2026);
    for (int64_t frame = 0; frame < frame_count && recorder.begin(frame); frame++) {
        std::vector<shot> fired = poll_shots(frame);
        recorder.input(shots, fired, most_shots);
        recorder.phase("shoot");
        for (const shot &each : fired) {
            state.split(each);
        }
        recorder.phase("move");
        state.move();
        recorder.end();
    }
    std::printf("%zu rocks\n", state.rocks.size());
}
