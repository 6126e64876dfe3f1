/* How a subcommand describes itself. The description feeds the parser, --help, the man page, the
 * reference and shell completion. Define `rtk_command_NAME` in cli/commands/NAME.c, and add a line
 * to cli/command_list.h. */
#ifndef RTK_COMMAND_H
#define RTK_COMMAND_H

#include "cli/arguments.h"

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
    RTK_OPTION_FRAME,    /* any frame number */
    RTK_OPTION_COUNT,    /* 0 to INT32_MAX */
    RTK_OPTION_POSITIVE, /* 1 to INT32_MAX */
    RTK_OPTION_REAL      /* finite, and not negative */
} rtk_option_kind;

/* Places in rtk_arguments are offsets, from RTK_MEMBER. Zero is no place. */
typedef struct rtk_option {
    const char *name; /* without its dashes */
    char letter;      /* or zero */
    rtk_option_kind kind;
    const char *value; /* its name in the help, such as "N"; null for a flag */
    const char *help;  /* a phrase, without capital or full stop */
    bool required;
    size_t member;         /* gets the value */
    size_t count;          /* gets the number of values, of an option that may be repeated */
    size_t given;          /* gets whether it was given */
    size_t number;         /* gets the place of a choice among its words */
    uint32_t first_number; /* which is counted from this */
    double otherwise;      /* a real number's default */
} rtk_option;

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
/* It does not compile if the member has another type. */
#define RTK_MEMBER(member, type) \
    _Generic(((rtk_arguments *)NULL)->member, type: offsetof(rtk_arguments, member))
#define RTK_TEXT_MEMBER(member) RTK_MEMBER(member, const char *)
#define RTK_PATH_MEMBER(member) RTK_MEMBER(member, const char *)
#define RTK_COMMAND_MEMBER(member) RTK_MEMBER(member, const char *)
#define RTK_CHOICE_MEMBER(member) RTK_MEMBER(member, const char *)
#define RTK_FRAME_MEMBER(member) RTK_MEMBER(member, int64_t)
#define RTK_COUNT_MEMBER(member) RTK_MEMBER(member, uint64_t)
#define RTK_POSITIVE_MEMBER(member) RTK_MEMBER(member, uint32_t)
#define RTK_REAL_MEMBER(member) RTK_MEMBER(member, double)

/* The rows of a table. Each ends in its help, and then any other members, such as `.letter`. */
#define RTK_FLAG(NAME, MEMBER, ...) \
    {.name = NAME, .given = RTK_MEMBER(MEMBER, bool), .help = __VA_ARGS__}
#define RTK_OPTION(KIND, NAME, VALUE, MEMBER, ...) \
    {.name = NAME, .kind = RTK_OPTION_##KIND, .value = VALUE, \
     .member = RTK_##KIND##_MEMBER(MEMBER), .help = __VA_ARGS__}
#define RTK_REPEATED(KIND, NAME, VALUE, ITEMS, COUNT, ...) \
    {.name = NAME, .kind = RTK_OPTION_##KIND, .value = VALUE, .count = RTK_MEMBER(COUNT, size_t), \
     .member = RTK_MEMBER(ITEMS, const char *const *), .help = __VA_ARGS__}
#define RTK_ENUM(NAME, WORDS, MEMBER, FIRST, ...) \
    {.name = NAME, .kind = RTK_OPTION_CHOICE, .value = WORDS, .first_number = FIRST, \
     .number = offsetof(rtk_arguments, MEMBER), .help = __VA_ARGS__}
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

typedef enum rtk_program_use {
    RTK_PROGRAM_NONE,        /* `--` only ends the options */
    RTK_PROGRAM_WITH_BUILDS, /* likewise, unless --builds has come before it */
    RTK_PROGRAM_OPTIONAL,
    RTK_PROGRAM_REQUIRED
} rtk_program_use;

enum { RTK_ANY_NUMBER = INT32_MAX };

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

/* Parses the words after the command's name, which end in null. Free the arguments whatever the
 * result. */
bool rtk_arguments_init(rtk_arguments *arguments, const rtk_command *command,
                        const char *const *words, rtk_error *error);
void rtk_arguments_free(rtk_arguments *arguments);

/* By the first `length` bytes of `name`. Null if the command has no such option. */
const rtk_option *rtk_option_find(const rtk_command *command, const char *name, size_t length);

/* Appends those of the named options that were given, for a command line that carries on. `names`
 * are between spaces. */
void rtk_put_given_options(rtk_buffer *out, const rtk_arguments *arguments, const char *names);

/* Every command, in the order of the help, and then null. */
extern const rtk_command *const rtk_commands[];

/* Null, with a suggestion in `error`, if there is none of that name. */
const rtk_command *rtk_command_find(const char *name, rtk_error *error);

#endif
