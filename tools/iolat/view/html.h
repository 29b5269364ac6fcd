/* One HTML page that needs no network. Its data goes between the start and the end. */
#ifndef VIEW_HTML_H
#define VIEW_HTML_H

#include <stdio.h>

void write_page_start(FILE *out);
void write_page_end(FILE *out);

#endif
