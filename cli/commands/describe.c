/* retick describe: the code that describes a program's types to libretick. */
#include "cli/print.h"
#include "replay/attach/host.h"
#include "support/text/escape.h"

static int run(const rtk_arguments *arguments)
{
    rtk_buffer code = {0};
    rtk_error error;
    const bool is_written =
        rtk_put_field_tables(&code, arguments->operands[0], arguments->operands + 1,
                             arguments->operand_count - 1, &error) &&
        (!code.failed || RTK_FAIL_MEMORY(&error));
    for (const char *line = rtk_buffer_string(&code); is_written && *line != '\0';) {
        const size_t size = strcspn(line, "\n");
        rtk_print_line("%.*s", (int)size, line);
        line += size + (line[size] == '\n');
    }
    rtk_buffer_free(&code);
    return is_written ? RTK_EXIT_SAME : rtk_trouble(&error);
}

const rtk_command rtk_command_describe = {
    .name = "describe",
    .usage = "PROGRAM TYPE...",
    .summary = "print the field tables for a program's types",
    .description = "Reads the program's debug information, and prints the code by which it would "
                   "describe those types, and the ones that they hold, to libretick: field tables "
                   "for C, and RETICK_DESCRIBE lines for C++. A comment names each member that is "
                   "left out.",
    .example = "retick describe ./doom mobj_t sector_t > fields.h",
    .min_operands = 2,
    .max_operands = RTK_ANY_NUMBER,
    .run = run,
};
