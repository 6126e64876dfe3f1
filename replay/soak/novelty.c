/* Nearly every frame of a new match has a new checksum, so that would prefer nothing. Instead a
 * frame is split into aspects: each field's hash, each table's number of rows, the number of
 * traces, and which fields have just changed together. An aspect stops counting once it has had
 * many values, which soon leaves those that seldom change: flags, stages and counts. */
#include "replay/soak/novelty.h"

#include "record/log/reader.h"

enum { MAX_VALUES = 64, EXACT_COUNTS = 8 };

typedef enum aspect_kind { FIELD, ROW_COUNT, CHANGED_FIELDS, TRACE_COUNT } aspect_kind;

typedef struct feature_search {
    const rtk_novelty *known;
    rtk_features *features;
    rtk_number_map listed;
    rtk_number_map counts; /* of the values listed, by aspect */
    rtk_digest previous;
    uint32_t frame;
    bool failed;
} feature_search;

bool rtk_aspect_is_telling(const rtk_aspect *aspect)
{
    return aspect->value_count < MAX_VALUES;
}

static void offer(feature_search *search, aspect_kind kind, uint64_t name, uint64_t value)
{
    const rtk_novelty *known = search->known;
    const uint64_t aspect = rtk_mix(name, kind);
    const uint32_t number = rtk_number_map_get(&known->by_aspect, aspect);
    const uint64_t key = rtk_mix(aspect, value);
    if ((number > 0 && !rtk_aspect_is_telling(&known->aspects.items[number - 1])) ||
        rtk_number_map_get(&known->seen, key) != 0) {
        return;
    }
    uint32_t *count = rtk_number_map_at(&search->counts, aspect);
    if (*count < MAX_VALUES && rtk_number_map_add(&search->listed, key)) {
        ++*count;
        search->failed |=
            !RTK_LIST_ADD(&search->features->list, (rtk_feature){aspect, value, search->frame});
    }
}

/* Larger counts are alike if their highest three bits are. */
static uint64_t rounded(uint64_t count)
{
    uint32_t shift = 0;
    while (count >> shift >= EXACT_COUNTS) {
        shift++;
    }
    return count >> shift << shift;
}

static void offer_table(feature_search *search, const rtk_table *table, const rtk_digest *digest)
{
    uint64_t changed = 0;
    for (uint32_t i = 0; i < table->field_count; i++) {
        const rtk_field *field = &table->fields[i];
        const uint64_t hash = rtk_digest_field(digest, field);
        if (hash != rtk_digest_field(&search->previous, field)) {
            changed += field->name_hash;
            offer(search, FIELD, rtk_mix(table->name_hash, field->name_hash), hash);
        }
    }
    if (changed != 0) {
        offer(search, CHANGED_FIELDS, table->name_hash, changed);
    }
    if (rtk_digest_rows(digest, table) != rtk_digest_rows(&search->previous, table)) {
        offer(search, ROW_COUNT, table->name_hash, rounded(rtk_digest_rows(digest, table)));
    }
}

static bool offer_frame(feature_search *search, const rtk_schema *schema, const rtk_digest *digest,
                        rtk_error *error)
{
    for (uint32_t i = 0; i < schema->table_count; i++) {
        if ((schema->tables[i]->flags & RETICK_STATE) != 0) {
            offer_table(search, schema->tables[i], digest);
        }
    }
    if (digest->trace_count != search->previous.trace_count) {
        offer(search, TRACE_COUNT, 0, rounded(digest->trace_count));
    }
    return rtk_digest_copy(&search->previous, digest, error);
}

bool rtk_novelty_find(const rtk_novelty *known, const char *log, rtk_features *features,
                      rtk_error *error)
{
    feature_search search = {.known = known, .features = features};
    rtk_log *opened = rtk_log_open(log, error);
    rtk_found found = opened != NULL ? RTK_FOUND : RTK_FAILED;
    rtk_frame frame;
    while (found == RTK_FOUND && (found = rtk_log_next(opened, &frame, error)) == RTK_FOUND) {
        search.frame++;
        if (frame.digest != NULL &&
            !offer_frame(&search, rtk_log_schema(opened), frame.digest, error)) {
            found = RTK_FAILED;
        }
    }
    const bool lacks_memory = search.failed || search.listed.failed || search.counts.failed;
    rtk_number_map_free(&search.listed);
    rtk_number_map_free(&search.counts);
    rtk_digest_free(&search.previous);
    rtk_log_close(opened);
    return found == RTK_NONE && (!lacks_memory || RTK_FAIL_MEMORY(error));
}

rtk_found rtk_novelty_add(rtk_novelty *known, const rtk_features *features, uint32_t finder)
{
    rtk_found found = RTK_NONE;
    for (size_t i = 0; i < features->list.count; i++) {
        const rtk_feature *feature = &features->list.items[i];
        uint32_t *number = rtk_number_map_at(&known->by_aspect, feature->aspect);
        if (*number == 0) {
            if (!RTK_LIST_ADD(&known->aspects, (rtk_aspect){0})) {
                return RTK_FAILED;
            }
            *number = (uint32_t)known->aspects.count;
        }
        rtk_aspect *aspect = &known->aspects.items[*number - 1];
        if (rtk_aspect_is_telling(aspect) &&
            rtk_number_map_add(&known->seen, rtk_mix(feature->aspect, feature->value))) {
            *aspect = (rtk_aspect){aspect->value_count + 1, finder, feature->frame};
            found = RTK_FOUND;
        }
    }
    return known->by_aspect.failed || known->seen.failed ? RTK_FAILED : found;
}

void rtk_novelty_free(rtk_novelty *known)
{
    rtk_release(NULL, known->aspects.items);
    rtk_number_map_free(&known->by_aspect);
    rtk_number_map_free(&known->seen);
}
