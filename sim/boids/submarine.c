/* The submarine follows its orders at a limited rate; the bot gives orders at random. */
#include "sim/boids/submarine.h"

enum {
    START_Z = -SIM_FIXED(16),
    START_THROTTLE = 2,
    TURN_STEP = SIM_ONE / 32,
    LARGEST_AMOUNT = 64,
    SPEED_PER_NOTCH = SIM_FIXED(0.15),
    ACCELERATION = SIM_FIXED(0.01),
    TURN_RATE = SIM_FIXED(0.008),
    CLIMB_RATE = SIM_FIXED(0.15),
    HULL_REACH = SIM_FIXED(8),
    PING_SPEED = SIM_FIXED(2)
};

void boids_submarine_init(boids_submarine *submarine)
{
    *submarine = (boids_submarine){
        .position = {0, 0, START_Z},
        .speed = START_THROTTLE * SPEED_PER_NOTCH,
        .ordered_z = START_Z,
        .throttle = START_THROTTLE,
    };
}

static void obey(boids_submarine *submarine, boids_command command)
{
    const int32_t amount = sim_clamp(command.amount, -LARGEST_AMOUNT, LARGEST_AMOUNT);
    switch (command.action) {
    case BOIDS_TURN:
        submarine->ordered_heading =
            boids_wrap_heading(submarine->ordered_heading + amount * TURN_STEP);
        break;
    case BOIDS_DIVE:
        submarine->ordered_z =
            sim_clamp(submarine->ordered_z - amount * SIM_ONE,
                      BOIDS_DEEPEST_FLOOR + BOIDS_HULL_CLEARANCE, -BOIDS_HULL_CLEARANCE);
        break;
    case BOIDS_THROTTLE:
        submarine->throttle =
            sim_clamp(submarine->throttle + amount, BOIDS_FULL_ASTERN, BOIDS_FULL_AHEAD);
        break;
    case BOIDS_PING:
        submarine->ping_age = sim_max(submarine->ping_age, 1);
        break;
    default:
        break;
    }
}

void boids_obey(boids_world *world)
{
    for (size_t i = 0; i < world->command_count; i++) {
        obey(&world->submarine, world->commands[i]);
    }
}

void boids_sonar(boids_world *world)
{
    boids_submarine *submarine = &world->submarine;
    if (submarine->ping_age > 0) {
        submarine->ping_age = submarine->ping_age < BOIDS_PING_TICKS ? submarine->ping_age + 1 : 0;
    }
}

boids_submarine boids_submarine_next(const boids_sea *sea, boids_submarine submarine)
{
    const fix16_t to_turn =
        boids_wrap_heading(submarine.ordered_heading - submarine.heading + SIM_HALF) - SIM_HALF;
    submarine.heading =
        boids_wrap_heading(submarine.heading + sim_clamp(to_turn, -TURN_RATE, TURN_RATE));
    submarine.speed += sim_clamp(submarine.throttle * SPEED_PER_NOTCH - submarine.speed,
                                 -ACCELERATION, ACCELERATION);

    sim_vector step = boids_along(submarine.heading, submarine.speed);
    step.z = sim_clamp(submarine.ordered_z - submarine.position.z, -CLIMB_RATE, CLIMB_RATE);
    sim_vector ahead = sim_vector_add(submarine.position, step);
    ahead.x = sim_clamp(ahead.x, -BOIDS_CHART_EDGE, BOIDS_CHART_EDGE);
    ahead.y = sim_clamp(ahead.y, -BOIDS_CHART_EDGE, BOIDS_CHART_EDGE);
    submarine.position = boids_keep_in_water(sea, ahead, BOIDS_HULL_CLEARANCE);
    return submarine;
}

void boids_sail(boids_world *world)
{
    world->submarine = boids_submarine_next(&world->sea, world->submarine);
}

fix16_t boids_submarine_reach(const boids_submarine *submarine)
{
    return HULL_REACH + sim_min(submarine->ping_age, BOIDS_PING_TICKS) * PING_SPEED;
}

/* The bot has a habit for each action: every `period` frames, from `first` on, it gives that order
 * with an amount from 1 to `most`, either way. */
typedef struct bot_habit {
    boids_action action;
    int32_t first;
    int32_t period;
    uint32_t most;
} bot_habit;

static const bot_habit habits[] = {
    {BOIDS_TURN, 12, 17, 3},
    {BOIDS_DIVE, 6, 41, 6},
    {BOIDS_THROTTLE, 30, 53, 1},
    {BOIDS_PING, 18, 97, 0},
};

size_t boids_bot(const boids_world *world, int64_t frame, boids_command *commands, size_t capacity)
{
    size_t count = 0;
    for (size_t i = 0; i < RETICK_COUNT(habits) && count < capacity; i++) {
        const bot_habit *habit = &habits[i];
        if (frame % habit->period != habit->first) {
            continue;
        }
        const uint64_t bits = sim_hash(sim_seed_for(world->seed, "bot"), frame, habit->action);
        const int32_t size = habit->most == 0 ? 0 : 1 + (int32_t)sim_below(bits, habit->most);
        const bool stalling = habit->action == BOIDS_THROTTLE && world->submarine.throttle <= 1;
        const int32_t amount = stalling || bits % 2 == 0 ? size : -size;
        commands[count++] = (boids_command){(int32_t)habit->action, amount};
    }
    return count;
}
