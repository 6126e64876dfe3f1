/* Held files on Windows, where a program neither forks nor closes handles that are not its own. A
 * writer shares its file with no other writer, and that is the lock. */
#include "record/platform/held_file.h"

#if defined(_WIN32)

#include "record/platform/win32.h"

#include <string.h>

static HANDLE held_handle(const rtk_held_file *file)
{
    return (HANDLE)(intptr_t)file->handle;
}

static bool fail_held_windows(rtk_error *error)
{
    rtk_win32_reason reason;
    return error != NULL &&
           RTK_FAIL(error, RETICK_ERROR_IO, "%s", rtk_win32_explain(&reason, GetLastError()));
}

static bool name_held(rtk_held_file *file, const char *path)
{
    wchar_t full[RTK_PATH_SIZE];
    DWORD length = GetFinalPathNameByHandleW(held_handle(file), full, RTK_PATH_SIZE, 0);
    rtk_wide_path wide;
    if (length == 0 && rtk_win32_path(&wide, path)) {
        length = GetFullPathNameW(wide.text, RTK_PATH_SIZE, full, NULL);
    }
    return length > 0 && length < RTK_PATH_SIZE &&
           rtk_win32_narrow(file->path, sizeof file->path, full);
}

bool rtk_held_open(rtk_held_file *file, const char *path, rtk_held_mode mode, rtk_error *error)
{
    static const rtk_os_file_mode modes[] = {[RTK_HELD_READ] = RTK_OS_FILE_READ,
                                             [RTK_HELD_NEW] = RTK_OS_FILE_NEW,
                                             [RTK_HELD_LOCKED] = RTK_OS_FILE_KEEP};
    *file = (rtk_held_file){.mode = mode};
    if (!rtk_os_file_open(&file->handle, path, modes[mode], error)) {
        return false;
    }
    file->is_open = true;
    file->is_regular = GetFileType(held_handle(file)) == FILE_TYPE_DISK;
    if (file->is_regular && !name_held(file, path)) {
        rtk_held_close(file, NULL);
        return RTK_FAIL(error, RETICK_ERROR_IO, "its path is too long");
    }
    return true;
}

bool rtk_held_check(rtk_held_file *file, rtk_error *error)
{
    (void)error;
    return file->is_open;
}

bool rtk_held_write(rtk_held_file *file, const void *bytes, size_t size, size_t *written,
                    rtk_error *error)
{
    *written = size;
    return rtk_os_file_write(file->handle, bytes, size, error);
}

/* It comes before the first write, so the file's pointer is still at its start. */
bool rtk_held_empty(rtk_held_file *file, rtk_error *error)
{
    return SetEndOfFile(held_handle(file)) || fail_held_windows(error);
}

/* An open file can be renamed, but not replaced. */
bool rtk_held_replace(rtk_held_file *file, rtk_held_file *old, const char *kept_path,
                      rtk_error *error)
{
    if (kept_path != NULL && !rtk_os_file_rename(old->path, kept_path) &&
        GetLastError() != ERROR_FILE_NOT_FOUND) {
        return fail_held_windows(error);
    }
    rtk_held_close(old, NULL);
    if (!rtk_os_file_rename(file->path, old->path)) {
        return fail_held_windows(error);
    }
    memcpy(file->path, old->path, sizeof file->path);
    return true;
}

bool rtk_held_rewind(rtk_held_file *file, uint64_t offset)
{
    return file->is_open && file->is_regular &&
           SetFilePointerEx(held_handle(file), (LARGE_INTEGER){.QuadPart = (LONGLONG)offset}, NULL,
                            FILE_BEGIN);
}

bool rtk_held_close(rtk_held_file *file, rtk_error *error)
{
    const bool was_open = file->is_open;
    file->is_open = false;
    return !was_open || rtk_os_file_close(file->handle, error);
}

bool rtk_os_file_rename(const char *from, const char *to)
{
    rtk_wide_path wide_from;
    rtk_wide_path wide_to;
    return rtk_win32_path(&wide_from, from) && rtk_win32_path(&wide_to, to) &&
           MoveFileExW(wide_from.text, wide_to.text, MOVEFILE_REPLACE_EXISTING);
}

void rtk_os_file_remove(const char *path)
{
    rtk_wide_path wide;
    if (rtk_win32_path(&wide, path)) {
        DeleteFileW(wide.text);
    }
}

#endif
