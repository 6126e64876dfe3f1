/* Call stacks, modules and crashes on Windows. A module's bias is its base, so the addresses in its
 * file count from the start of its image. Only the libraries that a stack passed through are
 * listed.
 */
#include "record/probe/modules.h"

#if RTK_PROBE_WINDOWS

#include "record/platform/win32.h"

enum { MAX_HANDLER_CALLS = 16 };

/* The paths are too large for the stack of a game's thread, so the lock guards them too. */
static SRWLOCK modules_lock = SRWLOCK_INIT;
static wchar_t wide_module_path[RTK_MAX_MODULE_PATH + 1];
static char module_path[RTK_MAX_MODULE_PATH + 1];

static LPTOP_LEVEL_EXCEPTION_FILTER games_filter;
static rtk_crash_function exception_function;
static void *exception_user;

/* Its name lasts until the next call. */
static rtk_loaded_module describe_image(HMODULE image)
{
    const IMAGE_DOS_HEADER *start = (const IMAGE_DOS_HEADER *)(const void *)image;
    const IMAGE_NT_HEADERS *headers = (const void *)((const char *)start + start->e_lfanew);
    const DWORD length = GetModuleFileNameW(image, wide_module_path, RTK_MAX_MODULE_PATH);
    if (length == 0 || !rtk_win32_narrow(module_path, sizeof module_path, wide_module_path)) {
        module_path[0] = '\0';
    }
    return (rtk_loaded_module){.name = module_path,
                               .bias = (uintptr_t)image,
                               .start = (uintptr_t)image,
                               .end = (uintptr_t)image + headers->OptionalHeader.SizeOfImage};
}

void rtk_modules_remember(uint64_t *stack, uint32_t depth)
{
    AcquireSRWLockExclusive(&modules_lock);
    for (uint32_t i = 0; i < depth; i++) {
        void *image = NULL;
        RtlPcToFileHeader((void *)(uintptr_t)(stack[i] - 1), &image);
        if (image != NULL && image != GetModuleHandleW(NULL)) {
            stack[i] = rtk_module_remember(describe_image(image), stack[i]);
        }
    }
    ReleaseSRWLockExclusive(&modules_lock);
}

void rtk_machine_modules(rtk_buffer *out)
{
    AcquireSRWLockExclusive(&modules_lock);
    const rtk_loaded_module program = describe_image(GetModuleHandleW(NULL));
    rtk_module_encode(&program, program.name, out);
    const rtk_loaded_module *libraries = NULL;
    const uint32_t count = rtk_modules_remembered(&libraries);
    for (uint32_t i = 0; i < count; i++) {
        rtk_module_encode(&libraries[i], libraries[i].name, out);
    }
    ReleaseSRWLockExclusive(&modules_lock);
}

uint32_t rtk_machine_stack(uint64_t innermost, uint64_t stack[RTK_MAX_DEPTH])
{
    void *calls[MAX_HANDLER_CALLS + RTK_MAX_DEPTH];
    const uint32_t count = RtlCaptureStackBackTrace(0, (DWORD)RETICK_COUNT(calls), calls, NULL);
    uint32_t next = 0;
    while (next < count && (uintptr_t)calls[next] != innermost) {
        next++;
    }
    uint32_t depth = 1;
    stack[0] = innermost;
    while (++next < count && calls[next] != NULL && depth < RTK_MAX_DEPTH) {
        stack[depth++] = (uintptr_t)calls[next];
    }
    rtk_modules_remember(stack, depth);
    return depth;
}

void rtk_machine_anchors(uint64_t anchors[RTK_ANCHORS], const void *mapped)
{
    ULONG_PTR lowest = 0;
    ULONG_PTR highest = 0;
    GetCurrentThreadStackLimits(&lowest, &highest);
    anchors[0] = highest;
    anchors[1] = (uintptr_t)GetProcessHeap();
    anchors[RTK_ANCHOR_PROGRAM] = (uintptr_t)GetModuleHandleW(NULL);
    anchors[3] = (uintptr_t)mapped;
}

/* The game's filter may pass the exception back to the one that it replaced, which is this. A stack
 * that has overflowed has no room for the note. */
static LONG WINAPI on_unhandled_exception(EXCEPTION_POINTERS *exception)
{
    static volatile LONG calls;
    if (InterlockedIncrement(&calls) > 1) {
        return EXCEPTION_CONTINUE_SEARCH;
    }
    if (exception->ExceptionRecord->ExceptionCode != EXCEPTION_STACK_OVERFLOW) {
        uint64_t stack[RTK_MAX_DEPTH];
        const uint32_t depth = rtk_machine_stack(exception->ContextRecord->Rip, stack);
        stack[0]++; /* as if it were a return address */
        if (exception_function != NULL && stack[0] > 1) {
            exception_function(exception_user, stack, depth);
        }
    }
    return games_filter != NULL ? games_filter(exception) : EXCEPTION_CONTINUE_SEARCH;
}

void rtk_machine_catch_crash(rtk_crash_function function, void *user)
{
    exception_function = function;
    exception_user = user;
    const LPTOP_LEVEL_EXCEPTION_FILTER before = SetUnhandledExceptionFilter(on_unhandled_exception);
    if (before != on_unhandled_exception) {
        games_filter = before;
    }
    if (function == NULL) {
        SetUnhandledExceptionFilter(games_filter);
    }
}

#endif
