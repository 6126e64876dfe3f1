/* Reads each file once to see what it is, and groups the sound ones by match. */
#include "diff/triage/triage.h"

#include "diff/compare/rename.h"
#include "record/model/inputs.h"
#include "record/report/stats.h"
#include "support/text/escape.h"

#include <inttypes.h>
#include <stdlib.h>

#define UNNAMED "unknown"

static void skip(rtk_triage *triage, const char *path, const char *reason)
{
    const size_t length = strlen(path);
    if (strncmp(reason, path, length) == 0 && strncmp(reason + length, ": ", 2) == 0) {
        reason += length + 2;
    }
    triage->skipped[triage->skipped_count++] =
        (rtk_skipped){path, rtk_finding_copy(&triage->store, reason)};
}

static const char *keep_id(rtk_triage *triage, const char *id)
{
    return *id != '\0' ? rtk_finding_copy(&triage->store, id) : UNNAMED;
}

static const char *folder_of(rtk_triage *triage, const char *path)
{
    const int length = (int)(rtk_base_name(path) - path);
    return length > 0 ? rtk_finding_format(&triage->store, "%.*s", length, path) : "./";
}

/* Such a log may still show a desync, but never that there was none. */
static const char *flaw_of(rtk_triage *triage, const rtk_log_info *info, const rtk_log_stats *stats)
{
    if (stats->is_damaged) {
        return rtk_finding_copy(&triage->store, stats->damage.message);
    }
    if (info->ending == RTK_ENDING_FAILED) {
        return rtk_finding_format(&triage->store, "its recorder failed: %s", info->failure_message);
    }
    return stats->checksums > 0 ? NULL : "it has no checksums";
}

static const char *last_orders_of(rtk_triage *triage, rtk_log *log)
{
    rtk_error ignored;
    rtk_frame frame;
    rtk_inputs inputs = {0};
    rtk_buffer text = {0};
    rtk_log_seek(log, rtk_log_describe(log)->last_frame);
    const bool is_read = rtk_log_next(log, &frame, &ignored) == RTK_FOUND && frame.unfinished &&
                         rtk_inputs_decode(&inputs, rtk_log_schema(log), frame.inputs, &ignored);
    if (is_read && inputs.call_count > 0) {
        const rtk_table *table = inputs.calls[inputs.call_count - 1].table;
        const rtk_rows *rows = rtk_tables_get(&inputs.tables, table);
        rtk_put_string(&text, table->name);
        for (const rtk_field *field = table->fields; field < table->fields + table->field_count;
             field++) {
            if (field->name_count > 0) {
                rtk_put_format(&text, " %" PRIu64, rtk_rows_bits(rows, rows->count - 1, field));
            }
        }
    }
    const char *orders = rtk_finding_copy(&triage->store, rtk_buffer_string(&text));
    rtk_buffer_free(&text);
    rtk_inputs_free(&inputs);
    return orders;
}

static void add_peer(rtk_triage *triage, const rtk_opened_log *opened, const rtk_log_stats *stats)
{
    const rtk_log_info *info = rtk_log_describe(opened->log);
    const rtk_header *header = &info->header;
    const int64_t last_final =
        info->final_through < info->last_frame ? info->final_through : info->last_frame;
    const bool has_id = *header->peer != '\0';
    rtk_peer *peer = &triage->peers[triage->peer_count++];
    *peer = (rtk_peer){
        .size = info->size,
        .path = opened->name,
        .program = opened->is_text ? UNNAMED : keep_id(triage, header->program),
        .match = opened->is_text ? folder_of(triage, opened->name) : keep_id(triage, header->match),
        .name = has_id ? keep_id(triage, header->peer) : rtk_base_name(opened->name),
        .build = keep_id(triage, header->build),
        .platform = opened->is_text ? UNNAMED : keep_id(triage, header->platform),
        .first_frame = info->first_frame,
        .last_frame = info->last_frame,
        .last_final_frame = last_final,
        .noted_frame = stats->desync_frame,
        .checksums = stats->checksums,
        .every = header->every > 0 ? header->every : 1,
        .is_unbroken = stats->checksums > 0 &&
                       stats->frames == (uint64_t)(info->last_frame - info->first_frame + 1),
        .crashed = info->ending == RTK_ENDING_UNKNOWN,
        .flaw = flaw_of(triage, info, stats),
        .has_id = has_id,
        .is_text = opened->is_text};
    for (size_t i = 0; i < RTK_FACTS; i++) {
        peer->facts[i] = rtk_finding_copy(&triage->store, header->facts[i]);
    }
    peer->last_orders = peer->crashed ? last_orders_of(triage, opened->log) : "";
}

/* Adds the file as a peer, or says in `error` why not. */
static bool read_file(rtk_triage *triage, const char *path, const rtk_open_options *opening,
                      rtk_error *error)
{
    rtk_opened_log opened;
    rtk_log_stats stats;
    if (!rtk_opened_logs_open(&opened, &path, 1, opening, error)) {
        return false;
    }
    const bool ok = rtk_log_stats_read(opened.log, &(rtk_progress){0}, &stats, error) &&
                    (opened.is_text || *rtk_log_describe(opened.log)->header.match != '\0' ||
                     RTK_FAIL(error, RETICK_ERROR_MISUSE,
                              "it has no match id; set `match` in the game's retick_desc"));
    if (ok) {
        add_peer(triage, &opened, &stats);
    }
    rtk_opened_log_close(&opened);
    return ok;
}

/* Text dumps are looked for only where there is no log, so that a stray note among logs is not
 * taken for a peer. */
static bool read_files(rtk_triage *triage, const rtk_paths *paths,
                       const rtk_triage_options *options, rtk_error *error)
{
    rtk_open_options opening = options->opening;
    for (int pass = 0; pass < 2 && triage->peer_count == 0; pass++) {
        opening.logs_only = pass == 0;
        triage->skipped_count = 0;
        triage->unread_count = 0;
        for (size_t i = 0; i < paths->count; i++) {
            if (!rtk_progress_step(&options->progress, "reading logs", i, paths->count, error)) {
                return false;
            }
            if (!read_file(triage, paths->items[i], &opening, error)) {
                skip(triage, paths->items[i], error->message);
                triage->unread_count +=
                    error->code != RETICK_ERROR_FOREIGN || rtk_is_named_as_log(paths->items[i]);
            }
        }
    }
    return rtk_finding_check(&triage->store, error);
}

static int order_matches(const rtk_peer *one, const rtk_peer *other)
{
    const int order = strcmp(one->program, other->program);
    return order != 0 ? order : strcmp(one->match, other->match);
}

/* By match, then peer, and the sounder and fuller log of one peer first. */
static int order_peers(const void *left, const void *right)
{
    const rtk_peer *one = left;
    const rtk_peer *other = right;
    int order = order_matches(one, other);
    order = order != 0 ? order : strcmp(one->name, other->name);
    order = order != 0 ? order : (one->flaw != NULL) - (other->flaw != NULL);
    if (order == 0 && one->checksums != other->checksums) {
        order = one->checksums > other->checksums ? -1 : 1;
    }
    return order != 0 ? order : strcmp(one->path, other->path);
}

/* A peer that left and joined again has two logs, but of different frames. */
static bool is_duplicate(const rtk_peer *kept, const rtk_peer *peer)
{
    if (order_matches(kept, peer) != 0 || strcmp(kept->name, peer->name) != 0) {
        return false;
    }
    if (!kept->has_id || !peer->has_id) {
        return rtk_same_file(kept->path, peer->path);
    }
    return peer->last_frame == RTK_NO_FRAME ||
           (kept->first_frame <= peer->first_frame && peer->last_frame <= kept->last_frame);
}

static void group_peers(rtk_triage *triage)
{
    const size_t count = triage->peer_count;
    qsort(triage->peers, count, sizeof *triage->peers, order_peers);
    triage->peer_count = 0;
    for (size_t i = 0; i < count; i++) {
        const rtk_peer peer = triage->peers[i];
        rtk_peer *next = &triage->peers[triage->peer_count];
        if (triage->peer_count > 0 && is_duplicate(next - 1, &peer)) {
            skip(triage, peer.path,
                 rtk_finding_format(&triage->store, "a duplicate of %s: the same match and peer",
                                    next[-1].path));
            continue;
        }
        if (triage->peer_count == 0 || order_matches(next - 1, &peer) != 0) {
            triage->matches[triage->match_count++] =
                (rtk_played_match){.peers = next, .frame = RTK_NO_FRAME};
        }
        *next = peer;
        triage->peer_count++;
        triage->matches[triage->match_count - 1].peer_count++;
    }
}

static void count_logs(rtk_triage *triage, const rtk_paths *passed_over)
{
    for (size_t i = 0; i < triage->peer_count; i++) {
        const rtk_peer *peer = &triage->peers[i];
        if (peer->flaw != NULL) {
            skip(triage, peer->path, peer->flaw);
        }
        triage->log_count += peer->flaw == NULL;
        triage->unread_count += peer->flaw != NULL;
    }
    for (size_t i = 0; passed_over != NULL && i < passed_over->count; i++) {
        skip(triage, passed_over->items[i], "it is hidden, a pipe or a device, or reached twice");
    }
    triage->verdict = triage->unread_count > 0 ? RTK_VERDICT_INCONCLUSIVE : RTK_VERDICT_SAME;
}

/* A match that is uncompared as a whole is listed as that. */
static void skip_uncompared_peers(rtk_triage *triage, const rtk_played_match *match)
{
    for (size_t i = 0; match->outcome != RTK_MATCH_UNCOMPARED && i < match->peer_count; i++) {
        if (!match->peers[i].was_compared && match->peers[i].flaw == NULL) {
            skip(triage, match->peers[i].path, "it has no checksum in common with another peer");
        }
    }
}

bool rtk_triage_run(rtk_triage *triage, const rtk_paths *paths, const rtk_triage_options *options,
                    rtk_error *error)
{
    *triage = (rtk_triage){0};
    triage->peers = rtk_finding_allocate(&triage->store, paths->count, sizeof *triage->peers);
    triage->matches = rtk_finding_allocate(&triage->store, paths->count, sizeof *triage->matches);
    const size_t passed_over = options->passed_over != NULL ? options->passed_over->count : 0;
    triage->skipped =
        rtk_finding_allocate(&triage->store, paths->count + passed_over, sizeof *triage->skipped);
    if (!rtk_finding_check(&triage->store, error) ||
        !rtk_renames_check(&options->comparing, error) ||
        !read_files(triage, paths, options, error)) {
        return false;
    }
    group_peers(triage);
    count_logs(triage, options->passed_over);
    for (size_t i = 0; i < triage->match_count; i++) {
        if (!rtk_progress_step(&options->progress, "comparing matches", i, triage->match_count,
                               error) ||
            !rtk_triage_judge(triage, &triage->matches[i], options, error)) {
            return false;
        }
        skip_uncompared_peers(triage, &triage->matches[i]);
        if (triage->matches[i].verdict == RTK_VERDICT_INCONCLUSIVE) {
            triage->verdict = RTK_VERDICT_INCONCLUSIVE;
        }
    }
    if (!rtk_triage_count(triage, error)) {
        return false;
    }
    if (triage->rate.total == 0) {
        triage->verdict = RTK_VERDICT_INCONCLUSIVE;
    }
    return true;
}

void rtk_triage_free(rtk_triage *triage)
{
    rtk_finding_free(&triage->store);
    *triage = (rtk_triage){0};
}
