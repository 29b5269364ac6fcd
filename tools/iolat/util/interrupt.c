#include "util/interrupt.h"

#include <iolat/api.h>

#include <signal.h>

static int caught;

static void note(int signal_number)
{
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
    /* Neither a closed pipe nor a file size limit may end the process before it has saved. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

int interrupt_signal(void)
{
    return IOLAT_LOAD(caught);
}
