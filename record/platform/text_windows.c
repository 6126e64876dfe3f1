/* Text, paths and error messages on Windows. */
#include "record/platform/platform.h"

#if defined(_WIN32)

#include "record/platform/win32.h"

#include <stdio.h>
#include <string.h>
#include <wchar.h>

bool rtk_win32_widen(wchar_t *wide, size_t capacity, const char *text)
{
    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, (int)capacity) > 0) {
        return true;
    }
    return GetLastError() == ERROR_NO_UNICODE_TRANSLATION &&
           MultiByteToWideChar(CP_ACP, 0, text, -1, wide, (int)capacity) > 0;
}

bool rtk_win32_narrow(char *text, size_t size, const wchar_t *wide)
{
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, (int)size, NULL, NULL) > 0;
}

static bool fail_too_long(void)
{
    SetLastError(ERROR_FILENAME_EXCED_RANGE);
    return false;
}

bool rtk_win32_path(rtk_wide_path *wide, const char *path)
{
    /* A folder's path must leave room for a name of 8.3 characters. */
    enum { LONGEST_PLAIN = MAX_PATH - 13 };
    wchar_t full[RTK_PATH_SIZE];
    if (!rtk_win32_widen(wide->text, RTK_PATH_SIZE, path)) {
        return fail_too_long();
    }
    const DWORD length = GetFullPathNameW(wide->text, RTK_PATH_SIZE, full, NULL);
    if (length >= RTK_PATH_SIZE) {
        return fail_too_long();
    }
    if (length <= LONGEST_PLAIN || wcsncmp(full, L"\\\\?\\", 4) == 0 ||
        wcsncmp(full, L"\\\\.\\", 4) == 0) {
        return true;
    }
    const bool on_a_share = wcsncmp(full, L"\\\\", 2) == 0;
    const wchar_t *prefix = on_a_share ? L"\\\\?\\UNC" : L"\\\\?\\";
    const wchar_t *rest = on_a_share ? full + 1 : full;
    wmemcpy(wide->text, prefix, wcslen(prefix));
    wmemcpy(wide->text + wcslen(prefix), rest, wcslen(rest) + 1);
    return true;
}

static HANDLE open_with_flags(const char *path, DWORD access, DWORD sharing, DWORD disposition,
                              DWORD flags)
{
    rtk_wide_path wide;
    return rtk_win32_path(&wide, path)
               ? CreateFileW(wide.text, access, sharing, NULL, disposition, flags, NULL)
               : INVALID_HANDLE_VALUE;
}

HANDLE rtk_win32_open(const char *path, DWORD access, DWORD sharing, DWORD disposition)
{
    return open_with_flags(path, access, sharing, disposition, FILE_ATTRIBUTE_NORMAL);
}

HANDLE rtk_win32_inspect(const char *path)
{
    return open_with_flags(path, FILE_READ_ATTRIBUTES,
                           FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, OPEN_EXISTING,
                           FILE_FLAG_BACKUP_SEMANTICS);
}

const char *rtk_win32_explain(rtk_win32_reason *reason, DWORD code)
{
    enum { MOST_BYTES_A_UNIT = 3 };
    wchar_t wide[RTK_WIN32_REASON_SIZE / MOST_BYTES_A_UNIT];
    DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                                      FORMAT_MESSAGE_MAX_WIDTH_MASK,
                                  NULL, code, 0, wide, (DWORD)RETICK_COUNT(wide), NULL);
    while (length > 0 && wcschr(L". \r\n", wide[length - 1]) != NULL) {
        wide[--length] = L'\0';
    }
    if (length == 0 || !rtk_win32_narrow(reason->text, sizeof reason->text, wide)) {
        snprintf(reason->text, sizeof reason->text, "Windows error %lu", (unsigned long)code);
    }
    return reason->text;
}

#endif
