/* A small stroke font, so that a map looks the same whatever fonts a machine has.
 *
 * A glyph is strokes with spaces between them. A point is two hexadecimal digits, x and then y
 * upwards: the baseline is 3, small letters reach 9 and capitals c. '~' marks a point that bends
 * the stroke as a quadratic curve's control does; between two of them the stroke passes half way.
 */
#include "sim/world/draw/picture.h"

#include <math.h>

#include "sim/world/text.h"

enum {
    BASELINE = 3,
    CAPITAL_HEIGHT = 9,
    CURVE_PIECES = 5,
    FIRST_ACCENTED = 0xc0,
    GLYPH_COUNT = 128
};

static const char *const glyphs[GLYPH_COUNT] = {
    ['a'] = "06~09~59~53~0306 5953",
    ['b'] = "06~09~59~53~0306 0c03",
    ['c'] = "48~4929~0906~0323~4344",
    ['d'] = "06~09~59~53~0306 5c53",
    ['e'] = "0656~59~0906~0333~4354",
    ['f'] = "131a~1c3c 0939",
    ['g'] = "06~09~59~53~0306 5952~5030~1001",
    ['h'] = "0c03 06~09~595653",
    ['i'] = "0903 0c0c",
    ['j'] = "1911~1000 1c1c",
    ['k'] = "0c03 4905 2743",
    ['l'] = "0c03",
    ['m'] = "0903 07~09~494743 47~49~898783",
    ['n'] = "0903 06~09~595653",
    ['o'] = "06~09~59~53~0306",
    ['p'] = "06~09~59~53~0306 0900",
    ['q'] = "06~09~59~53~0306 5950",
    ['r'] = "0903 06~0939",
    ['s'] = "48~3929~09~06~46~4323~1304",
    ['t'] = "1b15~1333 0939",
    ['u'] = "0906~03~5356 5953",
    ['v'] = "093369",
    ['w'] = "0923496389",
    ['x'] = "0953 5903",
    ['y'] = "0933 6921~2000",
    ['z'] = "09590353",
    ['A'] = "034c83 1676",
    ['B'] = "030c3c~6c~683808 38~78~733303",
    ['C'] = "7b~6c4c~0c~0343~6374",
    ['D'] = "030c3c~8c~833303",
    ['E'] = "6c0c0363 0858",
    ['F'] = "6c0c03 0858",
    ['G'] = "7b~6c4c~0c~0343~838757",
    ['H'] = "0c03 7c73 0878",
    ['I'] = "0c03",
    ['J'] = "4c46~4323~0305",
    ['K'] = "0c03 6c06 2863",
    ['L'] = "0c0353",
    ['M'] = "030c448c83",
    ['N'] = "030c737c",
    ['O'] = "08~0c~8c~83~0308",
    ['P'] = "030c3c~6c~673707",
    ['Q'] = "08~0c~8c~83~0308 5582",
    ['R'] = "030c3c~6c~673707 3763",
    ['S'] = "6b~5c3c~0c~08~67~6333~1304",
    ['T'] = "0c6c 3c33",
    ['U'] = "0c07~03~73777c",
    ['V'] = "0c438c",
    ['W'] = "0c235b83ac",
    ['X'] = "0c73 7c03",
    ['Y'] = "0c376c 3733",
    ['Z'] = "0c7c0373",
    ['0'] = "08~0c~6c~63~0308",
    ['1'] = "0a2c23",
    ['2'] = "0a~0c~6c~680363",
    ['3'] = "0b~1c3c~6c~6828~68~6333~1304",
    ['4'] = "535c0575",
    ['5'] = "6c1c08~69~6333~1304",
    ['6'] = "5c~0c06~03~63~69~0906",
    ['7'] = "0c6c23",
    ['8'] = "38~08~0c~6c~6838~08~03~63~6838",
    ['9'] = "13~6369~6c~0c~06~6669",
    [' '] = "",
    ['-'] = "0636",
    ['\''] = "0c0a",
    ['.'] = "0303",
    [','] = "1301",
    [':'] = "0303 0808",
    ['('] = "2c~0721",
    [')'] = "0c~2701",
    ['?'] = "0a~0c~5c~582726 2323",
    ['!'] = "0c06 0303",
    ['#'] = "2b13 5b43 0969 0565",
};

static const char *next_glyph(const char **text)
{
    static const char unaccented[] =
        "AAAAAAACEEEEIIIIDNOOOOOxOUUUUYPsaaaaaaaceeeeiiiidnooooo-ouuuuypy";
    uint32_t character = text_next_character(text);
    *text += character == 0;
    if (character >= FIRST_ACCENTED && character - FIRST_ACCENTED < sizeof unaccented - 1) {
        character = (uint8_t)unaccented[character - FIRST_ACCENTED];
    }
    return character < GLYPH_COUNT && glyphs[character] != NULL ? glyphs[character] : glyphs['?'];
}

static float digit_value(char digit)
{
    return (float)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
}

/* In units of the grid, with the gap after it. */
static float advance_of(const char *glyph)
{
    float widest = *glyph == '\0' ? 2 : 0;
    while (*glyph != '\0') {
        if (*glyph == ' ' || *glyph == '~') {
            glyph++;
        } else {
            widest = fmaxf(widest, digit_value(*glyph));
            glyph += 2;
        }
    }
    return widest + 2.2F;
}

typedef struct pen {
    picture *image;
    picture_point origin;
    float unit;
    float stroke;
    picture_point at;
} pen;

static picture_point point_at(const pen *nib, const char *digits)
{
    return (picture_point){nib->origin.x + digit_value(digits[0]) * nib->unit,
                           nib->origin.y - (digit_value(digits[1]) - BASELINE) * nib->unit};
}

static picture_point between(picture_point from, picture_point to, float share)
{
    return (picture_point){from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
}

static void line_to(pen *nib, picture_point to)
{
    picture_trace(nib->image, nib->at, to, nib->stroke);
    nib->at = to;
}

static void trace_glyph(pen *nib, const char *glyph)
{
    for (bool lifted = true; *glyph != '\0';) {
        if (*glyph == ' ') {
            lifted = true;
            glyph++;
        } else if (*glyph == '~') {
            const picture_point from = nib->at;
            const picture_point control = point_at(nib, glyph + 1);
            glyph += 3;
            const picture_point to = *glyph == '~'
                                         ? between(control, point_at(nib, glyph + 1), 0.5F)
                                         : point_at(nib, glyph);
            for (int32_t piece = 1; piece <= CURVE_PIECES; piece++) {
                const float share = (float)piece / CURVE_PIECES;
                line_to(nib,
                        between(between(from, control, share), between(control, to, share), share));
            }
        } else {
            nib->at = lifted ? point_at(nib, glyph) : nib->at;
            line_to(nib, point_at(nib, glyph));
            lifted = false;
            glyph += 2;
        }
    }
}

void picture_trace_text(picture *image, picture_point at, const char *text, float size,
                        float stroke)
{
    pen nib = {.image = image, .origin = at, .unit = size / CAPITAL_HEIGHT, .stroke = stroke};
    while (*text != '\0') {
        const char *glyph = next_glyph(&text);
        trace_glyph(&nib, glyph);
        nib.origin.x += advance_of(glyph) * nib.unit;
    }
}

float picture_text_width(const char *text, float size)
{
    float width = 0;
    while (*text != '\0') {
        width += advance_of(next_glyph(&text));
    }
    return width * size / CAPITAL_HEIGHT;
}
