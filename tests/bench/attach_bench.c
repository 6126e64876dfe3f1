/* What a frame costs through --tick, against hand-written glue for the same fields. */
#include "tests/bench/measure.h"

enum { TRIES = 3, FEW_FRAMES = 20, MANY_FRAMES = 420 };

static const double target = 2;

/* The difference between a long and a short run leaves out the start. */
static double frame_milliseconds(const char *launcher, const char *game)
{
    double seconds[TRIES];
    for (size_t i = 0; i < TRIES; i++) {
        seconds[i] = bench_run("%s ./%s %d", launcher, game, MANY_FRAMES) -
                     bench_run("%s ./%s %d", launcher, game, FEW_FRAMES);
    }
    return bench_percentile(seconds, TRIES, 0.5) * 1000 / (MANY_FRAMES - FEW_FRAMES);
}

static void measure(const char *work, const char *flags)
{
    const char *const compile =
        "cc -O2 -g -I\"$ROOT/record/include\" \"$ROOT/tests/bench/attach/game/game.c\"";
    bench_run("%s %s -o plain", compile, flags);
    bench_run("%s %s -DGLUE \"$BUILD/libretick.a\" -lzstd -pthread -lm -o glued", compile, flags);
    const double plain = frame_milliseconds("", "plain");
    const double glued = frame_milliseconds("retick record -o run.rtk --", "glued");
    const double attached =
        frame_milliseconds("retick record -o run.rtk --tick tick --state units --", "plain");
    bench_ratio(work, attached - plain, glued - plain, "ms", BENCH_AT_MOST, target);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        bench_fail("give the build folder");
    }
    bench_enter_folder(argv[1], "attach");
    bench_heading("CPU time to record 20,000 units through --tick, against glue");
    measure("a flat array", "");
    measure("a linked list", "-DLINKED");
    return 0;
}
