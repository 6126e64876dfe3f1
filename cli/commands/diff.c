/* retick diff: compares two logs or text dumps. */
#include "cli/finding.h"
#include "cli/print.h"
#include "cli/shared_options.h"

static int run_diff(const rtk_arguments *arguments)
{
    rtk_open_options opening = arguments->opening;
    opening.first_difference = &arguments->compare;
    rtk_opened_log opened[RTK_SIDES];
    rtk_error error;
    if (!rtk_opened_logs_open(opened, arguments->operands, RTK_SIDES, &opening, &error)) {
        return rtk_trouble(&error);
    }
    rtk_finding finding;
    const int code = rtk_opened_logs_compare(opened, &arguments->compare, &finding, &error)
                         ? rtk_show_finding(arguments, &finding, RTK_TEXT_WHOLE)
                         : rtk_trouble(&error);
    rtk_finding_free(&finding);
    rtk_opened_log_close(&opened[RTK_LEFT]);
    rtk_opened_log_close(&opened[RTK_RIGHT]);
    return code;
}

static const rtk_option options[] = {
    RTK_IGNORE_OPTION,     RTK_RENAME_OPTION,     RTK_OVERLAP_OPTION,  RTK_RANGE_OPTIONS,
    RTK_TOLERANCE_OPTIONS, RTK_TEXT_DUMP_OPTIONS, RTK_FINDING_OPTIONS,
};

const rtk_command rtk_command_diff = {
    .name = "diff",
    .usage = "A B [OPTIONS]",
    .summary = "find the first frame in which two logs or text dumps differ",
    .description =
        "Names the first frame that differs, its rows and fields with both values, how the "
        "difference spreads, and its symptom. From checksums alone it names the frame and the "
        "fields.\n"
        "Tables and fields are matched by name, and rows by key. If no difference is seen but "
        "something could not be compared, such as frames or a field that one side lacks, it exits "
        "with 2 and says what settles it.",
    .example = "retick diff host.rtk guest.rtk\n"
               "retick diff a.rtk b.rtk --ignore 'units.debug_*' --from 400 --json",
    .options = options,
    .option_count = RETICK_COUNT(options),
    .min_operands = RTK_SIDES,
    .max_operands = RTK_SIDES,
    .run = run_diff,
};
