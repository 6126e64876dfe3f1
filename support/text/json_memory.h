/* Without memory jansson may blame the text that it reads, or silently leave characters out of it.
 * So its refused allocations are counted, and whoever uses it compares the count before and after.
 */
#ifndef RTK_JSON_MEMORY_H
#define RTK_JSON_MEMORY_H

#include <stdint.h>

/* A program calls it before any other use of jansson, and before it starts threads. */
void rtk_json_count_refusals(void);

/* Those of this thread. */
uint64_t rtk_json_refusals(void);

#endif
