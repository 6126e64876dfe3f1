/* The word lists. */
#include "diff/text/names.h"

#include "support/text/number.h"
#include "support/text/span.h"

enum { FOLDED_SIZE = 48, WORDS_BEFORE_MARKER = 4 };

typedef struct folded {
    uint8_t bytes[FOLDED_SIZE];
    size_t size;
} folded;

/* Lower-case letters and digits, up to a unit in brackets. Empty for a long name. */
static rtk_span fold(rtk_span name, folded *out)
{
    out->size = 0;
    for (size_t i = 0; i < name.size && name.size < FOLDED_SIZE; i++) {
        const uint8_t byte = name.data[i];
        if ((byte == '(' || byte == '[') && i + 1 < name.size && !rtk_is_digit(name.data[i + 1])) {
            break;
        }
        if ((rtk_is_letter(byte) && byte != '_') || rtk_is_digit(byte)) {
            out->bytes[out->size++] = rtk_lower(byte);
        }
    }
    return (rtk_span){out->bytes, out->size};
}

static bool is_listed(rtk_span word, const char *list)
{
    rtk_span rest = rtk_span_of(list);
    for (rtk_span item = rtk_span_word(&rest); item.size > 0; item = rtk_span_word(&rest)) {
        if (rtk_span_equal(item, word)) {
            return true;
        }
    }
    return false;
}

/* Whether `word` is a stem, with or without one of the prefixes and one of the suffixes. */
static bool is_compound(rtk_span word, const char *prefixes, const char *stems,
                        const char *suffixes)
{
    rtk_span rest = rtk_span_of(stems);
    for (rtk_span stem = rtk_span_word(&rest); stem.size > 0; stem = rtk_span_word(&rest)) {
        for (size_t at = 0; at + stem.size <= word.size; at++) {
            const size_t end = at + stem.size;
            if (word.data[at] == stem.data[0] &&
                rtk_span_equal(rtk_span_part(word, at, end), stem) &&
                (at == 0 || is_listed(rtk_span_part(word, 0, at), prefixes)) &&
                (end == word.size || is_listed(rtk_span_from(word, end), suffixes))) {
                return true;
            }
        }
    }
    return false;
}

static rtk_frame_rank plain_frame_rank(rtk_span name)
{
    static const char prefixes[] = "game sim simulation net logic world current cur physics";
    static const char counters[] = "no nr num number id idx index count counter";
    folded storage;
    const rtk_span word = fold(name, &storage);
    if (is_compound(word, prefixes, "frame tick tic step timestep turn", counters)) {
        return RTK_FRAME_BY_NAME;
    }
    if (is_listed(word, "t ts seconds sec ms") ||
        is_compound(word, prefixes, "time elapsed", "s ms us ns sec seconds stamp")) {
        return RTK_FRAME_BY_TIME;
    }
    return is_compound(word, prefixes, "cycle iteration iter generation gen epoch round", counters)
               ? RTK_FRAME_BY_CYCLE
               : RTK_NOT_A_FRAME;
}

rtk_frame_rank rtk_name_frame_rank(rtk_span name)
{
    const size_t dot = rtk_span_find(name, 0, '.');
    if (dot + 1 >= name.size) {
        return plain_frame_rank(name);
    }
    folded storage;
    const bool nested = is_listed(fold(rtk_span_part(name, 0, dot), &storage),
                                  "meta header info world game sim state data clock time") &&
                        plain_frame_rank(rtk_span_from(name, dot + 1)) == RTK_FRAME_BY_NAME;
    return nested ? RTK_FRAME_NESTED : RTK_NOT_A_FRAME;
}

/* unit_id, unitID and unitId, but not solid or GRID. */
static bool ends_in_id(rtk_span name)
{
    if (name.size < 3 || !rtk_span_alike(rtk_span_from(name, name.size - 2), rtk_span_of("id"))) {
        return false;
    }
    const uint8_t before = name.data[name.size - 3];
    return rtk_is_one_of(before, "_ -") || (name.data[name.size - 2] == 'I' && before >= 'a');
}

rtk_key_rank rtk_name_key_rank(rtk_span name)
{
    static const char nouns[] = "entity agent unit actor object obj particle body atom player boid "
                                "ship vehicle node ped pedestrian car mob npc projectile feature";
    folded storage;
    const rtk_span word = fold(name, &storage);
    if (is_listed(word, "id key uid uuid guid eid entityid objectid uniqueid")) {
        return RTK_KEY_BY_NAME;
    }
    if (plain_frame_rank(name) != RTK_NOT_A_FRAME || rtk_span_find(name, 0, '.') < name.size) {
        return RTK_NOT_A_KEY;
    }
    if (ends_in_id(name) || is_compound(word, "", nouns, "id no nr num index idx")) {
        return RTK_KEY_BY_NOUN;
    }
    return is_listed(word, "name index idx handle slot label tag") ? RTK_KEY_BY_LABEL
                                                                   : RTK_NOT_A_KEY;
}

bool rtk_name_is_kind(rtk_span name)
{
    folded storage;
    return is_listed(fold(name, &storage), "table type kind event record recordtype class");
}

bool rtk_name_is_frame_list(rtk_span name)
{
    folded storage;
    return is_listed(fold(name, &storage), "frames ticks steps turns snapshots timesteps");
}

bool rtk_name_is_random(rtk_span name)
{
    folded storage;
    return is_compound(fold(name, &storage), "shared game sim sync synced",
                       "rng prng random rand seed", "state seed count calls draws");
}

bool rtk_name_is_provenance(rtk_span name)
{
    folded storage;
    return is_listed(
        fold(name, &storage),
        "player host hostname user machine os platform pid date datetime timestamp "
        "created createdat generated generatedat recorded recordedat started startedat");
}

static bool is_number_byte(uint8_t byte)
{
    return rtk_is_digit(byte) || rtk_is_one_of(byte, ".eE+-");
}

static bool marker_after(rtk_span name, rtk_span rest, const char *chosen, rtk_marker *marker)
{
    size_t start = 0;
    while (start < rest.size && rtk_is_one_of(rest.data[start], " \t:=#")) {
        start++;
    }
    const size_t end = rtk_span_skip(rest, start, is_number_byte);
    rtk_span value = rtk_span_part(rest, start, end);
    while (value.size > 0 && !rtk_is_digit(value.data[value.size - 1])) {
        value.size--;
    }
    if (start == 0 || !rtk_is_number(value) || (end < rest.size && rtk_is_letter(rest.data[end]))) {
        return false;
    }
    rest = rtk_span_strip(rtk_span_from(rest, end), " \t,;:=-*#])");
    *marker = (rtk_marker){.name = name, .value = value, .rest = rest};
    return chosen != NULL ? rtk_span_alike(name, rtk_span_of(chosen))
                          : plain_frame_rank(name) >= RTK_FRAME_BY_TIME;
}

bool rtk_marker_parse(rtk_span line, const char *chosen, rtk_marker *marker)
{
    rtk_span rest = rtk_span_strip(line, " \t#/=-*[]<>%");
    const rtk_span bare = rest;
    for (int words = 0; words <= WORDS_BEFORE_MARKER; words++) {
        const size_t end = rtk_span_skip(rest, 0, rtk_is_letter);
        const rtk_span name = rtk_span_part(rest, 0, end);
        rest = rtk_span_from(rest, end);
        if (name.size == 0) {
            return false;
        }
        /* "reload time 5" is a value; "sync for net frame 5" is a marker. */
        if (marker_after(name, rest, chosen, marker) &&
            (words == 0 || chosen != NULL || plain_frame_rank(name) == RTK_FRAME_BY_NAME)) {
            marker->lead = rtk_span_trim(rtk_span_part(bare, 0, (size_t)(name.data - bare.data)));
            return true;
        }
        rest = rtk_span_trim(rest);
    }
    return false;
}
