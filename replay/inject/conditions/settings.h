/* What a hunt tells the library that it preloads, and what it learns from it. */
#ifndef RTK_CONDITION_SETTINGS_H
#define RTK_CONDITION_SETTINGS_H

#define RTK_CONDITIONS_FILE "retick-conditions.so"

/* Each setting as eight hexadecimal digits and a comma, so that its length never changes. */
#define RTK_VARIABLE_SETTINGS "RETICK_CONDITIONS"

/* The things that can be varied, in the order in which a hunt shows them. */
typedef enum rtk_variation {
    RTK_VARY_NOTHING,
    RTK_VARY_HEAP,
    RTK_VARY_STACK,
    RTK_VARY_FREED,
    RTK_VARY_HEAP_ORDER,
    RTK_VARY_ADDRESSES,
    RTK_VARY_SCHEDULING,
    RTK_VARY_CPUS,
    RTK_VARY_CPU_COUNT,
    RTK_VARY_CLOCK_HOURS,
    RTK_VARY_CLOCK_YEARS,
    RTK_VARY_CLOCK_SPEED,
    RTK_VARY_TIME_ZONE,
    RTK_VARY_RANDOM_DEVICE,
    RTK_VARY_DIRECTORY_ORDER,
    RTK_VARY_CPU_FEATURES,
    RTK_VARY_FP_MODE,
    RTK_VARY_LOCALE,
    RTK_VARY_SAVE_LOAD,
    RTK_VARY_REJOIN,
    RTK_VARY_ROLLBACK,
    RTK_VARY_COUNT
} rtk_variation;

/* A setting is a number, or one of these words. */
enum {
    RTK_SETTING_WORD = 0x70000000, /* the first of an experiment's words */
    RTK_SETTING_PINNED = 0x7fffffff,

    RTK_ORDER_REVERSED = RTK_SETTING_WORD, /* of the heap, or of a directory */
    RTK_NO_FMA = RTK_SETTING_WORD,
    RTK_NO_AVX2,
    RTK_NO_AVX,
    RTK_FP_FLUSH_TO_ZERO = RTK_SETTING_WORD,
    RTK_FP_TOWARD_ZERO,
    RTK_FP_UPWARD,
    RTK_FP_DOWNWARD
};

enum { RTK_PINNED_CPU_COUNT = 4, RTK_MAX_CPU_COUNT = 1024, RTK_SETTING_DIGITS = 8 };

/* What a run was seen to do. */
enum {
    RTK_USED_THREADS = 1 << 0,
    RTK_USED_RANDOM_DEVICE = 1 << 1,
    RTK_USED_DIRECTORY = 1 << 2,
    RTK_USED_THREAD_SANITIZER = 1 << 3,
    RTK_USED_LOOSE_THREAD = 1 << 4 /* one ran outside the chosen order */
};

/* The library hands the game each answer that stands for the outside world through this function,
 * which copies like memcpy. The tracer takes it for the source of those bytes. */
#define RTK_ANSWER_FUNCTION "rtk_conditions_answer"

#endif
