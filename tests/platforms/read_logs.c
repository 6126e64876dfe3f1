/* Reads logs to the last byte with libretick's reader, on whatever platform it is built for. For
 * each it prints where it was written, what it holds, and a hash of those contents. */
#include "record/base/hash.h"
#include "record/log/reader.h"

#include <stdio.h>

typedef struct contents {
    uint64_t hash;
    unsigned long frames;
    unsigned long dumps;
    unsigned long snapshots;
} contents;

static void add_bytes(contents *found, rtk_span bytes)
{
    found->hash = rtk_hash_pair(found->hash, rtk_hash_bytes(bytes.data, bytes.size));
}

/* The values decoded here must have the checksum that the writer computed from its own. */
static bool check_dump(rtk_log *log, const rtk_frame *frame, contents *found, rtk_error *error)
{
    const rtk_state *state = NULL;
    const rtk_found dumped = rtk_log_dump(log, frame, &state, error);
    if (dumped != RTK_FOUND) {
        return dumped == RTK_NONE;
    }
    found->dumps++;
    rtk_digest digest = {0};
    const bool agrees =
        rtk_digest_compute(&digest, rtk_log_schema(log), state, error) &&
        (digest.checksum == frame->digest->checksum ||
         RTK_FAIL(error, RETICK_ERROR_DAMAGED, "the dump of frame %lld has another checksum here",
                  (long long)frame->number));
    rtk_digest_free(&digest);
    return agrees;
}

static bool read_frames(rtk_log *log, contents *found, rtk_error *error)
{
    rtk_frame frame;
    rtk_found next = RTK_NONE;
    while ((next = rtk_log_next(log, &frame, error)) == RTK_FOUND) {
        found->frames++;
        add_bytes(found, frame.inputs);
        if (frame.digest != NULL) {
            found->hash = rtk_hash_pair(found->hash, frame.digest->checksum);
            if (!check_dump(log, &frame, found, error)) {
                return false;
            }
        }
    }
    return next == RTK_NONE;
}

static bool read_snapshots(rtk_log *log, contents *found, rtk_error *error)
{
    rtk_snapshot snapshot;
    rtk_found next = RTK_NONE;
    for (int64_t frame = rtk_log_describe(log)->last_frame;
         (next = rtk_log_snapshot(log, frame, &snapshot, error)) == RTK_FOUND;
         frame = snapshot.frame - 1) {
        found->snapshots++;
        add_bytes(found, snapshot.bytes);
    }
    return next == RTK_NONE;
}

static bool report(const char *path, rtk_error *error)
{
    rtk_log *log = rtk_log_open(path, error);
    if (log == NULL) {
        return false;
    }
    contents found = {0};
    rtk_log_check_all(log, true);
    add_bytes(&found, rtk_log_setup(log));
    const bool whole = read_frames(log, &found, error) && read_snapshots(log, &found, error);
    if (whole) {
        printf("%s %lu frames %lu dumps %lu snapshots %016llx\n",
               rtk_log_describe(log)->header.platform, found.frames, found.dumps, found.snapshots,
               (unsigned long long)found.hash);
    }
    rtk_log_close(log);
    return whole;
}

int main(int count, char **paths)
{
    for (int i = 1; i < count; i++) {
        rtk_error error;
        if (!report(paths[i], &error)) {
            fprintf(stderr, "%s: %s\n", paths[i], error.message);
            return 1;
        }
    }
    return 0;
}
