/* Hints to the compiler and the processor. They change no result. */
#ifndef SIM_SIGNALS_HINTS_H
#define SIM_SIGNALS_HINTS_H

#if defined(__GNUC__) && !defined(__TINYC__)
/* Without the empty statement, gcc drops calls to a function that does nothing but prefetch. */
#define SIGNALS_PREFETCH(address)                                                                  \
    do {                                                                                           \
        __builtin_prefetch(address);                                                               \
        __asm__ volatile("");                                                                      \
    } while (0)
#define SIGNALS_UNROLL _Pragma("GCC unroll 8")
#else
#define SIGNALS_PREFETCH(address) ((void)(address))
#define SIGNALS_UNROLL
#endif

#endif
