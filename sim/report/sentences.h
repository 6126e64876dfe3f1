/* The lines of a chronicle. */
#ifndef SIM_REPORT_SENTENCES_H
#define SIM_REPORT_SENTENCES_H

#include "sim/report/annals.h"

/* Starts zeroed. */
typedef struct page {
    sim_writer text;
    uint32_t last_event; /* that the line above tells of, or zero */
} page;

/* A line under its date. */
void sentences_dated(page *out, int32_t day, const char *format, ...) SIM_PRINTF(3, 4);

/* An event as it happened, and on a second line its cause, if it has one. */
void sentences_event(page *out, const traders_game *game, const annals *book,
                     const annals_entry *entry);

/* A tale on the day that it was heard. `cause` is how the listener heard of that, or null. */
void sentences_gossip(page *out, const traders_game *game, const traders_tale *tale,
                      const traders_tale *cause);

#endif
