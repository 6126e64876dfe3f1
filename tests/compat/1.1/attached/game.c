/* A game that does not link libretick. Release 1.1 recorded the log beside it, with those settings.
 */
#include <stdlib.h>

enum { FRAMES = 10, CARTS = 3 };

typedef struct crate {
    int weight;
    struct crate *below;
} crate;

typedef struct cart {
    int id;
    int position;
    int wobble;
    crate *top;
} cart;

cart carts[CARTS] = {{.id = 10}, {.id = 11}, {.id = 12}};
int push;

void tick(void);

void tick(void)
{
    for (int i = 0; i < CARTS; i++) {
        carts[i].position += push * (i + 1);
        carts[i].wobble++;
    }
    crate *added = malloc(sizeof *added);
    if (added != NULL) {
        *added = (crate){carts[1].position, carts[1].top};
        carts[1].top = added;
    }
}

int main(int count, char **words)
{
    (void)words;
    for (int frame = 0; frame < FRAMES; frame++) {
        push = frame * count;
        tick();
    }
    return 0;
}
