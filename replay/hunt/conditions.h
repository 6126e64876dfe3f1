/* The conditions of one run: what is varied while the rest is pinned, the words for that, and the
 * launch that brings it about. */
#ifndef RTK_CONDITIONS_H
#define RTK_CONDITIONS_H

#include "record/base/memory.h"
#include "replay/hunt/machine_features.h"
#include "replay/inject/conditions/settings.h"
#include "replay/run/launch.h"

/* Set in every run under conditions, so that a launcher which cannot pass them on may refuse. */
#define RTK_VARIABLE_PINNED "RETICK_PINNED"

/* What the machine and the program let a hunt hold still. */
typedef struct rtk_pins {
    rtk_launch program;
    bool addresses;
    bool cpus;
    bool scheduling;
    rtk_path library;     /* "" if it is not to be loaded */
    rtk_error no_library; /* and why */
} rtk_pins;

void rtk_pins_init(rtk_pins *pins, const rtk_launch *program);

/* Zero is pinned. */
typedef struct rtk_conditions {
    bool is_varied[RTK_VARY_COUNT];
    int64_t values[RTK_VARY_COUNT];
    rtk_locale locale;
    const char *variables[2]; /* "NAME=VALUE", or null */
    int unwatched;            /* an rtk_audit, or 0 */
} rtk_conditions;

/* "heap", "time-zone": the name of its experiment too. */
const char *rtk_variation_name(rtk_variation variation);

/* Takes the text after the `=` of a word such as "heap=90". A locale is only named by this. */
bool rtk_conditions_set(rtk_conditions *conditions, rtk_variation variation, const char *value,
                        rtk_error *error);
bool rtk_conditions_parse(rtk_conditions *conditions, const char *word, rtk_error *error);

/* Takes over one variation, or the lack of it. */
void rtk_conditions_copy(rtk_conditions *conditions, const rtk_conditions *from,
                         rtk_variation variation);

void rtk_put_condition(rtk_buffer *out, const rtk_conditions *conditions, rtk_variation variation);

/* The shell command line that runs the program so, through `retick pinned`. */
void rtk_put_pinned_command(rtk_buffer *out, const rtk_pins *pins,
                            const rtk_conditions *conditions);

enum { RTK_MAX_STAGED_VARIABLES = 21 };

/* It must not move once filled in. */
typedef struct rtk_staged_run {
    rtk_launch launch;
    const char *variables[RTK_MAX_STAGED_VARIABLES];
    size_t count;
    rtk_arena arena;
    bool failed;
} rtk_staged_run;

/* `cpu` is where a pinned run goes, counted among ours. Free the result whatever happens. */
bool rtk_staged_run_init(rtk_staged_run *staged, const rtk_pins *pins,
                         const rtk_conditions *conditions, const char *name, uint32_t cpu,
                         rtk_error *error);
void rtk_staged_run_free(rtk_staged_run *staged);

#endif
