/* UTF-8, JSON strings and lists of words. */
#include "sim/world/text.h"

#include <string.h>
#include <strings.h>

uint32_t text_next_character(const char **text)
{
    enum { LAST = 0x10ffff, FIRST_SURROGATE = 0xd800, LAST_SURROGATE = 0xdfff };
    static const uint32_t least[] = {1, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)*text;
    const uint32_t more = (uint32_t)((bytes[0] >= 0xc0) + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0));
    if ((bytes[0] & 0xc0) == 0x80 || bytes[0] >= 0xf8) {
        return 0;
    }
    uint32_t character = more == 0 ? bytes[0] : bytes[0] & (0x3fU >> more);
    for (uint32_t index = 1; index <= more; index++) {
        if ((bytes[index] & 0xc0) != 0x80) {
            return 0;
        }
        character = character << 6 | (bytes[index] & 0x3fU);
    }
    if (character < least[more] || character > LAST ||
        (character >= FIRST_SURROGATE && character <= LAST_SURROGATE)) {
        return 0;
    }
    *text += 1 + more;
    return character;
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
