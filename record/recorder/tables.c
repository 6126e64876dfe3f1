/* The public calls that define tables and hand over rows and inputs. */
#include "record/recorder/recorder.h"

static retick_table define_table(retick_recorder *recorder, const char *name, uint32_t flags,
                                 const retick_field *fields, size_t count)
{
    if (!rtk_recorder_running(recorder)) {
        return 0;
    }
    rtk_error error;
    rtk_arena *arena = &recorder->schema.arena;
    const rtk_binding *binding = rtk_bind(&recorder->schema, name, flags, fields, count, &error);
    if (binding == NULL) {
        return rtk_recorder_fail(recorder, &error);
    }
    recorder->bindings[binding->table->index] = binding;
    const rtk_span none = {NULL, 0};
    rtk_recorder_notice_fork(recorder);
    rtk_worker_post(recorder->worker, (rtk_job){.kind = RTK_JOB_TABLE, .table = binding->table},
                    none, none);
    const bool added =
        (flags & RETICK_STATE) != 0
            ? rtk_capture_add_table(&recorder->capture, binding, arena, &error)
            : !recorder->replaying ||
                  rtk_playback_match(&recorder->playback, binding->table, arena, &error);
    return added ? binding->table->index + 1 : rtk_recorder_fail(recorder, &error);
}

retick_table retick_define(retick_recorder *recorder, const char *name, uint32_t flags,
                           const retick_field *fields, size_t count)
{
    rtk_recorder_enter(recorder);
    const retick_table table = define_table(recorder, name, flags, fields, count);
    rtk_recorder_leave(recorder, 0);
    return table;
}

static const rtk_binding *find_binding(retick_recorder *recorder, retick_table table, uint32_t kind,
                                       const char *call)
{
    if (table == 0 || table > recorder->schema.table_count) {
        rtk_recorder_misuse(recorder, "%s was given a table that retick_define did not return",
                            call);
        return NULL;
    }
    const rtk_binding *binding = recorder->bindings[table - 1];
    if ((binding->table->flags & kind) == 0) {
        rtk_recorder_misuse(recorder, "%s was given '%s', which is not %s table", call,
                            binding->table->name, kind == RETICK_STATE ? "a state" : "an input");
        return NULL;
    }
    return binding;
}

static bool check_rows(retick_recorder *recorder, const rtk_binding *binding, const void *rows,
                       size_t count, size_t stride, const char *call)
{
    if (count > 0 && rows == NULL) {
        return rtk_recorder_misuse(recorder, "%s was given null for rows of '%s'", call,
                                   binding->table->name);
    }
    return count <= 1 || stride >= binding->row_size ||
           rtk_recorder_misuse(
               recorder, "%s was given a stride of %lu, but the fields of '%s' span %lu bytes",
               call, (unsigned long)stride, binding->table->name, (unsigned long)binding->row_size);
}

/* The table's intake, if its rows are in order now and wanted. */
static rtk_intake *open_intake(retick_recorder *recorder, retick_table table, bool with_key,
                               const char *call)
{
    if (!rtk_recorder_running(recorder)) {
        return NULL;
    }
    const rtk_binding *binding = find_binding(recorder, table, RETICK_STATE, call);
    if (binding == NULL) {
        return NULL;
    }
    if (recorder->desc.capture != NULL ? recorder->callback != RTK_IN_CAPTURE
                                       : recorder->stage != RTK_STAGE_FRAME) {
        rtk_recorder_misuse(recorder, "%s was called out of order, outside %s", call,
                            recorder->desc.capture != NULL ? "the capture callback"
                                                           : "retick_begin and retick_end");
        return NULL;
    }
    if (binding->has_given_key != with_key) {
        rtk_recorder_misuse(recorder,
                            "%s was given '%s': retick_row is for, and only for, tables with a "
                            "RETICK_GIVEN_KEY",
                            call, binding->table->name);
        return NULL;
    }
    return recorder->frame.takes_rows ? recorder->capture.intakes[table - 1] : NULL;
}

static void hand_over(retick_recorder *recorder, rtk_intake *intake, rtk_handover rows,
                      size_t count, uint64_t key)
{
    rtk_error error;
    rows.table = intake->binding->table;
    rows.members = intake->binding->members;
    rows.first_row = intake->count;
    rows.count = (uint32_t)count;
    if (count > RTK_MAX_ROWS - intake->count) {
        rtk_error_set(&error, RETICK_ERROR_LIMIT, "table '%s' is past the limit of %d rows",
                      rows.table->name, RTK_MAX_ROWS);
        rtk_recorder_fail(recorder, &error);
    } else if (!rtk_capture_rows(&recorder->capture, intake, &rows, key, &error)) {
        rtk_recorder_fail(recorder, &error);
    } else if (recorder->probe != NULL) {
        intake->stage_room = 0; /* the probe must see every row */
        rtk_probe_rows(recorder->probe, &rows);
        rtk_recorder_show_cell(recorder, intake->binding, &rows, key);
    }
}

/* The slow ways stay out of line, so that the quick ones need no stack frame. */
#if defined(__GNUC__)
#define RTK_OUT_OF_LINE __attribute__((noinline))
#else
#define RTK_OUT_OF_LINE
#endif

RTK_OUT_OF_LINE static void hand_over_rows(retick_recorder *recorder, retick_table table,
                                           const void *rows, size_t count, size_t stride)
{
    rtk_recorder_enter(recorder);
    rtk_intake *intake = open_intake(recorder, table, false, "retick_rows");
    if (intake != NULL &&
        check_rows(recorder, intake->binding, rows, count, stride, "retick_rows")) {
        hand_over(recorder, intake, (rtk_handover){.rows = rows, .stride = stride}, count, 0);
    }
    rtk_recorder_exit(recorder);
}

/* Null unless the table's next row may take the quick way. */
static inline rtk_intake *staging_intake(const retick_recorder *recorder, retick_table table,
                                         const void *row)
{
    if (recorder == NULL || !recorder->frame.takes_rows || table - 1 >= RTK_MAX_TABLES ||
        row == NULL) {
        return NULL;
    }
    rtk_intake *intake = recorder->capture.intakes[table - 1];
    return intake != NULL && intake->stage_room > 0 ? intake : NULL;
}

RTK_OUT_OF_LINE static void stage_with_others(retick_recorder *recorder, rtk_intake *intake,
                                              uint64_t key, const void *row)
{
    rtk_error error;
    recorder
        ->calls++; /* the table's first row of this capture has been through rtk_recorder_enter */
    if (!rtk_capture_stage_others(&recorder->capture, intake, key, row, &error)) {
        rtk_recorder_fail(recorder, &error);
    }
    rtk_recorder_exit(recorder);
}

void retick_rows(retick_recorder *recorder, retick_table table, const void *rows, size_t count,
                 size_t stride)
{
    rtk_intake *intake = count == 1 ? staging_intake(recorder, table, rows) : NULL;
    if (intake == NULL || intake->binding->has_given_key) {
        hand_over_rows(recorder, table, rows, count, stride);
    } else if (intake->row_kind == RTK_ROW_SPAN_ONLY) {
        rtk_capture_stage(intake, rows);
    } else {
        stage_with_others(recorder, intake, 0, rows);
    }
}

RTK_OUT_OF_LINE static void hand_over_keyed(retick_recorder *recorder, retick_table table,
                                            uint64_t key, const void *row)
{
    rtk_recorder_enter(recorder);
    rtk_intake *intake = open_intake(recorder, table, true, "retick_row");
    if (intake != NULL && check_rows(recorder, intake->binding, row, 1, 0, "retick_row")) {
        hand_over(recorder, intake, (rtk_handover){.rows = row}, 1, key);
    }
    rtk_recorder_exit(recorder);
}

void retick_row(retick_recorder *recorder, retick_table table, uint64_t key, const void *row)
{
    rtk_intake *intake = staging_intake(recorder, table, row);
    if (intake == NULL || !intake->binding->has_given_key) {
        hand_over_keyed(recorder, table, key, row);
    } else if (intake->row_kind == RTK_ROW_GIVEN_KEY) {
        rtk_capture_stage_keyed(intake, key, row);
    } else {
        stage_with_others(recorder, intake, key, row);
    }
}

void retick_columns(retick_recorder *recorder, retick_table table, const void *const *columns,
                    size_t count)
{
    rtk_recorder_enter(recorder);
    rtk_intake *intake = open_intake(recorder, table, false, "retick_columns");
    if (intake != NULL && count > 0 &&
        check_rows(recorder, intake->binding, columns, 1, 0, "retick_columns")) {
        hand_over(recorder, intake, (rtk_handover){.columns = columns}, count, 0);
    }
    rtk_recorder_exit(recorder);
}

int retick_wants_state(const retick_recorder *recorder)
{
    return recorder != NULL && recorder->stage == RTK_STAGE_FRAME && recorder->frame.hashed;
}

bool rtk_recorder_end_capture(retick_recorder *recorder)
{
    rtk_capture *capture = &recorder->capture;
    rtk_error error;
    recorder->frame.takes_rows = false;
    if (!rtk_recorder_running(recorder)) {
        return false;
    }
    if (!rtk_capture_end(capture, recorder->trace_hash, recorder->trace_count, &error)) {
        /* A state that is too large to dump still has its checksum. */
        return error.code == RETICK_ERROR_LIMIT ? rtk_recorder_lose_log(recorder, &error)
                                                : rtk_recorder_fail(recorder, &error);
    }
    if (recorder->probe != NULL) {
        rtk_probe_captured(recorder->probe, capture->keeps ? &capture->state.tables : NULL);
    }
    return true;
}

bool rtk_recorder_capture(retick_recorder *recorder, bool keep, rtk_key_check key_check)
{
    rtk_error error;
    if (!rtk_capture_begin(&recorder->capture, keep, key_check, &error)) {
        return rtk_recorder_fail(recorder, &error);
    }
    recorder->frame.takes_rows = true;
    if (recorder->desc.capture == NULL) {
        return true;
    }
    recorder->callback = RTK_IN_CAPTURE;
    recorder->desc.capture(recorder, recorder->desc.user);
    recorder->callback = RTK_IN_GAME;
    return rtk_recorder_end_capture(recorder);
}

static bool log_input(retick_recorder *recorder, const rtk_binding *binding, uint32_t ordinal,
                      const uint8_t *rows, size_t count, size_t stride, rtk_error *error)
{
    rtk_inputs *inputs = &recorder->inputs;
    const rtk_gather gather = {binding, recorder->capture.hasher.kernels, NULL, 0,
                               rtk_inputs_add(inputs, binding->table, ordinal, count, error)};
    if (gather.rows == NULL) {
        return false;
    }
    const rtk_input_call *call = &inputs->calls[inputs->call_count - 1];
    for (uint32_t i = 0; i < call->row_count; i++, rows += stride) {
        const uint32_t row = call->first_row + i;
        if (!rtk_gather_span(&gather, rows + binding->span_start, stride, row, 1, error) ||
            !rtk_gather_others(&gather, rows, stride, row, 1, error)) {
            return false;
        }
    }
    return rtk_recorder_log_last_input(recorder, error);
}

bool rtk_recorder_log_last_input(retick_recorder *recorder, rtk_error *error)
{
    const rtk_inputs *inputs = &recorder->inputs;
    rtk_input_call_encode(inputs, &inputs->calls[inputs->call_count - 1], &recorder->input_bytes);
    if (recorder->input_bytes.failed) {
        return RTK_FAIL_MEMORY(error);
    }
    if (recorder->input_bytes.size > RTK_MAX_INPUT_BYTES) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT,
                        "the inputs are past the limit of %d MiB in one frame",
                        RTK_MAX_INPUT_BYTES >> 20);
    }
    const size_t start = recorder->whole_input_bytes;
    recorder->whole_input_bytes = recorder->input_bytes.size;
    if (recorder->stage == RTK_STAGE_SETUP) {
        const rtk_span part = {recorder->input_bytes.data + start,
                               recorder->input_bytes.size - start};
        rtk_recorder_post_setup_part(recorder, part);
    }
    return true;
}

static size_t take_input(retick_recorder *recorder, retick_table table, void *rows, size_t count,
                         size_t capacity, size_t stride)
{
    const char *const call = "retick_input";
    if (!rtk_recorder_ready(recorder, call) ||
        (recorder->stage == RTK_STAGE_SETUP && !rtk_recorder_play_in_child(recorder))) {
        return count;
    }
    const rtk_binding *binding = find_binding(recorder, table, RETICK_INPUT, call);
    if (binding == NULL || !check_rows(recorder, binding, rows,
                                       recorder->replaying ? capacity : count, stride, call)) {
        return count;
    }
    if (recorder->stage == RTK_STAGE_BETWEEN) {
        rtk_recorder_misuse(
            recorder, "%s was called out of order, between retick_end and retick_begin", call);
        return count;
    }
    if (count > capacity) {
        rtk_recorder_misuse(
            recorder,
            "%s was given %lu rows of '%s' but a capacity of %lu, so they could not be "
            "replayed",
            call, (unsigned long)count, binding->table->name, (unsigned long)capacity);
        return count;
    }
    rtk_error error;
    recorder->finality.has_final_inputs = recorder->replaying && recorder->stage == RTK_STAGE_FRAME;
    const uint32_t ordinal = recorder->input_calls[table - 1]++;
    if ((recorder->replaying && !rtk_playback_input(&recorder->playback, binding, ordinal, rows,
                                                    &count, capacity, stride, &error)) ||
        (recorder->worker != NULL && count > 0 &&
         !log_input(recorder, binding, ordinal, rows, count, stride, &error))) {
        rtk_recorder_lose_log(recorder, &error);
    }
    return count;
}

size_t retick_input(retick_recorder *recorder, retick_table table, void *rows, size_t count,
                    size_t capacity, size_t stride)
{
    rtk_recorder_enter(recorder);
    const size_t taken = take_input(recorder, table, rows, count, capacity, stride);
    rtk_recorder_leave(recorder, 0);
    return taken;
}

int retick_replaying(const retick_recorder *recorder)
{
    return recorder != NULL && recorder->replaying && recorder->stage != RTK_STAGE_STOPPED;
}
