#include "record/recorder/pending_traces.h"

/* Its traces follow it. */
typedef struct prelude_entry {
    int64_t after;
    int64_t frame;
    size_t size;
} prelude_entry;

static prelude_entry prelude_at(const rtk_pending_traces *preludes, size_t offset)
{
    prelude_entry entry;
    memcpy(&entry, preludes->entries.data + offset, sizeof entry);
    return entry;
}

/* The offset of the first entry for this frame or a later one, or else of the end. */
static size_t find_prelude(const rtk_pending_traces *preludes, int64_t frame)
{
    size_t offset = preludes->oldest;
    while (offset < preludes->entries.size && prelude_at(preludes, offset).frame < frame) {
        offset += sizeof(prelude_entry) + prelude_at(preludes, offset).size;
    }
    return offset;
}

bool rtk_pending_traces_add(rtk_pending_traces *preludes, int64_t after, int64_t frame,
                            rtk_span traces, int64_t reach)
{
    if (traces.size == 0) {
        return true;
    }
    rtk_buffer *entries = &preludes->entries;
    preludes->oldest = find_prelude(preludes, reach);
    if (preludes->oldest > entries->size / 2) {
        entries->size -= preludes->oldest;
        memmove(entries->data, entries->data + preludes->oldest, entries->size);
        preludes->oldest = 0;
    }
    const prelude_entry entry = {after, frame, traces.size};
    rtk_put_bytes(entries, &entry, sizeof entry);
    rtk_put_bytes(entries, traces.data, traces.size);
    return !entries->failed;
}

rtk_span rtk_pending_traces_roll_back(rtk_pending_traces *preludes, int64_t frame)
{
    const size_t offset = find_prelude(preludes, frame);
    /* A game that skips numbers may come back to one that it left out. */
    if (offset == preludes->entries.size || prelude_at(preludes, offset).after >= frame) {
        preludes->entries.size = offset;
        return (rtk_span){NULL, 0};
    }
    prelude_entry entry = prelude_at(preludes, offset);
    entry.frame = frame;
    memcpy(preludes->entries.data + offset, &entry, sizeof entry);
    preludes->entries.size = offset + sizeof entry + entry.size;
    return (rtk_span){preludes->entries.data + offset + sizeof entry, entry.size};
}
