/* Where there is nothing to vary but the recorder's own experiments. */
#include "replay/hunt/machine_features.h"

#ifndef __linux__

bool rtk_cpu_has_fma(void)
{
    return false;
}

bool rtk_system_randomises_addresses(void)
{
    return true;
}

bool rtk_locale_prepare(rtk_locale *locale, const char *folder)
{
    (void)locale;
    (void)folder;
    return false;
}

#endif
