#include "record/model/digest.h"

#include "record/model/hasher.h"

static bool size_digest(rtk_digest *digest, uint32_t table_count, uint32_t field_count,
                        rtk_error *error)
{
    if (!rtk_reserve(digest->allocator, &digest->rows, &digest->row_capacity, table_count,
                     sizeof *digest->rows) ||
        !rtk_reserve(digest->allocator, &digest->fields, &digest->field_capacity, field_count,
                     sizeof *digest->fields)) {
        return RTK_FAIL_MEMORY(error);
    }
    for (uint32_t i = digest->table_count; i < table_count; i++) {
        digest->rows[i] = 0;
    }
    for (uint32_t i = digest->field_count; i < field_count; i++) {
        digest->fields[i] = 0;
    }
    digest->table_count = table_count;
    digest->field_count = field_count;
    return true;
}

bool rtk_digest_extend(rtk_digest *digest, const rtk_schema *schema, uint32_t table_count,
                       rtk_error *error)
{
    const uint32_t field_count = table_count > 0 ? schema->tables[table_count - 1]->slot_end : 0;
    return size_digest(digest, table_count, field_count, error);
}

bool rtk_digest_reset(rtk_digest *digest, const rtk_schema *schema, uint32_t table_count,
                      rtk_error *error)
{
    digest->checksum = 0;
    memset(digest->sketch, 0, sizeof digest->sketch);
    digest->mask = UINT64_MAX;
    digest->trace_hash = 0;
    digest->trace_count = 0;
    digest->table_count = 0;
    digest->field_count = 0;
    return rtk_digest_extend(digest, schema, table_count, error);
}

bool rtk_digest_compute(rtk_digest *digest, const rtk_schema *schema, const rtk_state *state,
                        rtk_error *error)
{
    rtk_hasher hasher;
    rtk_hasher_init(&hasher, rtk_kernels_choose(true), digest);
    return rtk_hasher_state(&hasher, schema, state, error);
}

bool rtk_digest_copy(rtk_digest *digest, const rtk_digest *from, rtk_error *error)
{
    if (!size_digest(digest, from->table_count, from->field_count, error)) {
        return false;
    }
    digest->checksum = from->checksum;
    memcpy(digest->sketch, from->sketch, sizeof digest->sketch);
    digest->mask = from->mask;
    digest->trace_hash = from->trace_hash;
    digest->trace_count = from->trace_count;
    for (uint32_t i = 0; i < from->table_count; i++) {
        digest->rows[i] = from->rows[i];
    }
    for (uint32_t i = 0; i < from->field_count; i++) {
        digest->fields[i] = from->fields[i];
    }
    return true;
}

void rtk_digest_free(rtk_digest *digest)
{
    rtk_release(digest->allocator, digest->rows);
    rtk_release(digest->allocator, digest->fields);
    *digest = (rtk_digest){.allocator = digest->allocator};
}
