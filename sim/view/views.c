/* The table of views. */
#include "sim/view/view.h"

#include <string.h>

/* Each view is declared here and has a line in the table. */
extern const sim_view boids_view;
extern const sim_view signals_view;
extern const sim_view settlers_view;
extern const sim_view traders_view;

static const sim_view *const views[] = {
    &boids_view, &signals_view, &settlers_view, &traders_view, NULL,
};

const sim_view *sim_view_find(const char *scenario)
{
    for (const sim_view *const *at = views; *at != NULL; at++) {
        if (strcmp((*at)->scenario, scenario) == 0) {
            return *at;
        }
    }
    return NULL;
}
