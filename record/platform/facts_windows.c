/* A machine's facts on Windows. A file's id is the one that symbol servers use: its time stamp and
 * the size of its image. */
#include "record/platform/facts.h"

#if defined(_WIN32)

#include "record/platform/win32.h"

static void add_image_id(rtk_fact_texts *facts, rtk_fact fact, const char *prefix, HMODULE module)
{
    if (module != NULL) {
        const IMAGE_DOS_HEADER *start = (const IMAGE_DOS_HEADER *)(const void *)module;
        const IMAGE_NT_HEADERS *headers = (const void *)((const char *)start + start->e_lfanew);
        rtk_fact_add(facts, fact, "%s%08lx%lx", prefix,
                     (unsigned long)headers->FileHeader.TimeDateStamp,
                     (unsigned long)headers->OptionalHeader.SizeOfImage);
    }
}

void rtk_facts_read_build(rtk_fact_texts *facts, uintptr_t game_code)
{
    const DWORD by_address =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    HMODULE program = GetModuleHandleW(NULL);
    HMODULE library = NULL;
    add_image_id(facts, RTK_FACT_BUILD_ID, "", program);
    if (game_code != 0 && GetModuleHandleExW(by_address, (LPCWSTR)game_code, &library) &&
        library != program) {
        add_image_id(facts, RTK_FACT_BUILD_ID, "", library);
    }
}

void rtk_facts_read_system(rtk_fact_texts *facts)
{
    TIME_ZONE_INFORMATION zone;
    const DWORD season = GetTimeZoneInformation(&zone);
    if (season != TIME_ZONE_ID_INVALID) {
        const LONG shift = season == TIME_ZONE_ID_DAYLIGHT ? zone.DaylightBias : zone.StandardBias;
        rtk_fact_add_zone(facts, (int32_t)(-60 * (zone.Bias + shift)));
    }
    wchar_t wide[LOCALE_NAME_MAX_LENGTH];
    char locale[RTK_MAX_NAME];
    if (GetUserDefaultLocaleName(wide, LOCALE_NAME_MAX_LENGTH) > 0 &&
        rtk_win32_narrow(locale, sizeof locale, wide)) {
        rtk_fact_add_locale(facts, locale);
    }
    SYSTEM_INFO processors;
    GetSystemInfo(&processors);
    rtk_fact_add(facts, RTK_FACT_CPU_COUNT, "%lu", (unsigned long)processors.dwNumberOfProcessors);
    add_image_id(facts, RTK_FACT_LIBRARIES, "ucrtbase-", GetModuleHandleW(L"ucrtbase.dll"));
    add_image_id(facts, RTK_FACT_LIBRARIES, "msvcrt-", GetModuleHandleW(L"msvcrt.dll"));
}

#endif
