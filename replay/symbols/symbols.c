/* Each address is looked up once: a cell written in a loop repeats one stack thousands of times. */
#include "replay/symbols/symbols.h"

#include "support/os/files.h"

#include <ctype.h>

enum { MAX_RECORDER_CALLS = 6 };

static bool starts_with(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_named(const rtk_call *call, const char *function)
{
    return call->function && strcmp(call->function, function) == 0;
}

static bool is_main(const rtk_call *call)
{
    return is_named(call, "main") || is_named(call, "wmain") || is_named(call, "WinMain") ||
           is_named(call, "wWinMain");
}

static bool look_up(rtk_symbols *symbols, uint64_t address, rtk_stack *found)
{
    rtk_call calls[RTK_MAX_INLINED] = {0};
    const rtk_module *modules = symbols->modules.items;
    uint32_t index = 0;
    uint32_t count = 1;
    while (index < symbols->modules.count &&
           (address < modules[index].start || address >= modules[index].end)) {
        index++;
    }
    if (index < symbols->modules.count) {
        if (!symbols->opened[index]) {
            /* The C library's lines tell nothing, and take longer to unpack than all the rest. */
            const rtk_call within = {.module = rtk_base_name(modules[index].path)};
            symbols->infos[index] =
                rtk_debug_info_open(modules[index].path, rtk_call_is_in_c_library(&within));
            symbols->opened[index] = true;
        }
        count = rtk_debug_info_calls(symbols->infos[index], address - modules[index].bias, calls);
        for (uint32_t i = 0; i < count; i++) {
            calls[i].module = rtk_base_name(modules[index].path);
            calls[i].offset = address - modules[index].bias;
        }
    }
    rtk_call *kept = rtk_arena_allocate(&symbols->arena, count * sizeof *kept);
    if (kept) {
        memcpy(kept, calls, count * sizeof *kept);
    }
    *found = (rtk_stack){kept, count};
    return kept != NULL;
}

static bool calls_at(rtk_symbols *symbols, uint64_t address, rtk_stack *found)
{
    uint32_t *number = rtk_number_map_at(&symbols->by_address, address);
    if (*number == 0) {
        if (!look_up(symbols, address, found) || !RTK_LIST_ADD(&symbols->known, *found)) {
            return false;
        }
        *number = (uint32_t)symbols->known.count;
    }
    *found = symbols->known.items[*number - 1];
    return true;
}

bool rtk_call_is_in_c_library(const rtk_call *call)
{
    static const char *const names[] = {"libc.so", "libc-",     "retick-conditions",
                                        "ntdll.",  "kernel32.", "kernelbase.",
                                        "msvcrt.", "ucrtbase",  "vcruntime"};
    bool is_within = call->file && (strstr(call->file, "/vctools/crt/") ||
                                    strstr(call->file, "minkernel/crts/") ||
                                    strstr(call->file, "/mingw-w64-crt/"));
    for (size_t i = 0; call->module && i < RETICK_COUNT(names); i++) {
        size_t same = 0;
        while (names[i][same] != '\0' &&
               tolower((unsigned char)call->module[same]) == names[i][same]) {
            same++;
        }
        is_within |= names[i][same] == '\0';
    }
    return is_within;
}

static bool is_in_shared_libretick(const rtk_call *call)
{
    return starts_with(call->module, "libretick") || starts_with(call->module, "retick.dll");
}

static void trim(rtk_stack *stack)
{
    uint32_t first = 0;
    for (uint32_t i = 0; i + 1 < stack->depth && i < MAX_RECORDER_CALLS; i++) {
        const rtk_call *call = &stack->calls[i];
        if (is_named(call, "retick_trace") || (i == 0 && is_in_shared_libretick(call))) {
            first = i + 1;
        }
    }
    for (uint32_t i = stack->depth; i-- > first;) {
        if (is_main(&stack->calls[i])) {
            stack->depth = i + 1;
            break;
        }
    }
    while (stack->depth > first + 1 && rtk_call_is_in_c_library(&stack->calls[stack->depth - 1])) {
        stack->depth--;
    }
    stack->calls += first;
    stack->depth -= first;
}

/* Between a callback and the public call that ran it are the recorder's own calls. Returns how many
 * calls are left without them. */
static uint32_t skip_recorder(rtk_call *calls, uint32_t depth)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < depth; i++) {
        while (starts_with(calls[i].function, "retick_") && kept > 1 && calls[kept - 1].file &&
               strstr(calls[kept - 1].file, "record/recorder/")) {
            kept--;
        }
        calls[kept] = calls[i];
        kept += !is_named(&calls[i], "rtk_tick_wrapper") || i == 0;
    }
    return kept;
}

bool rtk_symbols_stack(rtk_symbols *symbols, const uint64_t *addresses, uint64_t count,
                       rtk_stack *stack, rtk_error *error)
{
    rtk_stack parts[RTK_MAX_DEPTH];
    uint32_t depth = 0;
    for (uint64_t i = 0; i < count; i++) {
        /* Each address is that of the instruction after the call or the write. */
        if (!calls_at(symbols, addresses[i] - 1, &parts[i])) {
            return RTK_FAIL_MEMORY(error);
        }
        depth += parts[i].depth;
    }
    /* An empty stack still has one blank call, to be its site. */
    rtk_call *calls = rtk_arena_allocate(&symbols->arena, (depth + 1) * sizeof *calls);
    if (!calls) {
        return RTK_FAIL_MEMORY(error);
    }
    rtk_call *next = calls;
    for (uint64_t i = 0; i < count; i++) {
        memcpy(next, parts[i].calls, parts[i].depth * sizeof *calls);
        next += parts[i].depth;
    }
    *stack = (rtk_stack){calls, skip_recorder(calls, depth)};
    trim(stack);
    return true;
}

void rtk_symbols_free(rtk_symbols *symbols)
{
    for (uint32_t i = 0; i < symbols->modules.count; i++) {
        rtk_debug_info_close(symbols->infos[i]);
    }
    rtk_release(NULL, symbols->known.items);
    rtk_number_map_free(&symbols->by_address);
    rtk_arena_free(&symbols->arena);
    memset(symbols, 0, sizeof *symbols);
}

bool rtk_stack_is_on_main_thread(const rtk_stack *stack)
{
    return stack->depth > 0 && is_main(&stack->calls[stack->depth - 1]);
}

bool rtk_stack_includes(const rtk_stack *stack, const char *function)
{
    for (uint32_t i = 0; function && i < stack->depth; i++) {
        if (is_named(&stack->calls[i], function)) {
            return true;
        }
    }
    return false;
}

static bool is_in_system_header(const rtk_call *call)
{
    return call->file &&
           (starts_with(call->file, "/usr/include/") || strstr(call->file, "/include/c++/") ||
            strstr(call->file, "/lib/gcc/") || strstr(call->file, "/lib/clang/") ||
            strstr(call->file, "/VC/Tools/") || strstr(call->file, "/Windows Kits/"));
}

/* As its own files, as the amalgamation, or as the header of the C++ binding. */
static bool is_in_libretick(const rtk_call *call)
{
    static const char *const folders[] = {"base/",  "codec/",    "include/", "kernels/",
                                          "log/",   "model/",    "nested/",  "platform/",
                                          "probe/", "recorder/", "report/"};
    const char *name = rtk_base_name(call->file);
    bool is_ours =
        strcmp(name, "retick.c") == 0 || (starts_with(name, "retick") && strstr(name, ".h"));
    for (const char *at = call->file; !is_ours && (at = strstr(at, "record/")) != NULL; at++) {
        for (size_t i = 0; i < RETICK_COUNT(folders); i++) {
            is_ours |= starts_with(at + strlen("record/"), folders[i]);
        }
    }
    return is_ours || is_in_shared_libretick(call) || starts_with(call->module, "retick-attach") ||
           starts_with(call->function, "retick::");
}

bool rtk_call_is_games(const rtk_call *call)
{
    return call->line > 0 && !rtk_call_is_in_c_library(call) && !is_in_system_header(call) &&
           !is_in_libretick(call);
}

const rtk_call *rtk_stack_site(const rtk_stack *stack)
{
    for (uint32_t i = 0; i < stack->depth; i++) {
        const rtk_call *call = &stack->calls[i];
        if (call->line > 0 && !rtk_call_is_in_c_library(call) && !is_in_system_header(call)) {
            return call;
        }
    }
    return &stack->calls[0];
}
