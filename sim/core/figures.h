/* A report's figures, as lines of text or as one JSON object. No rule reads them. */
#ifndef SIM_CORE_FIGURES_H
#define SIM_CORE_FIGURES_H

#include <stdbool.h>
#include <stddef.h>

typedef struct sim_figure {
    const char *key;
    const char *label; /* follows the number */
    double value;      /* NaN if there was nothing to measure */
    int decimals;
} sim_figure;

/* To standard output. */
void sim_print_figures(const sim_figure *figures, size_t count, bool json);

/* NaN if `whole` is zero. */
double sim_ratio(double part, double whole);

#endif
