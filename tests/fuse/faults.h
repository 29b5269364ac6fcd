/* What the slow disk does to each operation, and the commands that change it. */
#ifndef SLOWFS_FAULTS_H
#define SLOWFS_FAULTS_H

#include <stdbool.h>
#include <stdio.h>

enum operation {
    OP_READ,
    OP_WRITE,
    OP_FSYNC,
    OP_KINDS,
};

struct outcome {
    int error;     /* an errno, or 0 */
    bool is_short; /* transfer only half of what was asked */
};

/* Blocks for as long as this operation is set to take, and says how it ends. */
struct outcome faults_apply(enum operation op, size_t bytes);

bool faults_shorten_transfers(void);
bool faults_refuse_direct(void);
long long faults_free_bytes(void);

/*
 * Obeys one command a line until the input ends. "NAME VALUE" changes a setting and "NAME" reads
 * it; either is answered with a line that holds its value, or "unknown".
 */
void faults_serve(FILE *commands, FILE *answers);

#endif
