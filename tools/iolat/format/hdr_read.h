/* HdrHistogram's interval logs as results. */
#ifndef FORMAT_HDR_READ_H
#define FORMAT_HDR_READ_H

#include "format/read.h"

/* Whether only such a log would have this line. */
bool is_hdr_log_line(const char *line);

/* NULL after saying what is wrong. */
struct result *read_hdr_log(struct incoming incoming);

#endif
