/* What this machine offers for varying a run. */
#ifndef RTK_MACHINE_FEATURES_H
#define RTK_MACHINE_FEATURES_H

#include "support/os/files.h"

/* libfaketime, if it is installed. */
bool rtk_find_clock_library(rtk_path *library);

/* Whether libm can have chosen code with fused multiply-add, which a tunable takes away. */
bool rtk_cpu_has_fma(void);

bool rtk_system_randomises_addresses(void);

/* A locale with a decimal comma and a collation of its own. */
typedef struct rtk_odd_locale {
    const char *name;   /* null if there is none */
    const char *folder; /* for LOCPATH, if it had to be compiled */
} rtk_odd_locale;

/* Takes an installed one, or compiles one into a temporary folder. */
void rtk_odd_locale_init(rtk_odd_locale *locale);
void rtk_odd_locale_free(rtk_odd_locale *locale);

#endif
