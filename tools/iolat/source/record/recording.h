/* A command under the shim, as a source. */
#ifndef SOURCE_RECORD_RECORDING_H
#define SOURCE_RECORD_RECORDING_H

#include "source/launch.h"
#include "source/record/audit.h"
#include "source/record/placing.h"
#include "source/record/preload.h"
#include "source/registry/reader.h"
#include "source/source.h"

struct recording {
    struct source source;

    /* Set these. */
    char **command;
    const char *named_path; /* of the registry; NULL for a temporary one */
    int64_t size_bytes;
    bool save_arguments;
    struct selection selection;

    struct placing placing;
    struct auditor auditor;
    struct result *begun;
    struct registry_reader reader;
    struct shim shim;
    struct launch launch;
    struct ending ending;
};

/* Holds back the signals that are to be passed on. Call it before opening or making anything. */
void recording_prepare(struct recording *recording);

/* Finds the shim and makes the registry. Returns an exit status, after saying what is wrong. */
int recording_open(struct recording *recording);

/* Runs the command to its end, which it leaves in ending. */
void recording_run(struct recording *recording, struct observer *observer);

/* As launch_follow, for processes that the command left running. */
bool recording_follow(struct recording *recording, struct observer *observer);

void recording_close(struct recording *recording);

/* A result with one series, which has every label that a recording can have. */
struct result *recording_specimen(void);

#endif
