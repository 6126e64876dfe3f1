/* The table of texts of a world being baked. */
#include <stdlib.h>
#include <string.h>

#include "sim/core/random.h"
#include "sim/traders/baking_steps.h"

enum { FIRST_SLOTS = 1024, CONTINUATION_MASK = 0xc0, CONTINUATION = 0x80 };

static const char *text_at(const baking_texts *texts, uint32_t index)
{
    return (const char *)texts->bytes.bytes + texts->starts[index];
}

/* The slot that holds the text, or the empty one where it belongs. */
static uint32_t *slot_for(const baking_texts *texts, const char *text)
{
    const uint32_t mask = texts->slot_count - 1;
    uint32_t slot = (uint32_t)sim_seed_for(0, text) & mask;
    while (texts->slots[slot] != 0 && strcmp(text_at(texts, texts->slots[slot] - 1), text) != 0) {
        slot = (slot + 1) & mask;
    }
    return &texts->slots[slot];
}

static bool grow(baking_texts *texts)
{
    texts->slot_count = texts->slot_count == 0 ? FIRST_SLOTS : 2 * texts->slot_count;
    free(texts->slots);
    texts->slots = calloc(texts->slot_count, sizeof *texts->slots);
    uint32_t *starts = realloc(texts->starts, texts->slot_count / 2 * sizeof *starts);
    texts->starts = starts != NULL ? starts : texts->starts;
    if (texts->slots == NULL || starts == NULL) {
        return false;
    }
    for (uint32_t index = 0; index < texts->count; index++) {
        *slot_for(texts, text_at(texts, index)) = index + 1;
    }
    return true;
}

uint32_t baking_texts_add(baking_texts *texts, const char *text)
{
    if (texts->bytes.failed || (texts->count == texts->slot_count / 2 && !grow(texts))) {
        texts->bytes.failed = true;
        return 0;
    }
    char kept[BAKED_MAX_TEXT + 1];
    size_t length = strlen(text);
    if (length > BAKED_MAX_TEXT) {
        length = BAKED_MAX_TEXT;
        while (length > 0 && ((uint8_t)text[length] & CONTINUATION_MASK) == CONTINUATION) {
            length--;
        }
    }
    memcpy(kept, text, length);
    kept[length] = '\0';

    uint32_t *slot = slot_for(texts, kept);
    if (*slot == 0) {
        texts->starts[texts->count++] = (uint32_t)texts->bytes.size;
        sim_write_bytes(&texts->bytes, kept, length + 1);
        *slot = texts->count;
    }
    return *slot - 1;
}

bool baking_texts_finish(baking_texts *texts, baked_world *baked)
{
    const bool whole = !texts->bytes.failed;
    baked->text = (char *)texts->bytes.bytes;
    baked->text_size = (uint32_t)texts->bytes.size;
    baked->text_starts = texts->starts;
    baked->text_count = texts->count;
    free(texts->slots);
    *texts = (baking_texts){0};
    return whole;
}
