/* retick info: what a log holds. */
#include "cli/print.h"
#include "cli/shared_options.h"
#include "record/report/stats.h"
#include "support/text/escape.h"

#include <inttypes.h>

enum { LABEL_WIDTH = 12, MOST_FIELDS_SHOWN = 64 };

static bool is_complete(const rtk_log_info *info, const rtk_log_stats *stats)
{
    return info->condition == RTK_LOG_COMPLETE && info->ending != RTK_ENDING_FAILED &&
           !stats->is_damaged;
}

static json_t *table_json(const rtk_table *table)
{
    json_t *fields = json_array();
    for (uint32_t i = 0; i < table->field_count; i++) {
        const rtk_field *field = &table->fields[i];
        json_t *object = json_object();
        rtk_json_set(object, "name", rtk_json_text(field->name));
        rtk_json_set(object, "type", rtk_json_text(rtk_type_name(field->type)));
        rtk_json_set(object, "key", json_boolean(field->flags & RETICK_KEY));
        rtk_json_set(object, "cosmetic", json_boolean(field->flags & RETICK_COSMETIC));
        rtk_json_set(object, "rng", json_boolean(field->flags & RETICK_RNG));
        if (field->fraction_bits > 0) {
            rtk_json_set(object, "fraction_bits", json_integer(field->fraction_bits));
        }
        rtk_json_add(fields, object);
    }
    json_t *object = json_object();
    rtk_json_set(object, "name", rtk_json_text(table->name));
    rtk_json_set(object, "kind",
                 rtk_json_text((table->flags & RETICK_INPUT) != 0 ? "input" : "state"));
    rtk_json_set(object, "unordered", json_boolean(table->flags & RETICK_UNORDERED));
    rtk_json_set(object, "fields", fields);
    return object;
}

static json_t *id_json(const char *id)
{
    return rtk_json_text(*id != '\0' ? id : NULL);
}

static json_t *info_json(const rtk_log *log, const rtk_log_stats *stats)
{
    const rtk_log_info *info = rtk_log_describe(log);
    const rtk_header *header = &info->header;
    json_t *object = json_object();
    rtk_json_set(object, "program", id_json(header->program));
    rtk_json_set(object, "build", id_json(header->build));
    rtk_json_set(object, "match", id_json(header->match));
    rtk_json_set(object, "peer", id_json(header->peer));
    rtk_json_set(object, "platform", id_json(header->platform));
    rtk_json_set(object, "compiler", id_json(header->compiler));
    rtk_json_set(object, "float_mode", id_json(header->float_mode));
    rtk_json_set(object, "library", id_json(header->library));
    for (rtk_fact fact = 0; (int)fact < RTK_FACTS; fact++) {
        rtk_json_set(object, rtk_fact_name(fact), id_json(header->facts[fact]));
    }
    rtk_json_set(object, "format", json_integer(info->format));
    rtk_json_set(object, "bytes", rtk_json_unsigned(info->size));
    rtk_json_set(object, "level", rtk_json_text(rtk_level_name(header->level)));
    rtk_json_set(object, "every", json_integer(header->every));
    rtk_json_set(object, "full_hashes", json_boolean(header->full_hashes));
    rtk_json_set(object, "complete", json_boolean(is_complete(info, stats)));
    rtk_json_set(object, "condition", rtk_json_text(rtk_condition_name(log, stats)));
    rtk_json_set(object, "failure",
                 rtk_json_text(info->ending == RTK_ENDING_FAILED ? info->failure_message : NULL));
    rtk_json_set(object, "repaired", json_boolean(stats->was_repaired));
    rtk_json_set(object, "frames", rtk_json_unsigned(stats->frames));
    rtk_json_set(object, "first_frame", rtk_json_frame(info->first_frame));
    rtk_json_set(object, "last_frame", rtk_json_frame(info->last_frame));
    rtk_json_set(object, "unfinished_frame", rtk_json_frame(stats->unfinished_frame));
    rtk_json_set(object, "predicted_frames", rtk_json_unsigned(stats->predicted));
    rtk_json_set(object, "rollbacks", json_boolean(info->has_rollbacks));
    rtk_json_set(object, "inputs", rtk_json_unsigned(stats->inputs));
    rtk_json_set(object, "setup_rows", rtk_json_unsigned(stats->setup_rows));
    rtk_json_set(object, "checksums", rtk_json_unsigned(stats->checksums));
    rtk_json_set(object, "dumps", rtk_json_unsigned(stats->dumps));
    rtk_json_set(object, "first_dump", rtk_json_frame(stats->first_dump));
    rtk_json_set(object, "last_dump", rtk_json_frame(stats->last_dump));
    rtk_json_set(object, "snapshots", rtk_json_unsigned(stats->snapshots));
    rtk_json_set(object, "dropped_dumps", rtk_json_unsigned(stats->dropped_dumps));
    rtk_json_set(object, "dropped_snapshots", rtk_json_unsigned(stats->dropped_snapshots));
    rtk_json_set(object, "first_dropped", rtk_json_frame(stats->first_dropped));
    rtk_json_set(object, "last_dropped", rtk_json_frame(stats->last_dropped));
    rtk_json_set(object, "desync_frame", rtk_json_frame(stats->desync_frame));
    json_t *tables = json_array();
    const rtk_schema *schema = rtk_log_schema(log);
    for (uint32_t i = 0; i < schema->table_count; i++) {
        rtk_json_add(tables, table_json(schema->tables[i]));
    }
    rtk_json_set(object, "tables", tables);
    return object;
}

static void print_label(const char *label)
{
    rtk_print(RTK_CYAN, "%-*s", LABEL_WIDTH, label);
}

static void print_text(const char *label, const char *text)
{
    if (*text != '\0') {
        print_label(label);
        rtk_print_line("%s", text);
    }
}

static void print_table(const rtk_table *table)
{
    const bool is_input = (table->flags & RETICK_INPUT) != 0;
    print_label(is_input ? "Input" : "State");
    rtk_print(RTK_BOLD, "%s", table->name);
    rtk_print_line("%s", (table->flags & RETICK_UNORDERED) != 0 ? " (unordered)" : "");
    rtk_buffer text = {0};
    for (uint32_t i = 0; i < table->field_count && i < MOST_FIELDS_SHOWN; i++) {
        const rtk_field *field = &table->fields[i];
        rtk_put_format(&text, "%s%s:%s%s%s%s", i > 0 ? " " : "", field->name,
                       rtk_type_name(field->type), (field->flags & RETICK_KEY) != 0 ? "(key)" : "",
                       (field->flags & RETICK_COSMETIC) != 0 ? "(cosmetic)" : "",
                       (field->flags & RETICK_RNG) != 0 ? "(rng)" : "");
    }
    if (table->field_count > MOST_FIELDS_SHOWN) {
        rtk_put_format(&text, " and %" PRIu32 " more, which --json lists",
                       table->field_count - MOST_FIELDS_SHOWN);
    }
    print_label("");
    rtk_print_wrapped(LABEL_WIDTH, rtk_buffer_string(&text));
    rtk_buffer_free(&text);
}

static void print_counts(const rtk_log_info *info, const rtk_log_stats *stats)
{
    print_label("Frames");
    rtk_print(RTK_PLAIN, "%" PRIu64, stats->frames);
    if (info->first_frame != RTK_NO_FRAME) {
        rtk_print(RTK_PLAIN, ", from %" PRId64 " to %" PRId64, info->first_frame, info->last_frame);
    }
    if (stats->predicted > 0) {
        rtk_print(RTK_PLAIN, "; the last %" PRIu64 " may be predictions", stats->predicted);
    }
    if (stats->unfinished_frame != RTK_NO_FRAME) {
        rtk_print(RTK_PLAIN, "; frame %" PRId64 " was not finished", stats->unfinished_frame);
    }
    rtk_print_line("%s", info->has_rollbacks ? "; with rollbacks" : "");
    print_label("Inputs");
    rtk_print_line("%" PRIu64 " row%s, and %" PRIu64 " of set-up", stats->inputs,
                   rtk_plural(stats->inputs), stats->setup_rows);
    print_label("Checksums");
    rtk_print_line("%" PRIu64 "%s", stats->checksums,
                   info->header.full_hashes && stats->checksums > 0 ? ", with full hashes" : "");
    if (stats->dumps > 0) {
        print_label("Dumps");
        rtk_print_line("%" PRIu64 ", from frame %" PRId64 " to %" PRId64, stats->dumps,
                       stats->first_dump, stats->last_dump);
    }
    if (stats->snapshots > 0) {
        print_label("Snapshots");
        rtk_print_line("%" PRIu64, stats->snapshots);
    }
    if (stats->first_dropped != RTK_NO_FRAME) {
        print_label("Gaps");
        rtk_print_line("the disk fell behind: %" PRIu64 " dump%s and %" PRIu64
                       " snapshot%s dropped in frames %" PRId64 " to %" PRId64,
                       stats->dropped_dumps, rtk_plural(stats->dropped_dumps),
                       stats->dropped_snapshots, rtk_plural(stats->dropped_snapshots),
                       stats->first_dropped, stats->last_dropped);
    }
    if (stats->desync_frame != RTK_NO_FRAME) {
        print_label("Desync");
        rtk_print_line("seen in play at frame %" PRId64 ", against peer %" PRIu64,
                       stats->desync_frame, stats->desync_peer);
    }
}

static void print_info(const rtk_log *log, const rtk_log_stats *stats)
{
    const rtk_log_info *info = rtk_log_describe(log);
    const rtk_header *header = &info->header;
    print_label("Log");
    rtk_print_line("%s: %s%s, %" PRIu64 " bytes", info->name, rtk_condition_name(log, stats),
                   stats->was_repaired ? " (repaired)" : "", info->size);
    print_text("Program", header->program);
    print_text("Build", header->build);
    print_text("Match", header->match);
    print_text("Peer", header->peer);
    print_text("Platform", header->platform);
    print_text("Compiler", header->compiler);
    print_text("Floats", header->float_mode);
    print_text("Library", header->library);
    for (rtk_fact fact = 0; (int)fact < RTK_FACTS; fact++) {
        print_text(rtk_fact_label(fact), header->facts[fact]);
    }
    print_label("Level");
    rtk_print(RTK_PLAIN, "%s", rtk_level_name(header->level));
    if (header->every > 1) {
        rtk_print(RTK_PLAIN, ", every %" PRIu32 " frames", header->every);
    }
    rtk_end_line();
    print_counts(info, stats);
    const rtk_schema *schema = rtk_log_schema(log);
    for (uint32_t i = 0; i < schema->table_count; i++) {
        print_table(schema->tables[i]);
    }
}

static int judge_condition(const rtk_log_info *info, const rtk_log_stats *stats)
{
    if (stats->is_damaged) {
        return rtk_trouble(&stats->damage);
    }
    if (info->ending == RTK_ENDING_FAILED) {
        return rtk_complain("%s: its recorder failed: %s", info->name, info->failure_message);
    }
    if (info->condition == RTK_LOG_CUT_SHORT) {
        rtk_warn("%s was cut short; it is read up to its last whole chunk", info->name);
    }
    return RTK_EXIT_SAME;
}

static int run_info(const rtk_arguments *arguments)
{
    rtk_opened_log opened;
    rtk_log_stats stats;
    rtk_error error;
    if (!rtk_opened_log_open(&opened, arguments->operands[0], &error)) {
        return rtk_trouble(&error);
    }
    const rtk_progress progress = rtk_progress_bar();
    const bool ok = rtk_log_stats_read(opened.log, &progress, &stats, &error);
    if (ok && arguments->json) {
        rtk_print_json(info_json(opened.log, &stats));
    } else if (ok) {
        print_info(opened.log, &stats);
    }
    const int code =
        ok ? judge_condition(rtk_log_describe(opened.log), &stats) : rtk_trouble(&error);
    rtk_opened_log_close(&opened);
    return code;
}

static const rtk_option options[] = {RTK_JSON_OPTION};

const rtk_command rtk_command_info = {
    .name = "info",
    .usage = "LOG [--json]",
    .summary = "describe a log, and check all of it",
    .description =
        "Prints the log's program, build, platform, level, counts and tables. A log that "
        "is damaged, or whose recorder failed, is described as far as it goes, and the "
        "exit code is 2.",
    .example = "retick info run.rtk",
    .options = options,
    .option_count = RETICK_COUNT(options),
    .min_operands = 1,
    .max_operands = 1,
    .run = run_info,
};
