/* retick help, and --help. */
#include "cli/help.h"

#include "cli/config.h"
#include "cli/print.h"
#include "support/text/escape.h"

enum { NAME_COLUMN = 14, HELP_COLUMN = 26 };

bool rtk_next_line(const char **text, rtk_span *line)
{
    if (*text == NULL || **text == '\0') {
        return false;
    }
    *line = (rtk_span){(const uint8_t *)*text, strcspn(*text, "\n")};
    *text += line->size + ((*text)[line->size] == '\n' ? 1 : 0);
    return true;
}

void rtk_put_option_synopsis(rtk_buffer *out, const rtk_option *option)
{
    if (option->letter != 0) {
        rtk_put_format(out, "-%c, ", option->letter);
    }
    rtk_put_format(out, "--%s", option->name);
    if (option->value != NULL) {
        rtk_put_format(out, " %s", option->value);
    }
}

const char *rtk_option_remark(const rtk_option *option)
{
    if (option->count != 0) {
        return " (repeatable)";
    }
    return option->required ? " (required)" : "";
}

static void print_heading(const char *title)
{
    rtk_end_line();
    rtk_print(RTK_BOLD, "%s:", title);
    rtk_end_line();
}

static void print_entry(const char *name, size_t column, const char *text)
{
    rtk_print(RTK_CYAN, "  %s", name);
    size_t used = strlen(name) + 2;
    if (used + 2 > column) {
        rtk_end_line();
        used = 0;
    }
    rtk_print(RTK_PLAIN, "%*s", (int)(column - used), "");
    rtk_print_wrapped(column, text);
}

void rtk_print_overview(void)
{
    rtk_print_line("retick: %s", RTK_PURPOSE);
    rtk_end_line();
    rtk_print_line("Usage: retick COMMAND [OPTIONS]");
    print_heading("Commands");
    for (const rtk_command *const *command = rtk_commands; *command != NULL; command++) {
        print_entry((*command)->name, NAME_COLUMN, (*command)->summary);
    }
    print_heading("Example");
    rtk_print_line("  retick record -o run.rtk -- ./game");
    rtk_print_line("  retick bisect run.rtk --left ./game --right ./game-release");
    rtk_end_line();
    rtk_print_line("'retick COMMAND --help' describes a command; --version prints the version.");
    rtk_print_line("%s", RTK_EXIT_CODES);
}

void rtk_print_command_help(const rtk_command *command)
{
    rtk_buffer name = {0};
    rtk_buffer text = {0};
    rtk_span line;
    rtk_print_line("retick %s: %s", command->name, command->summary);
    rtk_end_line();
    rtk_print_line("Usage: retick %s %s", command->name, command->usage);
    for (const char *rest = command->description; rtk_next_line(&rest, &line);) {
        text.size = 0;
        rtk_put_bytes(&text, line.data, line.size);
        rtk_end_line();
        rtk_print_wrapped(0, rtk_buffer_string(&text));
    }
    print_heading("Options");
    for (size_t i = 0; i < command->option_count; i++) {
        const rtk_option *option = &command->options[i];
        name.size = 0;
        text.size = 0;
        rtk_put_option_synopsis(&name, option);
        rtk_put_format(&text, "%s%s", option->help, rtk_option_remark(option));
        print_entry(rtk_buffer_string(&name), HELP_COLUMN, rtk_buffer_string(&text));
    }
    print_entry("--config FILE", HELP_COLUMN, RTK_CONFIG_HELP);
    print_entry("-h, --help", HELP_COLUMN, "print this help");
    print_heading("Example");
    for (const char *rest = command->example; rtk_next_line(&rest, &line);) {
        rtk_print_line("  %.*s", (int)line.size, (const char *)line.data);
    }
    rtk_buffer_free(&name);
    rtk_buffer_free(&text);
}

static int run_help(const rtk_arguments *arguments)
{
    const bool wants_man_page = arguments->man;
    if (wants_man_page || arguments->markdown) {
        rtk_buffer page = {0};
        (wants_man_page ? rtk_put_man_page : rtk_put_reference)(&page);
        rtk_print_buffer(&page);
        rtk_buffer_free(&page);
        return RTK_EXIT_SAME;
    }
    if (arguments->operand_count == 0) {
        rtk_print_overview();
        return RTK_EXIT_SAME;
    }
    rtk_error error;
    const rtk_command *command = rtk_command_find(arguments->operands[0], &error);
    if (command == NULL) {
        return rtk_trouble(&error);
    }
    rtk_print_command_help(command);
    return RTK_EXIT_SAME;
}

static const rtk_option options[] = {
    RTK_FLAG("man", man, "print the whole manual as a man page"),
    RTK_FLAG("markdown", markdown, "print the whole manual as Markdown"),
};

const rtk_command rtk_command_help = {
    .name = "help",
    .usage = "[COMMAND]",
    .summary = "describe a command, or print the manual",
    .description = "With no command, lists them all.",
    .example = "retick help diff\n"
               "retick help --man > retick.1",
    .options = options,
    .option_count = RETICK_COUNT(options),
    .max_operands = 1,
    .run = run_help,
};
