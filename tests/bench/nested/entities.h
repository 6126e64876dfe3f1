/* A C++ world of entities that each own a vector, a map and a string. */
#ifndef BENCH_NESTED_ENTITIES_H
#define BENCH_NESTED_ENTITIES_H

#include <retick.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum entities_kind {
    ENTITIES_MAP,      /* by value, with a std::map */
    ENTITIES_HASH_MAP, /* with a std::unordered_map, which both sides must sort */
    ENTITIES_SHARED,   /* behind shared_ptr */
    ENTITIES_LINKED    /* the same, with one of them listed twice, which takes the slow way */
} entities_kind;

typedef struct entities entities;

/* Also opens a recorder, with the level, flags, allocator and io of `desc`. */
entities *entities_open(entities_kind kind, size_t count, const retick_desc *desc);
void entities_close(entities *world);
void entities_step(entities *world, int64_t frame);

/* Records a frame; 0 if the recorder has failed. */
int entities_record(entities *world, int64_t frame);

/* Serialises by hand into a buffer that is kept: by appending to a vector, or else by copying to
 * memory that is known to be large enough. */
const void *entities_serialise(entities *world, int appends, size_t *size);

/* Calls of operator new so far. */
size_t entities_allocations(void);

#ifdef __cplusplus
}
#endif

#endif
