#include "tests/fuzz/harness.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FILE_SLOTS = 4, PATH_SIZE = 32 };

_Noreturn void fuzz_refute(const char *claim)
{
    fprintf(stderr, "It is not so that %s\n", claim);
    abort();
}

void fuzz_add_seed(uint8_t choice, const void *bytes, size_t size)
{
    static unsigned count;
    const char *folder = getenv("FUZZ_SEEDS");
    if (folder == NULL) {
        return;
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/seed-%u", folder, count++);
    FILE *file = fopen(path, "wb");
    fuzz_require(file != NULL && fputc(choice, file) != EOF &&
                     fwrite(bytes, 1, size, file) == size && fclose(file) == 0,
                 "a seed can be written");
}

const char *fuzz_file(uint32_t slot, rtk_span bytes)
{
    static int files[FILE_SLOTS];
    static char paths[FILE_SLOTS][PATH_SIZE];
    if (paths[slot][0] == '\0') {
        files[slot] = memfd_create("fuzz", MFD_CLOEXEC);
        snprintf(paths[slot], PATH_SIZE, "/proc/self/fd/%d", files[slot]);
    }
    fuzz_require(pwrite(files[slot], bytes.data, bytes.size, 0) == (ssize_t)bytes.size &&
                     ftruncate(files[slot], (off_t)bytes.size) == 0,
                 "a file can be made in memory");
    return paths[slot];
}

int LLVMFuzzerInitialize(int *count, char ***words)
{
    (void)count;
    (void)words;
    fuzz_prepare();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size > 0) {
        fuzz_one(bytes[0], (rtk_span){bytes + 1, size - 1});
    }
    return 0;
}
