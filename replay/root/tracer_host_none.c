#include "replay/root/tracer_host.h"

#if !(defined(__linux__) && defined(__x86_64__))

bool rtk_preload_find(rtk_path *path, const char *file, rtk_error *error)
{
    (void)file;
    (void)path;
    return RTK_FAIL(error, RETICK_ERROR_MISUSE, "the search for a root runs only on x86-64 Linux");
}

bool rtk_file_map(const char *path, rtk_span *bytes, rtk_error *error)
{
    (void)path;
    (void)bytes;
    return rtk_preload_find(NULL, NULL, error);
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
