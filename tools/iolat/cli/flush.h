/* The end of printing. */
#ifndef CLI_FLUSH_H
#define CLI_FLUSH_H

#include <stdio.h>

/* Returns EXIT_DONE, or says why what was printed did not arrive and returns EXIT_ERROR. */
int flush_output(FILE *out);

#endif
