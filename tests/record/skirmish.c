#include "tests/record/skirmish.h"

#include "record/platform/facts.h"

#include <criterion/criterion.h>
#include <stdio.h>

static const retick_field unit_fields[] = {
    RETICK_FIELD(skirmish_unit, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(skirmish_unit, x, RETICK_FIX16, 0),
    RETICK_FIELD(skirmish_unit, speed, RETICK_FIX16, 0),
    RETICK_FIELD(skirmish_unit, heat, RETICK_F32, 0),
    RETICK_FIELD(skirmish_unit, glow, RETICK_U8, RETICK_COSMETIC),
    RETICK_FIELD(skirmish_unit, gold, RETICK_I64, 0),
    RETICK_FIELD(skirmish_unit, name, RETICK_STRING, 0),
};

static const retick_field order_fields[] = {
    RETICK_FIELD(skirmish_order, unit, RETICK_U32, 0),
    RETICK_FIELD(skirmish_order, push, RETICK_I16, 0),
};

static const retick_field seed_fields[] = {RETICK_FIELD_COLUMN("seed", uint32_t, RETICK_U32, 0)};

uint32_t next_random(uint32_t *state)
{
    *state = *state * 747796405U + 2891336453U;
    const uint32_t word = (*state >> ((*state >> 28) + 4) ^ *state) * 277803737U;
    return word >> 22 ^ word;
}

static void capture(retick_recorder *recorder, void *user)
{
    skirmish *game = user;
    game->captures++;
    retick_rows(recorder, game->units, game->state.units, game->state.count, sizeof(skirmish_unit));
}

static int save(retick_recorder *recorder, void *user)
{
    const skirmish *game = user;
    retick_save_bytes(recorder, &game->state, sizeof game->state);
    return 0;
}

static int load(int64_t frame, const void *bytes, size_t size, void *user)
{
    skirmish *game = user;
    if (size != sizeof game->state) {
        return 1;
    }
    memcpy(&game->state, bytes, size);
    return game->state.frame != frame;
}

static void notice_desync(const retick_desync *desync, void *user)
{
    skirmish *game = user;
    game->desyncs++;
    game->desync = *desync;
}

static void stay_quiet(int result, const char *message, void *user)
{
    (void)result;
    (void)message;
    (void)user;
}

static int write_log(const void *bytes, size_t size, void *user)
{
    skirmish *game = user;
    const bool full = --game->writes_left < 0;
    rtk_put_bytes(&game->log, bytes, full ? size / 2 : size);
    return full;
}

static int read_log(uint64_t offset, void *bytes, size_t size, void *user)
{
    const skirmish *game = user;
    memcpy(bytes, game->replayed.data + offset, size);
    return 0;
}

void skirmish_open(skirmish *game, retick_desc desc, uint32_t seed, const rtk_buffer *replay)
{
    memset(game, 0, sizeof *game);
    game->player = seed;
    game->bug_from = INT64_MAX;
    game->writes_left = desc.io.user != NULL ? *(const int64_t *)desc.io.user : INT64_MAX;
    desc.size = sizeof desc;
    desc.program = desc.program != NULL ? desc.program : "skirmish";
    desc.user = game;
    desc.capture = capture;
    desc.save = save;
    desc.load = load;
    desc.desync = (desc.flags & RETICK_LIVE) != 0 ? notice_desync : NULL;
    desc.log = stay_quiet;
    desc.io = (retick_io){.write = desc.path == NULL ? write_log : NULL, .user = game};
    if (replay != NULL) {
        game->replayed = rtk_buffer_span(replay);
        desc.io.read = read_log;
        desc.io.read_size = replay->size;
    }
    game->recorder = retick_open(&desc);
    game->units = retick_define(game->recorder, "units", RETICK_STATE, unit_fields,
                                RETICK_COUNT(unit_fields));
    game->orders = retick_define(game->recorder, "orders", RETICK_INPUT, order_fields, 2);
    const retick_table setup = retick_define(game->recorder, "setup", RETICK_INPUT, seed_fields, 1);
    retick_input(game->recorder, setup, &seed, 1, 1, sizeof seed);
    game->state.random = seed;
}

static uint32_t draw(skirmish *game)
{
    const uint32_t value = next_random(&game->state.random);
    RETICK_TRACE(game->recorder, "draw", value);
    return value;
}

static void obey(skirmish *game)
{
    skirmish_state *state = &game->state;
    skirmish_order orders[SKIRMISH_ORDERS];
    uint32_t hand = game->player * 7919U + (uint32_t)state->frame;
    size_t count = next_random(&hand) % SKIRMISH_ORDERS;
    for (size_t i = 0; i < count; i++) {
        orders[i] = (skirmish_order){next_random(&hand) % 64, (int16_t)next_random(&hand)};
    }
    count =
        retick_input(game->recorder, game->orders, orders, count, SKIRMISH_ORDERS, sizeof *orders);
    retick_phase(game->recorder, "orders");
    for (size_t i = 0; i < count && state->count > 0; i++) {
        state->units[orders[i].unit % state->count].speed = orders[i].push;
    }
}

void skirmish_step(skirmish *game)
{
    skirmish_state *state = &game->state;
    obey(game);
    retick_phase(game->recorder, "move");
    if (state->count < SKIRMISH_UNITS) {
        skirmish_unit *unit = &state->units[state->count++];
        *unit = (skirmish_unit){.id = state->next_id++, .x = (int32_t)(draw(game) >> 12)};
        snprintf(unit->name, sizeof unit->name, "u%u", unit->id % 1000);
    }
    if (state->count > 4 && draw(game) % 3 == 0) {
        const uint32_t dead = 1 + draw(game) % (state->count - 1);
        state->units[dead] = state->units[--state->count];
    }
    for (uint32_t i = 0; i < state->count; i++) {
        state->units[i].x += state->units[i].speed / 4;
        state->units[i].heat += 0.25F;
    }
    state->units[0].gold += state->frame >= game->bug_from;
}

void skirmish_run(skirmish *game, int64_t end)
{
    for (; game->state.frame < end && retick_begin(game->recorder, game->state.frame);
         game->state.frame++) {
        skirmish_step(game);
        retick_end(game->recorder);
    }
}

rtk_buffer skirmish_record(retick_desc desc, uint32_t seed, int64_t frames)
{
    skirmish game;
    skirmish_open(&game, desc, seed, NULL);
    skirmish_run(&game, frames);
    cr_assert_eq(retick_close(game.recorder), RETICK_OK);
    return game.log;
}

rtk_log *open_log(const rtk_buffer *bytes)
{
    rtk_error error;
    rtk_log *log =
        rtk_log_open_source(rtk_source_from_memory(rtk_buffer_span(bytes)), "log", NULL, &error);
    cr_assert_not_null(log, "%s", error.message);
    return log;
}

uint32_t read_checksums(const rtk_buffer *bytes, uint64_t *checksums, int64_t capacity)
{
    rtk_log *log = open_log(bytes);
    rtk_error error;
    rtk_frame frame;
    rtk_found found = RTK_FOUND;
    uint32_t count = 0;
    memset(checksums, 0, (size_t)capacity * sizeof *checksums);
    while ((found = rtk_log_next(log, &frame, &error)) == RTK_FOUND) {
        if (frame.digest != NULL && !frame.predicted && frame.number < capacity) {
            checksums[frame.number] = frame.digest->checksum;
            count++;
        }
    }
    cr_assert_eq(found, RTK_NONE, "%s", error.message);
    rtk_log_close(log);
    return count;
}

size_t skirmish_start_size(void)
{
    rtk_fact_texts facts = {0};
    size_t size = 200;
    rtk_facts_read_build(&facts, 0);
    rtk_facts_read_machine(&facts);
    for (size_t i = 0; i < RTK_FACTS; i++) {
        size += strlen(facts.text[i]) + 3;
    }
    return size;
}
