/* fio's logs of each latency (write_lat_log) and of histograms (write_hist_log) as results. */
#ifndef FORMAT_FIO_LOG_H
#define FORMAT_FIO_LOG_H

#include "format/read.h"

/* Whether a line starts as those of any of fio's logs do. */
bool is_fio_log_line(const char *line);

/* Whether it is the empty slat log that fio writes for an engine that only makes system calls. */
bool is_empty_fio_log(struct incoming incoming);

/* NULL after saying what is wrong. */
struct result *read_fio_log(struct incoming incoming);

#endif
