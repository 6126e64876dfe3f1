/* The word lists. */
#include "diff/text/names.h"

#include "diff/text/forms/batch.h"

enum { FOLDED_SIZE = 48 };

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
        if ((byte == '(' || byte == '[') && out->size > 0 && i + 1 < name.size &&
            !rtk_is_digit(name.data[i + 1])) {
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
    static const char prefixes[] = "game sim simulation net logic world current cur physics update";
    static const char counters[] = "no nr num number id idx index count counter";
    folded storage;
    const rtk_span word = fold(name, &storage);
    if (is_compound(word, prefixes, "frame tick tic step nstep istep timestep turn", counters)) {
        return RTK_FRAME_BY_NAME;
    }
    if (rtk_span_is(word, "gametime")) {
        return RTK_FRAME_NESTED;
    }
    if (is_listed(word, "t ts seconds sec ms") ||
        is_compound(word, prefixes, "time elapsed", "s ms us ns sec seconds stamp")) {
        return RTK_FRAME_BY_TIME;
    }
    return is_compound(word, prefixes, "cycle iteration iter generation gen epoch round seq",
                       counters)
               ? RTK_FRAME_BY_CYCLE
               : RTK_NOT_A_FRAME;
}

/* Takes the last part off a dotted name. */
static rtk_span last_part(rtk_span *name)
{
    size_t start = name->size;
    while (start > 0 && (name->data[start - 1] != '.' || start == name->size)) {
        start--;
    }
    const rtk_span part = rtk_span_from(*name, start);
    name->size = start > 0 ? start - 1 : 0;
    return part;
}

rtk_frame_rank rtk_name_frame_rank(rtk_span name)
{
    folded storage;
    if (rtk_span_is(name, RTK_TEXT_PREFIX_FRAME)) {
        return RTK_FRAME_NESTED;
    }
    const rtk_frame_rank rank = plain_frame_rank(last_part(&name));
    if (name.size == 0 || rank == RTK_NOT_A_FRAME) {
        return rank;
    }
    if (!is_listed(fold(last_part(&name), &storage),
                   "meta header info world game sim state data clock time")) {
        return RTK_NOT_A_FRAME;
    }
    return rank == RTK_FRAME_BY_NAME ? RTK_FRAME_NESTED : RTK_FRAME_BY_CYCLE;
}

rtk_clock_rank rtk_name_clock_rank(rtk_span name)
{
    static const char units[] = "s ms us ns sec secs seconds millis utc";
    folded storage;
    const rtk_span word = fold(last_part(&name), &storage);
    if (is_compound(word, "", "walltime wallclock wallclocktime clocktime cputime executiontime",
                    units)) {
        return RTK_CLOCK_BY_NAME;
    }
    if (is_listed(word, "nsec nsecs nanosec nanos usec")) {
        return RTK_CLOCK_FRACTION;
    }
    const bool may_be_clock =
        is_compound(word, "log real sys system unix epoch utc local host recv wall start end asc",
                    "time timestamp stamp datetime date clock", units) ||
        is_listed(word, "t ts sec secs seconds epoch utc when now created createdat loggedat "
                        "generatedat recordedat startedat");
    return may_be_clock ? RTK_CLOCK_BY_VALUE : RTK_NOT_A_CLOCK;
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
                                "ship vehicle node ped pedestrian car mob npc projectile feature "
                                "run";
    folded storage;
    const rtk_span word = fold(name, &storage);
    if (is_listed(word, "id key uid uuid guid eid entityid objectid uniqueid")) {
        return RTK_KEY_BY_NAME;
    }
    if (plain_frame_rank(name) != RTK_NOT_A_FRAME || rtk_span_find(name, 0, '.') < name.size) {
        return RTK_NOT_A_KEY;
    }
    if (ends_in_id(name) || is_compound(word, "", nouns, "id no nr num number index idx")) {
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

bool rtk_name_is_ordinal(rtk_span name)
{
    folded storage;
    return is_listed(fold(name, &storage), "n no nr num number index idx");
}

bool rtk_name_is_setup(rtk_span name)
{
    folded storage;
    return rtk_name_is_provenance(name) ||
           is_compound(fold(name, &storage), "game sim simulation random rng initial",
                       "seed config configuration settings setup options params parameters rules "
                       "header meta metadata map level scenario",
                       "name");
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
        fold(last_part(&name), &storage),
        "player host hostname user machine os platform pid date datetime timestamp "
        "created createdat generated generatedat recorded recordedat started startedat finished "
        "ended time version build commit arch exec command case path dir directory cwd file");
}
