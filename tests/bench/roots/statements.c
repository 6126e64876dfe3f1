#include "tests/bench/roots/statements.h"

#include "tests/bench/measure.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool token_is(const token *at, const char *choices)
{
    while (*choices != '\0') {
        const size_t length = strcspn(choices, " ");
        if (length == at->length && memcmp(choices, at->start, length) == 0) {
            return true;
        }
        choices += length + (choices[length] == ' ');
    }
    return false;
}

/* The length of the space, comment or directive at `at`, or zero. */
static size_t ignored_length(const char *at)
{
    if (strncmp(at, "/*", 2) == 0) {
        const char *end = strstr(at + 2, "*/");
        return end != NULL ? (size_t)(end + 2 - at) : strlen(at);
    }
    if (strncmp(at, "//", 2) == 0 || at[0] == '#') {
        size_t length = 1;
        while (at[length] != '\0' && (at[length] != '\n' || at[length - 1] == '\\')) {
            length++;
        }
        return length;
    }
    return isspace((unsigned char)at[0]) ? 1 : 0;
}

static bool continues_number(const char *at)
{
    return isalnum((unsigned char)at[0]) || at[0] == '.' ||
           ((at[0] == '+' || at[0] == '-') && strchr("eEpP", at[-1]) != NULL);
}

static token read_token(const char *at)
{
    token read = {.kind = TOKEN_MARK, .start = at, .length = 1};
    if (isdigit((unsigned char)at[at[0] == '.'])) {
        read.kind = TOKEN_NUMBER;
        while (continues_number(at + read.length)) {
            read.length++;
        }
    } else if (isalpha((unsigned char)at[0]) || at[0] == '_') {
        read.kind = TOKEN_WORD;
        while (isalnum((unsigned char)at[read.length]) || at[read.length] == '_') {
            read.length++;
        }
    } else if (at[0] == '"' || at[0] == '\'') {
        read.kind = TOKEN_TEXT;
        while (at[read.length] != '\0' && at[read.length] != at[0] && at[read.length] != '\n') {
            read.length += at[read.length] == '\\' && at[read.length + 1] != '\0' ? 2 : 1;
        }
        read.length += at[read.length] == at[0];
    } else {
        for (read.length = strnlen(at, 3); read.length > 1; read.length--) {
            if (token_is(&read,
                         "<<= >>= -> :: ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^=")) {
                break;
            }
        }
    }
    return read;
}

/* A statement ends at a semicolon, at the brace of a block, at a label's colon, and at the bracket
 * that closes a condition. Braces in an expression count as brackets. */
static void number_statements(token_list *tokens)
{
    size_t first = 0;
    int depth = 0;
    bool in_expression = false;
    for (size_t i = 0; i < tokens->count; i++) {
        token *at = &tokens->items[i];
        const token *opening = &tokens->items[first];
        const bool of_block = token_is(at, "{ }") && depth == 0 && !in_expression;
        at->statement = of_block ? i : first;
        depth += token_is(at, "( [ {") && !of_block;
        depth -= token_is(at, ") ] }") && depth > 0;
        in_expression |= depth == 0 && token_is(at, "= return");
        const bool ends_label = token_is(at, ":") && (token_is(opening, "case") || i == first + 1);
        const bool ends_condition = token_is(at, ")") && token_is(opening, "if while for switch");
        if (depth == 0 && (of_block || ends_label || ends_condition || token_is(at, "; else do"))) {
            first = i + 1;
            in_expression = false;
        }
    }
}

token_list tokens_of_function(const char *source, int first, int last)
{
    token_list tokens = {.items = calloc(strlen(source) + 1, sizeof(token))};
    if (tokens.items == NULL) {
        bench_fail("out of memory");
    }
    int line = 1;
    for (const char *at = source; *at != '\0' && line <= last;) {
        size_t length = ignored_length(at);
        if (length == 0) {
            token read = read_token(at);
            read.line = line;
            length = read.length;
            tokens.items[tokens.count] = read;
            tokens.count += line >= first;
        }
        for (; length > 0; length--) {
            line += *at++ == '\n';
        }
    }
    number_statements(&tokens);
    return tokens;
}
