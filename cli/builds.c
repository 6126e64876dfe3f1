#include "cli/builds.h"

#include "cli/print.h"
#include "support/text/escape.h"

static const char *side_with(rtk_buffer *side, const char *given, const char *program)
{
    const char *rest = given != NULL ? given : "{}";
    for (const char *place = NULL; (place = strstr(rest, "{}")) != NULL; rest = place + 2) {
        rtk_put_bytes(side, rest, (size_t)(place - rest));
        rtk_put_escaped(side, rtk_span_of(program), RTK_ESCAPE_SHELL);
    }
    rtk_put_string(side, rest);
    return rtk_buffer_string(side);
}

bool rtk_choose_build(rtk_chosen_build *chosen, rtk_arguments *arguments, rtk_error *error)
{
    rtk_opened_log log = {0};
    if (arguments->builds == NULL || arguments->command->max_operands != 1) {
        return true;
    }
    if (arguments->operand_count == 0) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "--builds needs a log that names a build");
    }
    if (!rtk_builds_read(&chosen->builds, arguments->builds, error) ||
        !rtk_opened_log_open(&log, arguments->operands[0], error)) {
        return false;
    }
    const rtk_header *header = &rtk_log_describe(log.log)->header;
    const rtk_build_file *program = rtk_builds_find(&chosen->builds, header->program, header->build,
                                                    header->facts[RTK_FACT_BUILD_ID], error);
    rtk_opened_log_close(&log);
    if (program == NULL) {
        rtk_error_prefix(error, "%s", arguments->operands[0]);
        return false;
    }
    rtk_say("The log's build is %s", program->path);
    if (arguments->command->program == RTK_PROGRAM_NONE) {
        for (size_t side = 0; side < RTK_SIDES; side++) {
            arguments->sides[side] =
                side_with(&chosen->sides[side], arguments->sides[side], program->path);
        }
        return true;
    }
    const bool ok = rtk_build_launch_init(&chosen->program, program, arguments->program, error);
    arguments->program = chosen->program.launch.arguments;
    return ok;
}

void rtk_chosen_build_free(rtk_chosen_build *chosen)
{
    rtk_builds_free(&chosen->builds);
    rtk_buffer_free(&chosen->sides[RTK_LEFT]);
    rtk_buffer_free(&chosen->sides[RTK_RIGHT]);
}
