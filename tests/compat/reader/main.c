/* A second reader of logs, written from docs/format.md alone as a test of that page. It shares no
 * code with record/, and must stay so. It holds the whole log in memory.
 *
 *     second-reader [--brief] LOG
 *
 * prints what the log holds, a line for each thing, and recomputes the digest of each dumped frame.
 * --brief leaves out rows, inputs and traces. The last line is the verdict. */
#include "chunks.h"
#include "digest.h"
#include "dumps.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { UNFINISHED = 1, CAPTURED = 2, HAS_SNAPSHOT = 4, HAS_DIGEST = 8, FULL_HASHES = 16 };
enum { SMALLEST_FRAME = 5, LABEL_SIZE = 32 };

typedef struct log_frame {
    int64_t number;
    int64_t serial;
    uint64_t flags;
    cursor inputs;
    cursor digest;
    int is_void;
} log_frame;

typedef struct reader {
    int brief;
    chunk_list list;
    log_schema schema;
    log_frame *frames; /* voided ones too, in the order of their serials */
    size_t frame_count;
    int64_t mark;
    int64_t last_dump;
    size_t digests_checked;
} reader;

static cursor read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    const long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    if (size < 0 || fseek(file, 0, SEEK_SET) != 0) {
        refuse("trouble", "cannot open the file");
    }
    uint8_t *bytes = allocate((uint64_t)size, 1);
    const size_t got = fread(bytes, 1, (size_t)size, file);
    fclose(file);
    return (cursor){bytes, got};
}

static void print_head(cursor payload)
{
    static const char *const texts[] = {"program",  "build",    "match",  "peer",
                                        "platform", "compiler", "floats", "library"};
    static const char *const numbers[] = {"level", "every", "rollback", "flags"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        printf("head %s=%s\n", texts[i], take_text(&payload));
    }
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        printf("head %s=%" PRIu64 "\n", numbers[i], take_varint(&payload));
    }
}

static void print_inputs(const reader *log, const char *when, cursor inputs)
{
    while (inputs.left > 0 && !log->brief) {
        const uint64_t index = take_varint(&inputs);
        const uint64_t ordinal = take_varint(&inputs);
        require(index < log->schema.count, "an input's table");
        const log_table *table = &log->schema.tables[index];
        for (uint64_t rows = take_varint(&inputs); rows > 0; rows--) {
            printf("input %s %s call=%" PRIu64, when, table->name, ordinal);
            for (const log_field *each = table->fields; each < table->fields + table->field_count;
                 each++) {
                if (each->is_text) {
                    print_text(each, take_span(&inputs));
                } else {
                    print_number(each, each->is_signed ? (uint64_t)take_signed(&inputs)
                                                       : take_varint(&inputs));
                }
            }
            printf("\n");
        }
    }
}

static void print_state(const reader *log, const log_schema *schema, const char *when,
                        cursor traces)
{
    if (log->brief) {
        return;
    }
    for (const log_table *table = schema->tables; table < schema->tables + schema->count; table++) {
        for (size_t row = 0; row < table->rows; row++) {
            printf("row %s %s", when, table->name);
            for (const log_field *each = table->fields; each < table->fields + table->field_count;
                 each++) {
                if (each->is_text) {
                    print_text(each, field_text(table, row, each));
                } else {
                    print_number(each, field_extended(table, row, each));
                }
            }
            printf("\n");
        }
    }
    while (traces.left > 0) {
        const trace next = take_trace(&traces);
        printf("trace %s %s=%" PRId64 " phase=%s at %s:%" PRIu64 "\n", when, next.label, next.value,
               next.phase, next.file, next.line);
    }
}

static void take_frames(reader *log, const log_chunk *chunk)
{
    for (size_t i = 0; i < log->frame_count; i++) {
        log->frames[i].is_void |= log->frames[i].number >= chunk->first;
    }
    log_frame next = {.number = chunk->first};
    for (cursor payload = chunk->payload; payload.left > 0;) {
        next.number = (int64_t)((uint64_t)next.number + take_varint(&payload));
        next.serial = (int64_t)((uint64_t)next.serial + take_varint(&payload));
        next.digest = take_span(&payload);
        next.flags = take_varint(&next.digest);
        next.inputs = take_span(&next.digest);
        require(log->frame_count == 0 || next.serial > log->frames[log->frame_count - 1].serial,
                "serials do not rise");
        log->frames[log->frame_count++] = next;
    }
    require(next.number == chunk->last, "a chunk's last frame");
    log->mark = chunk->mark;
}

static int compare_serial(const void *serial, const void *item)
{
    const int64_t other = ((const log_frame *)item)->serial;
    return (*(const int64_t *)serial > other) - (*(const int64_t *)serial < other);
}

/* Null for a frame that was voided before it was written, or that was cut off. */
static const log_frame *frame_with_serial(const reader *log, int64_t serial)
{
    return bsearch(&serial, log->frames, log->frame_count, sizeof *log->frames, compare_serial);
}

static void print_frame(const reader *log, const log_frame *frame)
{
    char when[LABEL_SIZE];
    snprintf(when, sizeof when, "%" PRId64, frame->number);
    printf("frame %s flags=%" PRIu64, when, frame->flags);
    if (frame->flags & HAS_DIGEST) {
        printf(" checksum=%016" PRIx64, stored_checksum(frame->digest));
    }
    printf("%s\n", frame->number > log->mark ? " predicted" : "");
    print_inputs(log, when, frame->inputs);
}

static void take_dumps(reader *log, const log_chunk *chunk)
{
    if (chunk->flags & CHUNK_KEYFRAME) {
        empty_tables(&log->schema);
    } else {
        require(chunk->mark == log->last_dump, "a dump starts from one that is missing");
    }
    log->last_dump = chunk->first;
    for (cursor payload = chunk->payload; payload.left > 0;) {
        log->last_dump = (int64_t)((uint64_t)log->last_dump + take_varint(&payload));
        const cursor traces = apply_dump(&log->schema, take(&payload, take_fixed(&payload, 4)));
        const log_frame *frame = frame_with_serial(log, log->last_dump);
        if (frame && (frame->flags & HAS_DIGEST)) {
            check_digest(&log->schema, traces, frame->digest, (frame->flags & FULL_HASHES) != 0);
            log->digests_checked++;
        }
        if (frame && !frame->is_void) {
            char when[LABEL_SIZE];
            snprintf(when, sizeof when, "%" PRId64, frame->number);
            printf("dump %s\n", when);
            print_state(log, &log->schema, when, traces);
        }
    }
    require(log->last_dump == chunk->last, "a chunk's last dump");
}

static void print_snapshot(const reader *log, const log_chunk *chunk)
{
    cursor payload = chunk->payload;
    size_t trace_count = 0;
    for (cursor traces = take_span(&payload); traces.left > 0; trace_count++) {
        take_trace(&traces);
    }
    const cursor saved = take_span(&payload);
    const log_frame *frame = frame_with_serial(log, chunk->last);
    if (frame && !frame->is_void) {
        require(frame->number == chunk->first && (frame->flags & HAS_SNAPSHOT),
                "a snapshot's frame");
        printf("snapshot %" PRId64 " traces=%zu size=%zu hash=%016" PRIx64 "%s\n", chunk->first,
               trace_count, saved.left, hash_bytes(saved.at, saved.left),
               chunk->flags & CHUNK_LATE_JOIN ? " late-join" : "");
    }
}

/* Call it after the last chunk of dumps, since a phase's dump overwrites the tables. */
static void print_note(reader *log, const log_chunk *chunk)
{
    cursor payload = chunk->payload;
    const char *kind = take_text(&payload);
    cursor body = take_span(&payload);
    printf("note %s frame=%" PRId64, kind, chunk->first);
    if (strcmp(kind, "desync") == 0) {
        printf(" peer=%" PRIu64, take_varint(&body));
        printf(" ours=%016" PRIx64, take_fixed(&body, 8));
        printf(" theirs=%016" PRIx64 "\n", take_fixed(&body, 8));
    } else if (strcmp(kind, "phase") == 0) {
        const char *phase = take_text(&body);
        printf(" phase=%s\n", phase);
        empty_tables(&log->schema);
        print_state(log, &log->schema, phase, apply_dump(&log->schema, body));
    } else {
        printf(" size=%zu\n", body.left);
    }
}

static void take_end(reader *log, cursor payload)
{
    printf("end ending=%" PRIu64, take_varint(&payload));
    printf(" result=%" PRIu64, take_varint(&payload));
    printf(" message=%s", take_text(&payload));
    printf(" first=%" PRId64, take_signed(&payload));
    printf(" last=%" PRId64, take_signed(&payload));
    log->mark = take_signed(&payload);
    printf(" voids=%" PRIu64 "\n", take_varint(&payload));
    check_index(&log->list, payload);
}

static void read_all_but_state(reader *log, const log_chunk *chunk)
{
    cursor payload = chunk->payload;
    if (is_named(chunk, "HEAD")) {
        print_head(payload);
    } else if (is_named(chunk, "TABL")) {
        define_table(&log->schema, payload);
    } else if (is_named(chunk, "SETU")) {
        print_inputs(log, "set-up", take_span(&payload));
    } else if (is_named(chunk, "FRAM")) {
        take_frames(log, chunk);
    } else if (is_named(chunk, "ENDS")) {
        take_end(log, payload);
    }
}

int main(int argc, char **argv)
{
    static reader log;
    log.brief = argc == 3 && strcmp(argv[1], "--brief") == 0;
    if (argc != 2 + log.brief) {
        refuse("usage", "second-reader [--brief] LOG");
    }
    log.list = split_into_chunks(read_file(argv[argc - 1]));
    const log_chunk *const end = log.list.chunks + log.list.count;
    uint64_t frame_bytes = 0;
    for (const log_chunk *each = log.list.chunks; each < end; each++) {
        frame_bytes += is_named(each, "FRAM") ? each->payload.left : 0;
    }
    log.frames = allocate(frame_bytes / SMALLEST_FRAME, sizeof *log.frames);

    /* Frames first: a later chunk may void them, and a dump may come before its frame. */
    for (const log_chunk *each = log.list.chunks; each < end; each++) {
        read_all_but_state(&log, each);
    }
    for (size_t i = 0; i < log.frame_count; i++) {
        if (!log.frames[i].is_void) {
            print_frame(&log, &log.frames[i]);
        }
    }
    for (const log_chunk *each = log.list.chunks; each < end; each++) {
        if (is_named(each, "DUMP")) {
            take_dumps(&log, each);
        } else if (is_named(each, "SNAP")) {
            print_snapshot(&log, each);
        }
    }
    for (const log_chunk *each = log.list.chunks; each < end; each++) {
        if (is_named(each, "NOTE")) {
            print_note(&log, each);
        }
    }
    print_encodings();
    printf("recomputed %zu digests\n", log.digests_checked);
    printf("%s\n", log.list.complete ? "complete" : "cut short");
    return 0;
}
