/* Frames, dumps and snapshots each have a list of signposts. A chunk is offered to its list only
 * if it reaches a key that no earlier chunk did, so keys rise even across rollbacks. When a list
 * is full, every other signpost is dropped, and from then on half as many offers are taken.
 * Chunks of all other kinds are few, and are all listed. */
#include "record/log/index.h"

/* Room for chunks that later releases add. */
enum { MAX_LANDMARKS = 2 * (RTK_MAX_TABLES + RTK_MAX_NOTES) };

void rtk_index_init(rtk_index *index, const retick_allocator *allocator)
{
    *index = (rtk_index){.allocator = allocator,
                         .first_frame = RTK_NO_FRAME,
                         .last_frame = RTK_NO_FRAME,
                         .final_through = RTK_MAX_FRAME};
}

void rtk_index_free(rtk_index *index)
{
    rtk_release(index->allocator, index->frames.items);
    rtk_release(index->allocator, index->dumps.items);
    rtk_release(index->allocator, index->snapshots.items);
    rtk_release(index->allocator, index->landmarks);
    rtk_index_init(index, index->allocator);
}

/* All at once, so that a warm recorder does not allocate. */
static bool make_room(const rtk_index *index, rtk_signposts *signposts)
{
    return rtk_reserve(index->allocator, &signposts->items, &signposts->capacity, RTK_MAX_SIGNPOSTS,
                       sizeof *signposts->items);
}

static bool offer(const rtk_index *index, rtk_signposts *signposts, const rtk_chunk *chunk,
                  int64_t key)
{
    if (!make_room(index, signposts)) {
        return false;
    }
    if (signposts->count == RTK_MAX_SIGNPOSTS) {
        signposts->count /= 2;
        signposts->thinning++;
        for (size_t i = 1; i < signposts->count; i++) {
            signposts->items[i] = signposts->items[2 * i];
        }
    }
    if (signposts->offered++ % ((uint64_t)1 << signposts->thinning) == 0) {
        signposts->items[signposts->count++] = (rtk_signpost){key, rtk_chunk_position(chunk)};
    }
    return true;
}

/* A chunk gets a signpost only for keys that no earlier chunk reached. */
static bool add_run(const rtk_index *index, rtk_signposts *signposts, const rtk_chunk *chunk,
                    int64_t last, bool can_start)
{
    const bool is_first = signposts->count == 0;
    signposts->last_offset = chunk->offset;
    if (!is_first && last <= signposts->highest) {
        return true;
    }
    const int64_t key =
        is_first || chunk->first > signposts->highest ? chunk->first : signposts->highest + 1;
    signposts->highest = last;
    return !can_start || offer(index, signposts, chunk, key);
}

static bool add_frames(rtk_index *index, const rtk_chunk *chunk)
{
    if (index->frames.count == 0 || chunk->first < index->first_frame) {
        index->first_frame = chunk->first;
    }
    index->overlaps |= chunk->first <= index->last_frame;
    index->last_frame = chunk->last;
    index->final_through = chunk->mark;
    return add_run(index, &index->frames, chunk, chunk->last, true);
}

static bool add_landmark(rtk_index *index, rtk_position position)
{
    if (!rtk_reserve(index->allocator, &index->landmarks, &index->landmark_capacity,
                     index->landmark_count + 1, sizeof *index->landmarks)) {
        return false;
    }
    index->landmarks[index->landmark_count++] = position;
    return true;
}

bool rtk_index_add(rtk_index *index, const rtk_chunk *chunk, rtk_error *error)
{
    bool added = true;
    if (chunk->name == RTK_CHUNK_FRAMES) {
        added = add_frames(index, chunk);
    } else if (chunk->name == RTK_CHUNK_DUMPS) {
        const bool is_keyframe = (chunk->flags & RTK_CHUNK_KEYFRAME) != 0;
        added = add_run(index, &index->dumps, chunk, chunk->last, is_keyframe);
    } else if (chunk->name == RTK_CHUNK_SNAPSHOT) {
        added = add_run(index, &index->snapshots, chunk, chunk->first, true);
    } else if (index->landmark_count == MAX_LANDMARKS) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT, "past the limit of %d tables and %d notes",
                        RTK_MAX_TABLES, RTK_MAX_NOTES);
    } else if (chunk->name != RTK_CHUNK_END) {
        added = add_landmark(index, rtk_chunk_position(chunk));
    }
    return added || RTK_FAIL_MEMORY(error);
}

const rtk_signpost *rtk_signposts_find(const rtk_signposts *signposts, int64_t key)
{
    size_t low = 0;
    for (size_t high = signposts->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (signposts->items[middle].key <= key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low > 0 ? &signposts->items[low - 1] : NULL;
}

static void put_position(rtk_buffer *out, rtk_position position, rtk_position before)
{
    rtk_put_varint(out, position.offset - before.offset);
    rtk_put_varint(out, position.number - before.number);
}

static rtk_position get_position(rtk_cursor *cursor, rtk_position before)
{
    const uint64_t distance = rtk_get_varint(cursor);
    if (distance == 0 || distance > (uint64_t)RTK_MAX_FRAME - before.offset) {
        rtk_cursor_fail(cursor);
        return before;
    }
    return (rtk_position){before.offset + distance,
                          before.number + rtk_get_count(cursor, UINT32_MAX)};
}

static int64_t get_frame(rtk_cursor *cursor)
{
    const int64_t frame = rtk_get_signed(cursor);
    if (frame < RTK_NO_FRAME || frame > RTK_MAX_FRAME) {
        rtk_cursor_fail(cursor);
        return 0;
    }
    return frame;
}

static void put_signposts(rtk_buffer *out, const rtk_signposts *signposts)
{
    rtk_put_varint(out, signposts->count);
    rtk_put_signed(out, signposts->highest);
    rtk_put_varint(out, signposts->last_offset);
    rtk_position before = {0, 0};
    for (size_t i = 0; i < signposts->count; i++) {
        rtk_put_signed(out, signposts->items[i].key);
        put_position(out, signposts->items[i].position, before);
        before = signposts->items[i].position;
    }
}

static bool get_signposts(rtk_cursor *cursor, const rtk_index *index, rtk_signposts *signposts)
{
    const uint32_t count = rtk_get_count(cursor, RTK_MAX_SIGNPOSTS);
    if (count > 0 && !make_room(index, signposts)) {
        return false;
    }
    signposts->highest = get_frame(cursor);
    signposts->last_offset = rtk_get_varint(cursor);
    rtk_position before = {0, 0};
    for (; signposts->count < count; signposts->count++) {
        rtk_signpost *signpost = &signposts->items[signposts->count];
        signpost->key = get_frame(cursor);
        signpost->position = before = get_position(cursor, before);
    }
    return true;
}

void rtk_end_encode(const rtk_end *end, const rtk_index *index, rtk_buffer *out)
{
    rtk_put_varint(out, end->ending);
    rtk_put_varint(out, end->failure);
    rtk_put_text(out, end->message, RTK_MESSAGE_SIZE - 1);
    rtk_put_signed(out, index->first_frame);
    rtk_put_signed(out, index->last_frame);
    rtk_put_signed(out, index->final_through);
    rtk_put_varint(out, index->overlaps);
    put_signposts(out, &index->frames);
    put_signposts(out, &index->dumps);
    put_signposts(out, &index->snapshots);
    rtk_put_varint(out, index->landmark_count);
    for (size_t i = 0; i < index->landmark_count; i++) {
        put_position(out, index->landmarks[i],
                     i > 0 ? index->landmarks[i - 1] : (rtk_position){0, 0});
    }
}

bool rtk_end_decode(rtk_end *end, rtk_index *index, rtk_span bytes, rtk_error *error)
{
    rtk_cursor cursor = rtk_cursor_over(bytes);
    const uint64_t ending = rtk_get_varint(&cursor);
    end->ending = ending < RTK_ENDING_UNKNOWN ? (rtk_ending)ending : RTK_ENDING_UNKNOWN;
    end->failure = (retick_result)rtk_get_count(&cursor, INT8_MAX);
    end->message = rtk_get_text(&cursor, RTK_MESSAGE_SIZE - 1);
    index->first_frame = get_frame(&cursor);
    index->last_frame = get_frame(&cursor);
    index->final_through = get_frame(&cursor);
    index->overlaps = rtk_get_varint(&cursor) != 0;
    bool ok = get_signposts(&cursor, index, &index->frames) &&
              get_signposts(&cursor, index, &index->dumps) &&
              get_signposts(&cursor, index, &index->snapshots);
    rtk_position position = {0, 0};
    for (uint32_t left = rtk_get_count(&cursor, MAX_LANDMARKS); ok && left > 0; left--) {
        position = get_position(&cursor, position);
        ok = add_landmark(index, position);
    }
    if (!ok) {
        return RTK_FAIL_MEMORY(error);
    }
    return (!cursor.failed && index->first_frame <= index->last_frame) ||
           RTK_FAIL(error, RETICK_ERROR_DAMAGED, "damaged: its end record cannot be read");
}
