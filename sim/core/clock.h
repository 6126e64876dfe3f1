/* Real time, for the view and for progress reports. Logic that reads it is a bug, as the hazards
 * show. */
#ifndef SIM_CORE_CLOCK_H
#define SIM_CORE_CLOCK_H

#include <stdint.h>

enum { SIM_MICROSECONDS = 1000000 /* in a second */ };

/* Since some fixed moment; it never goes back. */
int64_t sim_clock_microseconds(void);

#endif
