#include "tests/faults/game.h"

#include <stdio.h>
#include <stdlib.h>

enum { NAME_SIZE = 96, MOST_NAMES = 32, MOST_ORDERS = 4, ROLLBACK_EVERY = 4, CONFIRM_LAG = 3 };

typedef struct unit {
    uint32_t id;
    int32_t x;
    int32_t speed;
    float heat;
    int64_t gold;
    int32_t mood;
    uint8_t glow;
    char name[NAME_SIZE];
} unit;

typedef struct mine {
    double yield;
    int64_t depth;
    uint8_t open;
    uint8_t seal[3];
} mine;

typedef struct order {
    uint32_t unit;
    int16_t push;
    char word[NAME_SIZE];
} order;

typedef struct settings {
    uint32_t seed;
    uint32_t frames;
    uint32_t units;
} settings;

/* A snapshot is this, up to the last living unit. */
typedef struct world {
    int64_t frame;
    uint32_t random;
    uint32_t next_id;
    uint32_t count;
    mine mines[2];
    unit units[GAME_MOST_UNITS];
} world;

typedef struct game {
    const game_plan *plan;
    const char *text;
    retick_recorder *recorder;
    retick_table units;
    retick_table mines;
    retick_table orders;
    rtk_buffer log;
    char names[MOST_NAMES][NAME_SIZE];
    size_t name_count;
    world now;
    world before;
} game;

static const char *named(game *self, const char *name)
{
    char *joined = self->names[self->name_count++ % MOST_NAMES];
    snprintf(joined, NAME_SIZE, "%s%s", self->text, name);
    return joined;
}

static void capture(retick_recorder *recorder, void *user)
{
    const game *self = user;
    retick_rows(recorder, self->units, self->now.units, self->now.count, sizeof(unit));
    retick_rows(recorder, self->mines, self->now.mines, 2, sizeof(mine));
}

static size_t saved_size(const world *state)
{
    return offsetof(world, units) + state->count * sizeof(unit);
}

static int save(retick_recorder *recorder, void *user)
{
    const game *self = user;
    retick_save_bytes(recorder, &self->now, saved_size(&self->now));
    return 0;
}

static int load(int64_t frame, const void *bytes, size_t size, void *user)
{
    game *self = user;
    if (size < offsetof(world, units) || size > sizeof(world)) {
        return 1;
    }
    memcpy(&self->before, bytes, size);
    if (saved_size(&self->before) != size || self->before.frame != frame || frame < 0) {
        return 1;
    }
    memcpy(&self->now, bytes, size);
    return 0;
}

static void stay_quiet(int result, const char *message, void *user)
{
    (void)result;
    (void)message;
    (void)user;
}

static int write_log(const void *bytes, size_t size, void *user)
{
    game *self = user;
    rtk_put_bytes(&self->log, bytes, size);
    return self->log.failed;
}

static int read_log(uint64_t offset, void *bytes, size_t size, void *user)
{
    const game *self = user;
    memcpy(bytes, self->plan->replay.data + offset, size);
    return 0;
}

static retick_table define(game *self, const char *name, uint32_t flags, retick_field *fields,
                           size_t count)
{
    for (size_t i = 0; i < count; i++) {
        fields[i].name = named(self, fields[i].name);
    }
    return retick_define(self->recorder, named(self, name), flags, fields, count);
}

static settings set_up(game *self)
{
    const retick_enum_name moods[] = {{0, named(self, "calm")}, {1, named(self, "angry")}};
    retick_field unit_fields[] = {
        RETICK_FIELD(unit, id, RETICK_U32, RETICK_KEY),
        RETICK_FIELD(unit, x, RETICK_FIX16, 0),
        RETICK_FIELD(unit, speed, RETICK_I32, 0),
        RETICK_FIELD(unit, heat, RETICK_F32, 0),
        RETICK_FIELD(unit, gold, RETICK_I64, 0),
        RETICK_FIELD_ENUM(unit, mood, moods, 0),
        RETICK_FIELD(unit, glow, RETICK_U8, RETICK_COSMETIC),
        RETICK_FIELD(unit, name, RETICK_STRING, 0),
    };
    retick_field mine_fields[] = {
        RETICK_FIELD(mine, yield, RETICK_F64, 0),
        RETICK_FIELD_FIXED(mine, depth, RETICK_FIXED64, 32, 0),
        RETICK_FIELD(mine, open, RETICK_BOOL, 0),
        RETICK_FIELD(mine, seal, RETICK_BLOB, 0),
    };
    retick_field order_fields[] = {
        RETICK_FIELD(order, unit, RETICK_U32, 0),
        RETICK_FIELD(order, push, RETICK_I16, 0),
        RETICK_FIELD(order, word, RETICK_STRING, 0),
    };
    retick_field setting_fields[] = {
        RETICK_FIELD(settings, seed, RETICK_U32, 0),
        RETICK_FIELD(settings, frames, RETICK_U32, 0),
        RETICK_FIELD(settings, units, RETICK_U32, 0),
    };
    self->units = define(self, "units", RETICK_STATE, unit_fields, RETICK_COUNT(unit_fields));
    self->mines = define(self, "mines", RETICK_STATE | RETICK_UNORDERED, mine_fields,
                         RETICK_COUNT(mine_fields));
    self->orders = define(self, "orders", RETICK_INPUT, order_fields, RETICK_COUNT(order_fields));
    const retick_table table =
        define(self, "settings", RETICK_INPUT, setting_fields, RETICK_COUNT(setting_fields));
    settings chosen = {1, self->plan->frames > 0 ? self->plan->frames : 6,
                       self->plan->units > 0 ? self->plan->units : 3};
    retick_input(self->recorder, table, &chosen, 1, 1, sizeof chosen);
    return chosen;
}

static uint32_t draw(game *self)
{
    self->now.random = self->now.random * 747796405U + 2891336453U;
    retick_trace(self->recorder, named(self, "draw"), self->now.random >> 16, named(self, "game.c"),
                 1);
    return self->now.random >> 16;
}

static void spawn(game *self, uint32_t luck)
{
    world *now = &self->now;
    if (now->count < GAME_MOST_UNITS) {
        unit *born = &now->units[now->count++];
        *born = (unit){.id = now->next_id++, .speed = (int32_t)(luck % 4096), .heat = 1};
        snprintf(born->name, sizeof born->name, "%su%u", self->text, born->id % 10);
    }
}

static void strike(game *self, game_bug bug)
{
    world *now = &self->now;
    const unit first = now->units[0];
    now->units[0].gold += bug == GAME_BUG_VALUE && first.gold == 0;
    if (bug == GAME_BUG_TEXT) {
        snprintf(now->units[0].name, NAME_SIZE, "%srenamed", self->text);
    } else if (bug == GAME_BUG_DRIFT) {
        now->units[0].heat *= 1.0000002F;
    } else if (bug == GAME_BUG_DRAW) {
        draw(self);
    } else if (bug == GAME_BUG_ORDER) {
        now->units[0] = now->units[1];
        now->units[1] = first;
    } else if (bug == GAME_BUG_DEATH && now->count > 0) {
        now->count--;
    }
}

static void step(game *self)
{
    world *now = &self->now;
    const game_bug bug = now->frame == GAME_BUG_FRAME ? self->plan->bug : GAME_SOUND;
    order orders[MOST_ORDERS] = {{(uint32_t)now->frame, bug == GAME_BUG_INPUT ? 7 : -300, ""}};
    snprintf(orders[0].word, NAME_SIZE, "%sgo", self->text);
    const size_t count = retick_input(self->recorder, self->orders, orders,
                                      (size_t)(now->frame % 2), MOST_ORDERS, sizeof *orders);
    retick_phase(self->recorder, named(self, "move"));
    for (size_t i = 0; i < count && now->count > 0; i++) {
        now->units[orders[i].unit % now->count].speed = orders[i].push;
    }
    const uint32_t luck = draw(self);
    if (now->frame % 3 == 1) {
        spawn(self, luck);
    } else if (now->frame % 3 == 2 && now->count > 2) {
        now->units[1] = now->units[--now->count];
    }
    for (uint32_t i = 0; i < now->count; i += now->frame % 8 < 6 ? 1 : 50) {
        unit *moved = &now->units[i];
        moved->x = (int32_t)((uint32_t)moved->x + (uint32_t)(moved->speed / 4));
        moved->heat += 0.25F;
        moved->mood = moved->speed < 0;
    }
    now->mines[luck % 2] = (mine){luck / 8.0, -(int64_t)luck * 65536, 1, {(uint8_t)luck}};
    strike(self, bug);
}

static void run(game *self, int64_t frames)
{
    world *now = &self->now;
    int64_t highest = -1;
    while (now->frame < frames && retick_begin(self->recorder, now->frame)) {
        step(self);
        retick_end(self->recorder);
        const int64_t frame = now->frame++;
        if (self->plan->sees_desync && frame == GAME_BUG_FRAME) {
            retick_peer_checksum(self->recorder, 1, frame, 0);
        }
        if (self->plan->rolls_back && frame > highest) {
            highest = frame;
            retick_confirm(self->recorder, frame - CONFIRM_LAG);
            if (frame % ROLLBACK_EVERY == 0) {
                self->before = *now;
            } else if (frame % ROLLBACK_EVERY == 2) {
                *now = self->before;
            }
        }
    }
    if (self->plan->rolls_back) {
        retick_confirm(self->recorder, now->frame - 1);
    }
}

game_outcome game_play(const game_plan *plan)
{
    game *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return (game_outcome){.result = RETICK_ERROR_MEMORY};
    }
    self->plan = plan;
    self->text = plan->text != NULL ? plan->text : "";
    retick_desc desc = plan->desc;
    desc.size = sizeof desc;
    desc.program = named(self, "faults");
    desc.build = named(self, "1");
    desc.match = named(self, "m");
    desc.peer = named(self, desc.peer != NULL ? desc.peer : "host");
    desc.flags |=
        (plan->rolls_back ? RETICK_ROLLBACK : 0U) | (plan->sees_desync ? RETICK_LIVE : 0U);
    desc.user = self;
    desc.capture = capture;
    desc.save = save;
    desc.load = load;
    desc.log = desc.log != NULL ? desc.log : stay_quiet;
    desc.io = (retick_io){.write = desc.path == NULL ? write_log : NULL,
                          .read = plan->replay.data != NULL ? read_log : NULL,
                          .read_size = plan->replay.size,
                          .user = self};
    self->recorder = retick_open(&desc);
    const settings chosen = set_up(self);
    self->now.random = chosen.seed;
    for (uint32_t i = 0; i < chosen.units && i < GAME_MOST_UNITS; i++) {
        spawn(self, i * i * 2654435761U >> 8);
    }
    run(self, chosen.frames < GAME_MOST_FRAMES ? chosen.frames : GAME_MOST_FRAMES);
    game_outcome outcome = {.result = retick_close(self->recorder), .frames = self->now.frame};
    outcome.log = self->log;
    free(self);
    return outcome;
}
