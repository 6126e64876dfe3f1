#include "record/recorder/live.h"

#include "record/base/assert.h"

static const rtk_checksum *ours_at(const rtk_live *live, uint32_t index)
{
    return &live->ours[(live->oldest + index) % RTK_LIVE_CHECKSUMS];
}

void rtk_live_void(rtk_live *live, int64_t frame)
{
    while (live->count > 0 && ours_at(live, live->count - 1)->frame >= frame) {
        live->count--;
    }
}

void rtk_live_add_ours(rtk_live *live, int64_t frame, uint64_t checksum)
{
    RTK_ASSERT(live->count == 0 || ours_at(live, live->count - 1)->frame < frame);
    if (live->count == RTK_LIVE_CHECKSUMS) {
        live->oldest = (live->oldest + 1) % RTK_LIVE_CHECKSUMS;
        live->count--;
    }
    live->ours[(live->oldest + live->count++) % RTK_LIVE_CHECKSUMS] =
        (rtk_checksum){frame, checksum, 0};
}

bool rtk_live_find(const rtk_live *live, int64_t frame, uint64_t *checksum)
{
    for (uint32_t low = 0, high = live->count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        const rtk_checksum *ours = ours_at(live, middle);
        if (ours->frame == frame) {
            *checksum = ours->value;
            return true;
        }
        if (ours->frame < frame) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return false;
}

void rtk_live_add_peer(rtk_live *live, rtk_checksum checksum)
{
    for (uint32_t i = live->waiting_count; i > 0; i--) {
        const rtk_checksum *earlier = &live->waiting[i - 1];
        if (earlier->frame == checksum.frame && earlier->value == checksum.value) {
            return;
        }
    }
    if (live->waiting_count < RTK_LIVE_CHECKSUMS) {
        live->waiting[live->waiting_count++] = checksum;
        return;
    }
    rtk_checksum *latest = live->waiting;
    for (uint32_t i = 1; i < live->waiting_count; i++) {
        latest = live->waiting[i].frame > latest->frame ? &live->waiting[i] : latest;
    }
    if (checksum.frame < latest->frame) {
        *latest = checksum;
    }
}

bool rtk_live_compare(rtk_live *live, int64_t final_through, retick_desync *desync)
{
    bool differs = false;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < live->waiting_count; i++) {
        const rtk_checksum theirs = live->waiting[i];
        uint64_t ours = 0;
        if (theirs.frame > final_through) {
            live->waiting[kept++] = theirs;
        } else if (rtk_live_find(live, theirs.frame, &ours) && ours != theirs.value &&
                   (!differs || theirs.frame < desync->frame)) {
            *desync = (retick_desync){theirs.frame, ours, theirs.value, theirs.peer};
            differs = true;
        }
    }
    live->waiting_count = kept;
    return differs;
}
