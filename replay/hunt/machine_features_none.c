/* Off Linux there is nothing with which to vary the clock, libm or the locale. */
#include "replay/hunt/machine_features.h"

#ifndef __linux__

bool rtk_find_clock_library(rtk_path *library)
{
    (void)library;
    return false;
}

bool rtk_cpu_has_fma(void)
{
    return false;
}

bool rtk_system_randomises_addresses(void)
{
    return false;
}

void rtk_odd_locale_init(rtk_odd_locale *locale)
{
    *locale = (rtk_odd_locale){0};
}

void rtk_odd_locale_free(rtk_odd_locale *locale)
{
    (void)locale;
}

#endif
