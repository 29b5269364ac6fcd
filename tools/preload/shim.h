/*
 * The library that `iolat record` preloads. It records into the registry that IOLAT_REGISTRY names.
 *
 * Any of it can run in a signal handler, in a vfork child, or before its constructor. So it takes
 * no lock, allocates nothing, keeps no descriptor open, and leaves errno as the real call set it.
 */
#ifndef PRELOAD_SHIM_H
#define PRELOAD_SHIM_H

#include "files.h"

#include <iolat/record.h>

#pragma GCC visibility push(hidden)

enum io_type {
    IO_READ,
    IO_WRITE,
    IO_EXTEND,
    IO_FSYNC,
    IO_WRITEBACK,
    IO_TYPES
};

enum {
    KNOWN_DESCRIPTORS = 1 << 20, /* the kernel's default ceiling; higher ones are just slower */
    BACKEND_TYPES = 32,
    DECIMAL_SIZE = sizeof "4294967295",
};

/* shim.c */

extern iolat_registry *registry;
extern char registry_path[];

/* Each series' number plus one, or 0 until it has been looked up. */
extern uint16_t known_series[BACKEND_TYPES][KINDS][IO_TYPES];

/* A number as text, somewhere in digits. snprintf is not safe in a signal handler. */
const char *decimal(char digits[DECIMAL_SIZE], unsigned number);

/* Opens the registry, unless that has been tried. False if there is none. */
bool start_recording(void);

/* The series of an operation; false if the operation is not to be recorded. */
bool look_up_series(int fd, enum io_type io_type, int *series);

/* foreign.c */

bool libc_is_foreign(void);

/* kinds.c */

extern uint8_t known_kinds[KNOWN_DESCRIPTORS];

void watch_forks(void);

/* For when threads no longer share their descriptors. What is known so far holds for them all. */
void stop_remembering(void);

enum kind kind_of(int fd);

/* Forgets what some descriptors were open on. That is always safe, even in a vfork child. */
void forget_range(unsigned first, unsigned last);
void forget(int fd);

/* postgres.c */

/* PostgreSQL's MyBackendType, or a constant 0 in any other program. */
extern const unsigned *backend_type;

/* Its my_wait_event_info, or NULL; and the event that it reports while it extends a relation. */
extern uint32_t *const *wait_event;
extern uint32_t extend_event;

void detect_postgres(void);

/* The kind of a regular file or block device. */
enum kind kind_of_file(int fd);

/* Adds a series, with PostgreSQL's labels if this is PostgreSQL. */
int add_series(enum kind kind, const char *io_type);

/* users.c */

/* Whether this is root's su or the like, which leaves the registry free for the user to come. */
bool is_about_to_switch_user(void);

#pragma GCC visibility pop

#endif
