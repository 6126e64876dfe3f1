/* The file around a baked world's body: a header, the body under zstd, and a checksum.
 * The writers start zeroed, and the caller frees them whatever the outcome. */
#ifndef SIM_TRADERS_BAKED_FILE_H
#define SIM_TRADERS_BAKED_FILE_H

#include "sim/traders/baked.h"

enum { BAKED_VERSION = 1 };

/* Names a world. It covers the body, so it does not depend on the version of zstd. */
uint64_t baked_hash(const void *body, size_t size);

bool baked_pack(const void *body, size_t size, sim_writer *file, sim_error *error);

/* Checks a file's bytes, from anyone, and gives the body. */
bool baked_unpack(const void *file, size_t size, sim_writer *body, sim_error *error);

/* The same from a path, which may be a pipe. */
bool baked_read(const char *path, sim_writer *body, sim_error *error);

/* baked_unpack and then baked_decode. On failure there is nothing to free. */
bool baked_load(baked_world *baked, const void *file, size_t size, sim_error *error);

#endif
