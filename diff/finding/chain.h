/* Where a desync began, and how it got from there to the cell that differs: plain data, which
 * lives in its finding's arena. docs/findings.md describes it for users. */
#ifndef RTK_CHAIN_H
#define RTK_CHAIN_H

#include "diff/finding/stack.h"

#include <stddef.h>

enum { RTK_MAX_CHAIN = 12 };

typedef enum rtk_chain_side { RTK_ON_LEFT, RTK_ON_RIGHT, RTK_ON_BOTH } rtk_chain_side;

typedef enum rtk_chain_action {
    RTK_CHAIN_WROTE, /* both sides, with different values; or one side alone */
    RTK_CHAIN_COMPUTED,
    RTK_CHAIN_READ,       /* the sides read different places */
    RTK_CHAIN_READ_AGAIN, /* they read what an earlier frame left */
    RTK_CHAIN_BRANCHED,
    RTK_CHAIN_CALLED, /* one side alone got here */
    /* What a root also names. */
    RTK_CHAIN_ALLOCATED,
    RTK_CHAIN_SET_OTHER, /* the first write to another part of what was left unset */
    RTK_CHAIN_FREED,
    RTK_CHAIN_SET_MODE,
    RTK_CHAIN_RACED,    /* the other thread's write */
    RTK_CHAIN_RAN_JOB,  /* the outermost call of a thread that races */
    RTK_CHAIN_SURVIVED, /* a write of the abandoned future */
    RTK_CHAIN_WAS_LOST, /* a write that a load undid */
    RTK_CHAIN_SAVED,
    RTK_CHAIN_WROTE_LAST /* a cell that was asked about, in which the sides agree */
} rtk_chain_action;

/* Where a debugger finds a step again: at the `count`th run of an instruction in a tick, which is
 * from one call of retick_begin to the next. The count is zero if there is no such place. */
typedef struct rtk_stop {
    const char *program; /* these two are paths */
    const char *module;
    uint64_t offset;
    uint64_t count;
    uint32_t tick;
    bool is_shared; /* other threads run the instruction too, so the count may come out otherwise */

    /* How the side was run when it was traced. */
    bool binds_lazily;
    int64_t start_at;
    int64_t traced_frame;
} rtk_stop;

/* What is not known is null. */
typedef struct rtk_chain_step {
    rtk_chain_action action;
    rtk_chain_side side;
    int64_t frame; /* RTK_NO_FRAME in the set-up */
    const char *name;
    const char *value[2];
    uint32_t repeats;
    rtk_stack stack;
    rtk_excerpt excerpt;
    rtk_stop stops[2];
} rtk_chain_step;

typedef enum rtk_root_kind {
    RTK_ROOT_NONE,
    RTK_ROOT_CODE,
    RTK_ROOT_ENVIRONMENT,
    RTK_ROOT_UNINITIALISED,
    RTK_ROOT_FREED,
    RTK_ROOT_ADDRESS,
    RTK_ROOT_FP_MODE,
    RTK_ROOT_RACE,
    RTK_ROOT_NOT_RESTORED
} rtk_root_kind;

/* What was seen, within a kind. */
typedef enum rtk_root_form {
    RTK_FORM_PLAIN,
    RTK_FORM_OTHER_SOURCE,   /* code: `source` has the line on each side */
    RTK_FORM_OTHER_BRANCH,   /* code */
    RTK_FORM_LONE_LINE,      /* code: only `side` has any for the line */
    RTK_FORM_LIBRARY_CALL,   /* code: `call` gave different results for equal arguments */
    RTK_FORM_INITIAL_VALUE,  /* code: a global starts with another value */
    RTK_FORM_OTHER_VARIABLE, /* code: one read reaches another global on each side */
    RTK_FORM_COMMAND_LINE,   /* environment */
    RTK_FORM_LOCAL,          /* uninitialised: on the stack */
    RTK_FORM_STORED,         /* address: it is itself kept as state */
    RTK_FORM_JOINED,         /* not-restored: the other side started from a later save */
    RTK_FORM_REBUILT         /* not-restored: the load wrote another value */
} rtk_root_form;

typedef struct rtk_root {
    rtk_root_kind kind;
    rtk_root_form form;
    bool is_sure; /* if not, the function is known and the line is a guess */
    rtk_chain_side side;
    int64_t frame;
    rtk_stack stack; /* from the game's own code */
    rtk_excerpt excerpt;
    const char *name;
    const char *value[2];
    const char *call; /* into a library or the system, or an instruction that asks the machine */
    const char *argument; /* such as a variable's name or a file's path */
    const char *library;
    const char *caller;          /* the library function that made the call, if the game did not */
    const char *source[2];       /* "" on a side that lacks the line */
    const char *instructions[2]; /* where the source is the same */
    rtk_stop stops[2];
} rtk_root;

typedef struct rtk_chain {
    bool was_searched;
    rtk_chain_step steps[RTK_MAX_CHAIN]; /* from the cell back to the root */
    uint32_t step_count;
    int64_t frame; /* of the cell: later than the first difference, if that one healed */
    rtk_root root;
    const char *no_root_reason;
} rtk_chain;

#endif
