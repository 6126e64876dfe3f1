/* Interrupts as POSIX signals. */
#include "replay/os/interrupt.h"

#ifndef _WIN32
#include <retick.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>

static const int caught_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
static struct sigaction earlier_actions[RETICK_COUNT(caught_signals)];
static bool catching;
static atomic_int caught;
static atomic_bool holding;

static void note_signal(int signal)
{
    if (signal != SIGINT || !atomic_load(&holding)) {
        atomic_store(&caught, signal);
    }
}

void rtk_interrupt_catch(void)
{
    if (catching) {
        return;
    }
    catching = true;
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < RETICK_COUNT(caught_signals); i++) {
        sigaction(caught_signals[i], NULL, &earlier_actions[i]);
        /* nohup means it; a script's background job ignores SIGINT without being asked. */
        if (earlier_actions[i].sa_handler != SIG_IGN || caught_signals[i] == SIGINT) {
            sigaction(caught_signals[i], &action, NULL);
        }
    }
    /* An ignored SIGCHLD, if inherited, would discard the children's exit statuses. */
    signal(SIGCHLD, SIG_DFL);
}

bool rtk_interrupted(void)
{
    return atomic_load(&caught) != 0;
}

void rtk_interrupt_hold(bool held)
{
    atomic_store(&holding, held);
}

void rtk_interrupt_release(void)
{
    for (size_t i = 0; catching && i < RETICK_COUNT(caught_signals); i++) {
        sigaction(caught_signals[i], &earlier_actions[i], NULL);
    }
    catching = false;
    const int number = atomic_load(&caught);
    if (number != 0) {
        fflush(NULL);
        signal(number, SIG_DFL);
        raise(number);
    }
}

#endif
