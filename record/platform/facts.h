/* The facts of a machine that explain desyncs. None identifies a person or a host: there is no
 * path, no zone's name and no processor's model. Reading them allocates nothing, and changes none
 * of the C library's state, so the game runs as it would without. */
#ifndef RTK_FACTS_H
#define RTK_FACTS_H

#include "record/log/records.h"

/* Each text is empty if it is not known. docs/format.md gives their forms. */
typedef struct rtk_fact_texts {
    char text[RTK_FACTS][RTK_MAX_FACT + 1];
} rtk_fact_texts;

/* Fills in the build id of the program, and of the library that holds `game_code` if one does. */
void rtk_facts_read_build(rtk_fact_texts *facts, uintptr_t game_code);

/* Fills in the rest. It reads the clock. */
void rtk_facts_read_machine(rtk_fact_texts *facts);

/* ---- For the files that implement those ---- */

/* Appends a word to a fact, after a space. A word that does not fit is left out. */
void rtk_fact_add(rtk_fact_texts *facts, rtk_fact fact, const char *format, ...) RTK_PRINTF(3, 4);
void rtk_fact_add_zone(rtk_fact_texts *facts, int32_t seconds_east);
void rtk_fact_add_locale(rtk_fact_texts *facts, const char *name);

/* The CPU counts, the time zone, the locale and the libraries. */
void rtk_facts_read_system(rtk_fact_texts *facts);

/* Seconds east of UTC at the time `now`, in the zone that the variable TZ would name. With null, in
 * the system's. False if it cannot be told. POSIX only. */
bool rtk_zone_offset(const char *zone, int64_t now, int32_t *seconds_east);

#endif
