/* The first pass of a capture: finds every object that the roots reach, and gives it an owner.
 *
 * The walk is breadth first, so an object belongs to the pointer with the shortest path to it. A
 * chain of `next` pointers is taken whole, as a list. Nothing here may depend on where things lie,
 * or two builds would give one object two names.
 *
 * To find the object at an address, each 8 bytes of the game's memory have a shadow that holds an
 * object's number. It is never cleared: a number counts only if that object holds the address. */
#include "replay/attach/agent/agent.h"

enum {
    MAX_OBJECTS = 1 << 22,
    MAX_TABLES = 1 << 16,
    MAX_DEPTH = 200, /* of values within values; deeper objects go to the table "(far)" */
    GRANULE = 8,
    REGION_BITS = 30,
    REGIONS = 1 << (47 - REGION_BITS),
    LARGE = 32 << 10, /* such objects are few, and are kept in a list instead */
    MAX_LARGE = 256
};

/* Where in its object a value lies. */
typedef struct position {
    uint64_t path;
    uint32_t depth;
} position;

rtk_objects rtk_found_objects;
static rtk_objects *const found = &rtk_found_objects;

static uint32_t *regions[REGIONS];
static uint32_t large[MAX_LARGE];
static uint32_t large_count;
static uint32_t *late;
static uint32_t late_count;
static uint32_t scanned; /* the object whose children are being added */
static bool adds_tables; /* for the variables that pointers lead to */

static bool holds(const rtk_object *object, uintptr_t address)
{
    return address - object->address < object->size;
}

static uint32_t *owner_slot(uintptr_t address)
{
    uint32_t *region = address >> REGION_BITS < REGIONS ? regions[address >> REGION_BITS] : NULL;
    return region != NULL ? region + address % (1U << REGION_BITS) / GRANULE : NULL;
}

const rtk_object *rtk_object_at(uintptr_t address)
{
    for (uintptr_t granule = 0; granule <= GRANULE; granule += GRANULE) {
        const uint32_t *slot = owner_slot(address + granule);
        if (slot != NULL && *slot < found->count && holds(&found->items[*slot], address)) {
            return &found->items[*slot];
        }
    }
    for (uint32_t i = 0; i < large_count; i++) {
        if (holds(&found->items[large[i]], address)) {
            return &found->items[large[i]];
        }
    }
    return NULL;
}

/* An object takes the granules that start within it, which no neighbour can. */
static void take_memory(uint32_t index)
{
    const rtk_object *object = &found->items[index];
    if (object->size >= LARGE && large_count < MAX_LARGE) {
        large[large_count++] = index;
        return;
    }
    const uintptr_t end = object->address + object->size;
    for (uintptr_t at = (object->address + GRANULE - 1) & ~(uintptr_t)(GRANULE - 1);
         at < end && at >> REGION_BITS < REGIONS;) {
        if (regions[at >> REGION_BITS] == NULL) {
            regions[at >> REGION_BITS] = rtk_agent_map(sizeof(uint32_t) << REGION_BITS >> 3);
        }
        const uintptr_t region_end = (at | ((1U << REGION_BITS) - 1)) + 1;
        const uintptr_t stop = end < region_end ? end : region_end;
        for (uint32_t *slot = owner_slot(at); at < stop; at += GRANULE) {
            *slot++ = index;
        }
    }
}

rtk_object *rtk_object_add(uintptr_t cell, uintptr_t address, const rtk_plan_type *type,
                           uint64_t count)
{
    if (found->count == MAX_OBJECTS) {
        found->overflowed = true;
        return NULL;
    }
    rtk_object *object = &found->items[found->count++];
    *object = (rtk_object){.address = address,
                           .cell = cell,
                           .size = count * type->size,
                           .count = count,
                           .type = type,
                           .parent = scanned};
    return object;
}

/* A value too small for a granule is shown at each pointer to it, unless it is a whole block. */
static void settle(rtk_object *object, position at)
{
    object->path = at.path;
    object->depth = (uint16_t)(at.depth + 2);
    if (at.depth > MAX_DEPTH &&
        (object->flags & (RTK_OBJECT_ELEMENT | RTK_OBJECT_CONTAINER)) == 0) {
        object->flags |= RTK_OBJECT_FAR;
        object->index = found->far_count++;
        object->depth = 0;
    }
    if (object->size >= GRANULE || rtk_heap_at(object->address) == RTK_HEAP_START) {
        take_memory((uint32_t)(object - found->items));
    }
}

static void add_table(rtk_object_table table, uintptr_t address, const rtk_plan_type *type)
{
    rtk_object *object = address != 0 ? rtk_object_add(0, address, type, 1) : NULL;
    if (found->table_count == MAX_TABLES) {
        found->overflowed = true;
        return;
    }
    if (object != NULL) {
        const uint64_t member =
            table.member != NULL ? retick_text_word(table.member, strlen(table.member)) : 0;
        table.object = found->count - 1;
        object->parent = 0;
        object->flags = RTK_OBJECT_TABLE;
        object->index = found->table_count;
        if (type->kind == RTK_KIND_ARRAY) {
            object->size = rtk_array_length(type, address) * rtk_type_at(type->element)->size;
        }
        settle(object, (position){retick_text_word(table.name, strlen(table.name)) + member, 0});
    }
    found->tables[found->table_count++] = table;
}

/* A variable that is reached is state too. Its first byte tells whether it has been. */
static void reach_global(const rtk_global *global)
{
    const rtk_plan_symbol *symbol = global->symbol;
    if (!adds_tables || symbol->kind != RTK_SYMBOL_VARIABLE || global->is_named_state) {
        return;
    }
    const char *name = rtk_text_at(symbol->name);
    for (uint32_t i = found->table_count; i > 0 && symbol->size < GRANULE; i--) {
        if (found->tables[i - 1].name == name) {
            return;
        }
    }
    if (rtk_object_at(global->address) == NULL) {
        add_table((rtk_object_table){.name = name}, global->address, rtk_type_at(symbol->type));
    }
}

/* As a derived struct starts with its base, or a struct with the header that links it. */
static bool starts_with(const rtk_plan_type *type, const rtk_plan_type *first)
{
    bool does = type->name == first->name;
    for (uint32_t i = 0; !does && type->kind == RTK_KIND_STRUCT && i < type->member_count; i++) {
        const rtk_plan_member *member = &rtk_members_of(type)[i];
        does = member->offset == 0 && starts_with(rtk_type_at(member->type), first);
    }
    return does;
}

/* Whether `size` bytes there are alive, and no one's yet. */
static bool is_free_to_take(uintptr_t address, const rtk_plan_type *type, uint64_t size)
{
    const rtk_object *holder = rtk_object_at(address);
    if (holder != NULL && rtk_is_live_in_pool(address, type, holder)) {
        holder = NULL;
    }
    if (holder != NULL && address + size <= holder->address + holder->size) {
        return false;
    }
    /* A pointer that was cast, or that is stale in a pool, would make nonsense of what is there. */
    if (holder != NULL && (type->flags & RTK_TYPE_POLYMORPHIC) == 0 &&
        (address != holder->address || !starts_with(type, holder->type))) {
        return false;
    }
    const rtk_heap_state state = rtk_heap_at(address);
    if (state == RTK_HEAP_UNKNOWN) {
        const rtk_global *global = rtk_global_pointed_at(address, type);
        if (global != NULL && !rtk_is_live_in_global_pool(address, type, size, global)) {
            reach_global(global);
            return false;
        }
    }
    return state != RTK_HEAP_FREED &&
           (address < rtk_game.dead_stack[0] || address >= rtk_game.dead_stack[1]) &&
           rtk_readable(address, size);
}

/* Nothing vouches for what lies inside a pool. One bad pointer in it may be left unset, but several
 * mean that it is something else. */
static bool is_plausible(const rtk_plan_type *type, uintptr_t address)
{
    uint32_t bad_pointers = 0;
    for (uint32_t i = 0; type->kind == RTK_KIND_STRUCT && i < type->member_count; i++) {
        const rtk_plan_member *member = &rtk_members_of(type)[i];
        const bool is_pointer =
            member->vtable_slot == 0 && rtk_type_at(member->type)->kind == RTK_KIND_POINTER;
        const uintptr_t target =
            is_pointer ? rtk_load_pointer(address + (uintptr_t)member->offset) : 0;
        bad_pointers += target != 0 && target != RTK_UNSET && !rtk_readable(target, 1);
    }
    return bad_pointers < 2;
}

/* Takes one object, as its real type. */
static rtk_object *take_one(uintptr_t cell, uintptr_t address, const rtk_plan_type *type)
{
    if (!is_free_to_take(address, type, type->size) || rtk_is_heap_end(address)) {
        return NULL;
    }
    const rtk_plan_type *real = rtk_real_type(type, &address);
    if (rtk_heap_at(address) == RTK_HEAP_START && rtk_heap_block_size(address) < real->size) {
        return NULL;
    }
    if (rtk_heap_at(address) == RTK_HEAP_INSIDE && !is_plausible(real, address)) {
        return NULL;
    }
    rtk_object *object = rtk_object_add(cell, address, real, 1);
    if (object != NULL && real->name != type->name) {
        object->flags = RTK_OBJECT_RENAMED;
    }
    return object;
}

static void take_chain(rtk_object *object, uintptr_t address, const rtk_plan_type *type,
                       position at)
{
    const uintptr_t cell = object->cell;
    for (uint32_t index = 0; object != NULL; index++) {
        object->flags |= RTK_OBJECT_ELEMENT;
        object->index = index;
        settle(object, (position){rtk_stir(at.path, index), at.depth + 1});
        address = rtk_load_pointer(address + (uintptr_t)type->at[0]);
        object = address != 0 ? take_one(cell, address, type) : NULL;
    }
}

static void take_array(uintptr_t cell, uintptr_t address, const rtk_plan_type *element,
                       uint64_t count, position at)
{
    rtk_object *object = rtk_object_add(cell, address, element, count);
    if (object != NULL) {
        object->flags = RTK_OBJECT_LIST;
        settle(object, at);
    }
}

/* How many elements fill the block that starts there; zero if it is not an array of them. */
static uint64_t elements_in_block(const rtk_plan_type *pointer, const rtk_plan_type *element,
                                  uintptr_t address)
{
    if (((pointer->flags | element->flags) & (RTK_TYPE_SINGLE | RTK_TYPE_OPEN_ENDED)) != 0 ||
        rtk_heap_at(address) != RTK_HEAP_START) {
        return 0;
    }
    /* A game's own allocator starts its arena with a header, which others may point at too. */
    const rtk_object *holder = rtk_object_at(address);
    if (holder != NULL && holder->type != element) {
        return 0;
    }
    const size_t size = rtk_heap_block_size(address);
    uintptr_t start = address;
    return size > element->size && size % element->size == 0 &&
                   rtk_real_type(element, &start)->name == element->name
               ? size / element->size
               : 0;
}

static void follow_pointer(const rtk_plan_type *pointer, uintptr_t cell, position at)
{
    const uintptr_t address = rtk_load_pointer(cell);
    const rtk_plan_type *element = rtk_type_at(pointer->element);
    if (address == 0 || element->kind == RTK_KIND_OPAQUE || element->size == 0 ||
        (pointer->flags & RTK_TYPE_WEAK) != 0) {
        return;
    }
    const uint64_t count = pointer->operand != 0 ? rtk_location_length(pointer->operand, cell)
                                                 : elements_in_block(pointer, element, address);
    if (count > 0 || pointer->operand != 0) {
        if (count == 0 || is_free_to_take(address, element, count * element->size)) {
            take_array(cell, address, element, count, at);
        }
        return;
    }
    rtk_object *object =
        (element->flags & RTK_TYPE_CHAR) == 0 ? take_one(cell, address, element) : NULL;
    if (object != NULL && (element->flags & RTK_TYPE_CHAINED) != 0 && at.depth <= MAX_DEPTH) {
        take_chain(object, address, element, at);
    } else if (object != NULL) {
        const uint32_t never_several = RTK_TYPE_SINGLE | RTK_TYPE_POLYMORPHIC | RTK_TYPE_OPEN_ENDED;
        if (((pointer->flags | element->flags) & never_several) == 0 &&
            (rtk_heap_at(address) != RTK_HEAP_START ||
             rtk_heap_block_size(address) != object->size)) {
            object->flags |= RTK_OBJECT_UNSIZED;
        }
        settle(object, at);
    }
}

static void follow_vector(const rtk_plan_type *vector, uintptr_t cell, position at)
{
    const rtk_plan_type *element = rtk_type_at(vector->element);
    const uintptr_t start = rtk_load_pointer(cell);
    const uintptr_t size = rtk_load_pointer(cell + sizeof start) - start;
    if (size == 0 || (size <= INT32_MAX && size % element->size == 0 &&
                      rtk_heap_at(start) != RTK_HEAP_FREED && rtk_readable(start, size))) {
        take_array(cell, start, element, size / element->size, at);
    }
}

static void scan(const rtk_plan_type *type, uintptr_t address, position at);

static void scan_elements(const rtk_plan_type *element, uintptr_t address, uint64_t count,
                          position at)
{
    for (uint64_t i = 0; (element->flags & RTK_TYPE_LEADS_ON) != 0 && i < count; i++) {
        scan(element, address + i * element->size, (position){rtk_stir(at.path, i), at.depth + 1});
    }
}

static void scan_member(const rtk_plan_member *member, uintptr_t owner, position at)
{
    const rtk_plan_type *type = rtk_type_at(member->type);
    if ((type->flags & RTK_TYPE_LEADS_ON) != 0 && (member->flags & RETICK_COSMETIC) == 0) {
        const uintptr_t address = rtk_member_address(member, owner);
        if (address != 0) {
            scan(type, address, (position){rtk_stir(at.path, member->word), at.depth + 1});
        }
    }
}

static void add_container(const rtk_plan_type *type, uintptr_t address, position at)
{
    rtk_object *object = rtk_object_add(address, address, type, 0);
    if (object != NULL) {
        object->flags = RTK_OBJECT_CONTAINER;
        settle(object, at);
    }
}

/* values.c meets the same cells in the same order. */
static void scan(const rtk_plan_type *type, uintptr_t address, position at)
{
    const rtk_plan_member *chosen = NULL;
    switch (type->kind) {
    case RTK_KIND_STRUCT:
        for (uint32_t i = 0; i < type->member_count; i++) {
            scan_member(&rtk_members_of(type)[i], address, at);
        }
        break;
    case RTK_KIND_ARRAY:
        scan_elements(rtk_type_at(type->element), address, rtk_array_length(type, address), at);
        break;
    case RTK_KIND_CHOICE:
        if ((chosen = rtk_chosen_member(type, address)) != NULL) {
            scan_member(chosen, address, at);
        } else {
            scan(rtk_type_at(type->element), address, at);
        }
        break;
    case RTK_KIND_MOVED:
        scan(rtk_type_at(type->element), address + (uintptr_t)type->at[0], at);
        break;
    case RTK_KIND_POINTER:
        follow_pointer(type, address, at);
        break;
    case RTK_KIND_VECTOR:
        follow_vector(type, address, at);
        break;
    case RTK_KIND_DEQUE:
    case RTK_KIND_NODES:
    case RTK_KIND_TREE:
        add_container(type, address, at);
        break;
    default:
        break;
    }
}

static void scan_object(uint32_t index)
{
    rtk_object *object = &found->items[index];
    const position at = {object->path, object->depth};
    scanned = index;
    object->first_child = found->count;
    if ((object->flags & RTK_OBJECT_CONTAINER) != 0) {
        rtk_container_add_elements(object->type, object->address);
        for (uint32_t i = object->first_child; i < found->count; i++) {
            found->items[i].flags = RTK_OBJECT_ELEMENT;
            found->items[i].index = i - object->first_child;
            settle(&found->items[i],
                   (position){rtk_stir(at.path, found->items[i].index), at.depth});
        }
    } else if ((object->flags & RTK_OBJECT_LIST) != 0) {
        scan_elements(object->type, object->address, object->count, at);
    } else if ((object->type->flags & RTK_TYPE_LEADS_ON) != 0) {
        scan(object->type, object->address, at);
    }
}

/* A global pointer into a pool is usually a cursor, such as "the current target". It would be a
 * poor name for its object, so every other way to the object is tried first. */
static bool is_scanned_late(const rtk_object *object)
{
    if ((object->flags & RTK_OBJECT_CONTAINER) != 0) {
        return rtk_container_is_sorted_late(object->type);
    }
    const rtk_plan_type *type = object->type;
    return (object->flags & RTK_OBJECT_TABLE) != 0 && type->kind == RTK_KIND_POINTER &&
           type->operand == 0 && rtk_heap_at(rtk_load_pointer(object->address)) != RTK_HEAP_START &&
           object->address - (uintptr_t)rtk_game.arguments >= sizeof rtk_game.arguments;
}

static void add_roots(uint32_t kind)
{
    for (size_t i = 0; i < rtk_game.root_count; i++) {
        const rtk_plan_root *root = &rtk_game.roots[i];
        const rtk_plan_type *type = rtk_type_at(root->type);
        if (root->flags == kind) {
            const uintptr_t address = rtk_location_address(root->place, 0);
            const bool is_there =
                rtk_game.places[root->place].dereferences == 0 || rtk_readable(address, type->size);
            add_table(
                (rtk_object_table){.name = rtk_text_at(root->table),
                                   .member = root->member != 0 ? rtk_text_at(root->member) : NULL},
                is_there ? address : 0, type);
        }
    }
}

void rtk_objects_find(uint32_t kind)
{
    if (found->items == NULL) {
        found->items = rtk_agent_map(MAX_OBJECTS * sizeof *found->items);
        found->tables = rtk_agent_map(MAX_TABLES * sizeof *found->tables);
        late = rtk_agent_map(MAX_OBJECTS * sizeof *late);
    }
    *found = (rtk_objects){.items = found->items, .count = 1, .tables = found->tables};
    large_count = 0;
    late_count = 0;
    adds_tables = kind == RETICK_STATE;
    add_roots(kind);
    for (uint32_t next = 1, next_late = 0; next < found->count || next_late < late_count;) {
        if (next == found->count) {
            scan_object(late[next_late++]);
        } else if (is_scanned_late(&found->items[next])) {
            late[late_count++] = next++;
        } else {
            scan_object(next++);
        }
    }
}
