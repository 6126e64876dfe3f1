/* What triage --builds costs on 10,000 reports with five problems, against showing just those. */
#include "tests/bench/measure.h"

#include <jansson.h>

enum { PROBLEMS = 5 };

static const double target = 3;

int main(int argc, char **argv)
{
    if (argc != 2) {
        bench_fail("give the build folder");
    }
    bench_enter_folder(argv[1], "triage");
    bench_run("\"$ROOT/tests/bench/triage/fleet\" 10000");
    const char *const triage = "retick triage uploads --builds builds --json >triage.json";
    const double first = bench_run("%s", triage);
    json_t *result = json_load_file("triage.json", 0, NULL);
    const json_t *problems = json_object_get(result, "problems");
    if (json_array_size(problems) != PROBLEMS) {
        bench_fail("triage did not find five problems; the fleet needs a CPU with FMA");
    }
    double shown = 0;
    for (size_t i = 0; i < PROBLEMS; i++) {
        const json_t *command = json_object_get(json_array_get(problems, i), "command");
        shown += bench_run("%s || [ $? -le 2 ]", json_string_value(command));
    }
    json_decref(result);
    bench_heading("CPU time of triage on 10,000 reports of a game that plays in milliseconds");
    bench_ratio("against the five commands that show its problems", first, shown, "s",
                BENCH_AT_MOST, target);
    bench_figure("a second run", bench_run("%s", triage), "s", BENCH_NO_TARGET, 0);
    bench_run("rm -r uploads");
    return 0;
}
