#include "record/log/history.h"

void rtk_dump_history_init(rtk_dump_history *history, uint32_t frames, uint64_t bytes,
                           const retick_allocator *allocator)
{
    *history = (rtk_dump_history){.frames = frames, .bytes = bytes};
    for (uint32_t i = 0; i < RTK_HISTORY_GROUPS; i++) {
        history->groups[i].allocator = allocator;
    }
}

void rtk_dump_history_free(rtk_dump_history *history)
{
    for (uint32_t i = 0; i < RTK_HISTORY_GROUPS; i++) {
        rtk_buffer_free(&history->groups[i]);
    }
}

bool rtk_dump_history_wants_keyframe(const rtk_dump_history *history, int64_t frame,
                                     size_t pending_bytes)
{
    const uint64_t used = (uint64_t)history->groups[history->newest].size + pending_bytes;
    return frame - history->newest_first_frame > (int64_t)(history->frames / RTK_HISTORY_SHARES) ||
           used >= history->bytes / RTK_HISTORY_GROUPS;
}

void rtk_dump_history_start_group(rtk_dump_history *history, int64_t frame)
{
    history->newest = (history->newest + 1) % RTK_HISTORY_GROUPS;
    history->groups[history->newest].size = 0;
    history->newest_first_frame = frame;
}

/* Groups run over their share by up to a dump, so large dumps can push older groups out early. */
static void keep_within_bytes(rtk_dump_history *history)
{
    uint64_t total = 0;
    for (uint32_t age = 0; age < RTK_HISTORY_GROUPS; age++) {
        rtk_buffer *group =
            &history->groups[(history->newest + RTK_HISTORY_GROUPS - age) % RTK_HISTORY_GROUPS];
        total += group->size;
        if (age > 0 && total > history->bytes) {
            rtk_buffer_free(group);
        }
    }
}

bool rtk_dump_history_add(rtk_dump_history *history, const rtk_chunk *chunk, rtk_span stored,
                          rtk_error *error)
{
    rtk_buffer *group = &history->groups[history->newest];
    uint8_t *room = rtk_buffer_room(group, RTK_CHUNK_HEADER_SIZE + stored.size);
    if (room == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    rtk_chunk_store(chunk, room);
    memcpy(room + RTK_CHUNK_HEADER_SIZE, stored.data, stored.size);
    group->size += RTK_CHUNK_HEADER_SIZE + stored.size;
    keep_within_bytes(history);
    return true;
}

bool rtk_dump_history_write(rtk_dump_history *history, rtk_chunk_writer *output, rtk_error *error)
{
    for (uint32_t step = 1; step <= RTK_HISTORY_GROUPS; step++) {
        rtk_buffer *group = &history->groups[(history->newest + step) % RTK_HISTORY_GROUPS];
        rtk_chunk chunk;
        for (size_t at = 0; at < group->size && rtk_chunk_load(&chunk, group->data + at);) {
            at += RTK_CHUNK_HEADER_SIZE;
            if (!rtk_chunk_writer_put_stored(
                    output, chunk, (rtk_span){group->data + at, chunk.stored_size}, error)) {
                return false;
            }
            at += chunk.stored_size;
        }
        group->size = 0;
    }
    return true;
}
