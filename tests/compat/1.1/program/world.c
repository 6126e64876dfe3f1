#include "world.h"

#include <string.h>

static uint32_t next_random(uint32_t *random)
{
    *random ^= *random << 13;
    *random ^= *random >> 17;
    *random ^= *random << 5;
    return *random;
}

void world_create(world *state, uint32_t seed)
{
    memset(state, 0, sizeof *state);
    state->random = seed;
    state->mote_count = MOTES;
    for (uint32_t i = 0; i < MOTES; i++) {
        mote *each = &state->motes[i];
        each->id = 3 * i + 1;
        each->speed = (int32_t)(next_random(&state->random) % 60000) - 30000;
        each->fall = (int32_t)(next_random(&state->random) % 60000) - 30000;
        each->depth = (float)(1100 + next_random(&state->random) % 800);
        each->drift = (float)((int32_t)(next_random(&state->random) % 2001) - 1000) / 64;
    }
    for (size_t i = 0; i < STONES; i++) {
        state->stone_ids[i] = (uint16_t)i;
    }
    sample *low = &state->samples[0];
    sample *high = &state->samples[1];
    low->id = -7;
    low->i8 = INT8_MIN;
    low->i32 = INT32_MIN;
    low->i64 = INT64_MIN;
    low->f32 = -0.0F;
    low->narrow = -2;
    high->id = 9;
    high->u8 = UINT8_MAX;
    high->u16 = UINT16_MAX;
    high->u32 = UINT32_MAX;
    high->u64 = UINT64_MAX;
    high->f64 = 0.1;
    memcpy(high->name, "\xC3\x85sa", 5);
}

size_t world_poll(int64_t frame, order orders[MOST_ORDERS])
{
    const size_t count = (size_t)(frame + 9) % (MOST_ORDERS + 1);
    for (size_t i = 0; i < count; i++) {
        const order next = {
            (int8_t)(2 - frame % 7), UINT64_MAX - i, INT64_MIN + 100 + frame, -0.5F, 1e300, "go",
            {0, (uint8_t)frame}};
        orders[i] = next;
    }
    return count;
}

static void step_samples(world *state, int32_t push)
{
    state->samples[0].name[0] = (char)('a' + (state->frame + 8) / 4);
    for (size_t i = 0; i < SAMPLES; i++) {
        sample *each = &state->samples[i];
        each->f32 += (float)(push * (int32_t)i) / 4;
        each->fixed32 += push * 33;
        each->fixed64 -= INT64_C(0x180000001);
        each->flag ^= 4;
        each->mood = (each->mood + 2) % 3 - 1 + (int32_t)i;
        each->blob[1] = (uint8_t)(state->frame / 3);
        each->title = (uint8_t)((state->frame + 9) % 3);
        each->ammo[i]++;
        each->at.x += push * 65536;
        each->path[i].y -= 98304;
        each->glow += 40;
    }
}

static void step_motes(world *state, int32_t push)
{
    for (uint32_t i = 0; i < state->mote_count; i++) {
        mote *each = &state->motes[i];
        const uint32_t chance = next_random(&state->random);
        each->x += each->speed;
        each->speed += (int32_t)(chance % 8) - 4;
        each->fall += (int32_t)(chance >> 8 & 7) - 4;
        each->y += each->fall;
        each->depth += each->drift / 8; /* exact, so that fusing it changes nothing */
        each->noise = chance % 61 == 0 ? chance : chance >> 16 & 3;
        each->age++;
        each->wind = (uint32_t)(state->frame * state->frame * 977 + push);
        each->spark += chance % 97 == 0 ? chance : 0;
    }
    if (state->frame % 4 == 1) {
        state->mote_count--;
        memmove(&state->motes[20], &state->motes[21], (state->mote_count - 20) * sizeof(mote));
    }
}

uint32_t world_step(world *state, const order *orders, size_t count, int has_bug)
{
    int32_t push = 0;
    for (size_t i = 0; i < count; i++) {
        push += orders[i].push + orders[i].word[1] - 'o' + orders[i].bytes[1] % 2;
    }
    step_samples(state, push);
    step_motes(state, push);
    const uint32_t draw = next_random(&state->random);
    state->stone_weights[draw % STONES] += 1000 + push;
    state->bags[draw % BAGS] -= draw;
    state->samples[1].i32 += has_bug && state->frame == 6;
    state->frame++;
    return draw;
}
