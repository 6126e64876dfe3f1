/* A game for the commands' tests, steered by variables: FRAMES, UNITS, BUG (a frame), GARBAGE (a
 * byte for padding), NAME (for the program and a string), MATCH, PEER, CHAT (an input) and NOTICE
 * (a frame). */
#include <retick.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct unit {
    uint8_t mood;
    uint64_t id;
    char name[37];
    int32_t depth;
    int16_t ammo[3];
    float heat;
    long noise;
} unit;

typedef struct order {
    uint8_t kind;
    uint32_t target;
} order;

typedef struct chat {
    char line[32];
} chat;

static const retick_enum_name moods[] = {{0, "calm"}, {1, "angry"}};
static const retick_field unit_fields[] = {
    RETICK_FIELD(unit, id, RETICK_U64, RETICK_KEY), RETICK_FIELD_ENUM(unit, mood, moods, 0),
    RETICK_FIELD(unit, name, RETICK_STRING, 0),     RETICK_FIELD(unit, depth, RETICK_FIX16, 0),
    RETICK_FIELD_ARRAY(unit, ammo, RETICK_I16, 0),  RETICK_FIELD(unit, heat, RETICK_F32, 0),
    RETICK_FIELD(unit, noise, RETICK_I64, 0),
};
static const retick_field order_fields[] = {RETICK_FIELD(order, kind, RETICK_U8, 0),
                                            RETICK_FIELD(order, target, RETICK_U32, 0)};

static long setting(const char *name, long otherwise)
{
    const char *text = getenv(name);
    return text != NULL ? strtol(text, NULL, 10) : otherwise;
}

static void log_chat(retick_recorder *recorder, const char *text)
{
    static const retick_field fields[] = {RETICK_FIELD(chat, line, RETICK_STRING, 0)};
    chat said = {""};
    snprintf(said.line, sizeof said.line, "%s", text);
    retick_input(recorder, retick_define(recorder, "chat", RETICK_INPUT, fields, 1), &said, 1, 1,
                 sizeof said);
}

static void create_units(unit *units, size_t count, const char *name)
{
    memset(units, (int)setting("GARBAGE", 0), count * sizeof *units);
    for (size_t i = 0; i < count; i++) {
        unit *one = &units[i];
        const size_t length = strlen(name) < sizeof one->name ? strlen(name) : sizeof one->name - 1;
        one->id = i + 1 < count ? i + 1 : UINT64_MAX;
        one->mood = 0;
        memcpy(one->name, name, length);
        one->name[length] = '\0';
        one->depth = 0;
        one->ammo[0] = one->ammo[1] = one->ammo[2] = 6;
        one->heat = 0.3F;
    }
}

int main(void)
{
    const char *name = getenv("NAME");
    name = name != NULL ? name : "game";
    const retick_desc desc = {.size = sizeof desc,
                              .program = name,
                              .build = "1.2",
                              .match = getenv("MATCH"),
                              .peer = getenv("PEER"),
                              .flags = RETICK_NO_THREADS | RETICK_LIVE};
    const size_t count = (size_t)setting("UNITS", 3);
    unit *units = malloc(count * sizeof *units);
    if (units == NULL) {
        return 1;
    }
    create_units(units, count, name);
    retick_recorder *recorder = retick_open(&desc);
    const retick_table unit_table =
        retick_define(recorder, "units", RETICK_STATE, unit_fields, RETICK_COUNT(unit_fields));
    const retick_table orders = retick_define(recorder, "orders", RETICK_INPUT, order_fields, 2);
    order given;
    memset(&given, (int)setting("GARBAGE", 0), sizeof given);
    given.kind = 9;
    given.target = 0;
    retick_input(recorder, orders, &given, 1, 1, sizeof given);
    const char *text = getenv("CHAT");
    if (text != NULL) {
        log_chat(recorder, text);
    }
    uint32_t random = 1;
    for (long frame = 0; frame < setting("FRAMES", 30) && retick_begin(recorder, frame); frame++) {
        given.target = (uint32_t)frame;
        retick_input(recorder, orders, &given, frame % 3 == 0, 1, sizeof given);
        for (size_t i = 0; i < count; i++) {
            random = random * 1664525U + 1013904223U;
            units[i].noise = (long)((random ^ random >> 15) * 2246822519U >> 1);
            units[i].depth += 0x8000;
        }
        RETICK_TRACE(recorder, "draw", random);
        if (frame == setting("BUG", -1)) {
            units[1].heat = 0.29999998F;
            units[1].depth++;
            units[1].mood = 1;
            units[1].name[0] = 'X';
        }
        retick_rows(recorder, unit_table, units, count, sizeof *units);
        retick_end(recorder);
        if (frame == setting("NOTICE", -1)) {
            retick_peer_checksum(recorder, 1, frame, 0);
        }
    }
    free(units);
    return retick_close(recorder);
}
