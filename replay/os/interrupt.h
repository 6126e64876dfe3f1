/* Ctrl-C and its kin. A command catches them, so that every run ends as cancelled and the usual
 * error paths stop the children and remove the scratch folder. */
#ifndef RTK_INTERRUPT_H
#define RTK_INTERRUPT_H

#include <stdbool.h>

/* From now on an interrupt, a termination request, a hang-up or a closed pipe only sets a flag. */
void rtk_interrupt_catch(void);

/* Safe on any thread. */
bool rtk_interrupted(void);

/* While held, Ctrl-C is ignored: it is meant for a debugger that shares the terminal. */
void rtk_interrupt_hold(bool held);

/* Call it after cleaning up. Stops catching; if a signal was caught, ends the process by it. */
void rtk_interrupt_release(void);

#endif
