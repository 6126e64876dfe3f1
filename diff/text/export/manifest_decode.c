/* Reads a manifest, which comes from a stranger like the rest of the file. */
#include "diff/text/export/manifest.h"

#include "diff/compare/options.h"
#include "diff/text/export/cells.h"
#include "support/text/json_memory.h"
#include "support/text/number.h"
#include "support/text/span.h"

#include <jansson.h>
#include <stdio.h>

/* It remembers a failure, so callers check once. */
typedef struct manifest_decoder {
    rtk_manifest *manifest;
    rtk_buffer scratch;
    const char *bad_key;
    bool out_of_memory;
} manifest_decoder;

static void *allocate(manifest_decoder *self, size_t count, size_t item_size)
{
    void *block = rtk_arena_allocate(&self->manifest->schema.arena, (count + 1) * item_size);
    self->out_of_memory |= block == NULL;
    return block;
}

static rtk_span to_bytes(manifest_decoder *self, const json_t *value, const char *key)
{
    rtk_span text = {(const uint8_t *)"", 0};
    if (json_is_string(value)) {
        text = (rtk_span){(const uint8_t *)json_string_value(value), json_string_length(value)};
    } else if (value != NULL) {
        self->bad_key = key;
    }
    text = rtk_parse_text(text, RTK_EXPORT_JSONL, &self->scratch);
    const char *copy = rtk_arena_copy(&self->manifest->schema.arena, text.data, text.size);
    self->out_of_memory |= copy == NULL || self->scratch.failed;
    return copy != NULL ? (rtk_span){(const uint8_t *)copy, text.size}
                        : (rtk_span){(const uint8_t *)"", 0};
}

static const char *get_text(manifest_decoder *self, const json_t *object, const char *key)
{
    return (const char *)to_bytes(self, json_object_get(object, key), key).data;
}

static int64_t to_integer(manifest_decoder *self, const json_t *value, const char *key,
                          int64_t least, int64_t most)
{
    int64_t integer = json_integer_value(value);
    bool is_integer = json_is_integer(value);
    if (json_is_string(value)) {
        const rtk_number number = rtk_number_parse(rtk_span_of(json_string_value(value)));
        is_integer = rtk_number_to_integer(&number, &integer);
    }
    if (!is_integer || integer < least || integer > most) {
        self->bad_key = key;
        return least;
    }
    return integer;
}

/* `least` is also the value of a key that is left out. */
static int64_t get_integer(manifest_decoder *self, const json_t *object, const char *key,
                           int64_t least, int64_t most)
{
    const json_t *value = json_object_get(object, key);
    return value != NULL ? to_integer(self, value, key, least, most) : least;
}

static void get_runs(manifest_decoder *self, const json_t *root, const char *key,
                     rtk_frame_runs *runs)
{
    const json_t *list = json_object_get(root, key);
    for (size_t i = 0; i < json_array_size(list) && self->bad_key == NULL; i++) {
        const json_t *item = json_array_get(list, i);
        const int64_t after = i > 0 ? runs->runs[i - 1].last + 1 : -RTK_MAX_FRAME;
        rtk_frame_run run = {
            .first = to_integer(self, json_array_get(item, 0), key, after, RTK_MAX_FRAME)};
        run.last = to_integer(self, json_array_get(item, 1), key, run.first, RTK_MAX_FRAME);
        run.step = to_integer(self, json_array_get(item, 2), key, 1, RTK_MAX_FRAME * 2);
        run.last -= (run.last - run.first) % run.step;
        runs->total += (uint64_t)((run.last - run.first) / run.step) + 1;
        if (i == RTK_MAX_FRAME_RUNS || runs->total > RTK_MAX_LISTED_FRAMES) {
            self->bad_key = key;
            return;
        }
        runs->runs[runs->count++] = run;
    }
}

static rtk_field to_field(manifest_decoder *self, const json_t *object)
{
    const char *type = get_text(self, object, "type");
    const json_t *list = json_object_get(object, "names");
    rtk_field field = {.name = get_text(self, object, "name"),
                       .flags = (uint32_t)get_integer(self, object, "flags", 0, UINT32_MAX),
                       .fraction_bits =
                           (uint32_t)get_integer(self, object, "fraction_bits", 0, UINT32_MAX)};
    for (int known = RETICK_I8; known <= RETICK_BLOB; known++) {
        field.type =
            strcmp(rtk_type_name((retick_type)known), type) == 0 ? (retick_type)known : field.type;
    }
    retick_enum_name *names = allocate(self, json_array_size(list), sizeof *names);
    for (size_t i = 0; names != NULL && i < json_array_size(list); i++) {
        const json_t *pair = json_array_get(list, i);
        names[i].value =
            (int32_t)to_integer(self, json_array_get(pair, 0), "names", INT32_MIN, INT32_MAX);
        names[i].name = (const char *)to_bytes(self, json_array_get(pair, 1), "names").data;
        field.name_count++;
    }
    field.names = names;
    return field;
}

static bool add_table(manifest_decoder *self, const json_t *object, bool add_lines,
                      rtk_error *error)
{
    const json_t *list = json_object_get(object, "fields");
    const uint32_t flags = (uint32_t)get_integer(self, object, "flags", 0, UINT32_MAX);
    size_t count = json_array_size(list);
    if (count > RTK_MAX_FIELDS) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT, "more than %d fields in a table",
                        RTK_MAX_FIELDS);
    }
    rtk_field *fields = allocate(self, count, sizeof *fields);
    if (fields == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    for (size_t i = 0; i < count; i++) {
        fields[i] = to_field(self, json_array_get(list, i));
        add_lines = add_lines && strcmp(fields[i].name, RTK_LINE_FIELD) != 0;
    }
    if (add_lines && (flags & RETICK_STATE) != 0 && count < RTK_MAX_FIELDS) {
        fields[count++] =
            (rtk_field){.name = RTK_LINE_FIELD, .type = RETICK_I64, .flags = RETICK_COSMETIC};
    }
    return rtk_schema_add(&self->manifest->schema, get_text(self, object, "name"), flags, fields,
                          count, error) != NULL;
}

static rtk_header get_header(manifest_decoder *self, const json_t *root)
{
    const rtk_header header = {
        .program = get_text(self, root, "program"),
        .build = get_text(self, root, "build"),
        .match = get_text(self, root, "match"),
        .peer = get_text(self, root, "peer"),
        .platform = get_text(self, root, "platform"),
        .compiler = get_text(self, root, "compiler"),
        .float_mode = get_text(self, root, "float_mode"),
        .library = get_text(self, root, "library"),
        .level = rtk_level_from_name(get_text(self, root, "level")),
        .every = (uint32_t)get_integer(self, root, "every", 1, UINT32_MAX),
        .max_rollback = (uint32_t)get_integer(self, root, "max_rollback", 1, RTK_MAX_ROLLBACK),
        .full_hashes = get_integer(self, root, "full_hashes", 0, 1) != 0,
        .can_capture = get_integer(self, root, "can_capture", 0, 1) != 0,
        .can_restore = get_integer(self, root, "can_restore", 0, 1) != 0,
        .replayed = get_integer(self, root, "replayed", 0, 1) != 0,
    };
    self->bad_key = header.level == RETICK_LEVEL_DEFAULT ? "level" : self->bad_key;
    return header;
}

static bool decode(manifest_decoder *self, const json_t *root, bool add_lines, rtk_error *error)
{
    rtk_manifest *manifest = self->manifest;
    const json_t *tables = json_object_get(root, "tables");
    const json_t *notes = json_object_get(root, "notes");
    if (get_integer(self, root, "version", 1, INT32_MAX) > 1) {
        return RTK_FAIL(error, RETICK_ERROR_TOO_NEW,
                        "it was exported by a later release of retick");
    }
    manifest->header = get_header(self, root);
    manifest->ending = (rtk_ending)get_integer(self, root, "ending", 0, RTK_ENDING_UNKNOWN);
    manifest->failure.code =
        (retick_result)get_integer(self, root, "failure", 0, RETICK_ERROR_REPLAY);
    snprintf(manifest->failure.message, sizeof manifest->failure.message, "%s",
             get_text(self, root, "failure_message"));
    manifest->final_through = get_integer(self, root, "final_through", RTK_NO_FRAME, RTK_MAX_FRAME);
    manifest->unfinished = get_integer(self, root, "unfinished", RTK_NO_FRAME, RTK_MAX_FRAME);
    manifest->is_partial = get_integer(self, root, "partial", 0, 1) != 0;
    manifest->without_traces = get_integer(self, root, "without_traces", 0, 1) != 0;
    manifest->frame_column = get_text(self, root, "frame_column");
    manifest->table_column = get_text(self, root, "table_column");
    manifest->call_column = get_text(self, root, "call_column");
    get_runs(self, root, "frames", &manifest->frames);
    get_runs(self, root, "dumps", &manifest->dumps);
    for (size_t i = 0; i < json_array_size(notes) && i < RTK_MAX_MANIFEST_NOTES; i++) {
        const json_t *note = json_array_get(notes, i);
        manifest->notes[manifest->note_count++] =
            (rtk_note){.kind = get_text(self, note, "kind"),
                       .frame = get_integer(self, note, "frame", RTK_NO_FRAME, RTK_MAX_FRAME),
                       .bytes = to_bytes(self, json_object_get(note, "bytes"), "bytes")};
    }
    for (size_t i = 0; i < json_array_size(tables); i++) {
        if (!add_table(self, json_array_get(tables, i), add_lines, error)) {
            return false;
        }
    }
    if (self->out_of_memory) {
        return RTK_FAIL_MEMORY(error);
    }
    return self->bad_key == NULL ||
           RTK_FAIL(error, RETICK_ERROR_DAMAGED, "\"%s\" has a bad value", self->bad_key);
}

bool rtk_manifest_decode(rtk_manifest *manifest, rtk_span json, bool add_lines, rtk_error *error)
{
    enum { LARGEST = 8 << 20 };
    json_error_t fault;
    if (json.size > LARGEST) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT, "it is over %d MiB", LARGEST >> 20);
    }
    const uint64_t refusals = rtk_json_refusals();
    json_t *root = json_loadb((const char *)json.data, json.size, 0, &fault);
    if (rtk_json_refusals() != refusals) {
        json_decref(root);
        return RTK_FAIL_MEMORY(error);
    }
    if (root == NULL) {
        return RTK_FAIL(error, RETICK_ERROR_DAMAGED, "%s", fault.text);
    }
    manifest_decoder self = {.manifest = manifest};
    const bool ok = decode(&self, root, add_lines, error);
    rtk_buffer_free(&self.scratch);
    json_decref(root);
    return ok;
}
