/* The files that verify writes: the logs of failures, and renewed baselines. */
#include "replay/verify/entry.h"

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

const char *rtk_entry_keep(const rtk_entry *entry, rtk_check *check, const char *log,
                           const char *name)
{
    const rtk_verify_options *options = entry->options;
    if (options->keep == NULL || rtk_file_size(log) == 0) {
        return NULL;
    }
    rtk_buffer path = {0};
    rtk_error error;
    rtk_put_format(&path, "%s/", options->keep);
    put_folder_name(&path, entry->result->name);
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

/* A baseline's inputs are all that cannot be made again, so a renewal must hold every one. */
static bool keeps_inputs(const rtk_entry *entry, const char *renewed, rtk_error *error)
{
    const char *name = entry->result->name;
    uint64_t before = 0;
    uint64_t after = 0;
    if (!rtk_count_input_rows((rtk_named_log){name, name}, RTK_MAX_FRAME, &before, error) ||
        !rtk_count_input_rows((rtk_named_log){renewed, "the new run"}, RTK_MAX_FRAME, &after,
                              error)) {
        return false;
    }
    return after >= before ||
           RTK_FAIL(error, RETICK_ERROR_REPLAY,
                    "the program asked for only %" PRIu64 " of the %" PRIu64
                    " inputs in %s, so an update would lose the rest; record a new baseline",
                    after, before, name);
}

static bool has_state(const char *renewed, const char *name, rtk_error *error)
{
    const rtk_named_log log = {renewed, "the new run"};
    const rtk_compare_options options = {.skip_spread = true};
    rtk_finding finding;
    const bool compared = rtk_named_logs_compare(log, log, &options, &finding, error);
    rtk_finding_free(&finding);
    if (!compared) {
        rtk_error_prefix(error, "%s would be no baseline", name);
    }
    return compared;
}

bool rtk_entry_update(rtk_entry *entry, rtk_error *error)
{
    rtk_verified_log *result = entry->result;
    const rtk_finding *finding = &result->checks[0].finding;
    if (finding->result == RTK_IDENTICAL && finding->omission_count == 0 &&
        entry->range.full_hashes && !entry->range.cut_short) {
        return true;
    }
    const char *renewed = rtk_entry_attempt(entry, 0, 0)->replay.run_log.text;
    return keeps_inputs(entry, renewed, error) && has_state(renewed, result->name, error) &&
           rtk_output_open(&result->update, result->name, RTK_OUTPUT_UPDATE, error) &&
           rtk_copy_log(renewed, result->update.temporary, error);
}
