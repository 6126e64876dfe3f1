/* A pool is often declared as an array of `void *`, or of bare links: structs that hold only
 * `next`. Read that way, the structs in it look like invalid pointers, and all of those compare
 * equal. So a pointer to such a struct is followed, although the pool already covers its memory. */
#include "replay/attach/agent/agent.h"

static bool is_bare_link(const rtk_plan_type *type)
{
    return (type->flags & RTK_TYPE_CHAINED) != 0 && type->size == sizeof(uintptr_t);
}

static bool is_pool_of(const rtk_plan_type *pool, const rtk_plan_type *type)
{
    while (pool->kind == RTK_KIND_ARRAY) {
        pool = rtk_type_at(pool->element);
    }
    const bool is_untyped =
        pool->kind == RTK_KIND_POINTER && rtk_type_at(pool->element)->kind == RTK_KIND_OPAQUE;
    return (is_bare_link(pool) || is_untyped) && type->kind == RTK_KIND_STRUCT &&
           !is_bare_link(type);
}

static bool starts_with_number(const rtk_plan_type *type)
{
    bool does = type->kind == RTK_KIND_NUMBER || type->kind == RTK_KIND_ENUM ||
                (type->kind == RTK_KIND_ARRAY && starts_with_number(rtk_type_at(type->element)));
    for (uint32_t i = 0; !does && type->kind == RTK_KIND_STRUCT && i < type->member_count; i++) {
        const rtk_plan_member *member = &rtk_members_of(type)[i];
        does = member->offset == 0 && starts_with_number(rtk_type_at(member->type));
    }
    return does;
}

/* A slot of a pool that has a link where a number should be. `pool` is null on the heap. */
static bool is_on_free_list(uintptr_t address, const rtk_plan_type *type, const rtk_global *pool)
{
    if (!starts_with_number(type) || !rtk_readable(address, sizeof address)) {
        return false;
    }
    const uintptr_t link = rtk_load_pointer(address);
    return pool != NULL ? rtk_global_at(link) == pool : rtk_heap_at(link) >= RTK_HEAP_INSIDE;
}

bool rtk_is_live_in_pool(uintptr_t address, const rtk_plan_type *type, const rtk_object *holder)
{
    return is_pool_of(holder->type, type) && !is_on_free_list(address, type, NULL);
}

bool rtk_is_live_in_global_pool(uintptr_t address, const rtk_plan_type *type, uint64_t size,
                                const rtk_global *global)
{
    return is_pool_of(rtk_type_at(global->symbol->type), type) &&
           address + size <= global->address + global->symbol->size &&
           !is_on_free_list(address, type, global);
}
