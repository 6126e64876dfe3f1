/* Between our UTF-8 and the wide calls of Windows. Only files named *_windows.c include this. */
#ifndef RTK_WIN32_H
#define RTK_WIN32_H

#include "record/base/error.h"

#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

/* The longest of our paths, and the prefix that lifts the limit of 260 characters. */
enum { RTK_WIDE_PATH_SIZE = 4096 + 8, RTK_WIN32_REASON_SIZE = 512 };

typedef struct rtk_wide_path {
    wchar_t text[RTK_WIDE_PATH_SIZE];
} rtk_wide_path;

typedef struct rtk_win32_reason {
    char text[RTK_WIN32_REASON_SIZE];
} rtk_win32_reason;

/* Each conversion is false, with the last error set, if its result does not fit. Text that is not
 * UTF-8 is taken to be in the system's code page, as a game's own argv is. */
bool rtk_win32_widen(wchar_t *wide, size_t capacity, const char *text);
bool rtk_win32_narrow(char *text, size_t size, const wchar_t *wide);

/* A path as the file calls want it, however long. */
bool rtk_win32_path(rtk_wide_path *wide, const char *path);

/* CreateFileW on such a path. Children do not inherit the handle. */
HANDLE rtk_win32_open(const char *path, DWORD access, DWORD sharing, DWORD disposition);

/* Opens a file or a folder only to ask about it, in nobody's way. */
HANDLE rtk_win32_inspect(const char *path);

/* The system's words for an error code, without the full stop. Returns `reason->text`. */
const char *rtk_win32_explain(rtk_win32_reason *reason, DWORD code);

#endif
