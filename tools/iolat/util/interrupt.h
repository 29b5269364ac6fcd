/* Ctrl-C as a request to stop and report. */
#ifndef UTIL_INTERRUPT_H
#define UTIL_INTERRUPT_H

#include <pthread.h>

/* From now on SIGINT, SIGTERM, SIGHUP and SIGPIPE end a sleep early and are noted, and nothing
 * more. */
void interrupt_catch(void);

/* Lets SIGINT and SIGTERM end the process again. */
void interrupt_release(void);

/* Notes a signal that was received in another way. */
void interrupt_note(int signal_number);

/* The signal that asked for a stop, or 0. */
int interrupt_signal(void);

/* Starts a thread that takes no signals. Returns 0 or an errno. */
int start_thread(pthread_t *thread, void *(*run)(void *context), void *context);

/* A status as a shell shows it: 128 plus a signal. */
int shell_status(int status);

/*
 * Ends the process at once, by the signal in status or by one that asked for a stop. A shell goes
 * on with its loop after a command that exits, even with 130, and stops after one that dies of
 * Ctrl-C. Without a signal it returns.
 */
void die_if_signalled(int status);

#endif
