/* A small game for the screen tests to plant differences in. */
#ifndef TEST_POND_H
#define TEST_POND_H

#include <retick.h>
#include <stdbool.h>

enum {
    POND_FISH = 6,
    POND_CAPACITY = 64,
    POND_FRAMES = 40,
    POND_NAME_SIZE = 96,
    POND_SCALES = 4000
};

/* In frame F, fish number N, from 1, has x = 10 N + F, y = 100 N and heat = 0.5. */
typedef struct fish {
    uint32_t id;
    int32_t x;
    int32_t y;
    float heat;
    char name[POND_NAME_SIZE];
} fish;

typedef struct pond {
    retick_recorder *recorder;
    int64_t frame;
    fish fish[POND_CAPACITY];
    size_t count;
    struct {
        uint32_t tide; /* the frame */
        uint8_t scales[POND_SCALES];
    } water;
    struct {
        int32_t fish;
        int32_t grams;
    } bait; /* an input in every tenth frame: fish 2 and 5 grams */
} pond;

/* Zero means default. Each hook may be null. */
typedef struct pond_plan {
    retick_desc desc; /* its level, sampling and so on; dumps by default */
    int64_t first_frame;
    int64_t frames;
    size_t fish;
    const char *table; /* other names for the table `fish` and the field `heat` */
    const char *field;
    bool has_scales;
    void (*poll)(pond *game);  /* before the input is logged */
    void (*after)(pond *game); /* at the end of the frame */
} pond_plan;

void pond_record(const char *path, pond_plan plan);

#endif
