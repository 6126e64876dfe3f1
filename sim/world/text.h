/* Names and words as they pass in and out of a world's files. */
#ifndef SIM_WORLD_TEXT_H
#define SIM_WORLD_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Decodes one character of UTF-8 and moves past it. Gives zero, and stays, if there is none. */
uint32_t text_next_character(const char **text);

/* Whether the `size` bytes, which a NUL follows, are UTF-8 without control characters. */
bool text_is_plain(const char *text, size_t size);

/* Writes plain text as a JSON string. */
void text_print_json(FILE *out, const char *text);

/* Looks a word up, in either case. */
bool text_find_word(const char *word, const char *const *words, uint32_t count, uint32_t *index);

/* "a, b or c". */
void text_list_words(const char *const *words, uint32_t count, char *list, size_t size);

#endif
