#include "sim/core/figures.h"

#include <math.h>
#include <stdio.h>

void sim_print_figures(const sim_figure *figures, size_t count, bool json)
{
    for (const sim_figure *figure = figures; figure < figures + count; figure++) {
        char number[64];
        if (isnan(figure->value)) {
            snprintf(number, sizeof number, "%s", json ? "null" : "-");
        } else {
            snprintf(number, sizeof number, "%.*f", figure->decimals, figure->value);
        }
        if (json) {
            printf("%s\"%s\": %s", figure == figures ? "{" : ", ", figure->key, number);
        } else {
            printf("%10s %s\n", number, figure->label);
        }
    }
    fputs(json ? "}\n" : "", stdout);
}

double sim_ratio(double part, double whole)
{
    return whole != 0 ? part / whole : (double)NAN;
}
