/* How many CPUs the game is told that it has. Where it really runs is the tool's business. */
#include "replay/inject/conditions/library.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

static int count_cpus(void)
{
    return (int)rtk_setting_or(RTK_VARY_CPU_COUNT, RTK_PINNED_CPU_COUNT);
}

static long pinned_sysconf(int name)
{
    return name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF ? count_cpus()
                                                                        : RTK_NEXT(sysconf)(name);
}

static int get_thread_affinity(pthread_t thread, size_t size, cpu_set_t *cpus)
{
    cpu_set_t pinned;
    (void)thread;
    CPU_ZERO(&pinned);
    for (size_t cpu = (size_t)count_cpus(); cpu-- > 0;) {
        CPU_SET(cpu, &pinned);
    }
    memset(cpus, 0, size);
    rtk_conditions_answer(cpus, &pinned, size < sizeof pinned ? size : sizeof pinned);
    return 0;
}

static int get_affinity(pid_t process, size_t size, cpu_set_t *cpus)
{
    (void)process;
    return get_thread_affinity(pthread_self(), size, cpus);
}

/* The CPU that a game asks for may not exist. It serves a process, a thread and its attributes. */
static int keep_affinity(void)
{
    return 0;
}

RTK_REPLACE(sysconf, pinned_sysconf);
RTK_REPLACE(get_nprocs, count_cpus);
RTK_REPLACE(get_nprocs_conf, count_cpus);
RTK_REPLACE(sched_getaffinity, get_affinity);
RTK_REPLACE(pthread_getaffinity_np, get_thread_affinity);
RTK_REPLACE(sched_setaffinity, keep_affinity);
RTK_REPLACE(pthread_setaffinity_np, keep_affinity);
RTK_REPLACE(pthread_attr_setaffinity_np, keep_affinity);
