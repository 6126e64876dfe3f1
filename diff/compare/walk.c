/* Equal checksums settle a frame. Unequal ones do too, unless the comparison leaves something out:
 * then the values decide, or failing those the hash of each field. */
#include "diff/compare/walk.h"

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

bool rtk_hashes_differ(const rtk_table_pair *table, const rtk_field_pair *field,
                       const rtk_digest *left, const rtk_digest *right)
{
    if (table->is_input || table->role != RTK_ROLE_COMPARED || !table->same_hashing ||
        field->role != RTK_ROLE_COMPARED || !rtk_same_encoding(field)) {
        return false;
    }
    const uint64_t difference = rtk_digest_field(left, field->side[RTK_LEFT]) ^
                                rtk_digest_field(right, field->side[RTK_RIGHT]);
    return (difference & left->mask & right->mask) != 0;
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
    verdict->differs |= left_rows != right_rows;
    uint32_t compared = 0;
    for (uint32_t i = 0; i < table->field_count; i++) {
        const rtk_field_pair *field = &table->fields[i];
        if (field->role != RTK_ROLE_COMPARED) {
            continue;
        }
        const bool differs = rtk_hashes_differ(table, field, left, right);
        verdict->differs |= differs && field->exact;
        verdict->tolerant_field |= differs && !field->exact;
        verdict->blind |= !table->same_hashing || !rtk_same_encoding(field);
        verdict->fields += differs;
        compared++;
    }
    /* Without key or order, a field's hash does not say which row holds which value. */
    verdict->blind |= table->unordered && table->key_count == 0 && left_rows > 1 && compared > 1;
}

static hash_verdict judge_hashes(const rtk_pairing *pairing, const rtk_step *step)
{
    const rtk_digest *left = step->frame[RTK_LEFT]->digest;
    const rtk_digest *right = step->frame[RTK_RIGHT]->digest;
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

static bool judge_state(rtk_walk *walk, rtk_step *step, rtk_error *error)
{
    const rtk_digest *left = step->frame[RTK_LEFT]->digest;
    const rtk_digest *right = step->frame[RTK_RIGHT]->digest;
    step->state_compared = left != NULL && right != NULL;
    step->verdict = step->state_compared ? RTK_FRAME_EQUAL : RTK_FRAME_UNSAMPLED;
    const bool same_bits = step->state_compared && left->checksum == right->checksum;
    if (!step->state_compared || (same_bits && !walk->pairing.has_recoded_field)) {
        return true;
    }
    const hash_verdict hashes = judge_hashes(&walk->pairing, step);
    if (same_bits && !hashes.blind) {
        return true;
    }
    step->state_differs = hashes.differs || (!same_bits && !hashes.leaves_out);
    const bool is_proof = (left->mask & right->mask) == UINT64_MAX && !hashes.blind;
    if (step->state_differs || (is_proof && !hashes.tolerant_field)) {
        return true;
    }
    const rtk_state *states[RTK_SIDES];
    if (!read_both_dumps(walk, step, states, error)) {
        return false;
    }
    if (states[RTK_LEFT] == NULL || states[RTK_RIGHT] == NULL) {
        step->verdict = RTK_FRAME_UNPROVEN;
        step->needed_values = hashes.tolerant_field || hashes.blind;
        step->state_differs = hashes.tolerant_field;
        return true;
    }
    rtk_tally tally;
    if (!tally_frame(walk, step, &states[RTK_LEFT]->tables, &states[RTK_RIGHT]->tables, &tally,
                     error)) {
        return false;
    }
    step->state_differs =
        rtk_tally_differs(&tally) ||
        (!walk->pairing.ignore_traces && !rtk_traces_equal(states[RTK_LEFT], states[RTK_RIGHT]));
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
        spread->fields = judge_hashes(&walk->pairing, step).fields;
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
