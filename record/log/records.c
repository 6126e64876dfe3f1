#include "record/log/records.h"

enum {
    HEADER_FULL_HASHES = 1,
    HEADER_CAN_CAPTURE = 2,
    HEADER_CAN_RESTORE = 4,
    HEADER_REPLAYED = 8
};

const char *rtk_level_name(retick_level level)
{
    if (level == RETICK_LEVEL_INPUTS) {
        return "inputs";
    }
    return level == RETICK_LEVEL_DUMPS ? "dumps" : "checksums";
}

retick_level rtk_level_from_name(const char *name)
{
    for (int level = RETICK_LEVEL_INPUTS; level <= RETICK_LEVEL_DUMPS; level++) {
        if (strcmp(name, rtk_level_name((retick_level)level)) == 0) {
            return (retick_level)level;
        }
    }
    return RETICK_LEVEL_DEFAULT;
}

static const char *const fact_words[RTK_FACTS][2] = {
    [RTK_FACT_BUILD_ID] = {"build_id", "Build id"},
    [RTK_FACT_CPU_VENDOR] = {"cpu_vendor", "CPU vendor"},
    [RTK_FACT_CPU_FEATURES] = {"cpu_features", "CPU flags"},
    [RTK_FACT_CPU_COUNT] = {"cpu_count", "CPUs"},
    [RTK_FACT_CPUS_ALLOWED] = {"cpus_allowed", "Usable CPUs"},
    [RTK_FACT_TIME_ZONE] = {"time_zone", "Time zone"},
    [RTK_FACT_LOCALE] = {"locale", "Locale"},
    [RTK_FACT_LIBRARIES] = {"libraries", "Libraries"}};

const char *rtk_fact_name(rtk_fact fact)
{
    return fact_words[fact][0];
}

const char *rtk_fact_label(rtk_fact fact)
{
    return fact_words[fact][1];
}

static bool is_path_to(const char *path, const char *name)
{
    const char *last = strrchr(path, '/');
    const char *backslash = strrchr(last != NULL ? last : path, '\\');
    last = backslash != NULL ? backslash : last;
    return last != NULL && strcmp(last + 1, name) == 0;
}

bool rtk_is_same_program(const char *one, const char *other)
{
    return strncmp(one, other, RTK_MAX_NAME) == 0 || is_path_to(one, other) ||
           is_path_to(other, one);
}

void rtk_header_encode(const rtk_header *header, rtk_buffer *out)
{
    const char *const texts[] = {header->program,    header->build,    header->match,
                                 header->peer,       header->platform, header->compiler,
                                 header->float_mode, header->library};
    for (size_t i = 0; i < RETICK_COUNT(texts); i++) {
        rtk_put_text(out, texts[i], RTK_MAX_NAME);
    }
    rtk_put_varint(out,
                   header->level != RETICK_LEVEL_DEFAULT ? header->level : RETICK_LEVEL_CHECKSUMS);
    rtk_put_varint(out, header->every > 0 ? header->every : 1);
    rtk_put_varint(out, header->max_rollback > 0 ? header->max_rollback : RTK_DEFAULT_ROLLBACK);
    rtk_put_varint(out, (header->full_hashes ? HEADER_FULL_HASHES : 0U) |
                            (header->can_capture ? HEADER_CAN_CAPTURE : 0U) |
                            (header->can_restore ? HEADER_CAN_RESTORE : 0U) |
                            (header->replayed ? HEADER_REPLAYED : 0U));
    size_t count = RTK_FACTS;
    while (count > 0 && rtk_text_size(header->facts[count - 1], 1) == 0) {
        count--;
    }
    if (count > 0) {
        rtk_put_varint(out, count);
    }
    for (size_t i = 0; i < count; i++) {
        rtk_put_text(out, header->facts[i], RTK_MAX_FACT);
    }
}

bool rtk_header_decode(rtk_header *header, rtk_span bytes)
{
    rtk_cursor cursor = rtk_cursor_over(bytes);
    const char **const texts[] = {&header->program,    &header->build,    &header->match,
                                  &header->peer,       &header->platform, &header->compiler,
                                  &header->float_mode, &header->library};
    for (size_t i = 0; i < RETICK_COUNT(texts); i++) {
        *texts[i] = rtk_get_text(&cursor, RTK_MAX_NAME);
    }
    header->level = (retick_level)rtk_get_count(&cursor, RETICK_LEVEL_DUMPS);
    header->every = rtk_get_count(&cursor, UINT32_MAX);
    header->max_rollback = rtk_get_count(&cursor, RTK_MAX_ROLLBACK);
    const uint64_t flags = rtk_get_varint(&cursor);
    header->full_hashes = (flags & HEADER_FULL_HASHES) != 0;
    header->can_capture = (flags & HEADER_CAN_CAPTURE) != 0;
    header->can_restore = (flags & HEADER_CAN_RESTORE) != 0;
    header->replayed = (flags & HEADER_REPLAYED) != 0;
    rtk_cursor rest = cursor; /* a header is sound whatever follows its flags */
    const uint64_t count = rtk_get_varint(&rest);
    for (size_t i = 0; i < RTK_FACTS; i++) {
        header->facts[i] = i < count ? rtk_get_text(&rest, RTK_MAX_FACT) : "";
    }
    return !cursor.failed && header->level != RETICK_LEVEL_DEFAULT && header->every > 0 &&
           header->max_rollback > 0;
}

void rtk_table_encode(const rtk_table *table, rtk_buffer *out)
{
    rtk_put_varint(out, table->index);
    rtk_put_text(out, table->name, RTK_MAX_NAME);
    rtk_put_varint(out, table->flags);
    rtk_put_varint(out, table->field_count);
    for (uint32_t i = 0; i < table->field_count; i++) {
        const rtk_field *field = &table->fields[i];
        rtk_put_text(out, field->name, RTK_MAX_NAME);
        rtk_put_varint(out, field->type);
        rtk_put_varint(out, field->flags);
        rtk_put_varint(out, field->fraction_bits);
        rtk_put_varint(out, field->name_count);
        for (uint32_t j = 0; j < field->name_count; j++) {
            rtk_put_signed(out, field->names[j].value);
            rtk_put_text(out, field->names[j].name, RTK_MAX_NAME);
        }
    }
}

static bool get_field(rtk_cursor *cursor, rtk_field *field, uint32_t *names_left,
                      rtk_arena *scratch)
{
    field->name = rtk_get_text(cursor, RTK_MAX_NAME);
    field->type = (retick_type)rtk_get_count(cursor, RETICK_BLOB);
    field->flags = rtk_get_count(cursor, UINT32_MAX);
    field->fraction_bits = rtk_get_count(cursor, UINT32_MAX);
    field->name_count = rtk_get_count(cursor, *names_left);
    *names_left -= field->name_count;
    retick_enum_name *names = rtk_arena_allocate(scratch, field->name_count * sizeof *names);
    for (uint32_t i = 0; names != NULL && i < field->name_count; i++) {
        names[i].value = (int32_t)rtk_get_signed(cursor);
        names[i].name = rtk_get_text(cursor, RTK_MAX_NAME);
    }
    field->names = names;
    return names != NULL;
}

bool rtk_table_decode(rtk_schema *schema, rtk_span bytes, rtk_error *error)
{
    rtk_cursor cursor = rtk_cursor_over(bytes);
    const uint64_t index = rtk_get_varint(&cursor);
    const char *name = rtk_get_text(&cursor, RTK_MAX_NAME);
    const uint32_t flags = rtk_get_count(&cursor, UINT32_MAX);
    const uint32_t count = rtk_get_count(&cursor, RTK_MAX_FIELDS);
    rtk_arena scratch = {.allocator = schema->arena.allocator};
    rtk_field *fields = rtk_arena_allocate(&scratch, count * sizeof *fields);
    bool ok = fields != NULL;
    uint32_t names_left = RTK_MAX_ENUM_NAMES;
    for (uint32_t i = 0; ok && i < count; i++) {
        ok = get_field(&cursor, &fields[i], &names_left, &scratch);
    }
    if (!ok) {
        (void)RTK_FAIL_MEMORY(error);
    } else if (cursor.failed || index != schema->table_count) {
        ok = RTK_FAIL(error, RETICK_ERROR_DAMAGED,
                      "damaged: the definition of table %u is missing, unreadable or past a limit",
                      (unsigned)schema->table_count + 1);
    } else if (rtk_schema_add(schema, name, flags, fields, count, error) == NULL) {
        error->code = error->code == RETICK_ERROR_MISUSE ? RETICK_ERROR_DAMAGED : error->code;
        ok = false;
    }
    rtk_arena_free(&scratch);
    return ok;
}

static void put_digest(const rtk_digest *digest, bool full, rtk_buffer *out)
{
    rtk_put_varint(out, digest->table_count);
    for (uint32_t i = 0; i < digest->table_count; i++) {
        rtk_put_varint(out, digest->rows[i]);
    }
    rtk_put_varint(out, digest->trace_count);
    rtk_put_u64(out, digest->checksum);
    for (uint32_t i = 0; i < RTK_SKETCH_SUMS; i++) {
        rtk_put_u64(out, digest->sketch[i]);
    }
    const size_t width = full ? sizeof(uint64_t) : 1;
    uint8_t *room = rtk_buffer_room(out, (digest->field_count + 1) * width);
    for (uint32_t i = 0; room != NULL && i <= digest->field_count; i++) {
        const uint64_t hash = i < digest->field_count ? digest->fields[i] : digest->trace_hash;
        if (full) {
            rtk_store64(room + i * width, hash);
        } else {
            room[i] = (uint8_t)hash;
        }
        out->size += width;
    }
}

void rtk_frame_encode(const rtk_frame *frame, bool full_hashes, rtk_buffer *out)
{
    const bool full = frame->digest != NULL && full_hashes && frame->digest->mask == UINT64_MAX;
    rtk_put_varint(out, (frame->unfinished ? RTK_FRAME_UNFINISHED : 0U) |
                            (frame->captured ? RTK_FRAME_CAPTURED : 0U) |
                            (frame->has_snapshot ? RTK_FRAME_SNAPSHOT : 0U) |
                            (frame->digest != NULL ? RTK_FRAME_DIGEST : 0U) |
                            (full ? RTK_FRAME_FULL_HASHES : 0U));
    rtk_put_span(out, frame->inputs);
    if (frame->digest != NULL) {
        put_digest(frame->digest, full, out);
    }
}

static bool get_digest(rtk_cursor *cursor, rtk_digest *digest, const rtk_schema *schema, bool full,
                       rtk_error *error)
{
    if (!rtk_digest_reset(digest, schema, rtk_get_count(cursor, schema->table_count), error)) {
        return false;
    }
    for (uint32_t i = 0; i < digest->table_count; i++) {
        digest->rows[i] = rtk_get_count(cursor, RTK_MAX_ROWS);
    }
    digest->trace_count = rtk_get_varint(cursor);
    digest->checksum = rtk_get_u64(cursor);
    for (uint32_t i = 0; i < RTK_SKETCH_SUMS; i++) {
        digest->sketch[i] = rtk_get_u64(cursor);
    }
    const size_t width = full ? sizeof(uint64_t) : 1;
    const uint8_t *hashes = rtk_get_bytes(cursor, (digest->field_count + 1) * width);
    digest->mask = full ? UINT64_MAX : UINT8_MAX;
    for (uint32_t i = 0; hashes != NULL && i <= digest->field_count; i++) {
        uint64_t *hash = i < digest->field_count ? &digest->fields[i] : &digest->trace_hash;
        *hash = full ? rtk_load64(hashes + i * width) : hashes[i];
    }
    return true;
}

bool rtk_frame_decode(rtk_frame *frame, rtk_digest *digest, const rtk_schema *schema, rtk_span body,
                      rtk_error *error)
{
    rtk_cursor cursor = rtk_cursor_over(body);
    const uint64_t flags = rtk_get_varint(&cursor);
    frame->unfinished = (flags & RTK_FRAME_UNFINISHED) != 0;
    frame->captured = (flags & RTK_FRAME_CAPTURED) != 0;
    frame->has_snapshot = (flags & RTK_FRAME_SNAPSHOT) != 0;
    frame->inputs = rtk_get_span(&cursor);
    frame->digest = (flags & RTK_FRAME_DIGEST) != 0 ? digest : NULL;
    if (frame->digest != NULL &&
        !get_digest(&cursor, digest, schema, (flags & RTK_FRAME_FULL_HASHES) != 0, error)) {
        return false;
    }
    return (!cursor.failed && frame->inputs.size <= RTK_MAX_INPUT_BYTES) ||
           RTK_FAIL(error, RETICK_ERROR_DAMAGED, "damaged: a frame does not fit the log's tables");
}
