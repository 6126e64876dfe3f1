/* A game for testing the search for a line. It runs as `game CASE [bad]`; with "bad", the case's
 * frame goes differently. The comments that start with "at:" mark the lines that tests expect. */
#ifndef LINE_CASES_H
#define LINE_CASES_H

#include <retick.h>
#include <stdbool.h>

typedef struct unit {
    int32_t heat; /* before the key, so that a copy member by member writes it first */
    uint32_t id;
    int16_t tilt;
    char name[6];
    int32_t hidden; /* no field covers it */
} unit;

/* The rows of STYLE=packed. */
typedef struct __attribute__((packed)) crate {
    uint8_t kind;
    uint32_t id;
    double weight;
} crate;

extern crate crates[2];

enum { BAD_FRAME = 5 };

/* The live rows, on the heap. */
extern unit *units;
extern size_t unit_count;

extern retick_recorder *recorder;
extern volatile int32_t bad; /* 0 or 1 */

/* What a case does in BAD_FRAME's phase "act"; null if there is no such case. */
typedef void (*case_function)(void);
case_function find_case(const char *name);

#endif
