#include "source/registry/coverage.h"

#include <stdlib.h>

static char *cause_of(const struct audit *audit)
{
    char *name = format("%.*s", IOLAT_NAME_SIZE, audit->process[0] ? audit->process : "a process");
    static const char *const causes[BYPASSES] = {
        [BYPASS_UNKNOWN] =
            "a program that the shim is not in (one that is static or setuid, or has "
            "a cleared environment), or raw system calls, as in Go",
        [BYPASS_PROCESS] = "that the shim is not in %s, which may be static or setuid, have a "
                           "cleared environment, or be unable to open the registry",
        [BYPASS_RAW_CALLS] = "that %s makes raw system calls, as Go programs do",
        [BYPASS_IO_URING] = "io_uring",
        [BYPASS_AIO] = "asynchronous I/O whose completions the program reaps without libaio",
        [BYPASS_MAPPING] = "mapped files, which are read and written with no call",
        [BYPASS_KERNEL] = "what the kernel writes for the program with no call, as when overlayfs "
                          "copies a file up, or a file system its metadata",
    };
    bool is_listed = audit->bypass > 0 && audit->bypass < BYPASSES;
    char *valid = as_utf8(name);
    char *cause = format(causes[is_listed ? audit->bypass : BYPASS_UNKNOWN], valid);
    free(valid);
    free(name);
    return cause;
}

void add_coverage(struct result *result, const struct logbook *logbook, bool is_live)
{
    char *program = format("%.*s", (int)sizeof logbook->program, logbook->program);
    if (!result->command) {
        result->command = copy_text("record");
        APPEND(result->program.arguments, as_utf8(program));
    }
    free(program);
    const struct audit *audit = &logbook->last_audits[logbook->audits % 2];
    struct real *shares[DIRECTIONS] = {&result->coverage.read, &result->coverage.write};
    for (size_t way = 0; logbook->audits && way < DIRECTIONS; way++)
        if (audit->seen[way] >= 0 && audit->seen[way] <= WHOLLY_SEEN)
            *shares[way] = REAL((double)audit->seen[way] / WHOLLY_SEEN);
    if (!audit->bypass)
        return;
    char *seen = coverage_words(&result->coverage);
    char *cause = cause_of(audit);
    char *subject = is_live && audit->pid > 0
                        ? format("--pid %d", audit->pid)
                        : format("-- %s ...", result->program.arguments.items[0]);
    result_warn(result, PARTIAL_COVERAGE,
                "The recording %s. The likely cause is %s. To see the rest: sudo iolat trace %s",
                seen, cause, subject);
    free(seen);
    free(cause);
    free(subject);
}
