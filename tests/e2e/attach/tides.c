/* Signed and unsigned fixed point, behind a pointer and in a plain struct. FAULT names the value
 * that gains one more sixteenth in frame 3. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef int16_t level;
typedef uint8_t depth;

typedef struct pool {
    level rise;
    depth water;
} pool;

struct {
    pool *pools;
} shore;

pool gauge = {0, 192};

static int frame;

static int goes_wrong(const char *place)
{
    const char *fault = getenv("FAULT");
    return frame == 3 && fault != NULL && strcmp(fault, place) == 0;
}

#define NUDGE(place)                                                                               \
    if (goes_wrong(#place)) {                                                                      \
        (place)++;                                                                                 \
    }

__attribute__((noinline)) void tick(void)
{
    shore.pools->rise -= 4;
    shore.pools->water += 4;
    gauge.rise -= 4;
    gauge.water += 4;
    NUDGE(shore.pools->rise)
    NUDGE(shore.pools->water)
    NUDGE(gauge.rise)
    NUDGE(gauge.water)
}

int main(void)
{
    shore.pools = malloc(sizeof gauge);
    if (shore.pools == NULL) {
        return 1;
    }
    *shore.pools = gauge;
    for (; frame < 6; frame++) {
        tick();
    }
    free(shore.pools);
    return 0;
}
