#include "support/os/convert.h"

#ifdef _WIN32

#include <stdlib.h>
#include <windows.h>

enum { UTF16_LITTLE = 1200, UTF16_BIG = 1201, LONGEST_CHARACTER = 4, UTF8_PER_UNIT = 3 };

struct rtk_converter {
    UINT page;
    rtk_buffer units;
};

static UINT page_of(const char *encoding)
{
    static const struct {
        const char *name;
        UINT page;
    } named[] = {{"UTF-8", CP_UTF8},         {"UTF-16", UTF16_LITTLE},
                 {"UTF-16LE", UTF16_LITTLE}, {"UTF-16BE", UTF16_BIG},
                 {"ISO-8859-1", 28591},      {"LATIN1", 28591},
                 {"SHIFT_JIS", 932},         {"GBK", 936}};
    for (size_t i = 0; i < RETICK_COUNT(named); i++) {
        if (_stricmp(encoding, named[i].name) == 0) {
            return named[i].page;
        }
    }
    const UINT page = (UINT)strtoul(encoding + strcspn(encoding, "0123456789"), NULL, 10);
    return IsValidCodePage(page) ? page : 0;
}

rtk_converter *rtk_converter_open(const char *encoding, rtk_error *error)
{
    const UINT page = page_of(encoding);
    rtk_converter *converter = page != 0 ? calloc(1, sizeof *converter) : NULL;
    if (converter != NULL) {
        converter->page = page;
    } else {
        rtk_error_set(error, RETICK_ERROR_MISUSE,
                      "cannot convert from the encoding '%s'; name a code page, such as CP1252",
                      encoding);
    }
    return converter;
}

/* Zero if the bytes are not whole, valid characters. */
static int convert_whole(const rtk_converter *converter, rtk_span text, WCHAR *units, char *to)
{
    const int size = (int)text.size;
    int count = size % 2 == 0 ? size / 2 : 0;
    if (converter->page == UTF16_LITTLE) {
        memcpy(units, text.data, text.size);
    } else if (converter->page == UTF16_BIG) {
        _swab((char *)text.data, (char *)units, size);
    } else {
        count = MultiByteToWideChar(converter->page, MB_ERR_INVALID_CHARS, (const char *)text.data,
                                    size, units, size);
    }
    return WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, units, count, to,
                               size * UTF8_PER_UNIT, NULL, NULL);
}

bool rtk_convert(rtk_converter *converter, rtk_span text, size_t *used, rtk_buffer *out)
{
    WCHAR *units = (WCHAR *)rtk_buffer_room(&converter->units, (text.size + 1) * sizeof *units);
    char *to = (char *)rtk_buffer_room(out, text.size * UTF8_PER_UNIT + 1);
    out->failed |= units == NULL;
    /* The text may end within a character. */
    for (size_t cut = 0; !out->failed && cut < LONGEST_CHARACTER; cut++) {
        *used = text.size - cut;
        const int size = convert_whole(converter, (rtk_span){text.data, *used}, units, to);
        out->size += (size_t)size;
        if (size > 0 || *used == 0) {
            return true;
        }
    }
    return false;
}

void rtk_converter_close(rtk_converter *converter)
{
    if (converter != NULL) {
        rtk_buffer_free(&converter->units);
        free(converter);
    }
}

#endif
