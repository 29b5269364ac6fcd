/* For formats that have no escape for control characters. */
#ifndef FORMAT_ESCAPE_H
#define FORMAT_ESCAPE_H

/* A copy to free of UTF-8 text, with \xNN for each byte of a control character but line feed. */
char *without_controls(const char *text);

#endif
