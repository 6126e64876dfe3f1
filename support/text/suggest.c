/* Edit distance, in which swapping two neighbours is one edit. */
#include "support/text/suggest.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum { LONGEST_WORD = 40, SHORT_WORD = 3, MOST_EDITS = 2 };

static size_t smaller(size_t one, size_t other)
{
    return one < other ? one : other;
}

static bool same_letter(char one, char other)
{
    return tolower((unsigned char)one) == tolower((unsigned char)other);
}

static size_t edit_distance(const char *from, size_t from_size, const char *to, size_t to_size)
{
    size_t edits[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= from_size; i++) {
        for (size_t j = 0; j <= to_size; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            size_t best = edits[i - 1][j - 1] + (same_letter(from[i - 1], to[j - 1]) ? 0 : 1);
            best = smaller(best, smaller(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
                best = smaller(best, edits[i - 2][j - 2] + 1);
            }
            edits[i][j] = best;
        }
    }
    return edits[from_size][to_size];
}

void rtk_suggestion_offer(rtk_suggestion *suggestion, const char *candidate)
{
    const size_t typed_size = strcspn(suggestion->typed, "=");
    const size_t size = strlen(candidate);
    if (typed_size == 0 || typed_size > LONGEST_WORD || size > LONGEST_WORD) {
        return;
    }
    size_t distance = edit_distance(suggestion->typed, typed_size, candidate, size);
    if (typed_size >= SHORT_WORD && strncmp(suggestion->typed, candidate, typed_size) == 0) {
        distance = smaller(distance, 1);
    }
    const size_t allowed = typed_size <= SHORT_WORD ? 1 : MOST_EDITS;
    if (distance <= allowed && (suggestion->best == NULL || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
