/* Paths and folders on Windows. */
#include "support/os/paths.h"

#ifdef _WIN32
#include "record/platform/win32.h"
#include "support/os/files.h"

bool rtk_path_absolute(rtk_path *absolute, const char *path, rtk_error *error)
{
    rtk_wide_path given;
    rtk_wide_path full;
    const DWORD length = rtk_win32_widen(given.text, RTK_WIDE_PATH_SIZE, path)
                             ? GetFullPathNameW(given.text, RTK_WIDE_PATH_SIZE, full.text, NULL)
                             : RTK_WIDE_PATH_SIZE;
    if (length == 0) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "'%s' is not a path", path);
    }
    return (length < RTK_WIDE_PATH_SIZE &&
            rtk_win32_narrow(absolute->text, sizeof absolute->text, full.text)) ||
           RTK_FAIL(error, RETICK_ERROR_LIMIT, "too long a path: %s", path);
}

bool rtk_path_beside_self(rtk_path *path, const char *name)
{
    rtk_wide_path wide;
    rtk_path self;
    const DWORD length = GetModuleFileNameW(NULL, wide.text, RTK_WIDE_PATH_SIZE);
    if (length == 0 || length >= RTK_WIDE_PATH_SIZE ||
        !rtk_win32_narrow(self.text, sizeof self.text, wide.text)) {
        return false;
    }
    const int folder_size = (int)(rtk_base_name(self.text) - self.text);
    return snprintf(path->text, sizeof path->text, "%.*s%s.exe", folder_size, self.text, name) <
               RTK_PATH_SIZE &&
           rtk_path_kind_of(path->text) == RTK_PATH_FILE;
}

bool rtk_folder_make(const char *path, rtk_error *error)
{
    rtk_path parent;
    if (!rtk_path_absolute(&parent, path, error)) {
        return false;
    }
    rtk_error ignored;
    for (char *slash = strchr(parent.text + 1, '\\'); slash != NULL;
         slash = strchr(slash + 1, '\\')) {
        *slash = '\0';
        rtk_folder_create(parent.text, &ignored);
        *slash = '\\';
    }
    return rtk_folder_create(path, error);
}

#endif
