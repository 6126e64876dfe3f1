/* A run that records nothing, and tells retick about every global instead: which ones the tick
 * changes, and a hash of each slot's values, by which two runs are compared.
 *
 * The file has the number of frames, and then a line for each slot with the numbers of an
 * rtk_surveyed_slot and its name. A value that is still the heap's pattern is hashed as zero, so a
 * run with the pattern agrees with one with zeros unless something was computed from it.
 *
 * A pass over all the globals of a large game takes many frames' time, so it is made only in the
 * first frames and then in some. In the others, the bytes that it found are merely watched. */
#include "replay/attach/agent/agent.h"

#include "record/base/hash.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SLOT_BITS = 18,
    MAX_SLOTS = 1 << (SLOT_BITS - 1),
    MAX_PERTURBED = 1 << 20,
    MAX_LIST = 1 << 20,
    MAX_WATCHED = 1 << 22,
    FIRST_FRAMES = 8,
    BYTES_A_FRAME = 16 << 10 /* that passes may read, on average */
};

struct rtk_slot {
    uint64_t key;
    const rtk_slot *parent;
    const char *name;
    uint64_t now;    /* the hash of this pass */
    uint64_t before; /* and of the pass before the tick */
    uint64_t whole;
    uint64_t start; /* before the first tick; zero if all its values were */
    uint64_t first_change;
    uint64_t table_now; /* of a table: all that it holds, fill included */
    uint64_t table_before;
    uint32_t notes;
    bool is_set; /* some value is not zero */
    bool is_table;
    bool is_written;
    bool is_perturbed;
};

typedef struct perturbed_value {
    uint8_t *address;
    size_t size;
    uint64_t perturbed;
    uint64_t original;
} perturbed_value;

/* An object of a table that the tick has not yet been seen to write. */
typedef struct watched_object {
    uintptr_t address;
    uint64_t size;
    uint64_t hash;
    rtk_slot *table;
} watched_object;

static watched_object *watched;
static uint32_t watched_count;
static uint64_t pass_interval = 1;
static const char *output;
static rtk_slot *slots;
static uint32_t *by_key;
static uint32_t slot_count;
static rtk_slot *table;
static uint64_t frames;
static char *perturbed_names; /* each between two line breaks */
static perturbed_value *perturbed;
static size_t perturbed_count;
static bool is_perturbing;

static size_t spell_slot(const rtk_slot *slot, char text[RTK_PATH_TEXT])
{
    const size_t size = slot->parent != NULL ? spell_slot(slot->parent, text) : 0;
    snprintf(text + size, RTK_PATH_TEXT - size, "%s%s", size > 0 ? "." : "", slot->name);
    return strlen(text);
}

static bool is_listed(const rtk_slot *slot)
{
    char name[RTK_PATH_TEXT];
    char line[RTK_PATH_TEXT + 2];
    spell_slot(slot, name);
    snprintf(line, sizeof line, "\n%s\n", name);
    return strstr(perturbed_names, line) != NULL;
}

rtk_slot *rtk_survey_slot(const rtk_slot *parent, const char *name, uint64_t word)
{
    const uint64_t key = rtk_stir(parent != NULL ? parent->key : 0, word);
    size_t at = key >> (64 - SLOT_BITS);
    for (; by_key[at] != 0; at = (at + 1) % (1U << SLOT_BITS)) {
        if (slots[by_key[at] - 1].key == key) {
            return &slots[by_key[at] - 1];
        }
    }
    if (slot_count == MAX_SLOTS) {
        rtk_agent_fail("the globals have more than %d members; name the state with --state",
                       MAX_SLOTS);
    }
    rtk_slot *slot = &slots[slot_count];
    by_key[at] = ++slot_count;
    *slot = (rtk_slot){.key = key, .parent = parent, .name = name};
    slot->is_perturbed = perturbed_names != NULL && is_listed(slot);
    return slot;
}

rtk_slot *rtk_survey_table(const char *name, uint64_t word)
{
    table = rtk_survey_slot(NULL, name, word);
    table->is_table = true;
    return table;
}

void rtk_survey_note(rtk_slot *slot, rtk_slot_note note)
{
    slot->notes |= note;
}

void rtk_survey_word(rtk_slot *slot, uint64_t word)
{
    slot->now = rtk_stir(slot->now + 1, word);
    table->table_now = rtk_stir(table->table_now + 1, word);
}

static bool is_fill(uint64_t bits, uint32_t shift, uint64_t mask)
{
    return bits == (RTK_UNSET >> shift & mask);
}

/* Many bits, so that it shows through a division or a rounding, but not a float's exponent. */
static void perturb(uintptr_t address, size_t size)
{
    const uint64_t original = rtk_load_integer(address, size, false);
    const uint64_t flipped = size == 1 ? 1 : UINT64_C(0x000b6db6db6db6db) >> 8 * (8 - size) | 1;
    if (perturbed_count < MAX_PERTURBED) {
        perturbed[perturbed_count] =
            (perturbed_value){(uint8_t *)address, size, original ^ flipped, original};
        memcpy((void *)address, &perturbed[perturbed_count++].perturbed, size);
    }
}

void rtk_survey_numbers(rtk_slot *slot, uintptr_t address, size_t size, size_t count)
{
    const uint64_t mask = UINT64_MAX >> (64 - 8 * size);
    uint64_t masked = 0;
    uint64_t whole = 0;
    uint64_t any = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = size == 1 ? ((const uint8_t *)address)[i]
                                        : rtk_load_integer(address + i * size, size, false);
        const uint64_t kept = is_fill(bits, 0, mask) ? 0 : bits;
        masked = (masked << 7 | masked >> 57) * 5 + kept;
        whole = (whole << 7 | whole >> 57) * 5 + bits;
        any |= kept;
        slot->notes |= kept != bits ? RTK_SLOT_UNSET : 0;
    }
    slot->now = rtk_stir(slot->now + 1, masked);
    slot->is_set |= any != 0;
    table->table_now = rtk_stir(table->table_now + 1, whole);
    for (size_t i = 0; is_perturbing && slot->is_perturbed && i < count; i++) {
        perturb(address + i * size, size);
    }
}

void rtk_survey_bits(rtk_slot *slot, uint64_t bits, uint32_t bit_offset, uint32_t bit_size)
{
    const uint64_t mask = UINT64_MAX >> (64 - bit_size);
    const bool is_unset = is_fill(bits & mask, bit_offset, mask);
    slot->notes |= is_unset ? RTK_SLOT_UNSET : 0;
    rtk_survey_word(slot, is_unset ? 0 : bits);
    table->table_now = rtk_stir(table->table_now, bits);
}

static void take_pass(void)
{
    for (uint32_t i = 0; i < slot_count; i++) {
        slots[i].now = 0;
        slots[i].table_now = 0;
    }
    rtk_heap_hold();
    rtk_objects_find(RETICK_STATE);
    rtk_put_survey();
    rtk_heap_release();
}

/* An object's parent comes before it. The interval is chosen once, alike in every run. */
static void watch_found_objects(void)
{
    const rtk_objects *found = &rtk_found_objects;
    uint64_t bytes = 0;
    for (watched_count = 1; watched_count < found->count; watched_count++) {
        const rtk_object *object = &found->items[watched_count];
        const char *name = object->parent == 0 ? found->tables[object->index].name : NULL;
        watched[watched_count] = (watched_object){
            object->address, object->size, 0,
            name != NULL ? rtk_survey_slot(NULL, name, retick_text_word(name, strlen(name)))
                         : watched[object->parent].table};
        bytes += object->size;
    }
    while (frames == 0 && pass_interval * 2 * BYTES_A_FRAME < bytes) {
        pass_interval *= 2;
    }
}

static void check_watched(bool is_after_tick)
{
    rtk_heap_hold();
    for (watched_object *each = watched + 1; each < watched + watched_count; each++) {
        if (!each->table->is_written && rtk_heap_at(each->address) != RTK_HEAP_FREED &&
            rtk_readable(each->address, each->size)) {
            const uint64_t hash = rtk_hash_bytes((const void *)each->address, each->size);
            each->table->is_written = is_after_tick && hash != each->hash;
            each->hash = hash;
        }
    }
    rtk_heap_release();
}

static bool takes_passes(void)
{
    return frames < FIRST_FRAMES || frames % pass_interval == 0;
}

void rtk_survey_before_tick(void)
{
    if (!takes_passes()) {
        check_watched(false);
        return;
    }
    is_perturbing = perturbed_names != NULL;
    take_pass();
    is_perturbing = false;
    for (rtk_slot *slot = slots; slot < slots + slot_count; slot++) {
        slot->before = slot->now;
        slot->table_before = slot->table_now;
        if (frames == 0 && slot->is_set) {
            slot->start = slot->now;
        }
    }
}

/* What the tick did not overwrite gets its value back, so that only its effects remain. */
static void undo_perturbing(void)
{
    rtk_heap_hold();
    for (; perturbed_count > 0; perturbed_count--) {
        const perturbed_value *value = &perturbed[perturbed_count - 1];
        const uintptr_t address = (uintptr_t)value->address;
        if (rtk_heap_at(address) != RTK_HEAP_FREED && rtk_readable(address, value->size) &&
            rtk_load_integer(address, value->size, false) == value->perturbed) {
            memcpy(value->address, &value->original, value->size);
        }
    }
    rtk_heap_release();
}

void rtk_survey_after_tick(void)
{
    if (!takes_passes()) {
        check_watched(true);
        frames++;
        return;
    }
    undo_perturbing();
    take_pass();
    watch_found_objects();
    for (rtk_slot *slot = slots; slot < slots + slot_count; slot++) {
        slot->is_written |= slot->table_now != slot->table_before;
        slot->whole = rtk_stir(slot->whole, slot->now);
        if (slot->first_change == 0 && slot->now != slot->before) {
            slot->first_change = rtk_stir(slot->now, frames) | 1;
        }
    }
    frames++;
}

bool rtk_survey_start(void)
{
    const char *list = getenv(RTK_VARIABLE_PERTURB);
    output = getenv(RTK_VARIABLE_SURVEY);
    if (output == NULL) {
        return false;
    }
    slots = rtk_agent_map(MAX_SLOTS * sizeof *slots);
    watched = rtk_agent_map(MAX_WATCHED * sizeof *watched);
    by_key = rtk_agent_map(sizeof *by_key << SLOT_BITS);
    if (list != NULL) {
        const int file = open(list, O_RDONLY | O_CLOEXEC);
        perturbed = rtk_agent_map(MAX_PERTURBED * sizeof *perturbed);
        perturbed_names = rtk_agent_map(MAX_LIST);
        if (read(file, perturbed_names, MAX_LIST) < 0) {
            rtk_agent_fail("%s cannot be read", list);
        }
        close(file);
    }
    return true;
}

void rtk_survey_finish(void)
{
    const int file = open(output, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    char *const text = rtk_agent_map(((size_t)slot_count + 1) * 4 * RTK_PATH_TEXT);
    char *end = text + sprintf(text, "%" PRIx64 "\n", frames);
    for (const rtk_slot *slot = slots; slot < slots + slot_count; slot++) {
        char name[RTK_PATH_TEXT];
        spell_slot(slot, name);
        end += sprintf(end, "%" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx32 " %d %d %s\n",
                       slot->whole, slot->start, slot->first_change, slot->notes, slot->is_table,
                       slot->is_written, name);
    }
    if (write(file, text, (size_t)(end - text)) != end - text) {
        unlink(output);
    }
    close(file);
}
