#include "util/interrupt.h"

#include <iolat/api.h>

#include <signal.h>

static int caught;

static void note(int signal_number)
{
    if (!IOLAT_LOAD(caught))
        IOLAT_STORE(caught, signal_number);
}

void interrupt_catch(void)
{
    struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART};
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
