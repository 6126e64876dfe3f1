/* "The file" and `ENDS` in docs/format.md: splits a log into chunks, and checks its index. */
#ifndef SECOND_CHUNKS_H
#define SECOND_CHUNKS_H

#include "bytes.h"

enum { CHUNK_OPTIONAL = 1, CHUNK_COMPRESSED = 2, CHUNK_KEYFRAME = 4, CHUNK_LATE_JOIN = 8 };

typedef struct log_chunk {
    char name[5];
    uint32_t flags;
    uint64_t offset;
    int64_t first;
    int64_t last;
    int64_t mark;
    cursor payload; /* decompressed */
} log_chunk;

typedef struct chunk_list {
    log_chunk *chunks;
    size_t count;
    int complete; /* or else cut short */
} chunk_list;

/* Refuses a file that is foreign, damaged or too new. */
chunk_list split_into_chunks(cursor file);

int is_named(const log_chunk *chunk, const char *name);

/* Checks the signposts and positions at the end of `ENDS` against the chunks themselves. */
void check_index(const chunk_list *list, cursor index);

#endif
