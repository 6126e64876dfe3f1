/* The agent: a library, with libretick in it, that retick preloads into a game which links neither.
 *
 * start.c has retick make a plan for the loaded modules, and hook.c puts frames.c around the tick.
 * A capture has two passes. objects.c walks the pointers breadth first and gives each object one
 * owner; values.c then puts every object where its owner is, and any other pointer to it as the
 * name of that place. The agent never calls malloc, so the game's blocks lie where they would. */
#ifndef RTK_AGENT_H
#define RTK_AGENT_H

#include "replay/attach/plan.h"

#include <string.h>

/* Exports a function under a name of the C library. */
#define RTK_AGENT_REPLACE(name, ours)                                                              \
    __attribute__((visibility("default"), alias(#ours))) __typeof__(ours) export_##name __asm__(   \
        #name)
#define RTK_AGENT_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

enum { RTK_PATH_TEXT = 512 };

/* ---- start.c ---- */

typedef struct rtk_global {
    uintptr_t address;
    const rtk_plan_symbol *symbol;
    bool is_named_state; /* some of it is a root, so it never becomes a table by being reached */
} rtk_global;

typedef struct rtk_agent {
    const rtk_plan_header *header;
    const rtk_plan_type *types;
    const rtk_plan_member *members;
    const rtk_location *places;
    const rtk_plan_root *roots;
    const char *text;
    size_t root_count;
    rtk_global *globals; /* by address */
    size_t global_count;
    uintptr_t bases[RTK_PLAN_MODULES];
    uint64_t arguments[RTK_ARGUMENT_REGISTERS];
    uintptr_t dead_stack[2]; /* the part of the stack below the tick's caller */
} rtk_agent;

extern rtk_agent rtk_game;

/* Zeroed pages that take memory only once they are used. It ends the run if there are none. */
void *rtk_agent_map(size_t size);

/* Tells the tool why the game cannot be recorded, and ends the process. */
_Noreturn void rtk_agent_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Plans again if the game's own modules have changed. */
void rtk_agent_plan(void);

/* The function, variable or vtable that holds an address, or null. */
const rtk_global *rtk_global_at(uintptr_t address);

static inline const rtk_plan_type *rtk_type_at(uint32_t index)
{
    return &rtk_game.types[index];
}

static inline const rtk_plan_member *rtk_members_of(const rtk_plan_type *type)
{
    return &rtk_game.members[type->first_member];
}

static inline const char *rtk_text_at(uint32_t offset)
{
    return rtk_game.text + offset;
}

static inline uint64_t rtk_stir(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

/* ---- hook.c ---- */

/* Sends a function's callers through rtk_tick_begin and rtk_tick_end, unless that is so already. */
void rtk_hook_tick(uintptr_t address, size_t size);

/* Sends them to another function for good. */
bool rtk_hook_replace(uintptr_t address, void (*replacement)(void));

/* While a hook is lifted, the tick's first instructions run where its debug information says. */
void rtk_hooks_lift(bool lifted);

/* ---- frames.c ---- */

void rtk_tick_begin(const uint64_t arguments[RTK_ARGUMENT_REGISTERS], uintptr_t stack);
void rtk_tick_end(const uint64_t results[RTK_ARGUMENT_REGISTERS], uintptr_t stack);
void rtk_frames_leave_alone(void);

/* ---- heap.c ---- */

typedef enum rtk_heap_state {
    RTK_HEAP_UNKNOWN,
    RTK_HEAP_FREED,
    RTK_HEAP_INSIDE,
    RTK_HEAP_START
} rtk_heap_state;

/* What new blocks hold under RTK_FILL_PATTERN. A survey reads it as zero. */
#define RTK_UNSET UINT64_C(0xa5a5a5a5a5a5a5a5)

void rtk_heap_zero_new_blocks(void);
rtk_heap_state rtk_heap_at(uintptr_t address);
size_t rtk_heap_block_size(uintptr_t start);

/* Between these, other threads wait to free, so that what was found readable stays so. */
void rtk_heap_hold(void);
void rtk_heap_release(void);

bool rtk_readable(uintptr_t address, size_t size);

/* The length of the readable text there, up to a NUL or `limit`. */
size_t rtk_readable_text(uintptr_t address, size_t limit);

static inline uintptr_t rtk_load_pointer(uintptr_t address)
{
    uintptr_t value = 0;
    memcpy(&value, (const void *)address, sizeof value);
    return value;
}

/* Zero if it cannot be read. */
static inline uintptr_t rtk_try_pointer(uintptr_t address)
{
    return rtk_readable(address, sizeof address) ? rtk_load_pointer(address) : 0;
}

/* ---- layout.c: where things lie ---- */

uint64_t rtk_load_integer(uintptr_t address, size_t size, bool is_signed);
uint64_t rtk_load_member_bits(const rtk_plan_member *member, uintptr_t address);
bool rtk_is_signed(const rtk_plan_type *type);

/* Zero if a pointer on the way is null or dangling. */
uintptr_t rtk_location_address(uint32_t index, uintptr_t self);

/* A length that cannot be read, or is negative, is zero. */
uint64_t rtk_location_length(uint32_t place, uintptr_t self);
uint64_t rtk_array_length(const rtk_plan_type *array, uintptr_t address);

/* Null if none of its members is the one. */
const rtk_plan_member *rtk_chosen_member(const rtk_plan_type *choice, uintptr_t address);

/* Zero if the vtable that says where a virtual base lies is not one. */
uintptr_t rtk_virtual_member_address(const rtk_plan_member *member, uintptr_t owner);

static inline uintptr_t rtk_member_address(const rtk_plan_member *member, uintptr_t owner)
{
    return member->vtable_slot == 0 ? owner + (uintptr_t)member->offset
                                    : rtk_virtual_member_address(member, owner);
}

/* The real type of the readable struct at `*address`, which moves to the start of the whole. */
const rtk_plan_type *rtk_real_type(const rtk_plan_type *type, uintptr_t *address);

/* The characters of a std::string. False if they cannot be read. */
bool rtk_string_bytes(const rtk_plan_type *type, uintptr_t address, uintptr_t *bytes, size_t *size);

/* ---- objects.c ---- */

typedef enum rtk_object_flags {
    RTK_OBJECT_LIST = 1,      /* its `count` values are shown as a list, even if there is one */
    RTK_OBJECT_ELEMENT = 2,   /* it and its neighbours with the same cell are one list */
    RTK_OBJECT_CONTAINER = 4, /* its children are the container's elements */
    RTK_OBJECT_RENAMED = 8,   /* its type is not the one that the pointer has */
    RTK_OBJECT_UNSIZED = 16,  /* it may be the first of an array whose length is not known */
    RTK_OBJECT_FAR = 32,      /* too deep to be put at its owner: it is in the table "(far)" */
    RTK_OBJECT_TABLE = 64
} rtk_object_flags;

typedef struct rtk_object {
    uintptr_t address;
    uintptr_t cell; /* the pointer or container that owns it */
    uint64_t size;
    uint64_t count;
    uint64_t path; /* a hash of its path */
    const rtk_plan_type *type;
    uint32_t parent;
    uint32_t first_child; /* its children follow each other, in the order of their cells */
    uint32_t index;       /* in its list; of a table, its root or its global */
    uint16_t depth;
    uint16_t flags;
} rtk_object;

typedef struct rtk_object_table {
    const char *name;
    const char *member; /* or null */
    uint32_t object;    /* zero if a pointer on the way to it is null */
} rtk_object_table;

/* Object 0 is none. */
typedef struct rtk_objects {
    rtk_object *items;
    uint32_t count;
    rtk_object_table *tables;
    uint32_t table_count;
    uint32_t far_count;
    bool overflowed;
} rtk_objects;

extern rtk_objects rtk_found_objects;

/* Finds all that the roots of this kind, RETICK_STATE or RETICK_INPUT, reach. */
void rtk_objects_find(uint32_t kind);

const rtk_object *rtk_object_at(uintptr_t address);

/* The object that ends in this flexible array, if its heap block gives the length; or null. */
const rtk_object *rtk_block_ending_in(const rtk_plan_type *array, uintptr_t address);

/* Adds a child of the object being scanned. Null past the limit. */
rtk_object *rtk_object_add(uintptr_t cell, uintptr_t address, const rtk_plan_type *type,
                           uint64_t count);

/* ---- containers.c ---- */

/* Adds a container's elements as objects, in an order that no address or hash function decides. */
void rtk_container_add_elements(const rtk_plan_type *type, uintptr_t address);

/* Whether that order depends on the names of other objects. */
bool rtk_container_is_sorted_late(const rtk_plan_type *type);

/* ---- paths.c ---- */

/* What a pointer that owns nothing stands for. */
typedef struct rtk_reference {
    uint64_t word;
    bool is_unfollowed; /* there is something there, and it is not compared */
} rtk_reference;

/* `text`, unless null, receives the name. */
rtk_reference rtk_reference_to(uintptr_t address, const rtk_plan_type *target, char *text);

/* The variable that a pointer to `target` is into, or just past; or null. */
const rtk_global *rtk_global_pointed_at(uintptr_t address, const rtk_plan_type *target);

bool rtk_is_heap_end(uintptr_t address);

/* ---- pools.c ---- */

/* Whether `holder`, or `global`, is a pool, and the struct at `address` is a slot in use. */
bool rtk_is_live_in_pool(uintptr_t address, const rtk_plan_type *type, const rtk_object *holder);
bool rtk_is_live_in_global_pool(uintptr_t address, const rtk_plan_type *type, uint64_t size,
                                const rtk_global *global);

/* ---- values.c and flat.c ---- */

/* Hands the found objects to the recorder. */
void rtk_put_state(retick_recorder *recorder);

/* Hands them to the survey. */
void rtk_put_survey(void);

/* Hands over an array of plain structs as rows. False if it is not one. */
bool rtk_put_rows(retick_recorder *recorder, const char *name, const rtk_object *object);
void rtk_rows_forget_types(void);

void rtk_take_inputs(retick_recorder *recorder);

/* ---- survey.c ---- */

/* A slot is a member, by its path from the start of its object, in all objects of one type. */
typedef struct rtk_slot rtk_slot;

/* False unless this run is a survey. */
bool rtk_survey_start(void);
void rtk_survey_before_tick(void);
void rtk_survey_after_tick(void);
void rtk_survey_finish(void);

/* Returns its slot. */
rtk_slot *rtk_survey_table(const char *name, uint64_t word);
rtk_slot *rtk_survey_slot(const rtk_slot *parent, const char *name, uint64_t word);
void rtk_survey_note(rtk_slot *slot, rtk_slot_note note);
void rtk_survey_word(rtk_slot *slot, uint64_t word);

/* `count` numbers of `size` bytes in the game's memory. */
void rtk_survey_numbers(rtk_slot *slot, uintptr_t address, size_t size, size_t count);
void rtk_survey_bits(rtk_slot *slot, uint64_t bits, uint32_t bit_offset, uint32_t bit_size);

/* ---- pinned.c ---- */

/* Makes the clocks and the random devices give the same in every run with this seed. Once the
 * ticks have begun, the clocks are the same whatever the seed. */
void rtk_pin_surroundings(uint64_t seed);
void rtk_pinned_ticks_begin(void);

#endif
