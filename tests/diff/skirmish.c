/* The game, and comparing two runs of it. */
#include "tests/diff/skirmish.h"

#include "record/log/writer.h"

#include <criterion/criterion.h>

typedef struct number {
    int32_t value;
} number;

static const retick_field number_fields[] = {RETICK_FIELD(number, value, RETICK_I32, 0)};
static const retick_field world_fields[] = {
    RETICK_FIELD(skirmish, generator, RETICK_U32, RETICK_RNG)};

int write_to_buffer(const void *bytes, size_t size, void *user)
{
    rtk_put_bytes(user, bytes, size);
    return 0;
}

static void ignore_message(int result, const char *message, void *user)
{
    (void)result;
    (void)message;
    (void)user;
}

static void capture(retick_recorder *recorder, void *user)
{
    const skirmish *game = user;
    retick_rows(recorder, game->unit_table, game->units, game->count, sizeof(unit));
    retick_rows(recorder, game->world_table, game, 1, sizeof *game);
}

uint32_t skirmish_draw(skirmish *game, int32_t line)
{
    game->generator = game->generator * 1664525U + 1013904223U;
    retick_trace(game->recorder, "draw", game->generator, "game.c", line);
    return game->generator;
}

unit *skirmish_spawn(skirmish *game, uint32_t id)
{
    unit *born = &game->units[game->count++];
    *born =
        (unit){.id = id, .x = (int32_t)id * 100, .y = (int32_t)id * 7, .health = 50, .heat = 0.3F};
    return born;
}

static void define_state(skirmish *game, const script *plan)
{
    const retick_field unit_fields[] = {
        RETICK_FIELD(unit, id, RETICK_U32, plan->is_keyless ? 0 : RETICK_KEY),
        RETICK_FIELD(unit, x, RETICK_I32, 0),
        RETICK_FIELD(unit, y, RETICK_I32, 0),
        RETICK_FIELD(unit, health, plan->has_fixed_health ? RETICK_FIX16 : RETICK_I32, 0),
        RETICK_FIELD(unit, heat, RETICK_F32, 0),
        RETICK_FIELD(unit, glow, RETICK_U8, RETICK_COSMETIC),
        RETICK_FIELD(unit, extra, RETICK_I32, 0),
    };
    game->unit_table =
        retick_define(game->recorder, "units", RETICK_STATE | plan->table_flags, unit_fields,
                      RETICK_COUNT(unit_fields) - (plan->has_extra ? 0 : 1));
    game->world_table = retick_define(game->recorder, "world", RETICK_STATE, world_fields, 1);
}

static void call(void (*hook)(skirmish *), skirmish *game)
{
    if (hook != NULL) {
        hook(game);
    }
}

static void play_frame(skirmish *game, const script *plan, retick_table orders)
{
    game->order = game->frame % 4 == 1 ? (int32_t)game->frame : 0;
    call(plan->poll, game);
    number order = {game->order};
    retick_input(game->recorder, orders, &order, game->order != 0, 1, sizeof order);
    retick_phase(game->recorder, "think");
    skirmish_draw(game, 10);
    call(plan->think, game);
    retick_phase(game->recorder, "move");
    for (size_t i = 0; i < game->count; i++) {
        game->units[i].x += 3;
        game->units[i].y += 5;
    }
    skirmish_draw(game, 20);
    skirmish_draw(game, 20);
    call(plan->after, game);
}

rtk_buffer skirmish_record(const script *plan)
{
    rtk_buffer bytes = {0};
    skirmish game = {0};
    retick_desc desc = plan->desc;
    desc.size = sizeof desc;
    desc.program = desc.program != NULL ? desc.program : "skirmish";
    desc.level = desc.level != 0 ? desc.level : RETICK_LEVEL_DUMPS;
    desc.flags |= RETICK_NO_THREADS;
    desc.capture = capture;
    desc.log = ignore_message;
    desc.user = &game;
    if (desc.path == NULL) {
        desc.io = (retick_io){.write = write_to_buffer, .user = &bytes};
    }
    /* A late joiner's earlier frames are played with no recorder. */
    const script plain = {0};
    game.generator = plan->seed;
    for (uint32_t id = 1; id <= SKIRMISH_UNITS; id++) {
        skirmish_spawn(&game, id);
    }
    call(plan->start, &game);
    for (; game.frame < plan->first_frame; game.frame++) {
        play_frame(&game, &plain, 0);
    }
    game.recorder = retick_open(&desc);
    define_state(&game, plan);
    const retick_table setup =
        retick_define(game.recorder, "setup", RETICK_INPUT, number_fields, 1);
    const retick_table orders =
        retick_define(game.recorder, "orders", RETICK_INPUT, number_fields, 1);
    number seed = {(int32_t)plan->seed};
    retick_input(game.recorder, setup, &seed, 1, 1, sizeof seed);
    const int64_t end = plan->first_frame + (plan->frames != 0 ? plan->frames : SKIRMISH_FRAMES);
    for (; game.frame < end && retick_begin(game.recorder, game.frame); game.frame++) {
        play_frame(&game, plan, orders);
        retick_end(game.recorder);
    }
    retick_close(game.recorder);
    return bytes;
}

void copy_log(rtk_log *log, const rtk_header *header, int64_t spoiled_frame, rtk_sink sink)
{
    rtk_error error;
    rtk_frame frame;
    rtk_writer *writer = rtk_writer_open(sink, header, NULL, &error);
    for (uint32_t i = 0; i < rtk_log_schema(log)->table_count; i++) {
        cr_assert(rtk_writer_table(writer, rtk_log_schema(log)->tables[i], &error));
    }
    cr_assert(rtk_writer_setup(writer, rtk_log_setup(log), &error));
    while (rtk_log_next(log, &frame, &error) == RTK_FOUND) {
        rtk_digest spoiled;
        if (frame.number == spoiled_frame) {
            spoiled = *frame.digest;
            spoiled.checksum ^= 1;
            frame.digest = &spoiled;
        }
        cr_assert(rtk_writer_frame(writer, &frame, &error));
    }
    cr_assert(rtk_writer_close(writer, (rtk_writer_ending){RTK_ENDING_CLOSED, NULL}, &error));
}

bool compare_bytes(rtk_span left, rtk_span right, const rtk_compare_options *options,
                   rtk_finding *finding, rtk_error *error)
{
    static const rtk_compare_options defaults = {0};
    rtk_finding_init(finding);
    rtk_log *one = rtk_log_open_source(rtk_source_from_memory(left), "a.rtk", NULL, error);
    rtk_log *other = one != NULL
                         ? rtk_log_open_source(rtk_source_from_memory(right), "b.rtk", NULL, error)
                         : NULL;
    const bool ok = other != NULL &&
                    rtk_compare(one, other, options != NULL ? options : &defaults, finding, error);
    rtk_log_close(one);
    rtk_log_close(other);
    return ok;
}

bool try_scripts(script left, script right, const rtk_compare_options *options,
                 rtk_finding *finding, rtk_error *error)
{
    rtk_buffer one = skirmish_record(&left);
    rtk_buffer other = skirmish_record(&right);
    const bool ok =
        compare_bytes(rtk_buffer_span(&one), rtk_buffer_span(&other), options, finding, error);
    rtk_buffer_free(&one);
    rtk_buffer_free(&other);
    return ok;
}

rtk_finding compare_scripts(script left, script right, const rtk_compare_options *options)
{
    rtk_finding finding;
    rtk_error error = {0};
    cr_assert(try_scripts(left, right, options, &finding, &error), "%s", error.message);
    return finding;
}

void expect_refusal(script left, script right, const rtk_compare_options *options,
                    const char *reason)
{
    rtk_finding finding;
    rtk_error error = {0};
    cr_expect_not(try_scripts(left, right, options, &finding, &error), "wanted: %s", reason);
    cr_expect_not_null(strstr(error.message, reason), "%s", error.message);
    rtk_finding_free(&finding);
}

bool mentions(const rtk_sentences *sentences, const char *text)
{
    for (size_t i = 0; i < sentences->count; i++) {
        if (strstr(sentences->items[i], text) != NULL) {
            return true;
        }
    }
    return false;
}
