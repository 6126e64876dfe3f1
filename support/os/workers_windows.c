/* Jobs on Windows threads. */
#include "support/os/workers.h"

#ifdef _WIN32
#include "record/platform/win32.h"

#include <process.h>

enum { MAX_THREADS = 256, STACK_BYTES = 8 << 20 };

typedef struct queue {
    const rtk_jobs *jobs;
    SRWLOCK lock;
    size_t next;
} queue;

static unsigned __stdcall work_through(void *argument)
{
    queue *shared = argument;
    const rtk_jobs *jobs = shared->jobs;
    AcquireSRWLockExclusive(&shared->lock);
    while (shared->next < jobs->count) {
        const size_t index = shared->next++;
        ReleaseSRWLockExclusive(&shared->lock);
        jobs->work(index, jobs->user);
        AcquireSRWLockExclusive(&shared->lock);
        if (jobs->done != NULL) {
            jobs->done(index, jobs->user);
        }
    }
    ReleaseSRWLockExclusive(&shared->lock);
    return 0;
}

void rtk_jobs_run(const rtk_jobs *jobs, uint32_t threads)
{
    queue shared = {.jobs = jobs, .lock = SRWLOCK_INIT};
    HANDLE helpers[MAX_THREADS];
    /* The caller works too, so threads that cannot be had only make it slower. */
    size_t started = 0;
    while (started + 1 < threads && started + 1 < jobs->count && started < MAX_THREADS) {
        const uintptr_t helper = _beginthreadex(NULL, STACK_BYTES, work_through, &shared,
                                                STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
        if (helper == 0) {
            break;
        }
        helpers[started++] = (HANDLE)helper;
    }
    work_through(&shared);
    for (size_t i = 0; i < started; i++) {
        WaitForSingleObject(helpers[i], INFINITE);
        CloseHandle(helpers[i]);
    }
}

uint32_t rtk_cpu_count(void)
{
    DWORD_PTR ours = 0;
    DWORD_PTR all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &ours, &all);
    uint32_t count = 0;
    for (; ours != 0; ours &= ours - 1) {
        count++;
    }
    return count > 0 ? count : 1;
}

#endif
