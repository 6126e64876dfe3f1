/* Files and folders on Windows. */
#include "support/os/files.h"

#ifdef _WIN32

#include "record/platform/win32.h"
#include "support/text/escape.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <wchar.h>

enum { MODE_SIZE = 16, REPLACE_ATTEMPTS = 10, REPLACE_PAUSE_MS = 20 };

static UINT code_page_before;

static bool fail_with_last_error(const char *path, const char *action, rtk_error *error)
{
    rtk_win32_reason reason;
    return RTK_FAIL(error, RETICK_ERROR_IO, "%s: cannot %s: %s", path, action,
                    rtk_win32_explain(&reason, GetLastError()));
}

/* Told by its name, such as NUL, since opening a pipe would use up a connection. */
static bool names_device(const rtk_wide_path *path)
{
    rtk_wide_path full;
    const DWORD length = GetFullPathNameW(path->text, RTK_WIDE_PATH_SIZE, full.text, NULL);
    return length > 0 && length < RTK_WIDE_PATH_SIZE && wcsncmp(full.text, L"\\\\.\\", 4) == 0;
}

rtk_path_kind rtk_path_kind_of(const char *path)
{
    rtk_wide_path wide;
    if (!rtk_win32_path(&wide, path)) {
        return RTK_PATH_MISSING;
    }
    if (names_device(&wide)) {
        return RTK_PATH_OTHER;
    }
    const DWORD attributes = GetFileAttributesW(wide.text);
    if (attributes == INVALID_FILE_ATTRIBUTES) {
        return RTK_PATH_MISSING;
    }
    return (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? RTK_PATH_FOLDER : RTK_PATH_FILE;
}

/* Asked of the file itself: its folder's entry lags while another program writes it. */
uint64_t rtk_file_size(const char *path)
{
    HANDLE file =
        rtk_path_kind_of(path) == RTK_PATH_FILE ? rtk_win32_inspect(path) : INVALID_HANDLE_VALUE;
    if (file == INVALID_HANDLE_VALUE) {
        return 0;
    }
    const uint64_t size = rtk_os_file_size((intptr_t)file);
    CloseHandle(file);
    return size;
}

FILE *rtk_file_open(const char *path, const char *mode, rtk_error *error)
{
    char whole_mode[MODE_SIZE];
    wchar_t wide_mode[MODE_SIZE];
    rtk_wide_path wide;
    snprintf(whole_mode, sizeof whole_mode, "%s%sN", mode, strchr(mode, 'b') == NULL ? "b" : "");
    const bool fits =
        rtk_win32_path(&wide, path) && rtk_win32_widen(wide_mode, MODE_SIZE, whole_mode);
    FILE *file = fits ? _wfopen(wide.text, wide_mode) : NULL;
    if (file == NULL) {
        int cause = fits ? errno : ENAMETOOLONG;
        cause = rtk_path_kind_of(path) == RTK_PATH_FOLDER ? EISDIR : cause;
        rtk_error_set(error, RETICK_ERROR_IO, "%s: cannot open it: %s", path, strerror(cause));
        errno = cause;
    }
    return file;
}

bool rtk_file_map(const char *path, rtk_span *bytes, rtk_error *error)
{
    HANDLE file =
        rtk_win32_open(path, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, OPEN_EXISTING);
    if (file == INVALID_HANDLE_VALUE) {
        return fail_with_last_error(path, "read it", error);
    }
    HANDLE mapping = CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL);
    const void *start = mapping != NULL ? MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0) : NULL;
    if (start != NULL) {
        *bytes = (rtk_span){start, (size_t)rtk_os_file_size((intptr_t)file)};
    } else {
        fail_with_last_error(path, "read it", error);
    }
    if (mapping != NULL) {
        CloseHandle(mapping);
    }
    CloseHandle(file);
    return start != NULL;
}

void rtk_file_unmap(rtk_span bytes)
{
    if (bytes.size > 0) {
        UnmapViewOfFile(bytes.data);
    }
}

void rtk_file_remove(const char *path)
{
    rtk_wide_path wide;
    if (rtk_win32_path(&wide, path)) {
        DeleteFileW(wide.text);
    }
}

/* Wine's console accepts the mode for escape codes, and then prints them. */
static bool obeys_escape_codes(HANDLE console)
{
    static const char reset[] = "\033[0m";
    CONSOLE_SCREEN_BUFFER_INFO before;
    CONSOLE_SCREEN_BUFFER_INFO after;
    DWORD count = 0;
    if (!GetConsoleScreenBufferInfo(console, &before) ||
        !WriteConsoleA(console, reset, sizeof reset - 1, &count, NULL) ||
        !GetConsoleScreenBufferInfo(console, &after) ||
        after.dwCursorPosition.X == before.dwCursorPosition.X) {
        return true;
    }
    FillConsoleOutputCharacterA(console, ' ', sizeof reset - 1, before.dwCursorPosition, &count);
    SetConsoleCursorPosition(console, before.dwCursorPosition);
    return false;
}

/* A console understands colour and cursor codes once it is asked to, from Windows 10 on. */
bool rtk_is_terminal(FILE *stream)
{
    const char *terminal = getenv("TERM");
    HANDLE console = (HANDLE)_get_osfhandle(_fileno(stream));
    DWORD mode = 0;
    return (terminal == NULL || strcmp(terminal, "dumb") != 0) && GetConsoleMode(console, &mode) &&
           SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

bool rtk_takes_escape_codes(FILE *stream)
{
    static int obeys = -1; /* a process has one console */
    if (!rtk_is_terminal(stream)) {
        return false;
    }
    if (obeys < 0) {
        obeys = obeys_escape_codes((HANDLE)_get_osfhandle(_fileno(stream)));
    }
    return obeys > 0;
}

static void restore_code_page(void)
{
    fflush(NULL);
    SetConsoleOutputCP(code_page_before);
}

void rtk_streams_prepare(void)
{
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    code_page_before = GetConsoleOutputCP();
    if (code_page_before != 0 && SetConsoleOutputCP(CP_UTF8)) {
        atexit(restore_code_page);
    }
}

bool rtk_file_is_read_only(const char *path)
{
    rtk_wide_path wide;
    const DWORD attributes = rtk_win32_path(&wide, path) ? GetFileAttributesW(wide.text) : 0;
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_READONLY) != 0;
}

/* A new file inherits its folder's. */
void rtk_file_copy_permissions(const char *from, const char *to)
{
    (void)from;
    (void)to;
}

bool rtk_file_replace(const char *from, const char *to, rtk_error *error)
{
    rtk_wide_path source;
    rtk_wide_path target;
    if (!rtk_win32_path(&source, from) || !rtk_win32_path(&target, to)) {
        return fail_with_last_error(to, "write it", error);
    }
    for (int attempt = 1; !MoveFileExW(source.text, target.text, MOVEFILE_REPLACE_EXISTING);
         attempt++) {
        /* A virus scanner holds a new file for a moment. */
        const DWORD code = GetLastError();
        if (attempt == REPLACE_ATTEMPTS ||
            (code != ERROR_SHARING_VIOLATION && code != ERROR_ACCESS_DENIED)) {
            return fail_with_last_error(to, "write it", error);
        }
        Sleep(REPLACE_PAUSE_MS);
    }
    return true;
}

static bool find_final_path(char final[RTK_PATH_SIZE], const char *path)
{
    HANDLE file = rtk_win32_inspect(path);
    if (file == INVALID_HANDLE_VALUE) {
        return false;
    }
    rtk_wide_path wide;
    const DWORD length = GetFinalPathNameByHandleW(file, wide.text, RTK_WIDE_PATH_SIZE, 0);
    CloseHandle(file);
    return length > 0 && length < RTK_WIDE_PATH_SIZE &&
           rtk_win32_narrow(final, RTK_PATH_SIZE, wide.text);
}

void rtk_put_real_path(rtk_buffer *out, const char *path)
{
    static const char share_prefix[] = "\\\\?\\UNC\\";
    static const char drive_prefix[] = "\\\\?\\";
    char final[RTK_PATH_SIZE];
    if (!find_final_path(final, path)) {
        rtk_put_string(out, path);
    } else if (strncmp(final, share_prefix, strlen(share_prefix)) == 0) {
        rtk_put_format(out, "\\\\%s", final + strlen(share_prefix));
    } else {
        const bool prefixed = strncmp(final, drive_prefix, strlen(drive_prefix)) == 0;
        rtk_put_string(out, final + (prefixed ? strlen(drive_prefix) : 0));
    }
}

bool rtk_folder_create(const char *path, rtk_error *error)
{
    rtk_wide_path wide;
    if (rtk_win32_path(&wide, path) && CreateDirectoryW(wide.text, NULL)) {
        return true;
    }
    const DWORD code = GetLastError();
    if (rtk_path_kind_of(path) == RTK_PATH_FOLDER) {
        return true;
    }
    SetLastError(code);
    return fail_with_last_error(path, "create the folder", error);
}

static rtk_paths *list_for(const WIN32_FIND_DATAW *entry, rtk_paths *paths, rtk_paths *hidden,
                           rtk_paths *links)
{
    const DWORD attributes = entry->dwFileAttributes;
    /* A folder that a cloud drive keeps is a reparse point too, but not a link. */
    const bool links_to_folder = (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 &&
                                 (attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
                                 (entry->dwReserved0 == IO_REPARSE_TAG_SYMLINK ||
                                  entry->dwReserved0 == IO_REPARSE_TAG_MOUNT_POINT);
    if (wcscmp(entry->cFileName, L".") == 0 || wcscmp(entry->cFileName, L"..") == 0) {
        return NULL;
    }
    if (entry->cFileName[0] == L'.' || (attributes & FILE_ATTRIBUTE_HIDDEN) != 0) {
        return hidden;
    }
    return links_to_folder ? links : paths;
}

static bool add_entry(rtk_paths *paths, const char *prefix, const wchar_t *name, rtk_error *error)
{
    char path[RTK_PATH_SIZE];
    const size_t size = (size_t)snprintf(path, sizeof path, "%s", prefix);
    if (size + 1 >= sizeof path || !rtk_win32_narrow(path + size, sizeof path - size, name)) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT, "%s: a path in it is too long", prefix);
    }
    return rtk_paths_add(paths, path, error);
}

bool rtk_folder_read(rtk_paths *paths, rtk_paths *hidden, rtk_paths *links, const char *folder,
                     rtk_error *error)
{
    char prefix[RTK_PATH_SIZE];
    char pattern[RTK_PATH_SIZE + 1];
    snprintf(prefix, sizeof prefix, "%s%s", folder, *rtk_base_name(folder) == '\0' ? "" : "/");
    snprintf(pattern, sizeof pattern, "%s*", prefix);
    rtk_wide_path wide;
    WIN32_FIND_DATAW entry;
    HANDLE listing =
        rtk_win32_path(&wide, pattern) ? FindFirstFileW(wide.text, &entry) : INVALID_HANDLE_VALUE;
    if (listing == INVALID_HANDLE_VALUE) {
        /* An empty drive has no entry at all. */
        return GetLastError() == ERROR_FILE_NOT_FOUND ||
               fail_with_last_error(folder, "list the folder", error);
    }
    bool ok = true;
    do {
        rtk_paths *list = list_for(&entry, paths, hidden, links);
        ok = list == NULL || add_entry(list, prefix, entry.cFileName, error);
    } while (ok && FindNextFileW(listing, &entry));
    ok = ok && (GetLastError() == ERROR_NO_MORE_FILES ||
                fail_with_last_error(folder, "list the folder", error));
    FindClose(listing);
    return ok;
}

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

#endif
