/* Describes the world to the recorder, and prints what the recorder should have made of it. */
#include "world.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct banner {
    const char *title;
    uint32_t random;
} banner;

static const char *const titles[] = {NULL, "duke", "a \"long\" title,\n with marks"};

static void read_twice_id(const void *row, retick_value *value, void *user)
{
    (void)user;
    value->integer = 2 * ((const sample *)row)->id;
}

static void read_half_id(const void *row, retick_value *value, void *user)
{
    (void)user;
    value->real = ((const sample *)row)->id / 2.0;
}

static void read_motto(const void *row, retick_value *value, void *user)
{
    (void)user;
    value->bytes = "onward";
    value->size = 2 + ((const sample *)row)->title;
}

static const retick_enum_name moods[] = {{-1, "sad"}, {0, "calm"}, {1, "glad"}};
static const retick_field point_fields[] = {
    RETICK_FIELD(point, x, RETICK_FIX16, 0),
    RETICK_FIELD(point, y, RETICK_FIX16, 0),
};
static const retick_field sample_fields[] = {
    RETICK_FIELD(sample, id, RETICK_I16, RETICK_KEY),
    RETICK_FIELD(sample, i8, RETICK_I8, 0),
    RETICK_FIELD(sample, u8, RETICK_U8, 0),
    RETICK_FIELD(sample, u16, RETICK_U16, 0),
    RETICK_FIELD(sample, i32, RETICK_I32, 0),
    RETICK_FIELD(sample, u32, RETICK_U32, 0),
    RETICK_FIELD(sample, i64, RETICK_I64, 0),
    RETICK_FIELD(sample, u64, RETICK_U64, 0),
    RETICK_FIELD(sample, f32, RETICK_F32, 0),
    RETICK_FIELD(sample, f64, RETICK_F64, 0),
    RETICK_FIELD_FIXED(sample, fixed32, RETICK_FIXED32, 8, 0),
    RETICK_FIELD_FIXED(sample, fixed64, RETICK_FIXED64, 32, 0),
    RETICK_FIELD(sample, flag, RETICK_BOOL, 0),
    RETICK_FIELD_ENUM(sample, mood, moods, 0),
    RETICK_FIELD(sample, name, RETICK_STRING, 0),
    RETICK_FIELD(sample, blob, RETICK_BLOB, 0),
    RETICK_FIELD_NAMED(sample, narrow, "widened", RETICK_I64, 0),
    RETICK_FIELD_ARRAY(sample, ammo, RETICK_U8, 0),
    RETICK_FIELD_STRUCT(sample, at, point_fields, 0),
    RETICK_FIELD_STRUCTS(sample, path, point_fields, 0),
    RETICK_FIELD(sample, glow, RETICK_U8, RETICK_COSMETIC),
    RETICK_FIELD_READ("twice", RETICK_I32, 0, read_twice_id),
    RETICK_FIELD_READ("half", RETICK_F64, 0, read_half_id),
    RETICK_FIELD_READ("motto", RETICK_STRING, 0, read_motto),
};
static const retick_field banner_fields[] = {
    RETICK_FIELD(banner, title, RETICK_CSTRING, 0),
    RETICK_FIELD(banner, random, RETICK_U32, RETICK_RNG),
};
static const retick_field mote_fields[] = {
    RETICK_FIELD(mote, id, RETICK_U32, RETICK_KEY), RETICK_FIELD(mote, x, RETICK_FIX16, 0),
    RETICK_FIELD(mote, speed, RETICK_FIX16, 0),     RETICK_FIELD(mote, y, RETICK_FIX16, 0),
    RETICK_FIELD(mote, fall, RETICK_FIX16, 0),      RETICK_FIELD(mote, depth, RETICK_F32, 0),
    RETICK_FIELD(mote, drift, RETICK_F32, 0),       RETICK_FIELD(mote, noise, RETICK_U32, 0),
    RETICK_FIELD(mote, age, RETICK_U32, 0),         RETICK_FIELD(mote, wind, RETICK_U32, 0),
    RETICK_FIELD(mote, spark, RETICK_U32, 0),
};
static const retick_field stone_fields[] = {
    RETICK_FIELD_COLUMN("id", uint16_t, RETICK_U16, RETICK_KEY),
    RETICK_FIELD_COLUMN("weight", int32_t, RETICK_I32, 0),
};
static const retick_field bag_fields[] = {
    RETICK_GIVEN_KEY("owner"),
    RETICK_FIELD_COLUMN("gold", int64_t, RETICK_I64, 0),
};
static const retick_field setting_fields[] = {
    RETICK_FIELD_COLUMN("seed", uint32_t, RETICK_U32, 0),
};
static const retick_field order_fields[] = {
    RETICK_FIELD(order, push, RETICK_I8, 0),    RETICK_FIELD(order, ticket, RETICK_U64, 0),
    RETICK_FIELD(order, debt, RETICK_I64, 0),   RETICK_FIELD(order, aim, RETICK_F32, 0),
    RETICK_FIELD(order, weight, RETICK_F64, 0), RETICK_FIELD(order, word, RETICK_STRING, 0),
    RETICK_FIELD(order, bytes, RETICK_BLOB, 0),
};
static const retick_field dust_fields[] = {
    RETICK_FIELD(point, x, RETICK_I32, 0),
    RETICK_FIELD(point, y, RETICK_I32, 0),
};

#define DEFINE(name, flags, fields)                                                                \
    retick_define(recorder, name, flags, fields, RETICK_COUNT(fields))

void world_define(retick_recorder *recorder, world_tables *tables)
{
    tables->settings = DEFINE("settings", RETICK_INPUT, setting_fields);
    tables->orders = DEFINE("orders", RETICK_INPUT, order_fields);
    tables->samples = DEFINE("samples", RETICK_STATE, sample_fields);
    tables->banner = DEFINE("banner", RETICK_STATE | RETICK_COPIES, banner_fields);
    tables->motes = DEFINE("motes", RETICK_STATE, mote_fields);
    tables->stones = DEFINE("stones", RETICK_STATE, stone_fields);
    tables->bags = DEFINE("bags", RETICK_STATE | RETICK_UNORDERED, bag_fields);
}

void world_define_late(retick_recorder *recorder, world_tables *tables)
{
    tables->dust = DEFINE("dust", RETICK_STATE | RETICK_UNORDERED, dust_fields);
}

/* The table comes and goes. */
static size_t dust_count(const world *state)
{
    return state->frame > LATE_FRAME && state->frame % 5 != 0 ? 2 : 0;
}

void world_capture(retick_recorder *recorder, const world_tables *tables, const world *state)
{
    const banner flown = {titles[state->samples[0].title], state->random};
    const void *const stones[] = {state->stone_ids, state->stone_weights};
    retick_rows(recorder, tables->samples, state->samples, SAMPLES, sizeof(sample));
    retick_rows(recorder, tables->banner, &flown, 1, sizeof flown);
    retick_rows(recorder, tables->motes, state->motes, state->mote_count, sizeof(mote));
    retick_columns(recorder, tables->stones, stones, STONES);
    for (size_t i = 0; i < BAGS; i++) {
        retick_row(recorder, tables->bags, UINT64_MAX - i, &state->bags[i]);
    }
    if (tables->dust != 0 && dust_count(state) > 0) {
        retick_rows(recorder, tables->dust, state->samples[0].path, 2, sizeof(point));
    }
}

static void print_bytes(const char *name, const void *bytes, size_t size)
{
    printf(" %s=", name);
    for (size_t i = 0; i < size; i++) {
        printf("%02x", ((const uint8_t *)bytes)[i]);
    }
}

static uint32_t float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint64_t double_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static void print_sample(const sample *row)
{
    printf(" id=%d i8=%d u8=%d u16=%d i32=%" PRId32 " u32=%" PRIu32 " i64=%" PRId64 " u64=%" PRIu64,
           row->id, row->i8, row->u8, row->u16, row->i32, row->u32, row->i64, row->u64);
    printf(" f32=0x%" PRIx32 " f64=0x%" PRIx64, float_bits(row->f32), double_bits(row->f64));
    printf(" fixed32=%" PRId32 " fixed64=%" PRId64 " flag=%d mood=%" PRId32, row->fixed32,
           row->fixed64, row->flag != 0, row->mood);
    print_bytes("name", row->name, strlen(row->name));
    print_bytes("blob", row->blob, sizeof row->blob);
    printf(" widened=%d ammo[0]=%d ammo[1]=%d", row->narrow, row->ammo[0], row->ammo[1]);
    printf(" at.x=%" PRId32 " at.y=%" PRId32, row->at.x, row->at.y);
    for (int i = 0; i < 2; i++) {
        printf(" path[%d].x=%" PRId32 " path[%d].y=%" PRId32, i, row->path[i].x, i, row->path[i].y);
    }
    printf(" glow=%d twice=%d half=0x%" PRIx64, row->glow, 2 * row->id, double_bits(row->id / 2.0));
    print_bytes("motto", "onward", 2 + (size_t)row->title);
}

static void print_mote(const mote *row)
{
    printf(" id=%" PRIu32 " x=%" PRId32 " speed=%" PRId32 " y=%" PRId32 " fall=%" PRId32, row->id,
           row->x, row->speed, row->y, row->fall);
    printf(" depth=0x%" PRIx32 " drift=0x%" PRIx32, float_bits(row->depth), float_bits(row->drift));
    printf(" noise=%" PRIu32 " age=%" PRIu32 " wind=%" PRIu32 " spark=%" PRIu32, row->noise,
           row->age, row->wind, row->spark);
}

void world_print(const world *state, int64_t frame)
{
    const char *title = titles[state->samples[0].title];
    for (size_t i = 0; i < SAMPLES; i++) {
        printf("row %" PRId64 " samples", frame);
        print_sample(&state->samples[i]);
        printf("\n");
    }
    printf("row %" PRId64 " banner", frame);
    print_bytes("title", title, title ? strlen(title) : 0);
    printf(" random=%" PRIu32 "\n", state->random);
    for (size_t i = 0; i < state->mote_count; i++) {
        printf("row %" PRId64 " motes", frame);
        print_mote(&state->motes[i]);
        printf("\n");
    }
    for (size_t i = 0; i < STONES; i++) {
        printf("row %" PRId64 " stones id=%d weight=%" PRId32 "\n", frame, state->stone_ids[i],
               state->stone_weights[i]);
    }
    for (size_t i = 0; i < BAGS; i++) {
        printf("row %" PRId64 " bags owner=%" PRIu64 " gold=%" PRId64 "\n", frame, UINT64_MAX - i,
               state->bags[i]);
    }
    for (size_t i = 0; i < dust_count(state); i++) {
        printf("row %" PRId64 " dust x=%" PRId32 " y=%" PRId32 "\n", frame,
               state->samples[0].path[i].x, state->samples[0].path[i].y);
    }
}

void world_print_orders(int64_t frame, int call, const order *orders, size_t count)
{
    for (const order *row = orders; row < orders + count; row++) {
        printf("input %" PRId64 " orders call=%d push=%d ticket=%" PRIu64 " debt=%" PRId64, frame,
               call, row->push, row->ticket, row->debt);
        printf(" aim=0x%" PRIx32 " weight=0x%" PRIx64, float_bits(row->aim),
               double_bits(row->weight));
        print_bytes("word", row->word, strlen(row->word));
        print_bytes("bytes", row->bytes, sizeof row->bytes);
        printf("\n");
    }
}
