/* Where to start reading for any frame, dump or snapshot. The end record stores it, and a scan of
 * the chunk headers rebuilds it. Its size is bounded: a longer log has sparser signposts. */
#ifndef RTK_INDEX_H
#define RTK_INDEX_H

#include "record/log/chunk.h"
#include "record/log/records.h"

enum { RTK_MAX_SIGNPOSTS = 1024 };

/* Whatever has a key at or above `key` lies at or after `position`. */
typedef struct rtk_signpost {
    int64_t key;
    rtk_position position;
} rtk_signpost;

typedef struct rtk_signposts {
    rtk_signpost *items; /* keys rise */
    size_t count;
    size_t capacity;
    uint64_t offered;
    uint32_t thinning; /* one is kept of each 2^thinning offered */
    int64_t highest;   /* key seen, if `count` is not zero */
    uint64_t last_offset;
} rtk_signposts;

typedef struct rtk_index {
    const retick_allocator *allocator;
    rtk_signposts frames;    /* by frame */
    rtk_signposts dumps;     /* by serial; they stand at keyframes */
    rtk_signposts snapshots; /* by frame */
    rtk_position *landmarks; /* every chunk of any other kind, but the end record */
    size_t landmark_count;
    size_t landmark_capacity;
    int64_t first_frame;
    int64_t last_frame;
    int64_t final_through;
    bool overlaps; /* some chunk of frames voids part of an earlier one */
} rtk_index;

void rtk_index_init(rtk_index *index, const retick_allocator *allocator);
void rtk_index_free(rtk_index *index);

/* Takes each chunk in file order. */
bool rtk_index_add(rtk_index *index, const rtk_chunk *chunk, rtk_error *error);

/* The last signpost whose key is at most `key`, or null. */
const rtk_signpost *rtk_signposts_find(const rtk_signposts *signposts, int64_t key);

/* What the end record holds besides the index. */
typedef struct rtk_end {
    rtk_ending ending;
    retick_result failure;
    const char *message;
} rtk_end;

void rtk_end_encode(const rtk_end *end, const rtk_index *index, rtk_buffer *out);
/* Into a fresh index. `message` points into `bytes`. */
bool rtk_end_decode(rtk_end *end, rtk_index *index, rtk_span bytes, rtk_error *error);

#endif
