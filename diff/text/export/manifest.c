/* The manifest's own tables and lists of frames, and its encoding. */
#include "diff/text/export/manifest.h"

#include "diff/text/export/cells.h"
#include "support/text/escape.h"

#include <inttypes.h>
#include <stdlib.h>

static bool add_extras(rtk_schema *extras, rtk_error *error)
{
    static const rtk_field trace[] = {{.name = "label", .type = RETICK_STRING},
                                      {.name = "value", .type = RETICK_I64},
                                      {.name = "phase", .type = RETICK_STRING},
                                      {.name = "file", .type = RETICK_STRING},
                                      {.name = "line", .type = RETICK_I32}};
    static const rtk_field checksum[] = {{.name = "checksum", .type = RETICK_BLOB},
                                         {.name = "digest", .type = RETICK_BLOB}};
    static const rtk_field snapshot[] = {{.name = "late_join", .type = RETICK_BOOL},
                                         {.name = "traces", .type = RETICK_BLOB},
                                         {.name = "bytes", .type = RETICK_BLOB}};
    static const rtk_field frame[] = {{.name = "dumped", .type = RETICK_BOOL}};
    return rtk_schema_add(extras, "_trace", RETICK_STATE, trace, RETICK_COUNT(trace), error) !=
               NULL &&
           rtk_schema_add(extras, "_checksum", RETICK_STATE, checksum, RETICK_COUNT(checksum),
                          error) != NULL &&
           rtk_schema_add(extras, "_snapshot", RETICK_STATE, snapshot, RETICK_COUNT(snapshot),
                          error) != NULL &&
           rtk_schema_add(extras, "_frame", RETICK_STATE, frame, RETICK_COUNT(frame), error) !=
               NULL;
}

rtk_manifest *rtk_manifest_open(rtk_error *error)
{
    rtk_manifest *manifest = calloc(1, sizeof *manifest);
    if ((manifest == NULL && !RTK_FAIL_MEMORY(error)) || !add_extras(&manifest->extras, error)) {
        rtk_manifest_close(manifest);
        return NULL;
    }
    manifest->final_through = RTK_NO_FRAME;
    manifest->unfinished = RTK_NO_FRAME;
    return manifest;
}

void rtk_manifest_close(rtk_manifest *manifest)
{
    if (manifest != NULL) {
        rtk_schema_free(&manifest->schema);
        rtk_schema_free(&manifest->extras);
    }
    free(manifest);
}

void rtk_frame_runs_add(rtk_frame_runs *runs, int64_t frame)
{
    rtk_frame_run *last = runs->count > 0 ? &runs->runs[runs->count - 1] : NULL;
    const bool extends =
        last != NULL && (last->first == last->last || frame - last->last == last->step);
    if (runs->overflowed || ++runs->total > RTK_MAX_LISTED_FRAMES ||
        (!extends && runs->count == RTK_MAX_FRAME_RUNS)) {
        runs->overflowed = true;
        runs->count = 0;
    } else if (extends) {
        last->step = frame - last->last;
        last->last = frame;
    } else {
        runs->runs[runs->count++] = (rtk_frame_run){frame, frame, 1};
    }
}

int64_t rtk_frame_runs_next(const rtk_frame_runs *runs, int64_t frame)
{
    size_t low = 0;
    for (size_t high = runs->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (runs->runs[middle].last <= frame) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low == runs->count) {
        return RTK_NO_FRAME;
    }
    const rtk_frame_run *run = &runs->runs[low];
    return frame < run->first ? run->first : frame + run->step - (frame - run->first) % run->step;
}

static void put_text(rtk_buffer *out, const char *key, const char *text)
{
    if (text != NULL && text[0] != 0) {
        rtk_put_format(out, ",\"%s\":", key);
        rtk_format_text(out, rtk_span_of(text), RTK_EXPORT_JSONL, true);
    }
}

static void put_integer(rtk_buffer *out, const char *key, int64_t value, int64_t usual)
{
    if (value != usual) {
        rtk_put_format(out, ",\"%s\":", key);
        rtk_format_integer(out, value, RTK_EXPORT_JSONL);
    }
}

static void put_runs(rtk_buffer *out, const char *key, const rtk_frame_runs *runs)
{
    rtk_put_format(out, ",\"%s\":[", key);
    for (size_t i = 0; i < runs->count; i++) {
        const int64_t run[] = {runs->runs[i].first, runs->runs[i].last, runs->runs[i].step};
        rtk_put_string(out, i > 0 ? "," : "");
        for (size_t j = 0; j < RETICK_COUNT(run); j++) {
            rtk_put_string(out, j > 0 ? "," : "[");
            rtk_format_integer(out, run[j], RTK_EXPORT_JSONL);
        }
        rtk_put_string(out, "]");
    }
    rtk_put_string(out, "]");
}

static void put_field(rtk_buffer *out, const rtk_field *field)
{
    rtk_put_format(out, "{\"type\":\"%s\"", rtk_type_name(field->type));
    put_text(out, "name", field->name);
    put_integer(out, "flags", field->flags, 0);
    put_integer(out, "fraction_bits", field->type == RETICK_FIX16 ? 0 : field->fraction_bits, 0);
    for (uint32_t i = 0; i < field->name_count; i++) {
        rtk_put_format(out, "%s[%" PRId32 ",", i > 0 ? "," : ",\"names\":[", field->names[i].value);
        rtk_format_text(out, rtk_span_of(field->names[i].name), RTK_EXPORT_JSONL, true);
        rtk_put_string(out, i + 1 < field->name_count ? "]" : "]]");
    }
    rtk_put_string(out, "}");
}

static void put_tables(rtk_buffer *out, const rtk_schema *schema)
{
    rtk_put_string(out, ",\"tables\":[");
    for (uint32_t i = 0; i < schema->table_count; i++) {
        const rtk_table *table = schema->tables[i];
        rtk_put_format(out, "%s{\"flags\":%" PRIu32, i > 0 ? "," : "", table->flags);
        put_text(out, "name", table->name);
        for (uint32_t j = 0; j < table->field_count; j++) {
            rtk_put_string(out, j > 0 ? "," : ",\"fields\":[");
            put_field(out, &table->fields[j]);
        }
        rtk_put_string(out, "]}");
    }
    rtk_put_string(out, "]");
}

static void put_header(rtk_buffer *out, const rtk_header *header)
{
    put_text(out, "program", header->program);
    put_text(out, "build", header->build);
    put_text(out, "match", header->match);
    put_text(out, "peer", header->peer);
    put_text(out, "platform", header->platform);
    put_text(out, "compiler", header->compiler);
    put_text(out, "float_mode", header->float_mode);
    put_text(out, "library", header->library);
    put_text(out, "level", rtk_level_name(header->level));
    put_integer(out, "every", header->every, 1);
    put_integer(out, "max_rollback", header->max_rollback, 1);
    put_integer(out, "full_hashes", header->full_hashes, 0);
    put_integer(out, "can_capture", header->can_capture, 0);
    put_integer(out, "can_restore", header->can_restore, 0);
    put_integer(out, "replayed", header->replayed, 0);
}

bool rtk_manifest_encode(const rtk_manifest *manifest, rtk_buffer *out, rtk_error *error)
{
    rtk_put_string(out, "{\"version\":1");
    put_runs(out, "frames", &manifest->frames);
    put_runs(out, "dumps", &manifest->dumps);
    put_header(out, &manifest->header);
    put_integer(out, "ending", manifest->ending, RTK_ENDING_CLOSED);
    put_integer(out, "failure", manifest->failure.code, RETICK_OK);
    put_text(out, "failure_message", manifest->failure.message);
    put_integer(out, "final_through", manifest->final_through, RTK_NO_FRAME);
    put_integer(out, "unfinished", manifest->unfinished, RTK_NO_FRAME);
    put_integer(out, "partial", manifest->is_partial, 0);
    put_integer(out, "without_traces", manifest->without_traces, 0);
    put_text(out, "frame_column", manifest->frame_column);
    put_text(out, "table_column", manifest->table_column);
    put_text(out, "call_column", manifest->call_column);
    for (size_t i = 0; i < manifest->note_count; i++) {
        const rtk_note *note = &manifest->notes[i];
        rtk_put_string(out, i > 0 ? ",{\"bytes\":\"" : ",\"notes\":[{\"bytes\":\"");
        rtk_format_hex(out, note->bytes);
        rtk_put_string(out, "\"");
        put_text(out, "kind", note->kind);
        put_integer(out, "frame", note->frame, RTK_NO_FRAME);
        rtk_put_string(out, i + 1 < manifest->note_count ? "}" : "}]");
    }
    put_tables(out, &manifest->schema);
    rtk_put_string(out, "}");
    return !out->failed || RTK_FAIL_MEMORY(error);
}
