#include "record/recorder/pending_traces.h"

/* Its traces follow it. */
typedef struct pending_entry {
    int64_t after;
    int64_t frame;
    size_t size;
} pending_entry;

static pending_entry pending_at(const rtk_pending_traces *pending, size_t offset)
{
    pending_entry entry;
    memcpy(&entry, pending->entries.data + offset, sizeof entry);
    return entry;
}

/* The offset of the first entry for this frame or a later one, or else of the end. */
static size_t find_pending(const rtk_pending_traces *pending, int64_t frame)
{
    size_t offset = pending->oldest;
    while (offset < pending->entries.size && pending_at(pending, offset).frame < frame) {
        offset += sizeof(pending_entry) + pending_at(pending, offset).size;
    }
    return offset;
}

bool rtk_pending_traces_add(rtk_pending_traces *pending, int64_t after, int64_t frame,
                            rtk_span traces, int64_t reach)
{
    if (traces.size == 0) {
        return true;
    }
    rtk_buffer *entries = &pending->entries;
    pending->oldest = find_pending(pending, reach);
    if (pending->oldest > entries->size / 2) {
        entries->size -= pending->oldest;
        memmove(entries->data, entries->data + pending->oldest, entries->size);
        pending->oldest = 0;
    }
    const pending_entry entry = {after, frame, traces.size};
    rtk_put_bytes(entries, &entry, sizeof entry);
    rtk_put_bytes(entries, traces.data, traces.size);
    return !entries->failed;
}

rtk_span rtk_pending_traces_roll_back(rtk_pending_traces *pending, int64_t frame)
{
    const size_t offset = find_pending(pending, frame);
    /* A game that skips numbers may come back to one that it left out. */
    if (offset == pending->entries.size || pending_at(pending, offset).after >= frame) {
        pending->entries.size = offset;
        return (rtk_span){NULL, 0};
    }
    pending_entry entry = pending_at(pending, offset);
    entry.frame = frame;
    memcpy(pending->entries.data + offset, &entry, sizeof entry);
    pending->entries.size = offset + sizeof entry + entry.size;
    return (rtk_span){pending->entries.data + offset + sizeof entry, entry.size};
}
