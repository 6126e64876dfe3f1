/* Tables as games really have them, and what a checksum of each costs. */
#ifndef BENCH_SHAPES_H
#define BENCH_SHAPES_H

/* Prints the tables. With a `filter`, only the shapes whose names contain it. */
void bench_shapes(const char *filter);

#endif
