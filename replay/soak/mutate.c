/* A new match is a copy of its parent with a few mutations, each of which moves, copies, changes or
 * drops inputs in any order. The inputs are then sorted again, and each call of retick_input is
 * brought within the numbers of rows that the corpus has had for it.
 *
 * What is rare in a corpus is what has been tested least. So a mutation often picks a field, then
 * one of its distinct values, and then an input that has it: a surrender is as likely as a move. */
#include "replay/soak/mutate.h"

#include "diff/log/value.h"

#include <stdlib.h>

enum {
    MAX_MUTATIONS = 12,
    MAX_REPEATS = 64,
    MAX_IN_SEQUENCE = 4,
    SHORTEST_MATCH = 256, /* frames; a shorter one would spend its time starting up */
    SHORTEST_SHARE = 8,
    DROPPED = UINT32_MAX >> 1, /* as an input's frame */
    /* Rows that a call had keep their order around this, and new ones go before or after. */
    MIDDLE_ORDER = 1 << 30
};

typedef struct mutator {
    rtk_variant *variant;
    rtk_soak_match *match;
    const rtk_game_inputs *game;
    rtk_random *random;
    uint32_t first_frame; /* of those that are changed; the last is the last to be played */
    bool failed;
} mutator;

/* Both ends are in it. */
typedef struct frame_span {
    uint32_t first;
    uint32_t last;
} frame_span;

static uint32_t below(mutator *work, uint64_t count)
{
    return rtk_random_below(work->random, count);
}

static uint32_t any_frame(mutator *work)
{
    return work->first_frame + below(work, work->variant->played_count - work->first_frame + 1);
}

static uint32_t any_pause(mutator *work)
{
    return rtk_random_small(work->random, work->variant->played_count);
}

static frame_span any_span(mutator *work)
{
    const uint32_t first = any_frame(work);
    return (frame_span){first, first + any_pause(work)};
}

static bool is_within(const rtk_match_input *input, frame_span span)
{
    return input->frame >= span.first && input->frame <= span.last;
}

static void add(mutator *work, rtk_match_input input)
{
    if (work->match->inputs.count < RTK_MAX_SOAK_INPUTS) {
        work->failed |= !RTK_LIST_ADD(&work->match->inputs, input);
    }
}

static void place(mutator *work, rtk_match_input input, uint32_t frame, bool is_first)
{
    const uint32_t serial = (uint32_t)work->match->inputs.count;
    input.frame = frame;
    input.order = is_first ? serial : MIDDLE_ORDER + RTK_MAX_SOAK_INPUTS + serial;
    input.is_new = true;
    if (frame != RTK_SETUP_FRAME && frame <= work->match->frame_count) {
        add(work, input);
    }
}

/* ---- Choosing inputs ---- */

/* An input of a frame of the corpus, or null if it has none. Of two fields, that with fewer values
 * is the likelier to say what kind of input it is. */
static const rtk_match_input *corpus_input(mutator *work)
{
    const rtk_seen_values *seen = &work->game->seen;
    const rtk_soak_match *match = work->game->matches.items[below(work, work->game->matches.count)];
    const size_t setup_count = rtk_soak_match_setup_count(match);
    if (match->inputs.count > setup_count && rtk_random_one_in(work->random, 4)) {
        return &match->inputs.items[setup_count + below(work, match->inputs.count - setup_count)];
    }
    const rtk_seen_place *chosen = NULL;
    for (int i = 0; i < 2 && seen->frame_places.count > 0; i++) {
        const rtk_seen_place *place =
            &seen->places.items[seen->frame_places.items[below(work, seen->frame_places.count)]];
        if (chosen == NULL || chosen->values.count == 1 ||
            (place->values.count > 1 && place->values.count < chosen->values.count)) {
            chosen = place;
        }
    }
    return chosen != NULL ? chosen->values.items[below(work, chosen->values.count)].example : NULL;
}

/* An input of the frames that are changed, or null. It moves when another is added. */
static rtk_match_input *own_input(mutator *work)
{
    const frame_span span = {work->first_frame, work->variant->played_count};
    const size_t count = work->match->inputs.count;
    const rtk_match_input *like = rtk_random_one_in(work->random, 2) ? corpus_input(work) : NULL;
    rtk_match_input *chosen = NULL;
    uint32_t candidates = 0;
    for (size_t i = 0; i < count; i++) {
        candidates += is_within(&work->match->inputs.items[i], span);
    }
    uint32_t skipped = below(work, candidates);
    for (size_t i = 0; i < count; i++) {
        rtk_match_input *input = &work->match->inputs.items[i];
        if (!is_within(input, span)) {
            continue;
        }
        if (like != NULL && input->table == like->table &&
            rtk_span_equal(rtk_match_input_bytes(input), rtk_match_input_bytes(like))) {
            return input;
        }
        chosen = skipped-- == 0 ? input : chosen;
    }
    return chosen;
}

/* Gives one value of the input another that the corpus has had there, or that `model` has there. */
static void change_value(mutator *work, rtk_match_input *input, const rtk_match_input *model)
{
    rtk_input_values values;
    rtk_input_values_list(&values, work->match->schema, input);
    const rtk_input_value value = values.items[below(work, values.count)];
    const rtk_seen_place *seen = rtk_seen_at(&work->game->seen, value.place);
    rtk_span other = value.bytes;
    if (model != NULL) {
        rtk_input_values_list(&values, work->match->schema, model);
        for (uint32_t i = 0; i < values.count; i++) {
            other = values.items[i].place == value.place ? values.items[i].bytes : other;
        }
    } else if (seen != NULL) {
        other = seen->values.items[below(work, seen->values.count)].bytes;
    }
    work->failed |= !rtk_input_replace(input, value.bytes, other, &work->match->arena);
}

/* ---- The mutations ---- */

/* A few inputs in a row, which may share a value, such as the unit that they are for. */
static void insert_sequence(mutator *work)
{
    const uint32_t count = 1 + below(work, MAX_IN_SEQUENCE);
    uint32_t frame = any_frame(work);
    rtk_match_input previous = {0};
    for (uint32_t i = 0; i < count; i++) {
        const rtk_match_input *chosen = corpus_input(work);
        if (chosen == NULL) {
            return;
        }
        rtk_match_input input = *chosen;
        if (rtk_random_one_in(work->random, 2)) {
            change_value(work, &input, i > 0 ? &previous : NULL);
        }
        place(work, input, frame, false);
        frame += any_pause(work) / count;
        previous = input;
    }
}

/* Puts an input of the corpus, or moves one of the match's, just before or after another. */
static void put_beside(mutator *work)
{
    const rtk_match_input *anchor = own_input(work);
    if (anchor == NULL) {
        return;
    }
    const uint32_t frame = anchor->frame;
    const uint32_t pause = any_pause(work) % frame;
    const bool is_before = rtk_random_one_in(work->random, 2);
    rtk_match_input input = *corpus_input(work);
    if (rtk_random_one_in(work->random, 2)) {
        rtk_match_input *moved = own_input(work);
        input = *moved;
        moved->frame = DROPPED;
    } else if (rtk_random_one_in(work->random, 2)) {
        change_value(work, &input, anchor);
    }
    place(work, input, is_before ? frame - pause : frame + pause, is_before);
}

static void swap_inputs(mutator *work)
{
    rtk_match_input *one = own_input(work);
    rtk_match_input *other = own_input(work);
    if (one != NULL && one != other) {
        const rtk_match_input first = *one;
        one->frame = other->frame;
        one->order = other->order;
        other->frame = first.frame;
        other->order = first.order;
        one->is_new = other->is_new = true;
    }
}

static void reverse_frames(mutator *work)
{
    frame_span span = any_span(work);
    span.last = span.last < work->variant->played_count ? span.last : work->variant->played_count;
    for (size_t i = 0; i < work->match->inputs.count; i++) {
        rtk_match_input *input = &work->match->inputs.items[i];
        if (is_within(input, span)) {
            input->frame = span.first + (span.last - input->frame);
        }
    }
}

static void repeat_input(mutator *work)
{
    const rtk_match_input *chosen = own_input(work);
    if (chosen == NULL) {
        return;
    }
    const rtk_match_input input = *chosen;
    const uint32_t count = 1 + rtk_random_small(work->random, MAX_REPEATS);
    const uint32_t pause = any_pause(work) / count + below(work, 2);
    for (uint32_t i = 1; i <= count; i++) {
        place(work, input, input.frame + i * pause, false);
    }
}

static void drop_span(mutator *work, frame_span span)
{
    for (size_t i = 0; i < work->match->inputs.count; i++) {
        rtk_match_input *input = &work->match->inputs.items[i];
        input->frame = is_within(input, span) ? DROPPED : input->frame;
    }
}

/* `from` may be the match itself. */
static void copy_span(mutator *work, const rtk_soak_match *from, frame_span span, uint32_t to)
{
    const size_t count = from->inputs.count;
    for (size_t i = 0; i < count; i++) {
        const rtk_match_input input = from->inputs.items[i];
        if (is_within(&input, span)) {
            place(work, input, to + (input.frame - span.first), false);
        }
    }
}

static void repeat_frames(mutator *work)
{
    const frame_span span = any_span(work);
    copy_span(work, work->match, span, span.last + 1);
}

static void drop_frames(mutator *work)
{
    drop_span(work, any_span(work));
}

static void drop_input(mutator *work)
{
    rtk_match_input *input = own_input(work);
    if (input != NULL) {
        input->frame = DROPPED;
    }
}

/* Frames of a log of the corpus take the place of some of the match's, or are played on top. */
static void splice(mutator *work)
{
    const rtk_soak_match *from = work->game->matches.items[below(work, work->game->matches.count)];
    frame_span span = any_span(work);
    span.last = rtk_random_one_in(work->random, 2) ? work->match->frame_count : span.last;
    const uint32_t first =
        rtk_random_one_in(work->random, 3) ? span.first : 1 + below(work, from->frame_count);
    if (!rtk_random_one_in(work->random, 3)) {
        drop_span(work, span);
    }
    copy_span(work, from, (frame_span){first, first + (span.last - span.first)}, span.first);
}

static void change_input(mutator *work)
{
    rtk_match_input *input = own_input(work);
    if (input != NULL) {
        change_value(work, input, NULL);
    }
}

/* ---- The set-up, which is still sorted when these run ---- */

static void take_setup(mutator *work, const rtk_soak_match *from)
{
    for (size_t i = 0; i < rtk_soak_match_setup_count(from); i++) {
        add(work, from->inputs.items[i]);
    }
}

static void choose_setup(mutator *work, const rtk_variant *parent)
{
    /* A snapshot belongs to the set-up that it was taken with. */
    const bool changes =
        !parent->source->starts_from_snapshot && rtk_random_one_in(work->random, 4);
    const bool is_other = changes && rtk_random_one_in(work->random, 2);
    take_setup(work, is_other ? work->game->matches.items[below(work, work->game->matches.count)]
                              : &parent->match);
    const size_t count = work->match->inputs.count;
    if (changes && !is_other && count > 0) {
        rtk_match_input *input = &work->match->inputs.items[below(work, count)];
        if (!rtk_is_logged_description(work->match->schema->tables[input->table])) {
            change_value(work, input, NULL);
        }
    }
    work->variant->has_new_setup = parent->has_new_setup || changes;
}

/* ---- Making it a match that the game can take ---- */

/* A call that had rows in every frame of the corpus, as a polled controller does, gets them. */
static void fill_call(mutator *work, const rtk_call_limits *call)
{
    rtk_soak_match *match = work->match;
    uint32_t *rows = rtk_allocate(NULL, ((size_t)match->frame_count + 1) * sizeof *rows);
    work->failed |= rows == NULL;
    for (size_t i = 0; rows != NULL && i < match->inputs.count; i++) {
        const rtk_match_input *input = &match->inputs.items[i];
        if (input->frame != DROPPED && input->table == call->example->table &&
            input->ordinal == call->example->ordinal) {
            rows[input->frame]++;
        }
    }
    for (uint32_t frame = 1; rows != NULL && frame <= match->frame_count; frame++) {
        for (uint32_t row = rows[frame]; row < call->least; row++) {
            place(work, *call->example, frame, false);
        }
    }
    rtk_release(NULL, rows);
}

static int compare_numbers(uint64_t one, uint64_t other)
{
    return (one > other) - (one < other);
}

static int by_call(const rtk_match_input *one, const rtk_match_input *other)
{
    const int order = compare_numbers((uint64_t)one->frame << 16 | one->table,
                                      (uint64_t)other->frame << 16 | other->table);
    return order != 0 ? order : compare_numbers(one->ordinal, other->ordinal);
}

/* No two different inputs tie, so that every C library sorts them alike. */
static int by_order(const void *left, const void *right)
{
    const rtk_match_input *one = left;
    const rtk_match_input *other = right;
    int order = by_call(one, other);
    order = order != 0 ? order : compare_numbers(one->order, other->order);
    order = order != 0 ? order : compare_numbers(one->is_new, other->is_new);
    order = order != 0 ? order : compare_numbers(one->size, other->size);
    return order != 0 ? order : memcmp(one->bytes, other->bytes, one->size);
}

/* Sorts the inputs. A call with too many rows loses its old ones first. */
static void settle(mutator *work)
{
    rtk_match_input *inputs = work->match->inputs.items;
    const size_t count = work->match->inputs.count;
    size_t kept = 0;
    if (count > 0) {
        qsort(inputs, count, sizeof *inputs, by_order);
    }
    for (size_t first = 0, end = 0; first < count && inputs[first].frame != DROPPED; first = end) {
        while (end < count && by_call(&inputs[first], &inputs[end]) == 0) {
            end++;
        }
        const size_t most = inputs[first].frame == RTK_SETUP_FRAME
                                ? end - first
                                : rtk_call_limits_of(work->game, &inputs[first])->most;
        uint32_t rows = 0;
        for (size_t i = first; i < end && rows < most; i++) {
            if (inputs[i].is_new || rows + (end - i) <= most) {
                inputs[kept] = inputs[i];
                inputs[kept].is_new = false;
                inputs[kept++].order = rows++;
            }
        }
    }
    work->match->inputs.count = kept;
}

/* Half of the matches are played to the end. The others stop early, so that more are tried. */
static void choose_frames(mutator *work, const rtk_variant *parent)
{
    const uint32_t all = parent->match.frame_count;
    uint32_t least = all / SHORTEST_SHARE + SHORTEST_MATCH + parent->focus;
    least = least < all && rtk_random_one_in(work->random, 2) ? least : all;
    work->variant->played_count = least + rtk_random_small(work->random, all - least + 1);
    const bool keeps_start = parent->focus > 0 && !rtk_random_one_in(work->random, 3);
    work->first_frame = keeps_start && parent->focus < all ? parent->focus + 1 : 1;
}

bool rtk_variant_of_source(rtk_variant *variant, const rtk_soak_source *source)
{
    const rtk_soak_match *from = &source->match;
    *variant = (rtk_variant){.source = source,
                             .match = {.schema = from->schema, .frame_count = from->frame_count},
                             .played_count = from->frame_count};
    mutator work = {.match = &variant->match};
    for (size_t i = 0; i < from->inputs.count; i++) {
        add(&work, from->inputs.items[i]);
    }
    return !work.failed;
}

bool rtk_variant_mutate(rtk_variant *variant, const rtk_variant *parent, rtk_random *random)
{
    static void (*const mutations[])(mutator *) = {
        insert_sequence, insert_sequence, put_beside,    put_beside,  swap_inputs,
        reverse_frames,  repeat_input,    repeat_frames, drop_frames, drop_input,
        splice,          splice,          change_input,  change_input};
    const rtk_soak_match *from = &parent->match;
    *variant = (rtk_variant){.source = parent->source,
                             .match = {.schema = from->schema, .frame_count = from->frame_count}};
    const rtk_game_inputs *game = parent->source->game;
    mutator work = {.variant = variant, .match = &variant->match, .game = game, .random = random};
    choose_frames(&work, parent);
    choose_setup(&work, parent);
    for (size_t i = rtk_soak_match_setup_count(from); i < from->inputs.count; i++) {
        rtk_match_input input = from->inputs.items[i];
        input.order += MIDDLE_ORDER;
        add(&work, input);
    }
    for (uint32_t left = 1 + rtk_random_small(random, MAX_MUTATIONS); left > 0; left--) {
        mutations[below(&work, RETICK_COUNT(mutations))](&work);
    }
    for (size_t i = 0; i < game->calls.count; i++) {
        if (game->calls.items[i].frames == game->frames) {
            fill_call(&work, &game->calls.items[i]);
        }
    }
    settle(&work);
    return !work.failed;
}
