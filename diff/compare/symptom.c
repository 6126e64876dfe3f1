/* Names the symptom, a guess at the kind of fault from the differences alone. There is one function
 * for each symptom. It returns a sentence of evidence if the first bad frame fits, and null if not.
 * They are tried in the order of rtk_symptom, and the first that fits also gives the advice. */
#include "diff/compare/traits.h"

#include "diff/log/path.h"
#include "diff/text/forms/batch.h"
#include "support/text/escape.h"

#include <inttypes.h>

/* Traces of a float's bits this close together are part of its drift. */
enum { NEAR_TRACE_VALUES = 256 };

enum { SHOWN_BYTES = 80 };

typedef struct symptom_facts {
    const rtk_bad_frame *bad_frame;
    rtk_finding *finding;
    const rtk_divergence *first;
    bool has_values;
    bool is_onset; /* nothing can have differed before this frame */
    rtk_traits traits;
    rtk_shift shift;
} symptom_facts;

static const char *place_text(const symptom_facts *facts, const char *table, const char *key,
                              const char *field)
{
    rtk_buffer text = {0};
    rtk_put_cell_name(&text, table, key, field);
    return rtk_keep_text(facts->finding, &text, 0, SIZE_MAX);
}

static const char *change_place(const symptom_facts *facts, const rtk_change *change)
{
    return change->path != NULL ? change->path
                                : place_text(facts, change->table, change->key, change->field);
}

/* The part of a long value that shows where it departs from the other. */
static const char *shown_part(const symptom_facts *facts, const char *value, const char *other)
{
    size_t start = 0;
    while (value[start] != '\0' && value[start] == other[start]) {
        start++;
    }
    start = start > SHOWN_BYTES / 2 ? start - SHOWN_BYTES / 4 : 0;
    size_t end = start + rtk_text_size(value + start, SHOWN_BYTES);
    /* Neither cut may fall within a UTF-8 character. */
    while (start > 0 && (value[start] & 0xC0) == 0x80) {
        start--;
    }
    while (end > start && (value[end] & 0xC0) == 0x80) {
        end--;
    }
    return rtk_finding_format(facts->finding, "%s%.*s%s", start > 0 ? "..." : "",
                              (int)(end - start), value + start, value[end] != '\0' ? "..." : "");
}

/* The first of some differences, as a clause; null if there is none. */
static const char *first_difference(const symptom_facts *facts, const rtk_differences *differences)
{
    if (differences->change_count > 0) {
        const rtk_change *change = &differences->changes[0];
        if (change->value[RTK_LEFT] == NULL || change->value[RTK_RIGHT] == NULL) {
            return rtk_finding_format(facts->finding, "%s differs", change_place(facts, change));
        }
        return rtk_finding_format(
            facts->finding, "%s is %s on the left and %s on the right", change_place(facts, change),
            shown_part(facts, change->value[RTK_LEFT], change->value[RTK_RIGHT]),
            shown_part(facts, change->value[RTK_RIGHT], change->value[RTK_LEFT]));
    }
    if (differences->lone_row_count > 0) {
        const rtk_lone_row *row = &differences->lone_rows[0];
        return row->key == NULL
                   ? rtk_finding_format(facts->finding, "%s has %s", row->table, row->values)
                   : rtk_finding_format(
                         facts->finding, "only the %s has %s", rtk_side_name(row->side),
                         row->path != NULL ? row->path
                                           : place_text(facts, row->table, row->key, NULL));
    }
    if (differences->reordered_count > 0) {
        return rtk_finding_format(facts->finding, "the rows of %s come in another order",
                                  differences->reordered[0]);
    }
    return NULL;
}

static const char *or_else(const char *text, const char *otherwise)
{
    return text != NULL ? text : otherwise;
}

static const char *setup_differs(const symptom_facts *facts)
{
    const rtk_finding *finding = facts->finding;
    if (finding->symptom == RTK_SYMPTOM_SETUP_DIFFERS) {
        return rtk_finding_format(
            facts->finding, "the runs were set up differently: %s",
            or_else(first_difference(facts, &facts->first->setup), "the calls differ"));
    }
    /* A text dump of several frames that counts from zero begins with the initial state. */
    const bool text_starts_apart = facts->bad_frame->walk->options.from_text &&
                                   facts->bad_frame->is_start && facts->first->frame == 0 &&
                                   finding->sides[RTK_LEFT].last_frame > 0 &&
                                   first_difference(facts, &facts->first->state) != NULL;
    if (text_starts_apart) {
        return rtk_finding_format(facts->finding, "the dumps differ from their first state on: %s",
                                  first_difference(facts, &facts->first->state));
    }
    return facts->bad_frame->start_differs ? "the state differs before the first frame begins"
                                           : NULL;
}

static const char *inputs_differ(const symptom_facts *facts)
{
    if (!facts->bad_frame->inputs_differ) {
        return NULL;
    }
    return rtk_finding_format(
        facts->finding, "the sides were given different inputs in frame %" PRId64 ": %s",
        facts->first->frame,
        or_else(first_difference(facts, &facts->first->inputs), "the calls differ"));
}

/* From hashes: a generator that differs in a table of one row, or while other fields agree, so that
 * it is no mere change of order. `*is_marked` says whether the schema has a generator at all. */
static const char *generator_by_hash(const symptom_facts *facts, bool *is_marked)
{
    const rtk_bad_frame *bad_frame = facts->bad_frame;
    const rtk_digest *left = &bad_frame->digests[RTK_LEFT];
    const rtk_digest *right = &bad_frame->digests[RTK_RIGHT];
    const char *place = NULL;
    for (uint32_t i = 0; i < bad_frame->pairing->table_count; i++) {
        const rtk_table_pair *table = &bad_frame->pairing->tables[i];
        const uint32_t rows = rtk_pair_row_count(table, RTK_LEFT, left);
        const rtk_field_pair *generator = NULL;
        bool others_differ = false;
        for (uint32_t j = 0; rows > 0 && j < table->field_count; j++) {
            const rtk_field_pair *field = &table->fields[j];
            const bool is_generator = field->role == RTK_ROLE_COMPARED &&
                                      (field->side[RTK_LEFT]->flags & RETICK_RNG) != 0;
            const bool differs = rtk_hashes_differ(table, field, left, right);
            *is_marked |= is_generator;
            generator = is_generator && differs && generator == NULL ? field : generator;
            others_differ |= differs && !is_generator;
        }
        if (place == NULL && generator != NULL && (rows == 1 || !others_differ) &&
            rows == rtk_pair_row_count(table, RTK_RIGHT, right)) {
            place = place_text(facts, table->name, NULL, generator->name);
        }
    }
    return place;
}

static const char *extra_trace(const symptom_facts *facts)
{
    const int64_t *counts = facts->first->trace_counts;
    const rtk_side side = counts[RTK_LEFT] > counts[RTK_RIGHT] ? RTK_LEFT : RTK_RIGHT;
    const char *example = "";
    for (size_t i = facts->first->trace_count; i-- > 0;) {
        const rtk_trace *traces = facts->first->traces[i].trace;
        if (traces[rtk_other_side(side)].label == NULL) {
            example = *traces[side].file == '\0'
                          ? rtk_finding_format(facts->finding, ", the first extra one being '%s'",
                                               traces[side].label)
                          : rtk_finding_format(
                                facts->finding, ", the first extra one being '%s' at %s:%" PRId32,
                                traces[side].label, traces[side].file, traces[side].line);
        }
    }
    return rtk_finding_format(
        facts->finding, "the %s made %" PRId64 " traced draw%s to the %s's %" PRId64 "%s",
        rtk_side_name(side), counts[side], rtk_plural((uint64_t)counts[side]),
        rtk_side_name(rtk_other_side(side)), counts[rtk_other_side(side)], example);
}

static const char *extra_draw(const symptom_facts *facts)
{
    if (!facts->is_onset || !facts->bad_frame->state_differs) {
        return NULL;
    }
    const rtk_named_cell *cell = &facts->traits.generator;
    bool is_marked = facts->traits.has_generator;
    const char *generator = NULL;
    if (!facts->has_values) {
        generator = generator_by_hash(facts, &is_marked);
    } else if (cell->table != NULL) {
        generator = place_text(facts, cell->table, cell->key, cell->field);
    }
    const int64_t *counts = facts->first->trace_counts;
    /* If the game's generators agree and its state does not, the extra trace was no draw. */
    const bool only_traces = first_difference(facts, &facts->first->state) == NULL;
    if (counts[RTK_LEFT] != counts[RTK_RIGHT] && (generator != NULL || !is_marked || only_traces)) {
        return extra_trace(facts);
    }
    const bool was_equal =
        facts->first->last_equal_frame != RTK_NO_FRAME || facts->bad_frame->has_before[RTK_RIGHT];
    if (generator == NULL || !was_equal) {
        return NULL;
    }
    return rtk_finding_format(facts->finding,
                              "the generator %s agreed before this frame and differs after it, so "
                              "one side drew more from it, or seeded it anew",
                              generator);
}

static bool traces_are_near(const rtk_divergence *first)
{
    for (size_t i = 0; i < first->trace_count; i++) {
        const rtk_trace *traces = first->traces[i].trace;
        const uint64_t gap = (uint64_t)traces[RTK_LEFT].value - (uint64_t)traces[RTK_RIGHT].value;
        if (traces[RTK_LEFT].label == NULL || traces[RTK_RIGHT].label == NULL ||
            (gap > NEAR_TRACE_VALUES && 0 - gap > NEAR_TRACE_VALUES)) {
            return false;
        }
    }
    return true;
}

/* Whether `count` cells are all that differs. */
static bool is_everything(const symptom_facts *facts, uint64_t count)
{
    const rtk_tally *tally = &facts->traits.tally;
    return count > 0 && count == tally->cells && tally->lone_rows == 0 &&
           tally->reordered_tables == 0 && traces_are_near(facts->first);
}

static const char *signed_zero(const symptom_facts *facts)
{
    const uint64_t count = facts->traits.signed_zeros;
    if (!is_everything(facts, count)) {
        return NULL;
    }
    return rtk_finding_format(facts->finding,
                              "nothing differs but the sign of %" PRIu64 " zero%s: %s", count,
                              rtk_plural(count), first_difference(facts, &facts->first->state));
}

static const char *float_drift(const symptom_facts *facts)
{
    const rtk_traits *traits = &facts->traits;
    if (!is_everything(facts, traits->drifted)) {
        return NULL;
    }
    const char *distance =
        traits->drift_cancels
            ? "a few ULP of the values before this frame"
            : rtk_finding_format(facts->finding, "%s%" PRIu64 " ULP",
                                 traits->drifted > 1 ? "at most " : "", traits->most_ulps);
    return rtk_finding_format(facts->finding, "nothing differs but %" PRIu64 " float%s, by %s",
                              traits->drifted, rtk_plural(traits->drifted), distance);
}

/* Whether the reordered table's values went to other keys, which no order of rows would mend. */
static bool keys_are_exchanged(const symptom_facts *facts)
{
    const rtk_traits *traits = &facts->traits;
    const rtk_table_pair *table = rtk_pairing_find(facts->bad_frame->pairing, traits->permuted);
    return table != NULL && table->key_count > 0 &&
           traits->tally.cells + traits->tally.lone_rows > 0;
}

static bool is_nested_reordered(const symptom_facts *facts)
{
    const rtk_table_pair *table =
        rtk_pairing_find(facts->bad_frame->pairing, facts->traits.permuted);
    return table != NULL && table->is_tree;
}

static const char *reordered(const symptom_facts *facts)
{
    const rtk_traits *traits = &facts->traits;
    if (traits->permuted == NULL || !traits->all_permuted) {
        return NULL;
    }
    if (is_nested_reordered(facts)) {
        return rtk_finding_format(facts->finding, "nothing differs but the order of a list: %s",
                                  first_difference(facts, &facts->first->state));
    }
    return rtk_finding_format(facts->finding, "%s holds the same rows on both sides, %s",
                              traits->permuted,
                              keys_are_exchanged(facts) ? "under other keys" : "in another order");
}

static const char *swapped(const symptom_facts *facts)
{
    const rtk_traits *traits = &facts->traits;
    if (traits->swapped_rows == 0 || traits->swapped_rows != traits->tally.rows ||
        traits->tally.lone_rows > 0) {
        return NULL;
    }
    return rtk_finding_format(facts->finding, "in %s the %s %s and %s are exchanged",
                              place_text(facts, traits->swapped.table, traits->swapped.key, NULL),
                              traits->swapped_changes ? "changes to" : "values of",
                              traits->swapped.field, traits->swapped_with);
}

static const char *shifted(const symptom_facts *facts)
{
    const rtk_shift *shift = &facts->shift;
    if (shift->frame == RTK_NO_FRAME) {
        return NULL;
    }
    const bool has_side = shift->first != RTK_NO_SIDE;
    return rtk_finding_format(
        facts->finding,
        "%s changes alike in frame %" PRId64 " on %s%s and in frame %" PRId64 " on the %s",
        place_text(facts, shift->place.table, shift->place.key, shift->place.field),
        facts->first->frame, has_side ? "the " : "one side",
        has_side ? rtk_side_name(shift->first) : "", shift->frame,
        has_side ? rtk_side_name(rtk_other_side(shift->first)) : "other");
}

static const char *row_missing(const symptom_facts *facts)
{
    rtk_differences rows = facts->first->state;
    rows.change_count = 0;
    return rows.lone_row_count > 0 ? first_difference(facts, &rows) : NULL;
}

static const char *on_spawn(const symptom_facts *facts)
{
    const rtk_traits *traits = &facts->traits;
    const rtk_differences *state = &facts->first->state;
    /* A log's lines are events, which were never born. */
    const bool is_event = facts->bad_frame->walk->options.from_text && state->change_count > 0 &&
                          strcmp(state->changes[0].table, RTK_TEXT_LINES) == 0;
    if (traits->new_rows == 0 || traits->new_rows != traits->tally.rows || is_event) {
        return NULL;
    }
    return rtk_finding_format(facts->finding, "only rows born in this frame differ: %s",
                              first_difference(facts, &facts->first->state));
}

static const char *unknown(const symptom_facts *facts)
{
    if (facts->first->unexplained) {
        return facts->first->from_checksums
                   ? "the checksums differ, and no field's hash does; dumps would show more"
                   : "the checksums differ, and no field, row or trace of the dumps does";
    }
    if (!facts->is_onset) {
        return "the difference may have begun, and spread, in frames that were not checked";
    }
    if (!facts->has_values) {
        return "checksums name the fields, but it takes values to see a pattern";
    }
    return rtk_finding_format(
        facts->finding, "no known pattern fits: %s",
        or_else(first_difference(facts, &facts->first->state), "only traces differ"));
}

static const struct {
    const char *(*evidence)(const symptom_facts *facts);
    const char *next_step;
} rules[] = {
    [RTK_SYMPTOM_SETUP_DIFFERS] = {setup_differs,
                                   "give both sides the same seed, settings and content, by "
                                   "replaying one log on both; if they still differ, look at what "
                                   "the game reads or leaves unset before its first frame"},
    [RTK_SYMPTOM_INPUTS_DIFFER] = {inputs_differ,
                                   "replay one log on both sides; if they then agree, the fault is "
                                   "in how inputs are sent or scheduled"},
    [RTK_SYMPTOM_EXTRA_DRAW] = {extra_draw,
                                "look for a draw from the shared generator in view, sound or "
                                "local-player code; with RETICK_TRACE in the generator, retick "
                                "bisect shows its call stack"},
    [RTK_SYMPTOM_SIGNED_ZERO] = {signed_zero,
                                 "build both sides without -ffast-math, and look for a negation, "
                                 "min or max of zero; adding 0.0 turns -0 into +0"},
    [RTK_SYMPTOM_FLOAT_DRIFT] = {float_drift,
                                 "build both sides with -ffp-contract=off and without -ffast-math; "
                                 "retick hunt tests whether libm depends on the CPU"},
    [RTK_SYMPTOM_REORDERED] = {reordered,
                               "look for iteration by address or hash, or a sort with ties; retick "
                               "hunt varies addresses. If the order means nothing, define the "
                               "table RETICK_UNORDERED"},
    [RTK_SYMPTOM_SWAPPED] = {swapped,
                             "look for two draws in one expression or argument list, whose order C "
                             "leaves open, and give each a statement of its own"},
    [RTK_SYMPTOM_SHIFTED] = {shifted,
                             "look for an action that is timed by a clock, an animation or a "
                             "message's arrival, not by the frame; retick hunt varies the clock"},
    [RTK_SYMPTOM_ROW_MISSING] = {row_missing,
                                 "trace the condition that creates or removes the row, and look in "
                                 "it for view state or a local setting"},
    [RTK_SYMPTOM_ON_SPAWN] = {on_spawn,
                              "check that creating the row sets this field, also in a reused slot, "
                              "and from shared state only; retick hunt varies memory contents"},
    [RTK_SYMPTOM_UNKNOWN] = {unknown,
                             "re-run: retick bisect finds the write, and retick hunt tests for a "
                             "race, a stale cache, the clock or the locale"},
};

/* Such lines are not state, so no pattern in them is a symptom. */
static bool only_unread_lines_differ(const symptom_facts *facts)
{
    const rtk_differences *state = &facts->first->state;
    size_t unread = 0;
    for (size_t i = 0; i < state->change_count; i++) {
        unread += strcmp(state->changes[i].table, RTK_TEXT_UNREAD) == 0;
    }
    for (size_t i = 0; i < state->lone_row_count; i++) {
        unread += strcmp(state->lone_rows[i].table, RTK_TEXT_UNREAD) == 0;
    }
    return facts->bad_frame->walk->options.from_text && unread > 0 &&
           unread == state->change_count + state->lone_row_count &&
           facts->finding->symptom != RTK_SYMPTOM_SETUP_DIFFERS;
}

bool rtk_explain_symptom(rtk_bad_frame *bad_frame, rtk_error *error)
{
    rtk_finding *finding = bad_frame->finding;
    symptom_facts facts = {.bad_frame = bad_frame,
                           .finding = finding,
                           .first = &finding->first,
                           .has_values =
                               bad_frame->has_now[RTK_LEFT] && bad_frame->has_now[RTK_RIGHT],
                           .is_onset = finding->first.earliest_frame == finding->first.frame};
    if (only_unread_lines_differ(&facts)) {
        finding->symptom = RTK_SYMPTOM_UNKNOWN;
        finding->evidence = "only lines that were not understood differ";
        finding->next_step = "if they are no part of the dump, add --ignore " RTK_TEXT_UNREAD;
        return true;
    }
    if (facts.has_values && !rtk_traits_gather(&facts.traits, bad_frame, error)) {
        return false;
    }
    for (rtk_symptom symptom = RTK_SYMPTOM_SETUP_DIFFERS; finding->evidence == NULL; symptom++) {
        if (symptom == RTK_SYMPTOM_SHIFTED && !rtk_shift_find(&facts.shift, bad_frame, error)) {
            return false;
        }
        finding->evidence = rules[symptom].evidence(&facts);
        if (finding->evidence != NULL) {
            finding->symptom = symptom;
            finding->next_step = rules[symptom].next_step;
        }
    }
    if (finding->symptom == RTK_SYMPTOM_REORDERED && keys_are_exchanged(&facts)) {
        finding->next_step = "look at what picks a row or hands out keys: an index, iteration by "
                             "address or hash, or a sort with ties; retick hunt varies addresses";
    }
    if (finding->symptom == RTK_SYMPTOM_REORDERED && is_nested_reordered(&facts)) {
        finding->next_step = "look for iteration by address or hash, or a sort with ties; retick "
                             "hunt varies addresses";
    }
    if (finding->first.unexplained && finding->symptom == RTK_SYMPTOM_UNKNOWN) {
        finding->next_step = "compare dumps of this frame from both sides, with retick bisect; if "
                             "those agree, see that both define the same tables and fields";
    }
    return true;
}
