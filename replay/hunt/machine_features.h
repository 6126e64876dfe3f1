/* What this machine offers for varying a run. */
#ifndef RTK_MACHINE_FEATURES_H
#define RTK_MACHINE_FEATURES_H

#include "support/os/files.h"

/* Whether libm can have chosen code with fused multiply-add, which a tunable takes away. */
bool rtk_cpu_has_fma(void);

bool rtk_system_randomises_addresses(void);

enum { RTK_LOCALE_NAME_SIZE = 48 };

typedef struct rtk_locale {
    char name[RTK_LOCALE_NAME_SIZE];
    const char *folder; /* for LOCPATH, if it had to be compiled */
} rtk_locale;

/* Sees to it that programs can load the locale: unless it is installed, compiles it into `folder`,
 * which need not exist yet. Without a name it chooses one with a decimal comma and a collation of
 * its own. */
bool rtk_locale_prepare(rtk_locale *locale, const char *folder);

#endif
