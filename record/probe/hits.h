/* What watchpoints do alike on every system: which bytes they watch, and what a hit reads. */
#ifndef RTK_PROBE_HITS_H
#define RTK_PROBE_HITS_H

#include "record/probe/machine.h"

/* Stores the regions of rtk_watchpoints_set. `aligned` gets what the debug registers must watch. */
void rtk_mailbox_aim(volatile rtk_mailbox *mailbox, const rtk_region slots[RTK_SLOTS],
                     uint32_t byte, const rtk_region witnesses[RTK_WITNESSES],
                     rtk_region aligned[RTK_SLOTS]);

/* Fills in a hit's slot, values and witnesses, after a write to a watched address. */
void rtk_hit_read(rtk_hit *hit, const rtk_watchpoints *watchpoints,
                  const volatile rtk_mailbox *mailbox, uint64_t address);

#endif
