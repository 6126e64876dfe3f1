/* The ways in which one frame can come to write a cell differently. */
#include "tests/e2e/line/cases.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef _WIN32
#include <windows.h>
#define dlopen(path, flags) LoadLibraryA(path)
#define dlsym(library, name) (const void *)(uintptr_t)GetProcAddress(library, name)
#define dlclose FreeLibrary
#define pause() Sleep(INFINITE)
#define SIGTRAP SIGINT
#else
#include <dlfcn.h>
#endif

/* Keeps the optimiser from merging the stores on either side. */
#define BARRIER() __asm__ volatile("" : : : "memory")

enum { FLOOD = 20000, BIG_ARRAY = 20000, MANY_PHASES = 5000, LONG_LABEL = 300 };

static inline void warm(unit *target, int32_t amount)
{
    target->heat += amount; /* at:warm */
    BARRIER();
}

static void one_write(void)
{
    warm(&units[1], 10 + bad); /* at:one_write */
}

static bool watched;

/* retick_open takes the variable out of the environment. */
__attribute__((constructor)) static void notice_watch(void)
{
    watched = getenv("RETICK_PROBE_WATCH") != NULL;
}

/* Like a race that a watchpoint slows down, it goes right when watched. */
static void right_when_watched(void)
{
    if (bad) {
        units[1].heat += 10 + !watched; /* at:right_when_watched */
        BARRIER();
    } else {
        one_write();
    }
}

static void second_write(void)
{
    units[1].heat += 3; /* at:first_of_three */
    BARRIER();
    units[1].heat += 10 + bad; /* at:second_of_three */
    BARRIER();
    units[1].heat *= 2;
}

static void extra_write(void)
{
    if (bad) {
        units[1].heat -= 1; /* at:extra */
        BARRIER();
    }
    for (int32_t i = 0; i < 3; i++) {
        warm(&units[1], -1);
    }
}

/* An optimiser stores only the last value. */
static void steps(void)
{
    const int32_t amount = 10 + bad;
    unit *target = &units[1];
    target->heat = 7;
    target->heat = target->heat * 3 + amount; /* at:last_step */
}

static void remove_first(void)
{
    const unit *last = &units[--unit_count];
    units[0].heat = last->heat;
    BARRIER();
    units[0] = *last;
    BARRIER();
}

static void write_then_move(void)
{
    units[unit_count - 1].heat += 10 + bad; /* at:before_move */
    BARRIER();
    remove_first();
}

static void move_then_write(void)
{
    warm(&units[0], 500);
    remove_first();
    units[0].heat += 10 + bad; /* at:after_move */
}

static void grow(void)
{
    unit *grown = realloc(units, BIG_ARRAY * sizeof *units);
    if (!grown) {
        abort();
    }
    units = grown;
    BARRIER();
    units[1].heat += 10 + bad; /* at:after_realloc */
}

static void birth(void)
{
    unit *born = &units[unit_count++];
    born->heat = 10 + bad; /* at:birth */
    BARRIER();
    born->id = 77;
    BARRIER();
}

static void birth_then_move(void)
{
    birth();
    remove_first();
}

static void spoil(unit *dying)
{
    dying->heat = 1000 + bad;
    BARRIER();
}

static void rename_unit(unit *born)
{
    born->id = 78; /* at:made */
    BARRIER();
}

static void reuse_at_once(void)
{
    spoil(&units[2]);
    rename_unit(&units[2]);
}

static void reuse_and_update(void)
{
    reuse_at_once();
    warm(&units[2], 1);
}

static void revive(void)
{
    units[unit_count].id = 79;
    units[unit_count].heat = bad;
    retick_phase(recorder, "revive");
    unit_count++;
}

/* The cell that is listed first is not the one that went wrong first. */
static void cascade(void)
{
    units[2].tilt = (int16_t)(3 + bad); /* at:root */
    BARRIER();
    units[2].heat += units[2].tilt;
    BARRIER();
    units[0].heat += units[2].heat;
}

static void born_cascade(void)
{
    unit *born = &units[unit_count++];
    born->id = 80;
    born->tilt = (int16_t)(3 + bad); /* at:born_root */
    BARRIER();
    born->heat = 2 * born->tilt;
}

static void leftover_cascade(void)
{
    units[unit_count].tilt = (int16_t)bad;
    retick_phase(recorder, "make");
    unit *born = &units[unit_count++];
    born->id = 81;
    BARRIER();
    born->heat = 2 * born->tilt;
}

static void one_more(void)
{
    if (bad) {
        units[unit_count++].heat = 5; /* at:one_more */
    }
}

static void third_address(void)
{
    remove_first();
    units[0].heat += 10 + bad;
    BARRIER();
    const unit moved = units[0];
    units[0] = units[1];
    BARRIER();
    units[1] = moved;
}

static void copy_key_first(unit *to, const unit *from)
{
    BARRIER();
    to->id = from->id;
    BARRIER();
    *to = *from;
}

/* Only the bad side clears the buffer, as when an optimiser drops the clearing from one build. */
static void second_buffer(void)
{
    unit *next = malloc(unit_count * sizeof *next);
    if (!next) {
        abort();
    }
    if (bad) {
        next[1].heat = 0;
    }
    for (size_t i = 0; i < unit_count; i++) {
        copy_key_first(&next[i], &units[i]);
    }
    units = next;
    one_write();
}

static void *work(void *blocks_signals)
{
#ifdef _WIN32
    (void)blocks_signals;
#else
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(blocks_signals ? SIG_BLOCK : SIG_UNBLOCK, &all, NULL);
#endif
    units[1].heat += 10 + bad; /* at:worker */
    return NULL;
}

static void run_worker(void *blocks_signals)
{
    pthread_t worker;
    if (pthread_create(&worker, NULL, work, blocks_signals) != 0) {
        abort();
    }
    pthread_join(worker, NULL);
}

static void new_worker(void)
{
    run_worker(NULL);
}

static void masked_worker(void)
{
    run_worker(units);
}

static void fill(void)
{
    static volatile size_t size = sizeof units->heat;
    memset(&units[1].heat, 1 + bad, size); /* at:memset */
    BARRIER();
}

static void narrow(void)
{
    units[1].tilt = (int16_t)(-5 - bad); /* at:narrow */
}

static void text(void)
{
    units[1].name[0] = 'o';
    BARRIER();
    units[1].name[1] = bad ? 'x' : 'k'; /* at:text */
}

static void flood(void)
{
    for (int32_t i = 0; i < FLOOD; i++) {
        warm(&units[1], 1);
    }
    warm(&units[1], bad);
}

static void traced(void)
{
    RETICK_TRACE(recorder, "first", 1);
    RETICK_TRACE(recorder, "second", 2 + bad); /* at:trace */
    warm(&units[1], bad);
}

static void write_then_trace(void)
{
    units[1].heat += 10 + bad; /* at:before_trace */
    retick_phase(recorder, "tell");
    RETICK_TRACE(recorder, "heat", units[1].heat);
}

static void substeps(void)
{
    warm(&units[1], 1);
    retick_phase(recorder, "act");
    units[1].heat += 10 + bad; /* at:substep */
}

static void hide(void)
{
    units[1].hidden++;
}

/* Survives only while malloc gives zeros. */
static void fragile(void)
{
    static void *(*volatile allocate)(size_t size) = malloc;
    char *block = allocate(BIG_ARRAY);
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): this is the bug
    if (!block || block[BIG_ARRAY / 2] != 0) {
        abort();
    }
    free(block);
}

/* Depends on where the stack and the heap lie. */
static void addresses(void)
{
    const uintptr_t mixed = (uintptr_t)&mixed * 3 + (uintptr_t)units;
    units[1].heat = (int32_t)(mixed % INT16_MAX) + (getenv("BAD") != NULL);
}

static void stall(void)
{
    while (getenv("HANG")) {
        pause();
    }
}

/* Like a generator, it gives the same values in the same order, whoever asks. */
__attribute__((noinline)) static void draw(void)
{
    RETICK_TRACE(recorder, "draw", ++units[0].heat); /* at:draw */
    BARRIER();
}

static void extra_draw(void)
{
    draw();
    if (bad) {
        draw(); /* at:extra_draw */
    }
    draw();
    draw();
    BARRIER();
}

static void *trace_as_jobs(void *unused)
{
    for (int32_t job = 0; job < 2; job++) {
        RETICK_TRACE(recorder, "job", job ^ bad);
    }
    return unused;
}

static void jobs(void)
{
    pthread_t worker;
    if (pthread_create(&worker, NULL, trace_as_jobs, NULL) == 0) {
        pthread_join(worker, NULL);
    }
}

static void reset_trap(void)
{
    if (bad) {
        signal(SIGTRAP, SIG_DFL);
    }
    warm(&units[1], 1);
    if (bad) {
        units[1].heat += 999; /* at:after_reset */
    }
}

static void lone_write(void)
{
    if (bad) {
        units[1].heat += 7; /* at:lone_write */
    }
}

static void packed(void)
{
    for (size_t i = 0; i < RETICK_COUNT(crates); i++) {
        crates[i].weight += 1.5;
        BARRIER();
    }
    if (bad) {
        crates[0].weight += 0.25; /* at:packed */
    }
}

/* Each plugin is loaded where the one before it was. */
static void plugins(void)
{
    static const char *const paths[] = {"./first.so", "./second.so", "./third.so"};
    static void *loaded;
    for (size_t i = 0; i < RETICK_COUNT(paths); i++) {
        if (loaded) {
            dlclose(loaded);
        }
        loaded = dlopen(paths[i], RTLD_NOW);
        const void *symbol = loaded ? dlsym(loaded, "run") : NULL;
        void (*run)(int32_t *, int32_t) = NULL;
        if (!symbol) {
            abort();
        }
        memcpy(&run, &symbol, sizeof run);
        run(&units[1].heat, bad); /* at:plugin */
    }
}

static void many_phases(void)
{
    for (int32_t i = 0; i < MANY_PHASES; i++) {
        retick_phase(recorder, i % 2 ? "think" : "move");
    }
    lone_write();
}

static void long_label(void)
{
    char label[LONG_LABEL + 1] = "";
    memset(label, 'x', LONG_LABEL);
    label[LONG_LABEL - 1] = bad ? 'y' : 'x';
    RETICK_TRACE(recorder, label, 1);
}

case_function find_case(const char *name)
{
#define CASE(function)                                                                             \
    {                                                                                              \
#function, function                                                                        \
    }
    static const struct {
        const char *name;
        case_function function;
    } cases[] = {CASE(one_write),
                 CASE(right_when_watched),
                 CASE(second_write),
                 CASE(extra_write),
                 CASE(steps),
                 CASE(write_then_move),
                 CASE(move_then_write),
                 CASE(grow),
                 CASE(birth),
                 CASE(birth_then_move),
                 CASE(reuse_at_once),
                 CASE(reuse_and_update),
                 CASE(new_worker),
                 CASE(masked_worker),
                 CASE(fill),
                 CASE(narrow),
                 CASE(text),
                 CASE(flood),
                 CASE(traced),
                 CASE(write_then_trace),
                 CASE(substeps),
                 CASE(hide),
                 CASE(fragile),
                 CASE(stall),
                 CASE(revive),
                 CASE(cascade),
                 CASE(born_cascade),
                 CASE(leftover_cascade),
                 CASE(one_more),
                 CASE(third_address),
                 CASE(second_buffer),
                 CASE(addresses),
                 CASE(extra_draw),
                 CASE(jobs),
                 CASE(reset_trap),
                 CASE(lone_write),
                 CASE(packed),
                 CASE(plugins),
                 CASE(many_phases),
                 CASE(long_label)};
    for (size_t i = 0; i < RETICK_COUNT(cases); i++) {
        if (strcmp(cases[i].name, name) == 0) {
            return cases[i].function;
        }
    }
    return NULL;
}
