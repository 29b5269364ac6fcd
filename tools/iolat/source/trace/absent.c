/* Stands in for this folder in a build without BPF. */
#include "source/trace/tracing.h"

#include "util/terminal.h"

int tracing_open(struct tracing *tracing)
{
    (void)tracing;
    fail(EXIT_REFUSED, "cannot trace: this iolat was built without BPF");
    hint("build it for x86-64, with clang and libbpf 1.1 installed; iolat record needs neither");
    return EXIT_REFUSED;
}

bool tracing_run(struct tracing *tracing, struct observer *observer)
{
    (void)tracing;
    (void)observer;
    return false;
}

void tracing_close(struct tracing *tracing)
{
    (void)tracing;
}
