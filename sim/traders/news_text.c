/* Puts tales into words. */
#include <inttypes.h>
#include <stdio.h>

#include "sim/traders/news.h"

enum { PART_SIZE = 160 };

/* In a wording, A is the actor, O the other party, P the place, Q the other place and N the
 * amount, each after a '$'. What is in brackets is left out once its detail is forgotten. */
static const char *const wordings[NEWS_COUNT] = {
    [NEWS_SCANDAL] = "Scandal at $P[: $A was caught out][ with $O]",
    [NEWS_WEDDING] = "A grand wedding at $P[: $A has married][ $O]",
    [NEWS_MURDER] = "Murder at $P[: $A was killed][ by $O]",
    [NEWS_ROBBERY] = "Robbery near $P[: $A was robbed][ of $N coins][ by $O]",
    [NEWS_HANGING] = "A hanging at $P[: the robber $A][, for $N robberies]",
    [NEWS_WAR] = "$P is at war[ with $Q]",
    [NEWS_BATTLE] = "$P was plundered[ of $N coins][ by $Q]",
    [NEWS_PEACE] = "$P has made peace[ with $Q]",
    [NEWS_FAMINE] = "Famine at $P[: $N go hungry]",
    [NEWS_PLAGUE] = "Plague at $P",
    [NEWS_DEED] = "A stranger did a great service at $P[ for $A]",
};

void traders_describe_name(const traders_game *game, traders_name name, char *text, size_t size)
{
    const char *given = baked_text(&game->baked, name.given);
    const char *family = baked_text(&game->baked, name.family);
    snprintf(text, size, "%s%s%s", given[0] != '\0' ? given : "someone",
             family[0] != '\0' ? " " : "", family);
}

/* Returns false if the tale has lost this detail. */
static bool spell_detail(const traders_game *game, const traders_tale *tale, char letter,
                         char part[PART_SIZE])
{
    switch (letter) {
    case 'A':
        traders_describe_name(game, tale->actor, part, PART_SIZE);
        return tale->actor.given != 0;
    case 'O':
        traders_describe_name(game, tale->other, part, PART_SIZE);
        return tale->other.given != 0;
    case 'N':
        snprintf(part, PART_SIZE, "%s%" PRId32, tale->retellings > 0 ? "some " : "", tale->amount);
        return tale->amount != 0;
    case 'Q':
        snprintf(part, PART_SIZE, "%s", traders_place_name(game, tale->other_place));
        return tale->other_place != tale->place;
    default:
        snprintf(part, PART_SIZE, "%s", traders_place_name(game, tale->place));
        return true;
    }
}

static void append(char *text, size_t size, size_t *length, const char *part)
{
    for (; *part != '\0' && *length + 1 < size; part++) {
        text[(*length)++] = *part;
    }
}

void traders_describe_tale(const traders_game *game, const traders_tale *tale, char *text,
                           size_t size)
{
    size_t length = 0;
    size_t bracket_start = 0;
    bool known = true;
    for (const char *at = wordings[tale->kind]; *at != '\0'; at++) {
        char part[PART_SIZE] = {*at};
        if (*at == '[') {
            bracket_start = length;
        } else if (*at == ']') {
            length = known ? length : bracket_start;
        } else {
            if (*at == '$') {
                known = spell_detail(game, tale, *++at, part);
            }
            append(text, size, &length, part);
        }
    }
    text[length] = '\0';
}
