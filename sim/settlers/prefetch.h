/* Asks for memory that a loop will soon need. It changes no result. */
#ifndef SIM_SETTLERS_PREFETCH_H
#define SIM_SETTLERS_PREFETCH_H

/* How many rows ahead a loop over people or households looks. */
enum { PREFETCH_ROWS = 24 };

#if defined(__GNUC__) && !defined(__TINYC__)
#define SETTLERS_PREFETCH(address) __builtin_prefetch(address)
#else
#define SETTLERS_PREFETCH(address) ((void)(address))
#endif

#endif
