/* Call stacks, modules and crashes on Windows. A module's bias is its base, so the addresses in its
 * file count from the start of its image. Only the libraries that a stack passed through are
 * listed.
 */
#include "record/probe/modules.h"

#if RTK_PROBE_WINDOWS

#include "record/platform/win32.h"

enum { MAX_OWN_CALLS = 16 };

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

/* Only the innermost function may be a leaf, which has no unwind data and has not moved the stack.
 * Microsoft's own walker stops at one. */
static bool leave_call(CONTEXT *context, bool is_innermost)
{
    DWORD64 base = 0;
    DWORD64 frame = 0;
    void *handler_data = NULL;
    RUNTIME_FUNCTION *function = RtlLookupFunctionEntry(context->Rip, &base, NULL);
    if (function != NULL) {
        RtlVirtualUnwind(UNW_FLAG_NHANDLER, base, context->Rip, function, context, &handler_data,
                         &frame, NULL);
    } else if (is_innermost &&
               RtlPcToFileHeader((void *)(uintptr_t)context->Rip, &handler_data) != NULL) {
        context->Rip = *(const DWORD64 *)(uintptr_t)context->Rsp;
        context->Rsp += sizeof context->Rip;
    } else {
        return false;
    }
    return context->Rip != 0;
}

uint32_t rtk_context_stack(const void *interrupted, uint64_t stack[RTK_MAX_DEPTH])
{
    CONTEXT context = *(const CONTEXT *)interrupted;
    uint32_t depth = 0;
    do {
        stack[depth++] = context.Rip;
    } while (depth < RTK_MAX_DEPTH && leave_call(&context, depth == 1));
    rtk_modules_remember(stack, depth);
    return depth;
}

uint32_t rtk_machine_stack(uint64_t innermost, uint64_t stack[RTK_MAX_DEPTH])
{
    CONTEXT context;
    RtlCaptureContext(&context);
    for (uint32_t i = 0; i < MAX_OWN_CALLS && leave_call(&context, false); i++) {
        if (context.Rip == innermost) {
            return rtk_context_stack(&context, stack);
        }
    }
    stack[0] = innermost;
    rtk_modules_remember(stack, 1);
    return 1;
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
        const uint32_t depth = rtk_context_stack(exception->ContextRecord, stack);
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
