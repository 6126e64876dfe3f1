/* Puts tales into words. */
#include <inttypes.h>
#include <stdio.h>

#include "sim/traders/news.h"

enum { PART_SIZE = 160 };

/* In a wording, A is the actor, O the other party, F and G their families, P the place, Q the other
 * place and N the amount, each after a '$'. What is in brackets is left out once its detail is
 * forgotten. */
static const struct {
    const char *gossip;
    const char *chronicle;
} wordings[NEWS_COUNT] = {
    [NEWS_SCANDAL] = {"Scandal at $P[: $A was caught out][ with $O]",
                      "$A of $P was caught out[ with $O]"},
    [NEWS_WEDDING] = {"A grand wedding at $P[: $A has married][ $O]",
                      "$A married $O at $P, in great style"},
    [NEWS_MURDER] = {"Murder at $P[: $A was killed][ by $O]", "$A was murdered at $P[ by $O]"},
    [NEWS_ROBBERY] = {"Robbery near $P[: $A was robbed][ of $N coins][ by $O]",
                      "$A was robbed[ of $N coins] on the way[ from $Q] to $P[ by the band of $O]"},
    [NEWS_HANGING] = {"A hanging at $P[: the robber $A][, for $N robberies]",
                      "The robber $A was hanged at $P"},
    [NEWS_WAR] = {"$P is at war[ with $Q]", "$P went to war with $Q"},
    [NEWS_BATTLE] = {"$P was plundered[ of $N coins][ by $Q]",
                     "$Q beat $P in battle[, and took $N coins]"},
    [NEWS_PEACE] = {"$P has made peace[ with $Q]", "$P made peace with $Q"},
    [NEWS_FAMINE] = {"Famine at $P[: $N go hungry]",
                     "Famine came to the $N people in and around $P"},
    [NEWS_PLAGUE] = {"Plague at $P", "Plague broke out at $P"},
    [NEWS_DEED] = {"A stranger did a great service at $P[ for $A]",
                   "A stranger did $A of $P a great service"},
    [NEWS_JILTING] = {"A broken heart at $P[: $A has married][, and not $O]",
                      "$A of $P jilted $O and married another"},
    [NEWS_DEPARTURE] = {"A new merchant from $P[: $A]",
                        "$A of $P took to the road as a merchant, and left $O at home"},
    [NEWS_DIVORCE] = {"A marriage has ended at $P[: $A has left][ $O]", "$A of $P divorced $O"},
    [NEWS_LOVE_MATCH] = {"A love match at $P[: $A has married][ $O]",
                         "$A of $P married $O for love"},
    [NEWS_FEUD] = {"A feud at $P[: the $F family wants blood][ of the $G family]",
                   "$A of $P and the $F family swore vengeance on the $G family"},
    [NEWS_TRUCE] = {"A feud has ended at $P[: $A has married][ $O]",
                    "$A married $O at $P, and their families made peace"},
    [NEWS_EXECUTION] = {"A hanging at $P[: the murderer $A][, who killed $O]",
                        "$A was hanged at $P"},
    [NEWS_FLIGHT] = {"A murderer has fled $P[: $A][, now at $Q]",
                     "$A fled from $P to $Q, which would not give the murderer up"},
    [NEWS_OUTLAWS] = {"Robbers are gathering near $P[ under $A]",
                      "$A gathered a band of robbers near $P"},
    [NEWS_VICTORY] = {"$P has won its war[ with $Q][, for $N coins]",
                      "$P won its war with $Q, which gave up trading rights[ and $N coins]"},
    [NEWS_SACK] = {"$P has been burnt[ by $Q]", "The army of $Q burnt $P"},
    [NEWS_EXHAUSTION] = {"The fields of $P are worn out", "The fields of $P wore out"},
    [NEWS_FOUNDING] = {"There is a new village, $P[, founded by $A][ of $Q]",
                       "$A of $Q cleared land and founded $P"},
    [NEWS_DESERTION] = {"$P stands empty", "The last people left $P"},
    [NEWS_TRACK] = {"There is a track now from $P[ to $Q]",
                    "The path from $P to $Q was worn into a track, by $N journeys a year"},
    [NEWS_ROAD] = {"There is a road now from $P[ to $Q]",
                   "The way from $P to $Q was made a road, for $N journeys a year"},
    [NEWS_OVERGROWTH] = {"Grass grows on the way from $P[ to $Q]",
                         "Grass grew over the way from $P to $Q, with only $N journeys a year"},
    [NEWS_RISE] = {"Trade is flocking to $P", "Trade began to flock to $P, a town of $N"},
    [NEWS_DECLINE] = {"Trade is leaving $P", "Trade began to leave $P, a town of $N"},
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
    case 'F':
        snprintf(part, PART_SIZE, "%s", baked_text(&game->baked, tale->actor.family));
        return tale->actor.family != 0;
    case 'G':
        snprintf(part, PART_SIZE, "%s", baked_text(&game->baked, tale->other.family));
        return tale->other.family != 0;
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

static void fill_in(const traders_game *game, const traders_tale *tale, const char *wording,
                    char *text, size_t size)
{
    size_t length = 0;
    size_t bracket_start = 0;
    bool known = true;
    for (const char *at = wording; *at != '\0'; at++) {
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

void traders_describe_tale(const traders_game *game, const traders_tale *tale, char *text,
                           size_t size)
{
    fill_in(game, tale, wordings[tale->kind].gossip, text, size);
}

void traders_narrate_tale(const traders_game *game, const traders_tale *tale, char *text,
                          size_t size)
{
    fill_in(game, tale, wordings[tale->kind].chronicle, text, size);
}
