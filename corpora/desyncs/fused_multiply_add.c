/* A glider meets drag. A compiler that may use fused multiply-add rounds once where another rounds
 * twice. */
#include "corpora/desyncs/harness.h"

typedef struct glider {
    float speed;
    float drag;
    float thrust;
} glider;

enum { CLOUD_FRAME = 12 };

static glider gliders[] = {{.speed = 0.7F, .drag = 1.0F}};

static void tick(int64_t frame)
{
    glider *pilot = &gliders[0];
    if (frame == CLOUD_FRAME) {
        pilot->drag = 0.9F;
        pilot->thrust = -0.4F;
    }
    pilot->speed = pilot->speed * pilot->drag + pilot->thrust; /* BUG */ /* ORIGIN */
}

static const retick_field fields[] = {
    RETICK_FIELD(glider, speed, RETICK_F32, 0),
    RETICK_FIELD(glider, drag, RETICK_F32, 0),
    RETICK_FIELD(glider, thrust, RETICK_F32, 0),
};

const game the_game = {GAME_TABLE("gliders", fields), GAME_ROWS(gliders), .tick = tick};
