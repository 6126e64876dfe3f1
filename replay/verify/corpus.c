/* From the names that the user gave to a list of logs. */
#include "replay/verify/corpus.h"

#include "diff/open/opened_log.h"
#include "support/text/escape.h"

#include <inttypes.h>

enum { MAX_SHARDS = 1000000 };

static bool lies_within(const char *path, const char *folder)
{
    rtk_buffer inner = {0};
    rtk_buffer outer = {0};
    rtk_put_real_path(&inner, path);
    rtk_put_real_path(&outer, folder);
    const bool within =
        rtk_same_file(path, folder) ||
        rtk_path_beneath(rtk_buffer_string(&outer), rtk_buffer_string(&inner)) != NULL;
    rtk_buffer_free(&inner);
    rtk_buffer_free(&outer);
    return within;
}

static bool collect_folder(rtk_paths *logs, rtk_paths *skipped, const char *folder,
                           const char *excluded, rtk_error *error)
{
    const bool excludes = excluded != NULL && rtk_path_kind_of(excluded) == RTK_PATH_FOLDER &&
                          !lies_within(folder, excluded);
    const size_t count_before = logs->count;
    rtk_paths files = {0};
    bool met_excluded = false;
    bool ok = rtk_paths_collect(&files, skipped, folder, error);
    for (size_t i = 0; ok && i < files.count; i++) {
        const char *file = files.items[i];
        if (!excludes || !lies_within(file, excluded)) {
            ok = rtk_paths_add(rtk_may_be_log(file) ? logs : skipped, file, error);
        } else if (!met_excluded) {
            met_excluded = true;
            ok = rtk_paths_add(skipped, excluded, error);
        }
    }
    rtk_paths_free(&files);
    return ok && (logs->count > count_before ||
                  RTK_FAIL(error, RETICK_ERROR_IO,
                           "%s holds no logs (*.rtk), so there is nothing to verify", folder));
}

bool rtk_corpus_collect(rtk_paths *logs, rtk_paths *skipped, const char *const *names, size_t count,
                        const char *excluded, rtk_error *error)
{
    for (size_t i = 0; i < count; i++) {
        const bool collected = rtk_path_kind_of(names[i]) == RTK_PATH_FOLDER
                                   ? collect_folder(logs, skipped, names[i], excluded, error)
                                   : rtk_paths_add(logs, names[i], error);
        if (!collected) {
            return false;
        }
    }
    return true;
}

/* Zero if there is no number, or too large a one. */
static uint32_t take_number(const char **text)
{
    uint32_t number = 0;
    for (; **text >= '0' && **text <= '9' && number <= MAX_SHARDS; ++*text) {
        number = number * 10 + (uint32_t)(**text - '0');
    }
    return number <= MAX_SHARDS ? number : 0;
}

bool rtk_shard_parse(rtk_shard *shard, const char *text, rtk_error *error)
{
    const char *at = text;
    *shard = (rtk_shard){.index = take_number(&at)};
    if (*at == '/') {
        at++;
        shard->count = take_number(&at);
    }
    return (*at == '\0' && shard->index > 0 && shard->index <= shard->count) ||
           RTK_FAIL(error, RETICK_ERROR_MISUSE,
                    "--shard takes I/N with I from 1 to N, such as 2/4, and not '%s'", text);
}

bool rtk_shard_apply(rtk_shard shard, rtk_paths *logs, rtk_error *error)
{
    const size_t total = logs->count;
    logs->count = 0;
    for (size_t i = shard.index - 1; i < total; i += shard.count) {
        logs->items[logs->count++] = logs->items[i];
    }
    return logs->count > 0 ||
           RTK_FAIL(error, RETICK_ERROR_MISUSE,
                    "shard %" PRIu32 "/%" PRIu32 " is empty, since the corpus has %zu log%s; use "
                    "fewer shards",
                    shard.index, shard.count, total, rtk_plural(total));
}
