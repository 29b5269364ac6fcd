#include "util/interrupt.h"

#include "util/base.h"

#include <iolat/api.h>

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

static int caught;

void interrupt_note(int signal_number)
{
    if (!IOLAT_LOAD(caught))
        IOLAT_STORE(caught, signal_number);
}

void interrupt_catch(void)
{
    struct sigaction action = {.sa_handler = interrupt_note, .sa_flags = SA_RESTART};
    struct sigaction hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Under nohup, a run is meant to outlive its terminal. */
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
    sigaction(SIGPIPE, &action, NULL);
    /* A file size limit is an error to report, like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
}

void interrupt_release(void)
{
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
}

int interrupt_signal(void)
{
    return IOLAT_LOAD(caught);
}

/* One that is stuck in the kernel could not run the handler. */
int start_thread(pthread_t *thread, void *(*run)(void *context), void *context)
{
    sigset_t all;
    sigset_t before;
    pthread_attr_t small;
    pthread_attr_init(&small);
    /* Where huge pages are always on, a stack of the usual size could take one. */
    pthread_attr_setstacksize(&small, 512 * KIB);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, &small, run, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&small);
    return error;
}

int shell_status(int status)
{
    return status > EXIT_SIGNAL ? 128 + status - EXIT_SIGNAL : status;
}

void die_if_signalled(int status)
{
    /* A reader that leaves once the run is over has interrupted nothing. */
    int late = interrupt_signal() == SIGPIPE ? 0 : interrupt_signal();
    int signal_number = status > EXIT_SIGNAL ? status - EXIT_SIGNAL : late;
    if (!signal_number)
        return;
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, signal_number);
    fflush(NULL);
    /* Our core would replace that of a recorded program which crashed. */
    prctl(PR_SET_DUMPABLE, 0);
    signal(signal_number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    raise(signal_number);
    /* The first process of a container cannot die by its own signal. */
    _exit(shell_status(EXIT_SIGNAL + signal_number));
}
