/* What the search needs of this machine: the tracer, and its logs mapped into memory. */
#ifndef RTK_TRACER_HOST_H
#define RTK_TRACER_HOST_H

#include "support/os/files.h"

#define RTK_TRACER_FILE "retick-tracer.so"

/* False, with the reason, if there is none. */
bool rtk_tracer_find(rtk_path *path, rtk_error *error);

bool rtk_file_map(const char *path, rtk_span *bytes, rtk_error *error);
/* Accepts an empty span. */
void rtk_file_unmap(rtk_span bytes);

/* When a file was last written, in nanoseconds; or zero. */
uint64_t rtk_file_time(const char *path);

#endif
