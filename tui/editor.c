/* The editor's command is the user's own, and goes through the shell. The file's name never does:
 * the shell gets it in a variable, which it expands between quotes. */
#include "tui/editor.h"

#include "support/os/files.h"
#include "support/os/process.h"
#include "support/text/escape.h"

#include <inttypes.h>
#include <stdlib.h>

#define FILE_VARIABLE "RETICK_EDITED_FILE"

#ifdef _WIN32
#define DEFAULT_EDITOR "notepad"
#define COMMAND_PREFIX ""
#define FILE_WORD "%" FILE_VARIABLE "%"
#else
#define DEFAULT_EDITOR "vi"
#define COMMAND_PREFIX "exec "
#define FILE_WORD "$" FILE_VARIABLE
#endif

typedef enum line_form { LINE_BEFORE_FILE, LINE_AFTER_FILE, NO_LINE } line_form;

typedef struct editor_kind {
    const char *program;
    const char *option;
    line_form form;
} editor_kind;

static const char *editor_command(void)
{
    static const char *const names[] = {"VISUAL", "EDITOR"};
    for (size_t i = 0; i < RETICK_COUNT(names); i++) {
        const char *command = getenv(names[i]);
        if (command != NULL && *command != '\0') {
            return command;
        }
    }
    return DEFAULT_EDITOR;
}

static editor_kind kind_of(const char *command)
{
    static const editor_kind unusual[] = {
        {"code", "--goto ", LINE_AFTER_FILE}, {"codium", "--goto ", LINE_AFTER_FILE},
        {"subl", "", LINE_AFTER_FILE},        {"zed", "", LINE_AFTER_FILE},
        {"hx", "", LINE_AFTER_FILE},          {"notepad", "", NO_LINE}};
    const bool is_quoted = command[0] == '"';
    char program[RTK_PATH_SIZE];
    snprintf(program, sizeof program, "%.*s",
             (int)strcspn(command + is_quoted, is_quoted ? "\"" : " "), command + is_quoted);
    const char *name = rtk_base_name(program);
    const size_t size = strcspn(name, ".");
    for (size_t i = 0; i < RETICK_COUNT(unusual); i++) {
        if (strlen(unusual[i].program) == size && strncmp(name, unusual[i].program, size) == 0) {
            return unusual[i];
        }
    }
    return (editor_kind){NULL, "", LINE_BEFORE_FILE};
}

static void put_command(rtk_buffer *out, const char *command, int32_t line)
{
    const editor_kind kind = kind_of(command);
    rtk_put_format(out, "%s%s %s", COMMAND_PREFIX, command, kind.option);
    if (kind.form == LINE_BEFORE_FILE) {
        rtk_put_format(out, "+%" PRId32 " ", line);
    }
    rtk_put_string(out, "\"" FILE_WORD);
    if (kind.form == LINE_AFTER_FILE) {
        rtk_put_format(out, ":%" PRId32, line);
    }
    rtk_put_u8(out, '"');
}

bool tui_shell_run(const char *command, const char *variable, rtk_error *error)
{
    const char *const environment[] = {variable, NULL};
    const rtk_process_spec spec = {
        .command = command, .environment = environment, .setup.console = RTK_CONSOLE_DEBUGGER};
    rtk_process *process = rtk_process_start(&spec, error);
    if (process == NULL) {
        return false;
    }
    rtk_exit_status exit = {0};
    rtk_process_finish(process, &exit);
    rtk_process_close(process);
    return (exit.status == 0 && exit.signal == 0) ||
           RTK_FAIL(error, RETICK_ERROR_IO, "The command '%s' failed", command);
}

bool tui_editor_run(const char *file, int32_t line, rtk_error *error)
{
    const char *command = editor_command();
    rtk_buffer script = {0};
    rtk_buffer variable = {0};
    put_command(&script, command, line);
    rtk_put_format(&variable, FILE_VARIABLE "=%s", file);
    const bool succeeded =
        tui_shell_run(rtk_buffer_string(&script), rtk_buffer_string(&variable), error);
    rtk_buffer_free(&script);
    rtk_buffer_free(&variable);
    return succeeded ||
           RTK_FAIL(error, RETICK_ERROR_IO, "The editor '%s' failed; set EDITOR", command);
}
