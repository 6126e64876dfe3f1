#include "replay/root/tracer_host.h"

#if !(defined(__linux__) && defined(__x86_64__))

bool rtk_tracer_find(rtk_path *path, rtk_error *error)
{
    (void)path;
    return RTK_FAIL(error, RETICK_ERROR_MISUSE, "the search for a root runs only on x86-64 Linux");
}

bool rtk_file_map(const char *path, rtk_span *bytes, rtk_error *error)
{
    (void)path;
    (void)bytes;
    return rtk_tracer_find(NULL, error);
}

void rtk_file_unmap(rtk_span bytes)
{
    (void)bytes;
}

uint64_t rtk_file_time(const char *path)
{
    (void)path;
    return 0;
}

#endif
