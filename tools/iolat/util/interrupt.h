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

#endif
