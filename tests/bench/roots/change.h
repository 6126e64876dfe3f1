/* Changes one line of a source file at random. No line moves. */
#ifndef BENCH_ROOTS_CHANGE_H
#define BENCH_ROOTS_CHANGE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { CHANGE_TEXT_SIZE = 128 };

typedef struct line_range {
    int first;
    int last;
} line_range;

typedef struct source_change {
    const char *kind;     /* "operator", "constant", "comparison" or "dropped" */
    line_range statement; /* the whole statement that holds the change */
    const char *start;    /* the text that is replaced, within the source */
    size_t length;
    char replacement[CHANGE_TEXT_SIZE];
} source_change;

/* A number below `count`. */
uint32_t draw_below(uint64_t *random, size_t count);

/* Draws one of the kinds of change that the line allows, then one place on it. False if it allows
 * none. */
bool change_draw(source_change *change, const char *source, line_range function, int line,
                 uint64_t *random);

void change_write(const source_change *change, const char *source, FILE *out);

#endif
