/* The second pass: reads the dumps side by side, a frame at a time, so that times which match get
 * one frame number, and writes a log for each. */
#include "diff/text/infer/rows.h"

#include "record/log/writer.h"

#include <inttypes.h>
#include <math.h>

/* Times match within six printed digits, but never across a noticeable part of a step. */
#define PRINTED_ROUNDING 5e-6
#define PART_OF_STEP 0.01

typedef struct log_output {
    rtk_text_reader reader;
    rtk_row_builder builder;
    rtk_writer *writer;
    rtk_digest digest;
    rtk_entry next; /* the next that lies in a frame */
    bool has_next;
    bool is_due; /* it has the frame being written */
    uint64_t frames;
    double last; /* the frame that was last due */
} log_output;

static bool advance(log_output *out, rtk_error *error)
{
    rtk_found found = RTK_FOUND;
    do {
        found = rtk_text_reader_next(&out->reader, &out->next, error);
    } while (found == RTK_FOUND && !rtk_entry_is_in_frame(&out->next));
    out->has_next = found == RTK_FOUND;
    return found != RTK_FAILED;
}

/* Adds the set-up or the footer, which the survey kept. */
static bool add_kept(log_output *out, rtk_text_record_kind kind, rtk_error *error)
{
    const rtk_survey *survey = &out->builder.job->surveys[out->builder.side];
    for (size_t i = 0; i < survey->kept.record_count; i++) {
        const rtk_entry entry = {.record = survey->kept.records[i], .own_frame = survey->last.real};
        if (entry.record.kind == kind && !rtk_row_builder_add(&out->builder, &entry, error)) {
            return false;
        }
    }
    return true;
}

static bool start_log(log_output *out, const rtk_schema *schema, rtk_error *error)
{
    rtk_buffer setup = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < schema->table_count; i++) {
        ok = rtk_writer_table(out->writer, schema->tables[i], error);
    }
    ok = ok && add_kept(out, RTK_RECORD_SETUP, error);
    rtk_inputs_encode(&out->builder.setup, &setup);
    ok = ok && (!setup.failed || RTK_FAIL_MEMORY(error)) &&
         rtk_writer_setup(out->writer, rtk_buffer_span(&setup), error);
    rtk_buffer_free(&setup);
    return ok && advance(out, error);
}

static bool fill_frame(log_output *out, rtk_error *error)
{
    const rtk_frame_id frame = out->next.frame;
    while (out->has_next && rtk_frame_id_compare(&out->next.frame, &frame) <= 0) {
        if (!rtk_row_builder_add(&out->builder, &out->next, error) || !advance(out, error)) {
            return false;
        }
    }
    return true;
}

static bool write_frame(log_output *out, int64_t number, bool has_state, rtk_error *error)
{
    const rtk_schema *schema = out->builder.job->schemas[out->builder.side];
    rtk_state *state = &out->builder.state;
    const rtk_frame frame = {.number = number,
                             .serial = ++out->frames,
                             .captured = has_state,
                             .digest = has_state ? &out->digest : NULL};
    const bool ok =
        rtk_tables_check_size(&state->tables, error) &&
        (!has_state || rtk_digest_compute(&out->digest, schema, state, error)) &&
        rtk_writer_frame(out->writer, &frame, error) &&
        (!has_state || rtk_writer_dump(out->writer, number, frame.serial, state, error));
    rtk_row_builder_clear(&out->builder);
    return ok;
}

static double time_tolerance(const rtk_import_job *job, double time)
{
    const double step =
        fmin(job->surveys[0].shortest_step, job->surveys[job->count - 1].shortest_step);
    const double tolerance = fmin(fabs(time) * PRINTED_ROUNDING, step * PART_OF_STEP);
    if (!job->has_precision || time == 0) {
        return tolerance;
    }
    const double first_digit = job->precision.after_point ? 0 : floor(log10(fabs(time))) + 1;
    const double rounding = pow(10, first_digit - job->precision.digits) * (0.5 + PART_OF_STEP);
    return fmax(tolerance, fmin(rounding, step / 2));
}

static bool is_due(const rtk_import_job *job, const log_output *out, const rtk_frame_id *now)
{
    if (!out->has_next || rtk_frame_id_compare(&out->next.frame, now) == 0) {
        return out->has_next;
    }
    const bool is_near =
        job->has_times && out->next.frame.real - now->real <= time_tolerance(job, now->real);
    if (is_near && !job->has_precision) {
        rtk_finding_add_gap(job->remarks, RTK_GAP_ROUNDING,
                            "add --precision 6 if one dump prints fewer digits",
                            "some times of frames agree only when rounded");
    }
    return is_near;
}

static bool keeps_step(const rtk_survey *survey)
{
    return survey->frames > 2 && survey->longest_step <= survey->shortest_step * (1 + PART_OF_STEP);
}

/* A dump that keeps a longer step throughout says nothing about the frames between. Any other that
 * lacks a frame has lost its rows. */
static bool is_sampled(const rtk_import_job *job, size_t side)
{
    const rtk_survey *own = &job->surveys[side];
    const rtk_survey *other = &job->surveys[1 - side];
    return keeps_step(own) && keeps_step(other) && own->shortest_step > other->shortest_step * 1.5;
}

/* A dump that is sampled may start and end up to one of its steps away from the other's ends. */
static bool is_within(const rtk_import_job *job, const log_output *out, size_t side,
                      const rtk_frame_id *now)
{
    if (out->is_due || (out->frames > 0 && out->has_next)) {
        return true;
    }
    const double distance =
        out->has_next ? out->next.frame.real - now->real : now->real - out->last;
    return is_sampled(job, side) &&
           distance < job->surveys[side].shortest_step * (1 - PART_OF_STEP);
}

static bool write_sides(rtk_import_job *job, log_output *outs, const rtk_frame_id *now,
                        int64_t number, rtk_error *error)
{
    bool all_end = true;
    for (size_t side = 0; side < job->count; side++) {
        log_output *out = &outs[side];
        out->is_due = is_due(job, out, now);
        if (out->is_due && !fill_frame(out, error)) {
            return false;
        }
        all_end &= out->is_due && !out->has_next;
    }
    if (job->mixes_tables &&
        !rtk_row_builders_add_order(&outs[0].builder, &outs[1].builder, error)) {
        return false;
    }
    for (size_t side = 0; side < job->count; side++) {
        log_output *out = &outs[side];
        out->last = out->is_due ? now->real : out->last;
        if ((all_end && !add_kept(out, RTK_RECORD_FOOTER, error)) ||
            (is_within(job, out, side, now) &&
             !write_frame(out, number, out->is_due || !is_sampled(job, side), error))) {
            return false;
        }
    }
    return true;
}

static bool write_frames(rtk_import_job *job, log_output *outs, rtk_error *error)
{
    const int64_t resumed = job->dumps[0]->resume.ordinal;
    for (int64_t ordinal = 0;; ordinal = ordinal == 0 && resumed > 1 ? resumed : ordinal + 1) {
        rtk_frame_id now = {0};
        for (size_t side = 0; side < job->count; side++) {
            if (outs[side].has_next &&
                (!now.known || rtk_frame_id_compare(&outs[side].next.frame, &now) < 0)) {
                now = outs[side].next.frame;
            }
        }
        if (!now.known) {
            return true;
        }
        if (!write_sides(job, outs, &now, job->has_times ? ordinal : now.integer, error)) {
            return false;
        }
    }
}

bool rtk_import_job_write(rtk_import_job *job, const rtk_sink *sinks, rtk_error *error)
{
    const rtk_header header = {.library = RETICK_VERSION,
                               .level = RETICK_LEVEL_DUMPS,
                               .every = 1,
                               .max_rollback = 1,
                               .full_hashes = true};
    log_output outs[RTK_SIDES];
    rtk_error later;
    bool ok = true;
    for (size_t side = 0; side < job->count; side++) {
        outs[side] = (log_output){.builder = {.job = job, .side = side}};
        rtk_text_reader_init(&outs[side].reader, job->dumps[side], job->sorters[side]);
        outs[side].writer = rtk_writer_open(sinks[side], &header, NULL, ok ? error : &later);
        ok = ok && outs[side].writer != NULL && start_log(&outs[side], job->schemas[side], error);
    }
    ok = ok && write_frames(job, outs, error);
    for (size_t side = 0; side < job->count; side++) {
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
