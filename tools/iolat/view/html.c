/*
 * The page is its style, its scripts and one block of JSON, from which the scripts draw it. Users'
 * text is only ever in that block.
 */
#include "view/html.h"

static const unsigned char style[] = {
#include "view/page.css.inc"
    0};
static const unsigned char script[] = {
#include "view/page.js.inc"
    0};

void write_page_start(FILE *out)
{
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
            "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
            "<title>iolat report</title>\n<style>\n%s</style>\n</head>\n<body>\n"
            "<noscript>This report draws itself with JavaScript.</noscript>\n"
            "<script type=\"application/json\" id=\"data\">",
            (const char *)style);
}

void write_page_end(FILE *out)
{
    fprintf(out, "</script>\n<script>\n%s</script>\n</body>\n</html>\n", (const char *)script);
}
