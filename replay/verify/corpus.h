/* Finds the logs of a corpus, and one machine's share of them. */
#ifndef RTK_CORPUS_H
#define RTK_CORPUS_H

#include "support/os/files.h"

/* Adds each file that is named, and each log or report beneath each folder, in name order. What
 * else a folder holds goes into `skipped`. So does the folder `excluded`, which may be null, unless
 * it is asked for. Finding no log is an error. */
bool rtk_corpus_collect(rtk_paths *logs, rtk_paths *skipped, const char *const *names, size_t count,
                        const char *excluded, rtk_error *error);

/* Shards count from 1. */
typedef struct rtk_shard {
    uint32_t index;
    uint32_t count;
} rtk_shard;

/* Reads "I/N". */
bool rtk_shard_parse(rtk_shard *shard, const char *text, rtk_error *error);

/* Keeps every Nth log. An empty shard is an error, since it would prove nothing. */
bool rtk_shard_apply(rtk_shard shard, rtk_paths *logs, rtk_error *error);

#endif
