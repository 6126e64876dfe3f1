/* The changes are made on tokens, with no knowledge of types. One that makes no sense, such as the
 * star of a declaration turned into a plus, fails to compile and is drawn again. */
#include "tests/bench/roots/change.h"

#include "tests/bench/roots/statements.h"

#include <stdlib.h>
#include <string.h>

typedef enum change_kind { OPERATOR, CONSTANT, COMPARISON, DROPPED, KINDS } change_kind;

static const char *const kind_names[KINDS] = {"operator", "constant", "comparison", "dropped"};

typedef enum operands { AFTER_OPERAND, BEFORE_OPERAND, EITHER } operands;

typedef struct swap {
    const char *from;
    const char *to;
    change_kind kind;
    operands place;
} swap;

static const swap swaps[] = {
    {"+", "-", OPERATOR, AFTER_OPERAND},    {"-", "+", OPERATOR, EITHER},
    {"*", "+", OPERATOR, AFTER_OPERAND},    {"*", "/", OPERATOR, AFTER_OPERAND},
    {"/", "*", OPERATOR, AFTER_OPERAND},    {"%", "/", OPERATOR, AFTER_OPERAND},
    {"<<", ">>", OPERATOR, AFTER_OPERAND},  {">>", "<<", OPERATOR, AFTER_OPERAND},
    {"&", "|", OPERATOR, AFTER_OPERAND},    {"| ^", "&", OPERATOR, AFTER_OPERAND},
    {"&&", "||", OPERATOR, AFTER_OPERAND},  {"||", "&&", OPERATOR, AFTER_OPERAND},
    {"+=", "-=", OPERATOR, EITHER},         {"-=", "+=", OPERATOR, EITHER},
    {"*=", "/=", OPERATOR, EITHER},         {"/= %=", "*=", OPERATOR, EITHER},
    {"<<=", ">>=", OPERATOR, EITHER},       {">>=", "<<=", OPERATOR, EITHER},
    {"&=", "|=", OPERATOR, EITHER},         {"|= ^=", "&=", OPERATOR, EITHER},
    {"++", "--", OPERATOR, EITHER},         {"--", "++", OPERATOR, EITHER},
    {"! ~", " ", OPERATOR, BEFORE_OPERAND}, {"true", "false", CONSTANT, EITHER},
    {"false", "true", CONSTANT, EITHER},    {"==", "!=", COMPARISON, EITHER},
    {"!=", "==", COMPARISON, EITHER},       {"<= >", "<", COMPARISON, EITHER},
    {">= <", ">", COMPARISON, EITHER},      {"< >=", "<=", COMPARISON, EITHER},
    {"> <=", ">=", COMPARISON, EITHER},
};

/* One change of each kind, drawn evenly from those offered so far. */
typedef struct choices {
    source_change kept[KINDS];
    size_t offered[KINDS];
    uint64_t *random;
} choices;

/* SplitMix64. */
uint32_t draw_below(uint64_t *random, size_t count)
{
    *random += UINT64_C(0x9E3779B97F4A7C15);
    uint64_t bits = (*random ^ (*random >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94D049BB133111EB);
    return (uint32_t)((bits ^ (bits >> 31)) % count);
}

static void offer(choices *all, change_kind kind, source_change change, const char *replacement)
{
    if (draw_below(all->random, ++all->offered[kind]) == 0) {
        change.kind = kind_names[kind];
        snprintf(change.replacement, sizeof change.replacement, "%s", replacement);
        all->kept[kind] = change;
    }
}

/* A whole number moves by one. Any other is doubled or halved, and zero becomes one. */
static void offer_number(choices *all, source_change change)
{
    char text[CHANGE_TEXT_SIZE];
    char *whole_end = NULL;
    char *real_end = NULL;
    const unsigned long long whole = strtoull(change.start, &whole_end, 0);
    const double real = strtod(change.start, &real_end);
    const bool up = draw_below(all->random, 2) == 0 || real == 0;
    if (real_end > whole_end) {
        const double scaled = up ? real * 2 : real / 2;
        snprintf(text, sizeof text, "%#.9g", real == 0 ? 1 : scaled);
        change.length = (size_t)(real_end - change.start);
    } else {
        const bool is_decimal = change.start[0] != '0' || whole == 0;
        snprintf(text, sizeof text, is_decimal ? "%llu" : "%#llx", up ? whole + 1 : whole - 1);
        change.length = (size_t)(whole_end - change.start);
    }
    offer(all, CONSTANT, change, text);
}

static bool ends_operand(const token *at)
{
    return at->kind == TOKEN_MARK ? token_is(at, ") ] ++ --") : !token_is(at, "return case else");
}

static void offer_token(choices *all, const token *at, bool follows_operand, line_range statement)
{
    const source_change change = {.statement = statement, .start = at->start, .length = at->length};
    if (at->kind == TOKEN_NUMBER) {
        offer_number(all, change);
    }
    const operands place = follows_operand ? AFTER_OPERAND : BEFORE_OPERAND;
    for (size_t i = 0; i < sizeof swaps / sizeof swaps[0]; i++) {
        if (token_is(at, swaps[i].from) && (swaps[i].place == EITHER || swaps[i].place == place)) {
            offer(all, swaps[i].kind, change, swaps[i].to);
        }
    }
}

/* Not a declaration, which its users need, nor the return of a value. */
static bool can_drop(const token *first, const token *last)
{
    if (first == last || !token_is(last, ";") || token_is(first, "return")) {
        return last == first + 1 && token_is(last, ";");
    }
    return first->kind != TOKEN_WORD ||
           (first[1].kind != TOKEN_WORD && !token_is(first + 1, "* &"));
}

static void offer_statement(choices *all, const token *first, const token *last, int line)
{
    const line_range statement = {first->line, last->line};
    for (const token *at = first; at <= last; at++) {
        if (at->line == line) {
            offer_token(all, at, at > first && ends_operand(at - 1), statement);
        }
    }
    if (first->line <= line && line <= last->line && can_drop(first, last)) {
        const size_t length = (size_t)(last->start - first->start);
        offer(all, DROPPED,
              (source_change){.statement = statement, .start = first->start, .length = length}, "");
    }
}

bool change_draw(source_change *change, const char *source, line_range function, int line,
                 uint64_t *random)
{
    const token_list tokens = tokens_of_function(source, function.first, function.last);
    choices all = {.random = random};
    for (size_t first = 0, i = 0; i < tokens.count; i++) {
        if (i + 1 == tokens.count || tokens.items[i + 1].statement != tokens.items[i].statement) {
            offer_statement(&all, &tokens.items[first], &tokens.items[i], line);
            first = i + 1;
        }
    }
    free(tokens.items);
    size_t kinds = 0;
    for (size_t kind = 0; kind < KINDS; kind++) {
        if (all.offered[kind] > 0 && draw_below(random, ++kinds) == 0) {
            *change = all.kept[kind];
        }
    }
    return kinds > 0;
}

void change_write(const source_change *change, const char *source, FILE *out)
{
    fwrite(source, 1, (size_t)(change->start - source), out);
    fputs(change->replacement, out);
    for (size_t i = 0; i < change->length; i++) {
        if (change->start[i] == '\n') {
            fputc('\n', out);
        }
    }
    fputs(change->start + change->length, out);
}
