/* Makes malloc fail on request, for the whole process: the C library and other libraries too. */
#ifndef TESTS_FAULTS_HEAP_H
#define TESTS_FAULTS_HEAP_H

#include <stdbool.h>
#include <stdint.h>

/* Fails allocation number `nth`, counted from zero and from now; if `lasting`, all later ones too.
 */
void heap_fail(int64_t nth, bool lasting);

/* Ends that, and gives the number of allocations that were asked for meanwhile. */
int64_t heap_recover(void);

#endif
