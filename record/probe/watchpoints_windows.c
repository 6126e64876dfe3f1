/* Watchpoints on Windows. Each thread has debug registers of its own, and a new one starts with
 * none. So they are set on every thread that there is, and a TLS callback sets them on each that
 * starts later. A write then raises a single-step exception, which a vectored handler records.
 *
 * The loader may clear a new thread's registers again after that callback. So each thread's are
 * looked at as it ends and as the regions change, and if any were gone, no write is blamed. */
#include "record/probe/hits.h"
#include "record/probe/modules.h"

#if RTK_PROBE_WINDOWS

#include "record/platform/platform.h"
#include "record/platform/win32.h"

#include <tlhelp32.h>

/* In DR7 each register has two bits that enable it, and later four for its kind and length. */
enum {
    ENABLE_BITS = 2,
    ALL_ENABLE_BITS = 0xff,
    FIRST_CONDITION_BIT = 16,
    CONDITION_BITS = 4,
    ON_WRITE = 1,
    LENGTH_SHIFT = 2
};

struct rtk_watchpoints {
    volatile rtk_mailbox mailbox;
    const retick_allocator *allocator;
    void *handler;
    DWORD game_thread;
    volatile rtk_watch_status status;
    volatile bool is_armed; /* every thread should have a register in use */
    int system_error;
    rtk_atomic hit_count;
    rtk_hit hits[RTK_MAX_HITS];
};

/* The handler has no argument of ours. Only one recorder in a process can claim a probe. */
static rtk_watchpoints *volatile watching;

static void put_registers(CONTEXT *context, const rtk_watchpoints *watchpoints)
{
    static const uint8_t length_codes[] = {[1] = 0, [2] = 1, [4] = 3, [8] = 2};
    DWORD64 *const addresses[RTK_SLOTS] = {&context->Dr0, &context->Dr1, &context->Dr2,
                                           &context->Dr3};
    context->Dr6 = 0;
    context->Dr7 = 0;
    for (uint32_t slot = 0; slot < RTK_SLOTS; slot++) {
        const rtk_region region = watchpoints->mailbox.aligned[slot];
        const DWORD64 kind = ON_WRITE | (DWORD64)length_codes[region.size] << LENGTH_SHIFT;
        *addresses[slot] = region.address;
        if (region.size > 0) {
            context->Dr7 |= (DWORD64)1 << (ENABLE_BITS * slot);
            context->Dr7 |= kind << (FIRST_CONDITION_BIT + CONDITION_BITS * slot);
        }
    }
}

static bool arm_thread(HANDLE thread, const rtk_watchpoints *watchpoints)
{
    CONTEXT context = {.ContextFlags = CONTEXT_DEBUG_REGISTERS};
    put_registers(&context, watchpoints);
    return SetThreadContext(thread, &context) != 0;
}

static void check_thread(HANDLE thread, rtk_watchpoints *watchpoints)
{
    CONTEXT context = {.ContextFlags = CONTEXT_DEBUG_REGISTERS};
    if (GetThreadContext(thread, &context) && (context.Dr7 & ALL_ENABLE_BITS) == 0 &&
        rtk_atomic_load(&watchpoints->hit_count) < RTK_MAX_HITS) {
        watchpoints->status = RTK_WATCH_MISSED;
    }
}

/* A thread that cannot be reached is ending. */
static void arm_other_threads(rtk_watchpoints *watchpoints, bool were_armed)
{
    HANDLE threads = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    THREADENTRY32 entry = {.dwSize = sizeof entry};
    for (BOOL more = Thread32First(threads, &entry); more; more = Thread32Next(threads, &entry)) {
        const bool is_other = entry.th32OwnerProcessID == GetCurrentProcessId() &&
                              entry.th32ThreadID != GetCurrentThreadId();
        HANDLE thread =
            is_other ? OpenThread(THREAD_GET_CONTEXT | THREAD_SET_CONTEXT | THREAD_SUSPEND_RESUME,
                                  FALSE, entry.th32ThreadID)
                     : NULL;
        if (thread == NULL) {
            continue;
        }
        if (SuspendThread(thread) != (DWORD)-1) {
            if (were_armed) {
                check_thread(thread, watchpoints);
            }
            arm_thread(thread, watchpoints);
            ResumeThread(thread);
        }
        CloseHandle(thread);
    }
    CloseHandle(threads);
}

static void NTAPI on_thread_event(void *image, DWORD reason, void *reserved)
{
    rtk_watchpoints *watchpoints = watching;
    (void)image;
    (void)reserved;
    if (reason == DLL_THREAD_ATTACH && watchpoints != NULL) {
        arm_thread(GetCurrentThread(), watchpoints);
    } else if (reason == DLL_THREAD_DETACH && watchpoints != NULL && watchpoints->is_armed) {
        check_thread(GetCurrentThread(), watchpoints);
    }
}

/* The C runtime lists what lies in these sections as the image's TLS callbacks. */
#ifdef _MSC_VER
#pragma comment(linker, "/INCLUDE:_tls_used")
#pragma comment(linker, "/INCLUDE:rtk_thread_callback")
#pragma section(".CRT$XLR", read)
#define IN_TLS_SECTION __declspec(allocate(".CRT$XLR"))
#else
#define IN_TLS_SECTION __attribute__((section(".CRT$XLR"), used))
#endif
extern const PIMAGE_TLS_CALLBACK rtk_thread_callback;
IN_TLS_SECTION const PIMAGE_TLS_CALLBACK rtk_thread_callback = on_thread_event;

uint64_t rtk_watchpoints_read(const rtk_watchpoints *watchpoints, rtk_region region)
{
    uint8_t bytes[sizeof(uint64_t)] = {0};
    (void)watchpoints;
    if (region.size == 0 || region.size > sizeof bytes ||
        !ReadProcessMemory(GetCurrentProcess(), (const void *)(uintptr_t)region.address, bytes,
                           (SIZE_T)region.size, NULL)) {
        return 0;
    }
    return rtk_load64(bytes);
}

/* The address in the first register that fired, or zero. */
static uint64_t fired_address(const CONTEXT *context)
{
    const DWORD64 addresses[RTK_SLOTS] = {context->Dr0, context->Dr1, context->Dr2, context->Dr3};
    for (uint32_t slot = 0; slot < RTK_SLOTS; slot++) {
        if ((context->Dr6 >> slot & 1) != 0 && addresses[slot] != 0) {
            return addresses[slot];
        }
    }
    return 0;
}

/* The thread goes on with the registers of its context, which may have been changed meanwhile. */
static LONG CALLBACK on_single_step(EXCEPTION_POINTERS *exception)
{
    rtk_watchpoints *watchpoints = watching;
    CONTEXT *context = exception->ContextRecord;
    if (exception->ExceptionRecord->ExceptionCode != EXCEPTION_SINGLE_STEP || watchpoints == NULL ||
        fired_address(context) == 0) {
        return EXCEPTION_CONTINUE_SEARCH;
    }
    const DWORD saved_error = GetLastError();
    const uint32_t index = rtk_atomic_add(&watchpoints->hit_count, 1);
    if (index < RTK_MAX_HITS) {
        rtk_hit *hit = &watchpoints->hits[index];
        rtk_hit_read(hit, watchpoints, &watchpoints->mailbox, fired_address(context));
        hit->on_worker = GetCurrentThreadId() != watchpoints->game_thread;
        hit->depth = rtk_context_stack(context, hit->stack);
    }
    put_registers(context, watchpoints);
    if (index >= RTK_MAX_HITS) {
        context->Dr7 = 0;
    }
    SetLastError(saved_error);
    return EXCEPTION_CONTINUE_EXECUTION;
}

rtk_watchpoints *rtk_watchpoints_open(const retick_allocator *allocator, const char *debugger_file)
{
    rtk_watchpoints *watchpoints =
        debugger_file == NULL ? rtk_allocate(allocator, sizeof *watchpoints) : NULL;
    if (watchpoints == NULL) {
        return NULL;
    }
    watchpoints->allocator = allocator;
    watchpoints->handler = AddVectoredExceptionHandler(TRUE, on_single_step);
    if (watchpoints->handler == NULL) {
        rtk_release(allocator, watchpoints);
        return NULL;
    }
    watching = watchpoints;
    return watchpoints;
}

void rtk_watchpoints_close(rtk_watchpoints *watchpoints)
{
    static const rtk_region none[RTK_WITNESSES] = {{0, 0}};
    if (watchpoints != NULL) {
        rtk_watchpoints_set(watchpoints, none, 0, none);
        watching = NULL;
        RemoveVectoredExceptionHandler(watchpoints->handler);
        rtk_release(watchpoints->allocator, watchpoints);
    }
}

void rtk_watchpoints_set(rtk_watchpoints *watchpoints, const rtk_region slots[RTK_SLOTS],
                         uint32_t byte, const rtk_region witnesses[RTK_WITNESSES])
{
    const DWORD saved_error = GetLastError();
    rtk_region aligned[RTK_SLOTS];
    const bool were_armed = watchpoints->is_armed;
    watchpoints->is_armed = false;
    watchpoints->game_thread = GetCurrentThreadId();
    rtk_mailbox_aim(&watchpoints->mailbox, slots, byte, witnesses, aligned);
    if (!arm_thread(GetCurrentThread(), watchpoints)) {
        watchpoints->status = RTK_WATCH_REFUSED;
        watchpoints->system_error = (int)(GetLastError() & INT32_MAX);
    }
    arm_other_threads(watchpoints, were_armed);
    for (uint32_t slot = 0; slot < RTK_SLOTS; slot++) {
        watchpoints->is_armed |= aligned[slot].size > 0;
    }
    SetLastError(saved_error);
}

uint32_t rtk_watchpoints_hits(const rtk_watchpoints *watchpoints, const rtk_hit **hits)
{
    const uint32_t count = rtk_atomic_load(&watchpoints->hit_count);
    *hits = watchpoints->hits;
    return count < RTK_MAX_HITS ? count : RTK_MAX_HITS;
}

void rtk_watchpoints_clear(rtk_watchpoints *watchpoints)
{
    rtk_atomic_store(&watchpoints->hit_count, 0);
}

rtk_watch_status rtk_watchpoints_status(const rtk_watchpoints *watchpoints, int *system_error)
{
    *system_error = watchpoints->system_error;
    return watchpoints->status;
}

void rtk_watchpoints_stop_at_trace(rtk_watchpoints *watchpoints)
{
    (void)watchpoints;
}

#endif
