/* UTF-8, JSON strings and lists of words. */
#include "sim/world/text.h"

#include <string.h>
#include <strings.h>
#include <utf8proc.h>

enum { LONGEST_CHARACTER = 4 };

uint32_t text_next_character(const char **text)
{
    utf8proc_int32_t character = 0;
    const utf8proc_ssize_t size = utf8proc_iterate(
        (const uint8_t *)*text, (utf8proc_ssize_t)strnlen(*text, LONGEST_CHARACTER), &character);
    *text += size > 0 ? size : 0;
    return size > 0 ? (uint32_t)character : 0;
}

bool text_is_plain(const char *text, size_t size)
{
    for (const char *end = text + size; text < end;) {
        const uint32_t character = text_next_character(&text);
        if (character < ' ' || (character >= 0x7f && character < 0xa0)) {
            return false;
        }
    }
    return true;
}

void text_print_json(FILE *out, const char *text)
{
    fputc('"', out);
    for (; *text != '\0'; text++) {
        if (*text == '"' || *text == '\\') {
            fputc('\\', out);
        }
        fputc(*text, out);
    }
    fputc('"', out);
}

bool text_find_word(const char *word, const char *const *words, uint32_t count, uint32_t *index)
{
    for (uint32_t at = 0; at < count; at++) {
        if (strcasecmp(word, words[at]) == 0) {
            *index = at;
            return true;
        }
    }
    return false;
}

void text_list_words(const char *const *words, uint32_t count, char *list, size_t size)
{
    list[0] = '\0';
    for (uint32_t at = 0; at < count; at++) {
        const size_t length = strlen(list);
        const char *joint = at + 1 == count ? " or " : ", ";
        snprintf(list + length, size - length, "%s%s", at == 0 ? "" : joint, words[at]);
    }
}
