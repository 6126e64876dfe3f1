/* Whether the economy of signals lasts: deliveries in each tenth of a long match. */
#include <math.h>

#include "sim/core/figures.h"
#include "sim/report/report.h"
#include "sim/signals/signals.h"

enum { USUAL_FRAMES = 120000, WINDOWS = 10 };

bool report_signals(report_request *request, sim_error *error)
{
    request->match.frames = request->match.frames != 0 ? request->match.frames : USUAL_FRAMES;
    sim_match match;
    if (!sim_match_open(&match, &request->match, error)) {
        return false;
    }
    const signals_world *world = signals_world_of(match.state);
    const int64_t window = match.setup.frames / WINDOWS;
    double delivered[WINDOWS];
    double least = INFINITY;
    for (int64_t i = 0; i < WINDOWS; i++) {
        const uint64_t before = world->totals.delivered;
        while (match.frame < (i + 1) * window && sim_match_step_bot(&match)) {
        }
        delivered[i] = (double)(world->totals.delivered - before);
        least = fmin(least, delivered[i]);
    }
    const sim_figure figures[] = {
        {"window", "frames in each of ten windows", (double)window, 0},
        {"first", "deliveries in the first", delivered[0], 0},
        {"least", "in the poorest", least, 0},
        {"last", "in the last", delivered[WINDOWS - 1], 0},
        {"last_percent", "percent of the first's",
         100 * sim_ratio(delivered[WINDOWS - 1], delivered[0]), 1},
    };
    if (!sim_match_close(&match, error)) {
        return false;
    }
    sim_print_figures(figures, RETICK_COUNT(figures), request->json);
    return true;
}
