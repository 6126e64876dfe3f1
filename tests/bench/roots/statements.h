/* Cuts a C or C++ function into tokens and statements: enough to change one, and no more. */
#ifndef BENCH_ROOTS_STATEMENTS_H
#define BENCH_ROOTS_STATEMENTS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum token_kind { TOKEN_WORD, TOKEN_NUMBER, TOKEN_TEXT, TOKEN_MARK } token_kind;

typedef struct token {
    token_kind kind;
    const char *start;
    size_t length;
    int line;
    size_t statement; /* the same for all tokens of one statement, or of one `if (...)` */
} token;

typedef struct token_list {
    token *items;
    size_t count;
} token_list;

/* The tokens of lines `first` to `last`, without comments and directives. Free `items`. */
token_list tokens_of_function(const char *source, int first, int last);

/* Whether the token is one of the words in `choices`, which single spaces separate. */
bool token_is(const token *at, const char *choices);

#endif
