#include "cli/flush.h"

#include "util/terminal.h"

#include <errno.h>
#include <string.h>

int flush_output(FILE *out)
{
    /* A reader that has seen enough, such as head, is no failure. */
    if ((fflush(out) == 0 && !ferror(out)) || errno == EPIPE)
        return EXIT_DONE;
    return fail(EXIT_ERROR, "cannot print the result: %s", strerror(errno));
}
