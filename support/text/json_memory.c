/* The allocator that jansson is given. */
#include "support/text/json_memory.h"

#include <jansson.h>
#include <stdlib.h>

static _Thread_local uint64_t refusals;

static void *allocate(size_t size)
{
    void *block = malloc(size);
    refusals += block == NULL;
    return block;
}

void rtk_json_count_refusals(void)
{
    json_set_alloc_funcs(allocate, free);
}

uint64_t rtk_json_refusals(void)
{
    return refusals;
}
