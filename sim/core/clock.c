/* Reads the system's steady clock. */
#include "sim/core/clock.h"

#ifdef _WIN32
#include <windows.h>

int64_t sim_clock_microseconds(void)
{
    LARGE_INTEGER count;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return count.QuadPart / rate.QuadPart * SIM_MICROSECONDS +
           count.QuadPart % rate.QuadPart * SIM_MICROSECONDS / rate.QuadPart;
}

#else
#include <time.h>

enum { NANOSECONDS_PER_MICROSECOND = 1000 };

int64_t sim_clock_microseconds(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * SIM_MICROSECONDS + now.tv_nsec / NANOSECONDS_PER_MICROSECOND;
}

#endif
