/* files.h on POSIX. */
#include "sim/world/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_open_bytes(file_bytes *file, const char *path, sim_error *error)
{
    struct stat status;
    *file = (file_bytes){0};
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        return sim_fail(error, "%s: %s", path, strerror(errno));
    }
    const char *fault = NULL;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        fault = "it is not a regular file";
    } else if (status.st_size == 0) {
        fault = "the file is empty";
    } else {
        void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (bytes == MAP_FAILED) {
            fault = strerror(errno);
        } else {
            *file = (file_bytes){bytes, (size_t)status.st_size};
        }
    }
    close(descriptor);
    return fault == NULL || sim_fail(error, "%s: %s", path, fault);
}

void file_close_bytes(file_bytes *file)
{
    if (file->bytes != NULL) {
        munmap((void *)file->bytes, file->size);
    }
    *file = (file_bytes){0};
}

bool file_join(char path[FILE_PATH_SIZE], const char *folder, const char *name, sim_error *error)
{
    const size_t length = strlen(folder);
    const char *slash = length == 0 || folder[length - 1] == '/' ? "" : "/";
    return snprintf(path, FILE_PATH_SIZE, "%s%s%s", folder, slash, name) < FILE_PATH_SIZE ||
           sim_fail(error, "the folder's path is too long");
}

bool file_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool file_is_same(const char *path, const char *other)
{
    struct stat first;
    struct stat second;
    return stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool file_make_folder(const char *path, sim_error *error)
{
    char partial[FILE_PATH_SIZE];
    struct stat status;
    if (!file_join(partial, path, "", error)) {
        return false;
    }
    for (char *slash = strchr(partial, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (slash != partial && !file_exists(partial) && mkdir(partial, 0777) != 0 &&
            errno != EEXIST) {
            return sim_fail(error, "cannot make the folder %s: %s", partial, strerror(errno));
        }
        *slash = '/';
    }
    return (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) ||
           sim_fail(error, "%s is not a folder", path);
}

bool file_start(file_output *output, const char *path, sim_error *error)
{
    struct stat status;
    char draft[FILE_PATH_SIZE];
    output->draft[0] = '\0';
    if (snprintf(draft, sizeof draft, "%s.%ld.part", path, (long)getpid()) >= FILE_PATH_SIZE) {
        return sim_fail(error, "the output's path is too long");
    }
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        return sim_fail(error, "cannot write %s: it is not a regular file", path);
    }
    const int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        return sim_fail(error, "cannot write %s: %s", path, strerror(errno));
    }
    close(descriptor);
    snprintf(output->path, sizeof output->path, "%s", path);
    memcpy(output->draft, draft, strlen(draft) + 1);
    return true;
}

bool file_publish(file_output *output, sim_error *error)
{
    if (rename(output->draft, output->path) != 0) {
        return sim_fail(error, "cannot write %s: %s", output->path, strerror(errno));
    }
    output->draft[0] = '\0';
    return true;
}

void file_discard(file_output *output)
{
    if (output->draft[0] != '\0') {
        unlink(output->draft);
        output->draft[0] = '\0';
    }
}

FILE *file_open_draft(const file_output *output, sim_error *error)
{
    FILE *stream = fopen(output->draft, "wb");
    if (stream == NULL) {
        sim_error_set(error, "cannot write %s: %s", output->path, strerror(errno));
    }
    return stream;
}

bool file_close_draft(const file_output *output, FILE *stream, sim_error *error)
{
    const bool sound = ferror(stream) == 0;
    return (fclose(stream) == 0 && sound) ||
           sim_fail(error, "cannot write %s: %s", output->path, strerror(errno));
}
