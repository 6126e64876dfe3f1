#include "record/probe/hits.h"

#if RTK_HAS_PROBE

/* The widest aligned part of a region that holds its `byte`th byte. */
static rtk_region aligned_part(rtk_region region, uint64_t byte)
{
    const uint64_t wanted = region.address + (byte < region.size ? byte : 0);
    for (uint64_t size = sizeof(void *); size > 0; size /= 2) {
        const uint64_t start = wanted & ~(size - 1);
        if (start >= region.address && start + size <= region.address + region.size) {
            return (rtk_region){start, size};
        }
    }
    return (rtk_region){0, 0};
}

void rtk_mailbox_aim(volatile rtk_mailbox *mailbox, const rtk_region slots[RTK_SLOTS],
                     uint32_t byte, const rtk_region witnesses[RTK_WITNESSES],
                     rtk_region aligned[RTK_SLOTS])
{
    for (uint32_t slot = 0; slot < RTK_SLOTS; slot++) {
        aligned[slot] = aligned_part(slots[slot], slot % 2 == 0 ? byte : 0);
        mailbox->slots[slot] = slots[slot];
        mailbox->aligned[slot] = aligned[slot];
    }
    for (uint32_t i = 0; i < RTK_WITNESSES; i++) {
        mailbox->witnesses[i] = witnesses[i];
    }
}

void rtk_hit_read(rtk_hit *hit, const rtk_watchpoints *watchpoints,
                  const volatile rtk_mailbox *mailbox, uint64_t address)
{
    hit->slot = RTK_SLOTS;
    for (uint32_t slot = RTK_SLOTS; slot-- > 0;) {
        hit->values[slot] = rtk_watchpoints_read(watchpoints, mailbox->slots[slot]);
        if (mailbox->aligned[slot].address == address) {
            hit->slot = slot;
        }
    }
    for (uint32_t i = 0; i < RTK_WITNESSES; i++) {
        hit->witnesses[i] = rtk_watchpoints_read(watchpoints, mailbox->witnesses[i]);
    }
}

#endif
