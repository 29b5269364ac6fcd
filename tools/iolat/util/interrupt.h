/* Ctrl-C as a request to stop and report. */
#ifndef UTIL_INTERRUPT_H
#define UTIL_INTERRUPT_H

/* From now on SIGINT, SIGTERM, SIGHUP and SIGPIPE end a sleep early and are noted, and nothing
 * more. */
void interrupt_catch(void);

/* Lets SIGINT and SIGTERM end the process again. */
void interrupt_release(void);

/* The signal that asked for a stop, or 0. */
int interrupt_signal(void);

/* A status as a shell shows it: 128 plus a signal. */
int shell_status(int status);

/*
 * Ends the process at once, by the signal in status or by one that asked for a stop. A shell goes
 * on with its loop after a command that exits, even with 130, and stops after one that dies of
 * Ctrl-C. Without a signal it returns.
 */
void die_if_signalled(int status);

#endif
