/* Live detection: our recent checksums, and the peers' that wait for our frame to be final. */
#ifndef RTK_LIVE_H
#define RTK_LIVE_H

#include <retick.h>
#include <stdbool.h>

enum { RTK_LIVE_CHECKSUMS = 4096 };

typedef struct rtk_checksum {
    int64_t frame;
    uint64_t value;
    uint32_t peer;
} rtk_checksum;

typedef struct rtk_live {
    rtk_checksum ours[RTK_LIVE_CHECKSUMS]; /* a ring, with rising frames */
    uint32_t oldest;
    uint32_t count;
    rtk_checksum waiting[RTK_LIVE_CHECKSUMS];
    uint32_t waiting_count;
} rtk_live;

/* Forgets our checksums from this frame on. */
void rtk_live_void(rtk_live *live, int64_t frame);
void rtk_live_add_ours(rtk_live *live, int64_t frame, uint64_t checksum);
bool rtk_live_find(const rtk_live *live, int64_t frame, uint64_t *checksum);

/* Peers that agree on a frame take one place. When too many wait, the one for the latest frame
 * goes. */
void rtk_live_add_peer(rtk_live *live, rtk_checksum checksum);

/* Compares those that wait, up to a frame. True if any differs; `desync` is then the earliest. */
bool rtk_live_compare(rtk_live *live, int64_t final_through, retick_desync *desync);

#endif
