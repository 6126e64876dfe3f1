/* A child's command line and environment on Windows. */
#include "support/os/child_windows.h"

#ifdef _WIN32
#include "record/platform/platform.h"
#include "record/platform/win32.h"
#include "support/text/escape.h"

#include <stdio.h>
#include <stdlib.h>

/* Null if there is no memory. No text has more UTF-16 units than bytes. */
static wchar_t *new_wide(const char *text)
{
    const size_t capacity = strlen(text) + 1;
    wchar_t *wide = malloc(capacity * sizeof *wide);
    if (wide != NULL && !rtk_win32_widen(wide, capacity, text)) {
        free(wide);
        return NULL;
    }
    return wide;
}

/* A program splits its own command line, by the C runtime's rule: backslashes are literal, unless
 * a quote follows them. */
static void put_argument(rtk_buffer *line, const char *argument)
{
    rtk_put_string(line, line->size > 0 ? " " : "");
    if (argument[0] != '\0' && strpbrk(argument, " \t\n\v\"&|<>^()") == NULL) {
        rtk_put_string(line, argument);
        return;
    }
    rtk_put_u8(line, '"');
    for (const char *at = argument; *at != '\0'; at++) {
        const char after_backslashes = at[strspn(at, "\\")];
        if (after_backslashes == '"' || after_backslashes == '\0') {
            rtk_put_u8(line, '\\');
        }
        rtk_put_u8(line, (uint8_t)*at);
    }
    rtk_put_u8(line, '"');
}

static void put_arguments(rtk_buffer *line, const char *const *arguments, const char **first)
{
    for (size_t i = 0; arguments != NULL && arguments[i] != NULL; i++) {
        *first = *first != NULL ? *first : arguments[i];
        put_argument(line, arguments[i]);
    }
}

/* By its whole path, so that no cmd.exe in a folder of logs is run in its place. */
static void put_shell(rtk_buffer *line, const char *command)
{
    wchar_t wide[MAX_PATH] = L"";
    char folder[MAX_PATH * 3] = "";
    GetSystemDirectoryW(wide, MAX_PATH);
    rtk_win32_narrow(folder, sizeof folder, wide);
    rtk_put_format(line, "%s\"%s\\cmd.exe\" /d /s /c \"%s\"", line->size > 0 ? " " : "", folder,
                   command);
}

/* cmd.exe exits with 1 for a program that it cannot find, as many a program does. */
static bool starts_with_missing_program(const char *command)
{
    static const char *const built_in[] = {"call",     "cd",    "chdir", "echo",  "exit",
                                           "for",      "if",    "path",  "pushd", "set",
                                           "setlocal", "start", "title", "type"};
    static const wchar_t *const extensions[] = {L".exe", L".com", L".bat", L".cmd"};
    char word[RTK_PATH_SIZE];
    rtk_wide_path wide;
    command += strspn(command, " @(");
    const bool is_quoted = *command == '"';
    snprintf(word, sizeof word, "%.*s",
             (int)strcspn(command + is_quoted, is_quoted ? "\"" : " &|<>"), command + is_quoted);
    bool is_there = strchr(word, '%') != NULL || !rtk_win32_path(&wide, word);
    for (size_t i = 0; i < RETICK_COUNT(built_in); i++) {
        is_there = is_there || _stricmp(word, built_in[i]) == 0;
    }
    for (size_t i = 0; i < RETICK_COUNT(extensions); i++) {
        is_there = is_there || SearchPathW(NULL, wide.text, extensions[i], 0, NULL, NULL) > 0;
    }
    return !is_there;
}

static wchar_t *new_command_line(const rtk_process_spec *spec, const char **program)
{
    rtk_buffer line = {0};
    put_arguments(&line, spec->wrapper, program);
    if (spec->command != NULL) {
        *program = *program != NULL ? *program : "cmd.exe";
        put_shell(&line, spec->command);
    } else {
        put_arguments(&line, spec->arguments, program);
    }
    const char *text = rtk_buffer_string(&line);
    wchar_t *wide = line.failed ? NULL : new_wide(text);
    rtk_buffer_free(&line);
    return wide;
}

/* A name may start with '=', as those that hold each drive's current folder do. */
static int name_length(const wchar_t *variable)
{
    return variable[0] == L'\0' ? 0 : 1 + (int)wcscspn(variable + 1, L"=");
}

static int order_names(const void *left, const void *right)
{
    const wchar_t *one = *(const wchar_t *const *)left;
    const wchar_t *other = *(const wchar_t *const *)right;
    return CompareStringOrdinal(one, name_length(one), other, name_length(other), TRUE) -
           CSTR_EQUAL;
}

/* Keeps the last mention of each name, if it has a value. Returns how many are left. */
static size_t keep_latest(const wchar_t **variables, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        bool stands = variables[i][name_length(variables[i])] == L'=';
        for (size_t later = i + 1; stands && later < count; later++) {
            stands = order_names((const void *)&variables[i], (const void *)&variables[later]) != 0;
        }
        if (stands) {
            variables[kept++] = variables[i];
        }
    }
    return kept;
}

/* `all` is `units` long, and holds `count` strings. */
static wchar_t *new_block(const wchar_t *all, size_t units, size_t count)
{
    const wchar_t **variables = calloc(count + 1, sizeof *variables);
    wchar_t *block = variables != NULL ? calloc(units + 2, sizeof *block) : NULL;
    if (block != NULL) {
        for (size_t i = 0; i < count; i++) {
            variables[i] = all;
            all += wcslen(all) + 1;
        }
        count = keep_latest(variables, count);
        qsort((void *)variables, count, sizeof *variables, order_names);
        wchar_t *end = block;
        for (size_t i = 0; i < count; i++) {
            wmemcpy(end, variables[i], wcslen(variables[i]));
            end += wcslen(variables[i]) + 1;
        }
    }
    free((void *)variables);
    return block;
}

static wchar_t *new_environment(const char *const *changes)
{
    wchar_t *inherited = GetEnvironmentStringsW();
    rtk_buffer all = {0};
    size_t count = 0;
    bool whole = inherited != NULL;
    for (const wchar_t *at = inherited; whole && *at != L'\0'; at += wcslen(at) + 1) {
        rtk_put_bytes(&all, at, (wcslen(at) + 1) * sizeof *at);
        count++;
    }
    for (size_t i = 0; whole && changes != NULL && changes[i] != NULL; i++) {
        wchar_t *change = new_wide(changes[i]);
        whole = change != NULL;
        if (whole) {
            rtk_put_bytes(&all, change, (wcslen(change) + 1) * sizeof *change);
            count++;
        }
        free(change);
    }
    wchar_t *block = whole && !all.failed ? new_block((const wchar_t *)(const void *)all.data,
                                                      all.size / sizeof(wchar_t), count)
                                          : NULL;
    rtk_buffer_free(&all);
    if (inherited != NULL) {
        FreeEnvironmentStringsW(inherited);
    }
    return block;
}

bool rtk_child_text_init(rtk_child_text *text, const rtk_process_spec *spec, rtk_error *error)
{
    text->program = NULL;
    text->lacks_program = spec->command != NULL && starts_with_missing_program(spec->command);
    text->command_line = new_command_line(spec, &text->program);
    text->environment = new_environment(spec->environment);
    if (text->program == NULL || text->program[0] == '\0') {
        return RTK_FAIL(error, RETICK_ERROR_IO, "there is no program to run");
    }
    return (text->command_line != NULL && text->environment != NULL) || RTK_FAIL_MEMORY(error);
}

void rtk_child_text_free(rtk_child_text *text)
{
    free(text->command_line);
    free(text->environment);
}

#endif
