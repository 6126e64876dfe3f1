/* Lines may end in LF, CR LF or CR. */
#include "sim/world/maps/words.h"

word_reader words_over(const uint8_t *bytes, size_t size)
{
    return (word_reader){.at = bytes, .end = bytes + size, .line = 1};
}

static bool is_space(uint8_t byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

bool words_next(word_reader *reader)
{
    bool in_comment = false;
    for (; reader->at < reader->end; reader->at++) {
        const uint8_t byte = *reader->at;
        if (byte == '\n' || byte == '\r') {
            reader->line += byte == '\n' || reader->at + 1 == reader->end || reader->at[1] != '\n';
            in_comment = false;
        } else if (byte == '#') {
            in_comment = true;
        } else if (!in_comment && !is_space(byte)) {
            break;
        }
    }
    size_t length = 0;
    for (; reader->at < reader->end && !is_space(*reader->at) && *reader->at != '#'; reader->at++) {
        if (length + 1 == WORD_SIZE) {
            reader->word[length - 1] = '?';
            break;
        }
        reader->word[length++] =
            (char)(*reader->at > ' ' && *reader->at <= '~' ? *reader->at : '?');
    }
    reader->word[length] = '\0';
    return length > 0;
}
