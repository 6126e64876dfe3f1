/* Reads the file from the start without trusting its index. Each chunk whose checksums hold is
 * copied as it is stored; past damage, the next sound header is searched for a byte at a time.
 * Chunks are numbered, so a gap in the numbers shows that some were lost. What depends on a lost
 * chunk is left out too: dumps up to the next keyframe, and every later frame of a rollback log. */
#include "record/report/repair.h"

#include "record/log/reader.h"
#include "record/log/writer.h"
#include "record/model/inputs.h"
#include "record/report/redact.h"

#include <stdio.h>

enum { GAME_NAMES = 4 }; /* in a header: those that the game chooses */

typedef struct repair {
    rtk_chunk_reader input;
    rtk_chunk_writer output;
    rtk_repair_options options;
    rtk_repair_report *report;
    rtk_schema schema;
    rtk_buffer raw;
    rtk_buffer rewritten;
    rtk_digest digest;
    rtk_inputs inputs;
    rtk_end end;
    char end_message[RTK_MESSAGE_SIZE];
    bool has_end; /* the next three come from it */
    uint64_t end_offset;
    int64_t last_frame;
    int64_t final_through;
    bool renumbered;
    bool has_header;
    bool has_setup;
    bool chunks_lost; /* since the last chunk of frames */
    bool stopped;     /* later frames cannot be trusted */
    bool has_dump;
    int64_t last_dump;
    uint32_t next_number;
} repair;

static bool copy_chunk(repair *work, const rtk_chunk *chunk, rtk_error *error)
{
    return rtk_chunk_writer_put_stored(&work->output, *chunk, rtk_buffer_span(&work->input.stored),
                                       error);
}

static uint64_t whole_size(const rtk_chunk *chunk)
{
    return (uint64_t)RTK_CHUNK_HEADER_SIZE + chunk->stored_size;
}

static bool fail_lost_table(const rtk_chunk *chunk, rtk_error *error)
{
    return rtk_fail_damaged(error, chunk->offset,
                            "it does not fit the log's tables; the definition of one may be lost");
}

/* Points the header's names at copies without folders. True if any had one. */
static bool redact_header(rtk_header *header, char copies[GAME_NAMES][RTK_MAX_NAME + 1])
{
    const char **const names[GAME_NAMES] = {&header->program, &header->build, &header->match,
                                            &header->peer};
    bool changed = false;
    for (size_t i = 0; i < GAME_NAMES; i++) {
        snprintf(copies[i], sizeof copies[i], "%s", *names[i]);
        changed |= rtk_remove_folders(copies[i]);
        *names[i] = copies[i];
    }
    return changed;
}

static bool take_header(repair *work, const rtk_chunk *chunk, rtk_error *error)
{
    rtk_header header;
    if (!rtk_chunk_reader_payload(&work->input, chunk, &work->raw, error)) {
        return false;
    }
    if (work->has_header || !rtk_header_decode(&header, rtk_buffer_span(&work->raw))) {
        return rtk_fail_damaged(error, chunk->offset, "the header is unreadable or out of place");
    }
    work->has_header = true;
    char names[GAME_NAMES][RTK_MAX_NAME + 1];
    work->report->had_paths = work->options.drop_paths && redact_header(&header, names);
    if (work->options.drop_digests) {
        header.level = RETICK_LEVEL_INPUTS;
    } else if (work->options.drop_dumps && header.level == RETICK_LEVEL_DUMPS) {
        header.level = RETICK_LEVEL_CHECKSUMS;
    } else if (!work->report->had_paths) {
        return copy_chunk(work, chunk, error);
    }
    work->rewritten.size = 0;
    rtk_header_encode(&header, &work->rewritten);
    return rtk_chunk_writer_put(&work->output, *chunk, &work->rewritten, error);
}

/* Reads every frame, since one that needs a lost table must not pass for whole. */
static bool copy_frames(repair *work, const rtk_chunk *chunk, rtk_error *error)
{
    if (!rtk_chunk_reader_payload(&work->input, chunk, &work->raw, error)) {
        return false;
    }
    rtk_cursor records = rtk_cursor_over(rtk_buffer_span(&work->raw));
    rtk_buffer body = {0};
    work->rewritten.size = 0;
    bool ok = true;
    while (ok && records.left > 0) {
        rtk_put_varint(&work->rewritten, rtk_get_varint(&records));
        rtk_put_varint(&work->rewritten, rtk_get_varint(&records));
        rtk_frame frame = {0};
        ok =
            rtk_frame_decode(&frame, &work->digest, &work->schema, rtk_get_span(&records), error) &&
            rtk_inputs_decode(&work->inputs, &work->schema, frame.inputs, error);
        frame.digest = NULL;
        frame.captured = false;
        body.size = 0;
        rtk_frame_encode(&frame, false, &body);
        rtk_put_span(&work->rewritten, rtk_buffer_span(&body));
    }
    work->rewritten.failed |= body.failed;
    rtk_buffer_free(&body);
    if (!ok) {
        return error->code == RETICK_ERROR_DAMAGED && fail_lost_table(chunk, error);
    }
    return work->options.drop_digests
               ? rtk_chunk_writer_put(&work->output, *chunk, &work->rewritten, error)
               : copy_chunk(work, chunk, error);
}

static bool take_setup(repair *work, const rtk_chunk *chunk, rtk_error *error)
{
    if (work->has_setup) {
        return rtk_fail_damaged(error, chunk->offset, "the set-up comes twice");
    }
    work->has_setup = true;
    if (!copy_chunk(work, chunk, error) ||
        !rtk_chunk_reader_payload(&work->input, chunk, &work->raw, error)) {
        return false;
    }
    rtk_cursor cursor = rtk_cursor_over(rtk_buffer_span(&work->raw));
    return rtk_inputs_decode(&work->inputs, &work->schema, rtk_get_span(&cursor), error) ||
           (error->code == RETICK_ERROR_DAMAGED && fail_lost_table(chunk, error));
}

static bool take_frames(repair *work, const rtk_chunk *chunk, rtk_error *error)
{
    const rtk_index *index = &work->output.index;
    rtk_repair_report *report = work->report;
    if (!work->has_setup && work->renumbered) {
        return rtk_fail_damaged(error, chunk->offset,
                                "the set-up before this is lost, so nothing could replay");
    }
    /* A lost chunk may have held a rollback, and then what was kept of those frames is stale. */
    work->stopped |= work->chunks_lost &&
                     (index->final_through != RTK_MAX_FRAME || chunk->mark != RTK_MAX_FRAME);
    if (work->stopped) {
        report->bytes_lost += whole_size(chunk);
        return true;
    }
    if (work->chunks_lost && chunk->first != index->last_frame + 1 &&
        (index->last_frame != RTK_NO_FRAME || chunk->first != 0)) {
        if (report->gap_count < RTK_MAX_GAPS) {
            report->gaps[report->gap_count].after = index->last_frame;
            report->gaps[report->gap_count].before = chunk->first;
        }
        report->gap_count++;
    }
    work->chunks_lost = false;
    return copy_frames(work, chunk, error);
}

static bool take_dumps(repair *work, const rtk_chunk *chunk, rtk_error *error)
{
    if (work->options.drop_dumps) {
        return true;
    }
    if ((chunk->flags & RTK_CHUNK_KEYFRAME) == 0 &&
        !(work->has_dump && chunk->mark == work->last_dump)) {
        work->report->dumps_lost++;
        work->report->bytes_lost += whole_size(chunk);
        return true;
    }
    work->has_dump = true;
    work->last_dump = chunk->last;
    return copy_chunk(work, chunk, error);
}

static bool take_ending(repair *work, const rtk_chunk *chunk, rtk_error *error)
{
    rtk_index index;
    rtk_index_init(&index, NULL);
    work->has_end = rtk_chunk_reader_payload(&work->input, chunk, &work->raw, error) &&
                    rtk_end_decode(&work->end, &index, rtk_buffer_span(&work->raw), error);
    if (work->has_end) {
        snprintf(work->end_message, sizeof work->end_message, "%s", work->end.message);
        work->report->had_paths |=
            work->options.drop_paths && rtk_remove_folders(work->end_message);
        work->end.message = work->end_message;
        work->final_through = index.final_through;
        work->last_frame = index.last_frame;
        work->end_offset = chunk->offset;
    }
    rtk_index_free(&index);
    return work->has_end;
}

/* A note, or an optional chunk of a later release. Paths are told by their look and not by the kind
 * of note, so that a new kind cannot leak one. A phase is the game's own state, and stays. */
static bool take_extra(repair *work, const rtk_chunk *chunk, rtk_error *error)
{
    if (!work->options.drop_paths) {
        return copy_chunk(work, chunk, error);
    }
    if (!rtk_chunk_reader_payload(&work->input, chunk, &work->raw, error)) {
        return false;
    }
    rtk_cursor cursor = rtk_cursor_over(rtk_buffer_span(&work->raw));
    const char *kind = chunk->name == RTK_CHUNK_NOTE ? rtk_get_text(&cursor, RTK_MAX_NAME) : "";
    const bool is_the_games =
        strcmp(kind, RTK_NOTE_PHASE) == 0 || strcmp(kind, RTK_NOTE_DESYNC) == 0;
    if (!is_the_games && rtk_may_hold_path(rtk_buffer_span(&work->raw))) {
        work->report->had_paths = true;
        return true;
    }
    return copy_chunk(work, chunk, error);
}

static bool take_chunk(repair *work, const rtk_chunk *chunk, rtk_error *error)
{
    if (!work->has_header && chunk->name != RTK_CHUNK_HEADER) {
        return rtk_fail_damaged(error, RTK_SIGNATURE_SIZE,
                                "the header is lost, and nothing can be read without it");
    }
    const rtk_index *index = &work->output.index;
    switch (chunk->name) {
    case RTK_CHUNK_HEADER:
        return take_header(work, chunk, error);
    case RTK_CHUNK_TABLE:
        return copy_chunk(work, chunk, error) &&
               rtk_chunk_reader_payload(&work->input, chunk, &work->raw, error) &&
               rtk_table_decode(&work->schema, rtk_buffer_span(&work->raw), error);
    case RTK_CHUNK_SETUP:
        return take_setup(work, chunk, error);
    case RTK_CHUNK_FRAMES:
        return take_frames(work, chunk, error);
    case RTK_CHUNK_DUMPS:
        return take_dumps(work, chunk, error);
    case RTK_CHUNK_SNAPSHOT: {
        const bool at_start =
            index->snapshots.count == 0 || chunk->first == index->snapshots.items[0].key;
        return (work->options.drop_snapshots && !at_start) || copy_chunk(work, chunk, error);
    }
    case RTK_CHUNK_END:
        return take_ending(work, chunk, error);
    default:
        return rtk_chunk_check_known(chunk, error) && take_extra(work, chunk, error);
    }
}

static void count_loss(repair *work, const rtk_chunk *chunk)
{
    work->report->dumps_lost += chunk->name == RTK_CHUNK_DUMPS;
    work->report->others_lost += chunk->name == RTK_CHUNK_SNAPSHOT || chunk->name == RTK_CHUNK_NOTE;
    work->chunks_lost |= chunk->name == RTK_CHUNK_FRAMES;
    work->report->bytes_lost += whole_size(chunk);
}

/* Takes each sound chunk, stepping over damage a byte at a time. `offset` ends where it stopped. */
static bool take_chunks(repair *work, uint64_t *offset, rtk_error *error)
{
    while (!work->has_end && work->input.size - *offset >= RTK_CHUNK_HEADER_SIZE) {
        uint8_t bytes[RTK_CHUNK_HEADER_SIZE];
        rtk_chunk chunk;
        if (!rtk_chunk_reader_read(&work->input, *offset, bytes, sizeof bytes, error)) {
            return false;
        }
        /* A header with an earlier number is inside another chunk's payload, or a repeat. */
        if (!rtk_chunk_load(&chunk, bytes) || chunk.number - work->next_number > INT32_MAX ||
            rtk_chunk_reader_any(&work->input, *offset, &chunk, error) != RTK_FOUND) {
            work->report->bytes_lost++;
            ++*offset;
            continue;
        }
        work->chunks_lost |= chunk.number != work->next_number;
        work->renumbered |= chunk.number != work->next_number;
        work->next_number = chunk.number + 1;
        *offset = rtk_chunk_after(&chunk).offset;
        if (rtk_chunk_reader_stored(&work->input, &chunk, error)) {
            if (!take_chunk(work, &chunk, error)) {
                return false;
            }
        } else if (error->code == RETICK_ERROR_DAMAGED && chunk.name != RTK_CHUNK_TABLE &&
                   chunk.name != RTK_CHUNK_SETUP) {
            count_loss(work, &chunk);
        } else {
            return false;
        }
    }
    return true;
}

static bool note_losses(repair *work, rtk_error *error)
{
    const rtk_repair_report *report = work->report;
    char text[256];
    snprintf(text, sizeof text, "%s; %llu bytes and %llu runs of frames were lost",
             report->was_cut_short ? "it had no end record" : "it was damaged",
             (unsigned long long)report->bytes_lost, (unsigned long long)report->gap_count);
    work->rewritten.size = 0;
    rtk_put_text(&work->rewritten, RTK_NOTE_REPAIRED, RTK_MAX_NAME);
    rtk_put_span(&work->rewritten, (rtk_span){(const uint8_t *)text, strlen(text)});
    const rtk_chunk chunk = {
        .name = RTK_CHUNK_NOTE, .flags = RTK_CHUNK_OPTIONAL, .first = RTK_NO_FRAME};
    return rtk_chunk_writer_put(&work->output, chunk, &work->rewritten, error);
}

static bool salvage(repair *work, rtk_error *error)
{
    /* A bad signature alone is mended, if a sound header follows it. */
    rtk_chunk first;
    rtk_error ignored;
    const bool signed_well = rtk_chunk_reader_check_signature(&work->input, error);
    if (!signed_well &&
        (error->code == RETICK_ERROR_TOO_NEW ||
         rtk_chunk_reader_any(&work->input, RTK_SIGNATURE_SIZE, &first, &ignored) != RTK_FOUND)) {
        return false;
    }
    uint64_t offset = RTK_SIGNATURE_SIZE;
    if (!take_chunks(work, &offset, error)) {
        return false;
    }
    if (!work->has_header) {
        return rtk_fail_damaged(error, RTK_SIGNATURE_SIZE,
                                "the header is lost, and nothing can be read without it");
    }
    rtk_repair_report *report = work->report;
    rtk_index *index = &work->output.index;
    const uint64_t left = work->input.size - offset;
    uint8_t trailer[RTK_TRAILER_SIZE];
    uint64_t end_offset = 0;
    const bool has_trailer =
        work->has_end && left >= sizeof trailer &&
        rtk_chunk_reader_read(&work->input, offset, trailer, sizeof trailer, &ignored) &&
        rtk_trailer_load(&end_offset, trailer) && end_offset == work->end_offset;
    report->bytes_lost += left - (has_trailer ? sizeof trailer : 0);
    report->was_cut_short = !work->has_end;
    report->was_whole = signed_well && has_trailer && report->bytes_lost == 0 && !work->renumbered;
    report->first_frame = index->first_frame;
    report->last_frame = index->last_frame;
    if (work->options.is_open && !work->has_end && !work->renumbered && !work->chunks_lost) {
        work->end = (rtk_end){RTK_ENDING_CLOSED, RETICK_OK, ""};
        return true;
    }
    if (work->has_end && !work->stopped && work->last_frame == index->last_frame &&
        (!work->chunks_lost || index->final_through == RTK_MAX_FRAME)) {
        index->final_through = work->final_through;
    } else {
        work->end = (rtk_end){RTK_ENDING_UNKNOWN, RETICK_OK, ""};
    }
    return report->was_whole || note_losses(work, error);
}

bool rtk_repair(rtk_source source, const char *name, rtk_sink sink,
                const rtk_repair_options *options, rtk_repair_report *report, rtk_error *error)
{
    *report = (rtk_repair_report){.first_frame = RTK_NO_FRAME, .last_frame = RTK_NO_FRAME};
    repair work = {.report = report};
    work.options = options != NULL ? *options : (rtk_repair_options){0};
    work.options.drop_dumps |= work.options.drop_digests;
    rtk_chunk_reader_open(&work.input, source, NULL);
    bool ok = rtk_chunk_writer_open(&work.output, sink, NULL, error) && salvage(&work, error);
    if (!ok && !work.output.broken) {
        rtk_error_prefix(error, "%s", name);
    }
    ok = rtk_chunk_writer_close(&work.output, ok ? &work.end : NULL, error) && ok;
    rtk_chunk_reader_close(&work.input);
    rtk_schema_free(&work.schema);
    rtk_buffer_free(&work.raw);
    rtk_buffer_free(&work.rewritten);
    rtk_digest_free(&work.digest);
    rtk_inputs_free(&work.inputs);
    return ok;
}
