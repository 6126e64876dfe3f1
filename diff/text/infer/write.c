/* The second pass: reads the dumps side by side, a frame at a time, so that times which match get
 * one frame number, and writes a log for each. */
#include "diff/text/infer/rows.h"

#include "record/log/writer.h"

#include <math.h>

/* Times match within a 32-bit float's rounding, but never across a noticeable part of a step. */
#define SINGLE_ROUNDING 0x1p-22
#define PART_OF_STEP 0.01

/* A frame costs time for each field, however short its text. */
#define FREE_WORK ((uint64_t)1 << 26)
enum { WORK_PER_VALUE = 4096 };

typedef struct output {
    rtk_text_reader reader;
    rtk_row_builder builder;
    rtk_writer *writer;
    rtk_digest digest;
    rtk_entry next;
    bool has_next;
    uint64_t frames;
    uint64_t work;
    uint64_t work_allowed;
} output;

static bool advance(output *out, rtk_error *error)
{
    const rtk_found found = rtk_text_reader_next(&out->reader, &out->next, error);
    out->has_next = found == RTK_FOUND;
    out->work_allowed += out->has_next ? (out->next.record.cell_count + 1) * WORK_PER_VALUE : 0;
    return found != RTK_FAILED;
}

static bool start_log(output *out, const rtk_schema *schema, rtk_error *error)
{
    for (uint32_t i = 0; i < schema->table_count; i++) {
        if (!rtk_writer_table(out->writer, schema->tables[i], error)) {
            return false;
        }
    }
    bool ok = advance(out, error);
    while (ok && out->has_next && !out->next.stamp.known) {
        ok = rtk_row_builder_add(&out->builder, &out->next, error) && advance(out, error);
    }
    rtk_buffer setup = {0};
    rtk_inputs_encode(&out->builder.setup, &setup);
    ok = ok && (!setup.failed || RTK_FAIL_MEMORY(error)) &&
         rtk_writer_setup(out->writer, rtk_buffer_span(&setup), error);
    rtk_buffer_free(&setup);
    return ok;
}

static bool fill_frame(output *out, rtk_error *error)
{
    const rtk_stamp stamp = out->next.stamp;
    while (out->has_next && rtk_stamp_compare(&out->next.stamp, &stamp) <= 0) {
        if (!rtk_row_builder_add(&out->builder, &out->next, error) || !advance(out, error)) {
            return false;
        }
    }
    return true;
}

static bool write_frame(output *out, const rtk_schema *schema, int64_t number, rtk_error *error)
{
    rtk_state *state = &out->builder.state;
    const rtk_frame frame = {
        .number = number, .serial = ++out->frames, .captured = true, .digest = &out->digest};
    out->work += schema->field_count;
    for (uint32_t i = 0; i < state->tables.count; i++) {
        const rtk_rows *rows = &state->tables.rows[i];
        out->work += rows->count > 0 ? (uint64_t)rows->count * rows->table->field_count : 0;
    }
    if (out->work > out->work_allowed) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT,
                        "%s: its records fill less than one in %d of their fields; keep ids in "
                        "values, not in names",
                        out->reader.dump->name, WORK_PER_VALUE);
    }
    const bool ok = rtk_tables_check_size(&state->tables, error) &&
                    rtk_digest_compute(&out->digest, schema, state, error) &&
                    rtk_writer_frame(out->writer, &frame, error) &&
                    rtk_writer_dump(out->writer, number, frame.serial, state, error);
    rtk_state_clear(state);
    return ok;
}

static double time_tolerance(const rtk_study *study, double time)
{
    double step = INFINITY;
    for (size_t side = 0; side < study->count; side++) {
        const rtk_survey *survey = &study->surveys[side];
        step = survey->frames > 1 && survey->shortest_step < step ? survey->shortest_step : step;
    }
    const double tolerance = fmin(fabs(time) * SINGLE_ROUNDING, step * PART_OF_STEP);
    if (!study->has_precision || time == 0) {
        return tolerance;
    }
    const double first_digit = study->precision.after_point ? 0 : floor(log10(fabs(time))) + 1;
    const double rounding = pow(10, first_digit - study->precision.digits) * (0.5 + PART_OF_STEP);
    return fmax(tolerance, fmin(rounding, step / 2));
}

static bool is_due(const rtk_study *study, const output *out, const rtk_stamp *now)
{
    return out->has_next && (rtk_stamp_compare(&out->next.stamp, now) == 0 ||
                             (study->fractional && out->next.stamp.real - now->real <=
                                                       time_tolerance(study, now->real)));
}

/* A dump that has every frame but this one lost the frame's rows. One that keeps a longer step
 * throughout was sampled, and says nothing about the frames between. */
static bool lost_frame(const rtk_study *study, size_t side, const output *out)
{
    const rtk_survey *own = &study->surveys[side];
    const rtk_survey *other = &study->surveys[1 - side];
    const bool is_sampled = own->frames > 2 && own->shortest_step > other->shortest_step * 1.5;
    return out->frames > 0 && out->has_next && !is_sampled;
}

static bool write_sides(rtk_study *study, output *outs, const rtk_stamp *now, int64_t number,
                        rtk_error *error)
{
    bool due[RTK_SIDES] = {false, false};
    for (size_t side = 0; side < study->count; side++) {
        due[side] = is_due(study, &outs[side], now);
        if (due[side] && !fill_frame(&outs[side], error)) {
            return false;
        }
    }
    if (study->count == RTK_SIDES &&
        !rtk_row_builders_check(&outs[0].builder, &outs[1].builder, error)) {
        return false;
    }
    for (size_t side = 0; side < study->count; side++) {
        if ((due[side] || lost_frame(study, side, &outs[side])) &&
            !write_frame(&outs[side], study->schemas[side], number, error)) {
            return false;
        }
    }
    return true;
}

static bool write_frames(rtk_study *study, output *outs, rtk_error *error)
{
    for (int64_t ordinal = study->first_ordinal;; ordinal++) {
        rtk_stamp now = {0};
        for (size_t side = 0; side < study->count; side++) {
            if (outs[side].has_next &&
                (!now.known || rtk_stamp_compare(&outs[side].next.stamp, &now) < 0)) {
                now = outs[side].next.stamp;
            }
        }
        if (!now.known) {
            return true;
        }
        if (!write_sides(study, outs, &now, study->fractional ? ordinal : now.integer, error)) {
            return false;
        }
    }
}

bool rtk_study_write(rtk_study *study, const rtk_sink *sinks, rtk_error *error)
{
    const rtk_header header = {.library = RETICK_VERSION,
                               .level = RETICK_LEVEL_DUMPS,
                               .every = 1,
                               .max_rollback = 1,
                               .full_hashes = true};
    output outs[RTK_SIDES];
    bool ok = true;
    for (size_t side = 0; side < study->count; side++) {
        outs[side] = (output){.builder = {.study = study, .side = side}, .work_allowed = FREE_WORK};
        rtk_text_reader_init(&outs[side].reader, study->dumps[side], study->sorters[side]);
        outs[side].writer = rtk_writer_open(sinks[side], &header, NULL, error);
        ok = ok && outs[side].writer != NULL && start_log(&outs[side], study->schemas[side], error);
    }
    ok = ok && write_frames(study, outs, error);
    for (size_t side = 0; side < study->count; side++) {
        if (ok) {
            ok = rtk_writer_close(outs[side].writer, (rtk_writer_ending){RTK_ENDING_CLOSED, NULL},
                                  error);
        } else {
            rtk_writer_abandon(outs[side].writer);
        }
        rtk_text_reader_free(&outs[side].reader);
        rtk_row_builder_free(&outs[side].builder);
        rtk_digest_free(&outs[side].digest);
    }
    return ok;
}
