/* Keeps the logs of failures. */
#include "replay/verify/baseline.h"

#include "support/os/output.h"
#include "support/text/escape.h"

#include <inttypes.h>

enum { MAX_FOLDER_NAME = 200 };

/* The log's path as one harmless name. Paths that would spell alike are told apart by a hash. */
static void put_folder_name(rtk_buffer *out, const char *path)
{
    const uint32_t fnv_prime = 16777619U;
    uint32_t hash = 2166136261U;
    for (const char *at = path; *at != '\0'; at++) {
        hash = (hash ^ (uint8_t)*at) * fnv_prime;
    }
    const char *name = rtk_base_name(path);
    const char *extension = strrchr(name, '.');
    const size_t size = extension != NULL ? (size_t)(extension - name) : strlen(name);
    for (size_t i = 0; i < size && i < MAX_FOLDER_NAME; i++) {
        const char letter = name[i];
        const bool plain = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
                           (letter >= '0' && letter <= '9') || letter == '-';
        rtk_put_u8(out, (uint8_t)(plain ? letter : '_'));
    }
    rtk_put_format(out, "-%08" PRIx32, hash);
}

const char *rtk_baseline_keep(const rtk_baseline *baseline, rtk_check *check, const char *log,
                              const char *name)
{
    const rtk_verify_options *options = baseline->options;
    if (options->keep == NULL || rtk_file_size(log) == 0) {
        return NULL;
    }
    rtk_buffer path = {0};
    rtk_error error;
    rtk_put_format(&path, "%s/", options->keep);
    put_folder_name(&path, baseline->result->name);
    bool kept = rtk_folder_make(rtk_buffer_string(&path), &error);
    rtk_put_format(&path, "/%s.rtk", name);
    kept = kept && rtk_keep_log(log, rtk_buffer_string(&path), &error);
    if (!kept) {
        rtk_finding_warn(&check->finding, "a log of this failure was not kept: %s", error.message);
    }
    const char *copy = kept ? rtk_finding_copy(&check->finding, rtk_buffer_string(&path)) : NULL;
    rtk_buffer_free(&path);
    return copy;
}
