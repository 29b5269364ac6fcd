/* The phrases that findings are made of. They are ASCII, but for users' text. */
#ifndef ANALYSE_WORDING_H
#define ANALYSE_WORDING_H

#include "model/result.h"

/* The cause with the most time; CAUSES if there is none. */
enum cause main_cause(const struct waits *waits);

/* Such as "waiting for the journal". */
const char *cause_words(enum cause cause);

/* Appends ", 90% of it waiting for a lock", if the waits are known. Both may be NULL. */
void add_cause(char **text, const struct waits *waits, int64_t total_ns, const char *function);

/* Appends a series' name, such as "fsync of wal by checkpointer on vda". The path may be NULL. */
void add_place(char **text, struct labels labels, const char *path);

/* Appends a moment of a result: its date, or for want of one, its distance from the start. */
void add_moment(char **text, const struct result *result, int64_t since_start_ns, bool to_the_ms);

/* It takes over the message. */
void add_finding(struct warnings *findings, const char *code, char *message);

#endif
