/* Starts, watches and stops one child process and whatever it starts in turn. Any thread may start
 * processes; each belongs to the thread that started it. */
#ifndef RTK_PROCESS_H
#define RTK_PROCESS_H

#include "record/base/error.h"

enum { RTK_OUTPUT_TAIL = 4096 };

typedef enum rtk_console {
    RTK_CONSOLE_CAPTURED, /* no input and no terminal; the end of its output is kept */
    RTK_CONSOLE_SHARED,   /* it has our input and output, as a game being played needs */
    RTK_CONSOLE_LAUNCHED, /* the same, and whatever stops us and our group stops it too */
    RTK_CONSOLE_DEBUGGER  /* as shared, and Ctrl-C is its own business while it runs */
} rtk_console;

/* Zero changes nothing. What cannot be had here fails the start: see rtk_process_setup_works. */
typedef struct rtk_process_setup {
    bool fixed_addresses; /* no address randomisation */
    uint32_t cpu_count;   /* run on only this many of our CPUs */
    uint32_t first_cpu;   /* counted among ours, wrapping round */
    bool batch;           /* a thread that wakes does not interrupt the one that runs */
    rtk_console console;
} rtk_process_setup;

/* Lists end with a null pointer, and a null list is empty. */
typedef struct rtk_process_spec {
    const char *const *wrapper;     /* put before the program, or before the shell */
    const char *const *arguments;   /* the program, looked up in PATH, and its arguments; or */
    const char *command;            /* a shell command line */
    const char *const *environment; /* "NAME=VALUE" sets, "NAME" unsets; the last one wins */
    rtk_process_setup setup;
} rtk_process_spec;

typedef struct rtk_exit_status {
    int status;        /* if it exited */
    int signal;        /* not zero if it was killed, or if a shell says that its command was */
    bool cannot_start; /* a shell or wrapper says that its command is missing or cannot be run */
} rtk_exit_status;

typedef struct rtk_process rtk_process;

/* Null if it could not be started; the error's code is then RETICK_ERROR_IO for a program that is
 * missing or cannot be run. */
rtk_process *rtk_process_start(const rtk_process_spec *spec, rtk_error *error);

/* Takes in its output without blocking. True once it has ended; what it left running is then
 * stopped too. */
bool rtk_process_poll(rtk_process *process, rtk_exit_status *exit);

/* Waits for one whose output is not captured. */
void rtk_process_finish(rtk_process *process, rtk_exit_status *exit);

/* Sleeps until one of them writes or ends, or for at most `seconds`. Null entries are skipped. */
void rtk_process_wait(rtk_process *const *processes, size_t count, double seconds);

/* Asks it to end, waits at most `grace_seconds`, then kills it and its descendants. */
void rtk_process_stop(rtk_process *process, double grace_seconds);

/* The last bytes of its standard output and error, as one string. */
void rtk_process_output(const rtk_process *process, char output[RTK_OUTPUT_TAIL]);

/* Kills it if it still runs. Accepts null. */
void rtk_process_close(rtk_process *process);

/* Whether this machine allows a set-up; if not, the error says why. */
bool rtk_process_setup_works(const rtk_process_setup *setup, rtk_error *error);

/* Whether we were started with `fixed_addresses`. */
bool rtk_process_has_fixed_addresses(void);

/* Such as "SIGSEGV, segmentation fault". */
void rtk_signal_describe(int signal, char *text, size_t size);

/* From an arbitrary start; never goes back. */
double rtk_clock_seconds(void);

#endif
