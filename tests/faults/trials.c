#include "tests/faults/trials.h"

#include "record/base/hash.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 8, DESCRIPTORS_CHECKED = 64 };

static char folder[PATH_MAX];
static size_t files_seen;

void trials_enter(void)
{
    const char *base = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/retick-faults-XXXXXX", base != NULL ? base : "/tmp");
    cr_assert(mkdtemp(folder) != NULL && chdir(folder) == 0 && setenv("TMPDIR", folder, 1) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

void trials_leave(void)
{
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

bool trials_are_all(void)
{
    return getenv("FAULTS_ALL") != NULL;
}

bool trial_is_chosen(uint64_t number, uint32_t one_in)
{
    return trials_are_all() || rtk_hash_pair(number, one_in) % one_in == 0;
}

void trials_report(uint64_t count, const char *what)
{
    cr_assert_gt(count, 0, "no %s", what);
    if (trials_are_all()) {
        printf("%9" PRIu64 " %s\n", count, what);
        fflush(stdout);
    }
}

static int count_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)path;
    (void)status;
    (void)place;
    files_seen += kind != FTW_D;
    return 0;
}

size_t trials_resources(void)
{
    files_seen = 0;
    nftw(folder, count_entry, OPEN_FOLDERS, FTW_PHYS);
    size_t descriptors = 0;
    for (int descriptor = 0; descriptor < DESCRIPTORS_CHECKED; descriptor++) {
        descriptors += fcntl(descriptor, F_GETFD) >= 0;
    }
    return files_seen + descriptors;
}

/* Criterion's assertions are slow, so those that run for each trial are made only on failure. */
void file_put(const char *path, rtk_span bytes)
{
    const int file = open(path, O_WRONLY | O_CREAT, 0600);
    if (write(file, bytes.data, bytes.size) != (ssize_t)bytes.size ||
        ftruncate(file, (off_t)bytes.size) != 0 || close(file) != 0) {
        cr_assert_fail("cannot write %s", path);
    }
}

rtk_buffer file_get(const char *path)
{
    rtk_buffer bytes = {0};
    const int file = open(path, O_RDONLY);
    const off_t size = lseek(file, 0, SEEK_END);
    uint8_t *room = size >= 0 ? rtk_buffer_room(&bytes, (size_t)size) : NULL;
    if (room == NULL || pread(file, room, (size_t)size, 0) != size || close(file) != 0) {
        cr_assert_fail("cannot read %s", path);
    }
    bytes.size = (size_t)size;
    return bytes;
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}
