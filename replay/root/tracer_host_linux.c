#include "replay/root/tracer_host.h"

#if defined(__linux__) && defined(__x86_64__)

#include "replay/run/preload.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool rtk_tracer_find(rtk_path *path, rtk_error *error)
{
    return rtk_preload_find(path, RTK_TRACER_FILE, error);
}

bool rtk_file_map(const char *path, rtk_span *bytes, rtk_error *error)
{
    struct stat status;
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    void *start = file >= 0 && fstat(file, &status) == 0
                      ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                      : MAP_FAILED;
    const int reason = errno;
    if (file >= 0) {
        close(file);
    }
    if (start == MAP_FAILED) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "%s: %s", path, strerror(reason));
    }
    *bytes = (rtk_span){start, (size_t)status.st_size};
    return true;
}

void rtk_file_unmap(rtk_span bytes)
{
    if (bytes.size > 0) {
        munmap((void *)bytes.data, bytes.size);
    }
}

uint64_t rtk_file_time(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0
               ? (uint64_t)status.st_mtim.tv_sec * 1000000000U + (uint64_t)status.st_mtim.tv_nsec
               : 0;
}

#endif
