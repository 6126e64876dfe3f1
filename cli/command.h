/* How a subcommand describes itself. The description feeds the parser, --help, the man page, the
 * reference and shell completion. Define `rtk_command_NAME` in cli/commands/NAME.c, and add a line
 * to cli/command_list.h. */
#ifndef RTK_COMMAND_H
#define RTK_COMMAND_H

#include "record/base/error.h"

typedef enum rtk_exit {
    RTK_EXIT_SAME = 0,
    RTK_EXIT_DIVERGED = 1,
    RTK_EXIT_TROUBLE = 2,
    RTK_EXIT_SKIP = 125 /* to `git bisect run`, which would take 2 for a bad commit */
} rtk_exit;

/* The parser checks each value, so reading one cannot fail. */
typedef enum rtk_option_kind {
    RTK_OPTION_FLAG,
    RTK_OPTION_TEXT,
    RTK_OPTION_PATH,
    RTK_OPTION_COMMAND,  /* holds a shell command line */
    RTK_OPTION_CHOICE,   /* one of the words of `value`, which is written "a|b|c" */
    RTK_OPTION_INTEGER,  /* any frame number */
    RTK_OPTION_COUNT,    /* 0 to INT32_MAX */
    RTK_OPTION_POSITIVE, /* 1 to INT32_MAX */
    RTK_OPTION_REAL      /* finite, and not negative */
} rtk_option_kind;

enum {
    RTK_OPTION_REQUIRED = 1,
    RTK_OPTION_REPEATS = 2 /* otherwise a second use is an error */
};

typedef struct rtk_option {
    const char *name; /* without its dashes */
    char letter;      /* or zero */
    rtk_option_kind kind;
    const char *value; /* its name in the help, such as "N"; null for a flag */
    uint32_t flags;
    const char *help; /* a phrase, without capital or full stop */
} rtk_option;

typedef enum rtk_program_use {
    RTK_PROGRAM_NONE, /* `--` only ends the options */
    RTK_PROGRAM_OPTIONAL,
    RTK_PROGRAM_REQUIRED
} rtk_program_use;

enum { RTK_ANY_NUMBER = INT32_MAX };

typedef struct rtk_arguments rtk_arguments;

typedef struct rtk_command {
    const char *name;
    const char *usage;       /* what follows the name: "LOG [-o OUT] [-- PROGRAM...]" */
    const char *summary;     /* a phrase, without capital or full stop */
    const char *description; /* sentences; a line break starts a paragraph */
    const char *example;     /* whole command lines, one a line */
    const rtk_option *options;
    size_t option_count;
    size_t min_operands;
    size_t max_operands;
    rtk_program_use program;
    const char *skip_flag; /* with this word, trouble exits with RTK_EXIT_SKIP; may be null */
    int (*run)(const rtk_arguments *arguments); /* returns the exit code */
} rtk_command;

struct rtk_arguments {
    const rtk_command *command;
    const char *self; /* how retick was started */
    const char **operands;
    size_t operand_count;
    const char *const *program; /* what follows `--`, ending in null; null if there is none */
    size_t program_count;
    const char **values; /* each option's values, `stride` apart and ending in null */
    size_t stride;
};

/* Options go by name. One that the command does not have counts as not given. */
bool rtk_argument_given(const rtk_arguments *arguments, const char *name);
/* Null if it was not given. */
const char *rtk_argument_text(const rtk_arguments *arguments, const char *name);
int64_t rtk_argument_integer(const rtk_arguments *arguments, const char *name, int64_t otherwise);
double rtk_argument_real(const rtk_arguments *arguments, const char *name, double otherwise);
/* Every value of an option that repeats. */
const char *const *rtk_argument_list(const rtk_arguments *arguments, const char *name,
                                     size_t *count);

/* Parses the words after the command's name, which end in null. Free the arguments whatever the
 * result. */
bool rtk_arguments_init(rtk_arguments *arguments, const rtk_command *command,
                        const char *const *words, rtk_error *error);
void rtk_arguments_free(rtk_arguments *arguments);

/* Every command, in the order of the help, and then null. */
extern const rtk_command *const rtk_commands[];

/* Null, with a suggestion in `error`, if there is none of that name. */
const rtk_command *rtk_command_find(const char *name, rtk_error *error);

#endif
