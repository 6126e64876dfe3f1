/* Splits the text of a map into words. */
#ifndef SIM_WORLD_MAPS_WORDS_H
#define SIM_WORLD_MAPS_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WORD_SIZE = 64 };

typedef struct word_reader {
    const uint8_t *at;
    const uint8_t *end;
    size_t line;          /* of `word`, from 1 */
    char word[WORD_SIZE]; /* cut short with a '?' if it is too long; odd bytes are '?' too */
} word_reader;

word_reader words_over(const uint8_t *bytes, size_t size);

/* Skips white space and '#' comments, and reads a word. False at the end of the text. */
bool words_next(word_reader *reader);

#endif
