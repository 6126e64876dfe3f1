/* Memory, the process and files on Windows. */
#include "record/platform/platform.h"

#if defined(_WIN32)

#include "record/platform/win32.h"

#include <string.h>

enum { VARIABLE_NAME_SIZE = 64 };

void *rtk_pages_allocate(size_t size, void *user)
{
    (void)user;
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT | MEM_TOP_DOWN, PAGE_READWRITE);
}

void rtk_pages_release(void *block, size_t size, void *user)
{
    (void)size;
    (void)user;
    VirtualFree(block, 0, MEM_RELEASE);
}

/* The system's block of variables, which children inherit, and not the C runtime's copy: each DLL
 * may have its own, and changing one would allocate. */
bool rtk_env_peek(const char *name, char *value, size_t size)
{
    wchar_t wide_name[VARIABLE_NAME_SIZE];
    wchar_t wide_value[RTK_PATH_SIZE];
    if (!rtk_win32_widen(wide_name, VARIABLE_NAME_SIZE, name)) {
        return false;
    }
    const DWORD length = GetEnvironmentVariableW(wide_name, wide_value, RTK_PATH_SIZE);
    if (length == 0) {
        return false;
    }
    if (length >= RTK_PATH_SIZE || !rtk_win32_narrow(value, size, wide_value)) {
        memset(value, '?', size - 1);
        value[size - 1] = '\0';
    }
    return true;
}

bool rtk_env_take(const char *name, char *value, size_t size)
{
    const bool found = rtk_env_peek(name, value, size);
    wchar_t wide_name[VARIABLE_NAME_SIZE];
    if (rtk_win32_widen(wide_name, VARIABLE_NAME_SIZE, name)) {
        SetEnvironmentVariableW(wide_name, NULL);
    }
    return found;
}

/* Windows runs a signal's handler on a thread of its own. */
void rtk_signals_hold(rtk_held_signals *signals)
{
    (void)signals;
}

void rtk_signals_release(const rtk_held_signals *signals)
{
    (void)signals;
}

uint32_t rtk_process_id(void)
{
    return GetCurrentProcessId();
}

uint64_t rtk_clock_milliseconds(void)
{
    return GetTickCount64();
}

/* Sleep(1) can last a whole frame. Timers that do better came with Windows 10, version 1803. */
void rtk_sleep_briefly(void)
{
    enum { HIGH_RESOLUTION = 2, TENTHS_OF_A_MICROSECOND = RTK_BRIEF_MICROSECONDS * 10 };
    LARGE_INTEGER due;
    due.QuadPart = -TENTHS_OF_A_MICROSECOND;
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION, TIMER_ALL_ACCESS);
    if (timer != NULL && SetWaitableTimer(timer, &due, 0, NULL, NULL, FALSE)) {
        WaitForSingleObject(timer, INFINITE);
    } else {
        Sleep(1);
    }
    if (timer != NULL) {
        CloseHandle(timer);
    }
}

static HANDLE handle_of(int64_t file)
{
    return (HANDLE)(intptr_t)file;
}

static bool fail_with_code(DWORD code, rtk_error *error)
{
    rtk_win32_reason reason;
    return error != NULL &&
           RTK_FAIL(error, RETICK_ERROR_IO, "%s", rtk_win32_explain(&reason, code));
}

static DWORD attributes_of(const char *path)
{
    rtk_wide_path wide;
    return rtk_win32_path(&wide, path) ? GetFileAttributesW(wide.text) : INVALID_FILE_ATTRIBUTES;
}

static bool fail_to_open(const char *path, rtk_os_file_mode mode, rtk_error *error)
{
    const DWORD code = GetLastError();
    const DWORD attributes = attributes_of(path);
    if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "it is a folder");
    }
    if (code == ERROR_SHARING_VIOLATION && mode != RTK_OS_FILE_READ) {
        return RTK_FAIL(error, RETICK_ERROR_IO,
                        "another recorder is writing it, or another program holds it");
    }
    return fail_with_code(code, error);
}

static bool prepare_handle(HANDLE file, rtk_os_file_mode mode, rtk_error *error)
{
    if (GetFileType(file) != FILE_TYPE_DISK) {
        return mode != RTK_OS_FILE_READ ||
               RTK_FAIL(error, RETICK_ERROR_IO, "it is not a regular file");
    }
    return mode != RTK_OS_FILE_REPLACE || SetEndOfFile(file) ||
           fail_with_code(GetLastError(), error);
}

/* A writer shares its file with readers, but with no other writer: that is the lock. */
bool rtk_os_file_open(int64_t *file, const char *path, rtk_os_file_mode mode, rtk_error *error)
{
    const DWORD sharing = FILE_SHARE_READ | FILE_SHARE_DELETE;
    HANDLE opened =
        mode == RTK_OS_FILE_READ
            ? rtk_win32_open(path, GENERIC_READ, sharing | FILE_SHARE_WRITE, OPEN_EXISTING)
            : rtk_win32_open(path, GENERIC_WRITE, sharing,
                             mode == RTK_OS_FILE_NEW ? CREATE_NEW : OPEN_ALWAYS);
    if (opened == INVALID_HANDLE_VALUE) {
        return fail_to_open(path, mode, error);
    }
    if (!prepare_handle(opened, mode, error)) {
        CloseHandle(opened);
        return false;
    }
    *file = (intptr_t)opened;
    return true;
}

/* One call moves a count that fits in 32 bits, and a network drive refuses the largest. */
static DWORD portion_of(size_t size)
{
    enum { LARGEST_PORTION = 16 << 20 };
    return size < LARGEST_PORTION ? (DWORD)size : LARGEST_PORTION;
}

bool rtk_os_file_read(int64_t file, uint64_t offset, void *bytes, size_t size, rtk_error *error)
{
    for (size_t done = 0; done < size;) {
        OVERLAPPED place;
        memset(&place, 0, sizeof place);
        place.Offset = (DWORD)(offset + done);
        place.OffsetHigh = (DWORD)((offset + done) >> 32);
        DWORD got = 0;
        if (!ReadFile(handle_of(file), (char *)bytes + done, portion_of(size - done), &got,
                      &place) &&
            GetLastError() != ERROR_HANDLE_EOF) {
            return fail_with_code(GetLastError(), error);
        }
        if (got == 0) {
            return RTK_FAIL(error, RETICK_ERROR_IO, "the file shrank while it was being read");
        }
        done += got;
    }
    return true;
}

bool rtk_os_file_write(int64_t file, const void *bytes, size_t size, rtk_error *error)
{
    for (size_t done = 0; done < size;) {
        DWORD written = 0;
        if (!WriteFile(handle_of(file), (const char *)bytes + done, portion_of(size - done),
                       &written, NULL)) {
            return fail_with_code(GetLastError(), error);
        }
        if (written == 0) {
            return fail_with_code(ERROR_DISK_FULL, error);
        }
        done += written;
    }
    return true;
}

uint64_t rtk_os_file_size(int64_t file)
{
    LARGE_INTEGER size;
    return GetFileSizeEx(handle_of(file), &size) ? (uint64_t)size.QuadPart : 0;
}

bool rtk_os_file_close(int64_t file, rtk_error *error)
{
    return CloseHandle(handle_of(file)) || fail_with_code(GetLastError(), error);
}

bool rtk_os_file_exists(const char *path)
{
    return attributes_of(path) != INVALID_FILE_ATTRIBUTES;
}

static bool identify_file(const char *path, BY_HANDLE_FILE_INFORMATION *identity)
{
    HANDLE file = rtk_win32_inspect(path);
    if (file == INVALID_HANDLE_VALUE) {
        return false;
    }
    const bool known = GetFileInformationByHandle(file, identity) != 0;
    CloseHandle(file);
    return known;
}

bool rtk_os_file_is_being_recorded(const char *path)
{
    const DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    HANDLE file = rtk_win32_open(path, GENERIC_WRITE, sharing, OPEN_EXISTING);
    if (file == INVALID_HANDLE_VALUE) {
        return GetLastError() == ERROR_SHARING_VIOLATION;
    }
    CloseHandle(file);
    return false;
}

uint64_t rtk_os_file_time(const char *path)
{
    BY_HANDLE_FILE_INFORMATION identity;
    if (!identify_file(path, &identity)) {
        return 0;
    }
    const FILETIME written = identity.ftLastWriteTime;
    return ((uint64_t)written.dwHighDateTime << 32 | written.dwLowDateTime) * 100;
}

bool rtk_os_file_same(const char *left, const char *right)
{
    BY_HANDLE_FILE_INFORMATION first;
    BY_HANDLE_FILE_INFORMATION second;
    return identify_file(left, &first) && identify_file(right, &second) &&
           first.dwVolumeSerialNumber == second.dwVolumeSerialNumber &&
           first.nFileIndexHigh == second.nFileIndexHigh &&
           first.nFileIndexLow == second.nFileIndexLow;
}

#endif
