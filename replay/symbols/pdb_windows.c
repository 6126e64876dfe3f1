/* dbghelp keeps its modules by process, and takes any unique value for one that does not run. It is
 * not for two threads at once. */
#include "replay/symbols/pdb.h"

#ifdef _WIN32

#include "support/os/files.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <dbghelp.h>

/* mingw's header is older than these. */
#if defined(__MINGW64_VERSION_MAJOR) && __MINGW64_VERSION_MAJOR < 12
DWORD IMAGEAPI SymAddrIncludeInlineTrace(HANDLE process, DWORD64 address);
BOOL IMAGEAPI SymQueryInlineTrace(HANDLE process, DWORD64 start, DWORD start_context,
                                  DWORD64 start_return, DWORD64 address, LPDWORD context,
                                  LPDWORD index);
BOOL IMAGEAPI SymFromInlineContextW(HANDLE process, DWORD64 address, ULONG context,
                                    PDWORD64 displacement, PSYMBOL_INFOW symbol);
BOOL IMAGEAPI SymGetLineFromInlineContextW(HANDLE process, DWORD64 address, ULONG context,
                                           DWORD64 base, PDWORD displacement,
                                           PIMAGEHLP_LINEW64 line);
#endif

/* Microsoft's compiler gives code that has no line one of two numbers above this. */
enum { LAST_LINE = 0xefffff, LOAD_ADDRESS = 0x10000000 };

struct rtk_pdb {
    SYMBOL_INFOW symbol;
    wchar_t rest_of_name[MAX_SYM_NAME];
    wchar_t path[RTK_PATH_SIZE];
    wchar_t folder[RTK_PATH_SIZE];
};

static SRWLOCK dbghelp_lock = SRWLOCK_INIT;

static bool load(rtk_pdb *pdb)
{
    IMAGEHLP_MODULEW64 module = {.SizeOfStruct = sizeof module};
    SymSetOptions(SYMOPT_LOAD_LINES | SYMOPT_UNDNAME | SYMOPT_EXACT_SYMBOLS | SYMOPT_NO_PROMPTS |
                  SYMOPT_FAIL_CRITICAL_ERRORS | SYMOPT_IGNORE_NT_SYMPATH);
    return SymInitializeW(pdb, pdb->folder, FALSE) &&
           SymLoadModuleExW(pdb, NULL, pdb->path, NULL, LOAD_ADDRESS, 0, NULL, 0) != 0 &&
           SymGetModuleInfoW64(pdb, LOAD_ADDRESS, &module) && module.SymType == SymPdb &&
           !module.PdbUnmatched;
}

rtk_pdb *rtk_pdb_open(const char *program, const char **obstacle)
{
    rtk_pdb *pdb = rtk_allocate(NULL, sizeof *pdb);
    *obstacle = "the PDB file of this build is neither beside it nor where the linker wrote it";
    if (pdb == NULL) {
        return NULL;
    }
    MultiByteToWideChar(CP_UTF8, 0, program, -1, pdb->path, RTK_PATH_SIZE - 1);
    MultiByteToWideChar(CP_UTF8, 0, program, (int)(rtk_base_name(program) - program), pdb->folder,
                        RTK_PATH_SIZE - 1);
    AcquireSRWLockExclusive(&dbghelp_lock);
    const bool is_loaded = load(pdb);
    ReleaseSRWLockExclusive(&dbghelp_lock);
    if (!is_loaded) {
        rtk_pdb_close(pdb);
        return NULL;
    }
    *obstacle = NULL;
    return pdb;
}

void rtk_pdb_close(rtk_pdb *pdb)
{
    if (pdb != NULL) {
        AcquireSRWLockExclusive(&dbghelp_lock);
        SymCleanup(pdb);
        ReleaseSRWLockExclusive(&dbghelp_lock);
        rtk_release(NULL, pdb);
    }
}

static char *keep_text(rtk_arena *arena, const wchar_t *wide)
{
    const int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *text = size > 0 ? rtk_arena_allocate(arena, (size_t)size) : NULL;
    return text != NULL && WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL) > 0
               ? text
               : NULL;
}

/* Without `context`, the call is that of the function that was not inlined. */
static bool find_call(rtk_pdb *pdb, DWORD64 address, const DWORD *context, rtk_arena *arena,
                      rtk_call *call)
{
    DWORD64 distance = 0;
    DWORD line_distance = 0;
    IMAGEHLP_LINEW64 line = {.SizeOfStruct = sizeof line};
    pdb->symbol = (SYMBOL_INFOW){.SizeOfStruct = sizeof pdb->symbol, .MaxNameLen = MAX_SYM_NAME};
    if (context != NULL ? !SymFromInlineContextW(pdb, address, *context, &distance, &pdb->symbol)
                        : !SymFromAddrW(pdb, address, &distance, &pdb->symbol)) {
        return false;
    }
    call->function = keep_text(arena, pdb->symbol.Name);
    call->inlined = context != NULL;
    const bool has_line =
        context != NULL
            ? SymGetLineFromInlineContextW(pdb, address, *context, 0, &line_distance, &line)
            : SymGetLineFromAddrW64(pdb, address, &line_distance, &line);
    if (has_line && line.LineNumber <= LAST_LINE &&
        (context != NULL || line_distance <= distance)) {
        call->file = keep_text(arena, line.FileName);
        call->line = call->file != NULL ? (int32_t)line.LineNumber : 0;
    }
    return true;
}

uint32_t rtk_pdb_calls(rtk_pdb *pdb, uint64_t offset, rtk_arena *arena,
                       rtk_call calls[RTK_MAX_INLINED])
{
    const DWORD64 address = LOAD_ADDRESS + offset;
    DWORD context = 0;
    DWORD index = 0;
    uint32_t count = 0;
    AcquireSRWLockExclusive(&dbghelp_lock);
    DWORD inlined = SymAddrIncludeInlineTrace(pdb, address);
    if (inlined > 0 && !SymQueryInlineTrace(pdb, address, 0, address, address, &context, &index)) {
        inlined = 0;
    }
    for (; inlined > 0 && count + 1 < RTK_MAX_INLINED; inlined--, context++) {
        count += find_call(pdb, address, &context, arena, &calls[count]);
    }
    count += find_call(pdb, address, NULL, arena, &calls[count]);
    ReleaseSRWLockExclusive(&dbghelp_lock);
    return count;
}

#endif
