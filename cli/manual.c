/* The whole table of commands as a man page, and as the Markdown reference. */
#include "cli/help.h"

#include "support/text/escape.h"

enum { REFERENCE_WIDTH = 100 };

static const char conventions[] =
    "Every command takes --config FILE, an INI file of the options that its command line leaves "
    "out. Results go to standard output, and warnings and progress to standard error. Colour and "
    "progress bars appear only on a terminal; NO_COLOR turns colour off. No command leaves half an "
    "output. No output replaces an input, a program, a read-only file or a log that is being "
    "recorded. Only a log replaces a log, and one without frames never replaces one that has some. "
    "Wherever a log is read, a zip made by retick report will do. Temporary files go under TMPDIR.";

/* One line of text, which roff must not take for a request. */
static void put_roff(rtk_buffer *out, rtk_span text)
{
    rtk_put_string(out, "\\&");
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t byte = text.data[i];
        if (byte == '\\' || byte == '-' || byte == '\'') {
            rtk_put_string(out, byte == '\\' ? "\\e" : byte == '-' ? "\\-" : "\\(aq");
        } else if (byte != '`') {
            rtk_put_u8(out, byte);
        }
    }
    rtk_put_u8(out, '\n');
}

static void put_man_command(rtk_buffer *out, const rtk_command *command)
{
    rtk_buffer text = {0};
    rtk_span line;
    rtk_put_format(&text, "retick %s %s", command->name, command->usage);
    rtk_put_string(out, ".SS\n");
    put_roff(out, rtk_buffer_span(&text));
    for (const char *rest = command->description; rtk_next_line(&rest, &line);) {
        rtk_put_string(out, (const char *)line.data == command->description ? "" : ".PP\n");
        put_roff(out, line);
    }
    for (size_t i = 0; i < command->option_count; i++) {
        const rtk_option *option = &command->options[i];
        text.size = 0;
        rtk_put_option_synopsis(&text, option);
        rtk_put_string(out, ".TP\n.B\n");
        put_roff(out, rtk_buffer_span(&text));
        text.size = 0;
        rtk_put_format(&text, "%s%s", option->help, rtk_option_remark(option));
        put_roff(out, rtk_buffer_span(&text));
    }
    rtk_put_string(out, ".PP\nExample:\n.RS\n.nf\n");
    for (const char *rest = command->example; rtk_next_line(&rest, &line);) {
        put_roff(out, line);
    }
    rtk_put_string(out, ".fi\n.RE\n");
    out->failed |= text.failed;
    rtk_buffer_free(&text);
}

void rtk_put_man_page(rtk_buffer *out)
{
    rtk_put_string(out, ".TH RETICK 1 \"\" \"retick " RETICK_VERSION "\" \"User Commands\"\n"
                        ".SH NAME\nretick \\- " RTK_PURPOSE "\n"
                        ".SH SYNOPSIS\n.B retick\n.I COMMAND\n.RI [ OPTIONS ]\n"
                        ".SH DESCRIPTION\n");
    put_roff(out, rtk_span_of(conventions));
    rtk_put_string(out, ".SH COMMANDS\n");
    for (const rtk_command *const *command = rtk_commands; *command != NULL; command++) {
        put_man_command(out, *command);
    }
    rtk_put_string(out, ".SH EXIT STATUS\n" RTK_EXIT_CODES "\n");
}

/* Our own prose: code spans stay, and what would turn into markup by accident is escaped. */
static void put_prose(rtk_buffer *out, rtk_span text, bool wrap)
{
    size_t line_start = out->size;
    size_t last_space = 0;
    bool in_code = false;
    for (size_t i = 0; i < text.size && !out->failed; i++) {
        const uint8_t byte = text.data[i];
        in_code ^= byte == '`';
        if (byte == '|' || (!in_code && (byte == '*' || byte == '<'))) {
            rtk_put_u8(out, '\\');
        }
        last_space = byte == ' ' ? out->size : last_space;
        rtk_put_u8(out, byte);
        if (wrap && out->size - line_start > REFERENCE_WIDTH && last_space > line_start) {
            out->data[last_space] = '\n';
            line_start = last_space + 1;
        }
    }
}

static void put_reference_command(rtk_buffer *out, const rtk_command *command)
{
    rtk_span line;
    rtk_put_format(out, "\n## %s\n\n```\nretick %s %s\n```\n", command->name, command->name,
                   command->usage);
    for (const char *rest = command->description; rtk_next_line(&rest, &line);) {
        rtk_put_u8(out, '\n');
        put_prose(out, line, true);
        rtk_put_u8(out, '\n');
    }
    rtk_put_string(out, command->option_count > 0 ? "\n| Option | Meaning |\n|---|---|\n" : "");
    for (size_t i = 0; i < command->option_count; i++) {
        const rtk_option *option = &command->options[i];
        rtk_buffer text = {0};
        rtk_put_u8(&text, '`');
        rtk_put_option_synopsis(&text, option);
        rtk_put_u8(&text, '`');
        rtk_put_string(out, "| ");
        put_prose(out, rtk_buffer_span(&text), false);
        rtk_put_string(out, " | ");
        put_prose(out, rtk_span_of(option->help), false);
        rtk_put_format(out, "%s |\n", rtk_option_remark(option));
        out->failed |= text.failed;
        rtk_buffer_free(&text);
    }
    rtk_put_format(out, "\n```sh\n%s\n```\n", command->example);
}

void rtk_put_reference(rtk_buffer *out)
{
    rtk_put_string(out, "# Commands\n\n"
                        "<!-- Written by `make reference` from the tables in cli/. -->\n\n"
                        "| Command | Purpose |\n|---|---|\n");
    for (const rtk_command *const *command = rtk_commands; *command != NULL; command++) {
        rtk_put_format(out, "| [`%s`](#%s) | ", (*command)->name, (*command)->name);
        put_prose(out, rtk_span_of((*command)->summary), false);
        rtk_put_string(out, " |\n");
    }
    rtk_put_string(out, "\n" RTK_EXIT_CODES "\n"
                        "[findings.md](findings.md) describes what the comparing commands print."
                        "\n\n");
    put_prose(out, rtk_span_of(conventions), true);
    rtk_put_u8(out, '\n');
    for (const rtk_command *const *command = rtk_commands; *command != NULL; command++) {
        put_reference_command(out, *command);
    }
}
