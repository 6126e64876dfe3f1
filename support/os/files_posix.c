/* Files and folders on POSIX systems. */
#include "support/os/files.h"

#ifndef _WIN32

#include "support/text/escape.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

static bool fail_with_errno(const char *path, const char *action, rtk_error *error)
{
    const int cause = errno;
    rtk_error_set(error, RETICK_ERROR_IO, "%s: cannot %s: %s", path, action, strerror(cause));
    errno = cause;
    return false;
}

rtk_path_kind rtk_path_kind_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        return RTK_PATH_MISSING;
    }
    if (S_ISDIR(status.st_mode)) {
        return RTK_PATH_FOLDER;
    }
    return S_ISREG(status.st_mode) ? RTK_PATH_FILE : RTK_PATH_OTHER;
}

uint64_t rtk_file_size(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
}

FILE *rtk_file_open(const char *path, const char *mode, rtk_error *error)
{
    FILE *file = fopen(path, mode);
    if (file == NULL) {
        fail_with_errno(path, "open it", error);
        return NULL;
    }
    fcntl(fileno(file), F_SETFD, FD_CLOEXEC);
    return file;
}

bool rtk_file_map(const char *path, rtk_span *bytes, rtk_error *error)
{
    struct stat status;
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    void *start = file >= 0 && fstat(file, &status) == 0
                      ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                      : MAP_FAILED;
    const int cause = errno;
    if (file >= 0) {
        close(file);
    }
    if (start == MAP_FAILED) {
        errno = cause;
        return fail_with_errno(path, "read it", error);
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

void rtk_file_remove(const char *path)
{
    unlink(path);
}

bool rtk_is_terminal(FILE *stream)
{
    const char *terminal = getenv("TERM");
    return isatty(fileno(stream)) && (terminal == NULL || strcmp(terminal, "dumb") != 0);
}

bool rtk_takes_escape_codes(FILE *stream)
{
    return rtk_is_terminal(stream);
}

void rtk_streams_prepare(void)
{
}

/* By its bits, so that the answer is the same for root. */
bool rtk_file_is_read_only(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0;
}

void rtk_file_copy_permissions(const char *from, const char *to)
{
    struct stat status;
    if (stat(from, &status) == 0) {
        chmod(to, status.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
    }
}

bool rtk_file_replace(const char *from, const char *to, rtk_error *error)
{
    return rename(from, to) == 0 || fail_with_errno(to, "write it", error);
}

void rtk_put_real_path(rtk_buffer *out, const char *path)
{
    char *real = realpath(path, NULL);
    rtk_put_string(out, real != NULL ? real : path);
    free(real);
}

bool rtk_folder_create(const char *path, rtk_error *error)
{
    return rtk_path_kind_of(path) == RTK_PATH_FOLDER || mkdir(path, 0777) == 0 ||
           (errno == EEXIST && rtk_path_kind_of(path) == RTK_PATH_FOLDER) ||
           fail_with_errno(path, "create the folder", error);
}

static bool is_link_to_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode) &&
           rtk_path_kind_of(path) == RTK_PATH_FOLDER;
}

bool rtk_folder_read(rtk_paths *paths, rtk_paths *hidden, rtk_paths *links, const char *folder,
                     rtk_error *error)
{
    DIR *listing = opendir(folder);
    if (listing == NULL) {
        return fail_with_errno(folder, "list the folder", error);
    }
    const char *separator = *rtk_base_name(folder) == '\0' ? "" : "/";
    rtk_buffer buffer = {0};
    bool ok = true;
    for (const struct dirent *entry = readdir(listing); ok && entry != NULL;
         entry = readdir(listing)) {
        buffer.size = 0;
        rtk_put_format(&buffer, "%s%s%s", folder, separator, entry->d_name);
        const char *path = rtk_buffer_string(&buffer);
        if (buffer.failed) {
            ok = RTK_FAIL_MEMORY(error);
        } else if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            rtk_paths *list = is_link_to_folder(path) ? links : paths;
            list = entry->d_name[0] == '.' ? hidden : list;
            ok = list == NULL || rtk_paths_add(list, path, error);
        }
    }
    rtk_buffer_free(&buffer);
    closedir(listing);
    return ok;
}

bool rtk_path_absolute(rtk_path *absolute, const char *path, rtk_error *error)
{
    rtk_path folder = {""};
    if (path[0] != '/' && getcwd(folder.text, sizeof folder.text) == NULL) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "cannot find the current folder: %s",
                        strerror(errno));
    }
    const bool needs_slash = path[0] != '/' && strcmp(folder.text, "/") != 0;
    const int size = snprintf(absolute->text, sizeof absolute->text, "%s%s%s", folder.text,
                              needs_slash ? "/" : "", path);
    return size < RTK_PATH_SIZE || RTK_FAIL(error, RETICK_ERROR_LIMIT, "too long a path: %s", path);
}

static bool find_self(rtk_path *self)
{
#ifdef __APPLE__
    rtk_path link;
    uint32_t size = sizeof link.text;
    return _NSGetExecutablePath(link.text, &size) == 0 && realpath(link.text, self->text) != NULL;
#else
    return realpath("/proc/self/exe", self->text) != NULL;
#endif
}

bool rtk_path_beside_self(rtk_path *path, const char *name)
{
    if (!find_self(path)) {
        return false;
    }
    char *base = strrchr(path->text, '/') + 1;
    const int room = RTK_PATH_SIZE - (int)(base - path->text);
    return snprintf(base, (size_t)room, "%s", name) < room &&
           rtk_path_kind_of(path->text) == RTK_PATH_FILE;
}

#endif
