/* Equal checksums settle a frame. Unequal ones do too, unless the comparison leaves something out
 * or the schemas differ. Then the hash of each field decides if it can, and otherwise the values:
 * two dumps are compared cell by cell, and a single dump is hashed in the other side's schema. What
 * is still open after that is unproven, and never equal. */
#include "diff/compare/walk.h"

#include "diff/compare/projection.h"
#include "diff/compare/traces.h"

#include <inttypes.h>

/* How far to look for a log's first checksum. */
enum { FIRST_SAMPLE_SEARCH = 4096 };

/* How many tables a log had defined by its first sampled frame. */
static bool count_early_tables(rtk_log *log, uint32_t *count, rtk_error *error)
{
    rtk_frame frame = {0};
    rtk_found found = RTK_FOUND;
    rtk_log_seek(log, RTK_NO_FRAME);
    for (int i = 0; i < FIRST_SAMPLE_SEARCH && found == RTK_FOUND && frame.digest == NULL; i++) {
        found = rtk_log_next(log, &frame, error);
    }
    *count = found == RTK_FOUND && frame.digest != NULL ? frame.digest->table_count : UINT32_MAX;
    return found != RTK_FAILED;
}

/* Where one build defines a table in mid-run on one side only, that is no change of schema: the
 * other side never came to need it. So it is compared, as empty there. */
static bool adopt_late_tables(rtk_walk *walk, rtk_error *error)
{
    if (strcmp(rtk_log_describe(walk->logs[RTK_LEFT])->header.build,
               rtk_log_describe(walk->logs[RTK_RIGHT])->header.build) != 0) {
        return true;
    }
    for (int side = 0; side < RTK_SIDES; side++) {
        uint32_t early = 0;
        bool counted = false;
        for (uint32_t i = 0; i < walk->pairing.table_count; i++) {
            rtk_table_pair *table = &walk->pairing.tables[i];
            if (table->role != RTK_ROLE_ONE_SIDED || table->side[side] == NULL) {
                continue;
            }
            if (!counted && !count_early_tables(walk->logs[side], &early, error)) {
                return false;
            }
            counted = true;
            table->role = table->side[side]->index >= early ? RTK_ROLE_COMPARED : table->role;
        }
    }
    return true;
}

static bool pair_schemas(rtk_walk *walk, rtk_error *error)
{
    const rtk_schema *left = rtk_log_schema(walk->logs[RTK_LEFT]);
    const rtk_schema *right = rtk_log_schema(walk->logs[RTK_RIGHT]);
    walk->paired_tables[RTK_LEFT] = left->table_count;
    walk->paired_tables[RTK_RIGHT] = right->table_count;
    rtk_pairing_free(&walk->pairing);
    return rtk_pairing_init(&walk->pairing, left, right, &walk->options, error) &&
           adopt_late_tables(walk, error);
}

bool rtk_walk_init(rtk_walk *walk, rtk_log *left, rtk_log *right,
                   const rtk_compare_options *options, rtk_error *error)
{
    *walk = (rtk_walk){.logs = {left, right}, .options = *options};
    if (!pair_schemas(walk, error)) {
        return false;
    }
    rtk_walk_seek(walk, RTK_NO_FRAME);
    return true;
}

void rtk_walk_free(rtk_walk *walk)
{
    rtk_pairing_free(&walk->pairing);
    rtk_inputs_free(&walk->inputs[RTK_LEFT]);
    rtk_inputs_free(&walk->inputs[RTK_RIGHT]);
}

bool rtk_walk_refresh(rtk_walk *walk, rtk_error *error)
{
    bool grew = false;
    for (int side = 0; side < RTK_SIDES; side++) {
        rtk_log *log = walk->logs[side];
        if (rtk_log_describe(log)->condition != RTK_LOG_COMPLETE && !rtk_log_refresh(log, error)) {
            return false;
        }
        grew |= rtk_log_schema(log)->table_count != walk->paired_tables[side];
    }
    return !grew || pair_schemas(walk, error);
}

void rtk_walk_seek(rtk_walk *walk, int64_t frame)
{
    for (int side = 0; side < RTK_SIDES; side++) {
        rtk_log_seek(walk->logs[side], frame);
        walk->holds_frame[side] = false;
        walk->at_end[side] = false;
    }
}

bool rtk_walk_dumps(rtk_walk *walk, const rtk_step *step, const rtk_state *states[RTK_SIDES],
                    rtk_error *error)
{
    for (int side = 0; side < RTK_SIDES; side++) {
        const rtk_frame *frame = step->frame[side];
        const rtk_found found = frame != NULL && frame->captured
                                    ? rtk_log_dump(walk->logs[side], frame, &states[side], error)
                                    : RTK_NONE;
        if (found == RTK_FAILED) {
            return false;
        }
        states[side] = found == RTK_FOUND ? states[side] : NULL;
    }
    return true;
}

/* Both dumps, or neither, so that one is not decoded in vain. */
static bool read_both_dumps(rtk_walk *walk, const rtk_step *step,
                            const rtk_state *states[RTK_SIDES], rtk_error *error)
{
    states[RTK_LEFT] = NULL;
    states[RTK_RIGHT] = NULL;
    for (int side = 0; side < RTK_SIDES; side++) {
        const rtk_frame *frame = step->frame[side];
        const rtk_found found = frame != NULL && frame->captured
                                    ? rtk_log_has_dump(walk->logs[side], frame, error)
                                    : RTK_NONE;
        if (found != RTK_FOUND) {
            return found == RTK_NONE;
        }
    }
    return rtk_walk_dumps(walk, step, states, error);
}

static bool tally_frame(rtk_walk *walk, const rtk_step *step, const rtk_tables *left,
                        const rtk_tables *right, rtk_tally *tally, rtk_error *error)
{
    if (!rtk_tally_tables(tally, &walk->pairing, left, right, error)) {
        rtk_error_prefix(error, "%s and %s, frame %" PRId64,
                         rtk_log_describe(walk->logs[RTK_LEFT])->name,
                         rtk_log_describe(walk->logs[RTK_RIGHT])->name, step->number);
        return false;
    }
    return true;
}

static bool judge_inputs(rtk_walk *walk, rtk_step *step, rtk_error *error)
{
    const rtk_span left = step->frame[RTK_LEFT]->inputs;
    const rtk_span right = step->frame[RTK_RIGHT]->inputs;
    if (left.size + right.size == 0 ||
        (walk->pairing.same_input_layout && rtk_span_equal(left, right))) {
        return true;
    }
    for (int side = 0; side < RTK_SIDES; side++) {
        if (!rtk_inputs_decode(&walk->inputs[side], rtk_log_schema(walk->logs[side]),
                               step->frame[side]->inputs, error)) {
            rtk_error_prefix(error, "%s: frame %" PRId64, rtk_log_describe(walk->logs[side])->name,
                             step->number);
            return false;
        }
    }
    const rtk_inputs *inputs = walk->inputs;
    rtk_tally tally;
    if (!tally_frame(walk, step, &inputs[RTK_LEFT].tables, &inputs[RTK_RIGHT].tables, &tally,
                     error)) {
        return false;
    }
    step->inputs_differ =
        rtk_tally_differs(&tally) ||
        rtk_inputs_calls_differ(&walk->pairing, &inputs[RTK_LEFT], &inputs[RTK_RIGHT]) != NULL;
    return true;
}

uint32_t rtk_pair_row_count(const rtk_table_pair *table, rtk_side side, const rtk_digest *digest)
{
    return table->side[side] != NULL ? rtk_digest_rows(digest, table->side[side]) : 0;
}

static uint64_t hash_difference(const rtk_field_pair *field, const rtk_digest *left,
                                const rtk_digest *right)
{
    return (rtk_digest_field(left, field->side[RTK_LEFT]) ^
            rtk_digest_field(right, field->side[RTK_RIGHT])) &
           left->mask & right->mask;
}

/* Whether each field's hash goes through the same rows on both sides. */
static bool rows_line_up(const rtk_table_pair *table, const rtk_digest *left,
                         const rtk_digest *right)
{
    if (!table->order_is_open || rtk_pair_row_count(table, RTK_LEFT, left) <= 1) {
        return table->same_hashing;
    }
    bool same_keys = table->key_count > 0 && (left->mask & right->mask) == UINT64_MAX;
    for (uint32_t i = 0; same_keys && i < table->key_count; i++) {
        same_keys = hash_difference(&table->fields[table->keys[i]], left, right) == 0;
    }
    return same_keys;
}

bool rtk_hashes_differ(const rtk_table_pair *table, const rtk_field_pair *field,
                       const rtk_digest *left, const rtk_digest *right)
{
    return !table->is_input && table->role == RTK_ROLE_COMPARED &&
           field->role == RTK_ROLE_COMPARED && rtk_same_encoding(field) &&
           rows_line_up(table, left, right) && hash_difference(field, left, right) != 0;
}

/* What two digests say of the compared part of a frame. */
typedef struct hash_verdict {
    bool leaves_out;     /* something in this frame can change a checksum and be no difference */
    bool differs;        /* for certain */
    bool tolerant_field; /* one with a tolerance differs in its bits */
    bool blind;          /* some compared values cannot be judged by their hashes */
    int64_t fields;
} hash_verdict;

static void judge_table_hashes(hash_verdict *verdict, const rtk_table_pair *table,
                               const rtk_digest *left, const rtk_digest *right)
{
    const uint32_t left_rows = rtk_pair_row_count(table, RTK_LEFT, left);
    const uint32_t right_rows = rtk_pair_row_count(table, RTK_RIGHT, right);
    if (left_rows == 0 && right_rows == 0) {
        return;
    }
    verdict->leaves_out |= table->role != RTK_ROLE_COMPARED || !table->exact;
    if (table->role != RTK_ROLE_COMPARED) {
        return;
    }
    verdict->differs |= left_rows != right_rows && table->path_pattern_count == 0;
    verdict->blind |= left_rows != right_rows;
    uint32_t compared = 0;
    for (uint32_t i = 0; i < table->field_count; i++) {
        const rtk_field_pair *field = &table->fields[i];
        if (field->role != RTK_ROLE_COMPARED) {
            continue;
        }
        const bool differs = rtk_hashes_differ(table, field, left, right);
        verdict->differs |= differs && field->exact;
        verdict->tolerant_field |= differs && !field->exact;
        verdict->blind |= !rows_line_up(table, left, right) || !rtk_same_encoding(field);
        verdict->fields += differs;
        compared++;
    }
    /* Without key or order, a field's hash does not say which row holds which value. */
    verdict->blind |= table->unordered && table->key_count == 0 && left_rows > 1 && compared > 1;
}

static hash_verdict judge_hashes(const rtk_pairing *pairing, const rtk_digest *left,
                                 const rtk_digest *right)
{
    hash_verdict verdict = {0};
    if (pairing->ignore_traces) {
        verdict.leaves_out = left->trace_count > 0 || right->trace_count > 0;
    } else {
        verdict.differs = left->trace_count != right->trace_count ||
                          ((left->trace_hash ^ right->trace_hash) & left->mask & right->mask) != 0;
    }
    for (uint32_t i = 0; i < pairing->table_count; i++) {
        judge_table_hashes(&verdict, &pairing->tables[i], left, right);
    }
    return verdict;
}

/* Whether two digests settle the step, as equal or as different. */
static bool decide_by_hashes(const rtk_pairing *pairing, const rtk_digest *left,
                             const rtk_digest *right, rtk_step *step)
{
    const bool same_bits = left->checksum == right->checksum;
    if (same_bits && !pairing->has_recoded_field) {
        return true;
    }
    const hash_verdict hashes = judge_hashes(pairing, left, right);
    step->state_differs = hashes.differs || (!same_bits && !hashes.leaves_out);
    step->needed_values = hashes.tolerant_field || hashes.blind;
    const bool is_full = (left->mask & right->mask) == UINT64_MAX;
    return step->state_differs || (!step->needed_values && (same_bits || is_full));
}

/* With one side's dump alone. */
static bool decide_by_projection(rtk_walk *walk, rtk_side from, const rtk_state *dump,
                                 rtk_step *step, bool *decided, rtk_error *error)
{
    const rtk_side to = rtk_other_side(from);
    rtk_projection projection;
    const bool ok = rtk_projection_init(&projection, &walk->pairing, from, dump,
                                        rtk_log_schema(walk->logs[to]), error);
    if (ok) {
        *decided = decide_by_hashes(&projection.pairing, step->frame[to]->digest,
                                    &projection.digest, step);
        step->state_differs |= projection.misfit_table != NULL;
        step->needed_values |= projection.is_partial;
        *decided = step->state_differs || (*decided && !projection.is_partial);
    }
    rtk_projection_free(&projection);
    return ok;
}

static bool decide_by_values(rtk_walk *walk, rtk_step *step, bool *decided, rtk_error *error)
{
    const rtk_state *states[RTK_SIDES];
    if (!(walk->pairing.is_reshaped ? rtk_walk_dumps : read_both_dumps)(walk, step, states,
                                                                        error)) {
        return false;
    }
    const rtk_state *left = states[RTK_LEFT];
    const rtk_state *right = states[RTK_RIGHT];
    if (left == NULL || right == NULL) {
        const rtk_side from = left != NULL ? RTK_LEFT : RTK_RIGHT;
        return states[from] == NULL ||
               decide_by_projection(walk, from, states[from], step, decided, error);
    }
    rtk_tally tally;
    if (!tally_frame(walk, step, &left->tables, &right->tables, &tally, error)) {
        return false;
    }
    step->state_differs = rtk_tally_differs(&tally) ||
                          (!walk->pairing.ignore_traces && !rtk_traces_equal(left, right));
    *decided = true;
    return true;
}

static bool judge_state(rtk_walk *walk, rtk_step *step, rtk_error *error)
{
    const rtk_digest *left = step->frame[RTK_LEFT]->digest;
    const rtk_digest *right = step->frame[RTK_RIGHT]->digest;
    step->state_compared = left != NULL && right != NULL;
    if (!step->state_compared) {
        step->verdict = RTK_FRAME_UNSAMPLED;
        return true;
    }
    bool decided = decide_by_hashes(&walk->pairing, left, right, step);
    if (!decided && !decide_by_values(walk, step, &decided, error)) {
        return false;
    }
    step->verdict = decided ? RTK_FRAME_EQUAL : RTK_FRAME_UNPROVEN;
    step->needed_values &= !decided;
    return true;
}

static bool judge(rtk_walk *walk, rtk_step *step, rtk_error *error)
{
    const rtk_frame *left = step->frame[RTK_LEFT];
    const rtk_frame *right = step->frame[RTK_RIGHT];
    if (left == NULL || right == NULL) {
        step->verdict = RTK_FRAME_MISSING;
        return true;
    }
    if (left->predicted || left->unfinished || right->predicted || right->unfinished) {
        step->verdict = RTK_FRAME_UNSETTLED;
        return true;
    }
    if (!judge_inputs(walk, step, error) || !judge_state(walk, step, error)) {
        return false;
    }
    if (step->inputs_differ || step->state_differs) {
        step->verdict = RTK_FRAME_DIVERGED;
    }
    return true;
}

rtk_found rtk_walk_next(rtk_walk *walk, rtk_step *step, rtk_error *error)
{
    *step = (rtk_step){.number = INT64_MAX};
    for (int side = 0; side < RTK_SIDES; side++) {
        if (!walk->holds_frame[side] && !walk->at_end[side]) {
            const rtk_found found = rtk_log_next(walk->logs[side], &walk->frames[side], error);
            if (found == RTK_FAILED) {
                return RTK_FAILED;
            }
            walk->holds_frame[side] = found == RTK_FOUND;
            walk->at_end[side] = found == RTK_NONE;
        }
        if (walk->holds_frame[side] && walk->frames[side].number < step->number) {
            step->number = walk->frames[side].number;
        }
    }
    if (step->number == INT64_MAX) {
        return RTK_NONE;
    }
    for (int side = 0; side < RTK_SIDES; side++) {
        if (walk->holds_frame[side] && walk->frames[side].number == step->number) {
            step->frame[side] = &walk->frames[side];
            walk->holds_frame[side] = false;
        }
    }
    return judge(walk, step, error) ? RTK_FOUND : RTK_FAILED;
}

bool rtk_walk_measure(rtk_walk *walk, const rtk_step *step, rtk_spread *spread, rtk_error *error)
{
    const int64_t known = step->state_compared && !step->state_differs ? 0 : RTK_UNKNOWN;
    *spread = (rtk_spread){step->number, known, known, known};
    if (!step->state_differs) {
        return true;
    }
    const rtk_state *states[RTK_SIDES];
    if (!read_both_dumps(walk, step, states, error)) {
        return false;
    }
    if (states[RTK_LEFT] == NULL || states[RTK_RIGHT] == NULL) {
        spread->fields = judge_hashes(&walk->pairing, step->frame[RTK_LEFT]->digest,
                                      step->frame[RTK_RIGHT]->digest)
                             .fields;
        return true;
    }
    rtk_tally tally;
    if (!tally_frame(walk, step, &states[RTK_LEFT]->tables, &states[RTK_RIGHT]->tables, &tally,
                     error)) {
        return false;
    }
    spread->cells = (int64_t)tally.cells;
    spread->rows = (int64_t)(tally.rows + tally.lone_rows);
    spread->fields = tally.fields;
    return true;
}
