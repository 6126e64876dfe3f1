#include "cli/config.h"

#include "support/text/escape.h"
#include "support/text/ini_file.h"
#include "support/text/suggest.h"

typedef struct config_reader {
    rtk_config *config;
    const rtk_command *command;
} config_reader;

static bool check_name(const char *name, rtk_error *error)
{
    rtk_suggestion suggestion = {.typed = name};
    for (const rtk_command *const *command = rtk_commands; *command != NULL; command++) {
        if (rtk_option_find(*command, name, strlen(name)) != NULL) {
            return true;
        }
        for (size_t i = 0; i < (*command)->option_count; i++) {
            rtk_suggestion_offer(&suggestion, (*command)->options[i].name);
        }
    }
    return RTK_FAIL(error, RETICK_ERROR_MISUSE, "no command has an option '%s'%s%s%s", name,
                    suggestion.best != NULL ? "; did you mean " : "",
                    suggestion.best != NULL ? suggestion.best : "",
                    suggestion.best != NULL ? "?" : "");
}

static bool add_program(rtk_paths *program, const char *line, rtk_error *error)
{
    if (program->count > 0 || strpbrk(line, "\"'") != NULL) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "give one program, as words without quotes; for more, name a script");
    }
    rtk_buffer word = {0};
    bool ok = true;
    for (; ok && *line != '\0'; line += strspn(line, " \t")) {
        const size_t size = strcspn(line, " \t");
        word.size = 0;
        rtk_put_format(&word, "%.*s", (int)size, line);
        ok = rtk_paths_add(program, rtk_buffer_string(&word), error);
        line += size;
    }
    rtk_buffer_free(&word);
    return ok;
}

static bool add_option(rtk_config *config, const rtk_option *option, const char *value,
                       rtk_error *error)
{
    const bool is_flag = option->kind == RTK_OPTION_FLAG;
    if (is_flag && strcmp(value, "yes") != 0) {
        return strcmp(value, "no") == 0 ||
               RTK_FAIL(error, RETICK_ERROR_MISUSE, "'%s' needs yes or no", option->name);
    }
    rtk_buffer word = {0};
    rtk_put_format(&word, "--%s%s%s", option->name, is_flag ? "" : "=", is_flag ? "" : value);
    const bool ok = (!word.failed || RTK_FAIL_MEMORY(error)) &&
                    rtk_paths_add(&config->settings, rtk_buffer_string(&word), error);
    rtk_buffer_free(&word);
    return ok;
}

static bool take_plain(const config_reader *reader, const rtk_ini_setting *setting,
                       rtk_error *error)
{
    const rtk_command *command =
        setting->section[0] != '\0' ? rtk_command_find(setting->section, error) : reader->command;
    if (command == NULL) {
        return false;
    }
    const bool is_meant = command == reader->command;
    if (strcmp(setting->name, "log") == 0) {
        return !is_meant || rtk_paths_add(&reader->config->operands, setting->value, error);
    }
    if (strcmp(setting->name, "program") == 0) {
        return !is_meant || add_program(&reader->config->program, setting->value, error);
    }
    const rtk_option *option = rtk_option_find(command, setting->name, strlen(setting->name));
    if (option == NULL && setting->section[0] != '\0') {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "%s has no option '%s'", command->name,
                        setting->name);
    }
    return option == NULL ? check_name(setting->name, error)
                          : !is_meant || add_option(reader->config, option, setting->value, error);
}

/* Quotes around a whole value are dropped, unless they make one word of a file's name. */
static bool take_setting(void *user, const rtk_ini_setting *setting, rtk_error *error)
{
    const config_reader *reader = user;
    const rtk_span value = rtk_ini_unquoted(setting->value);
    if (value.size == strlen(setting->value)) {
        return take_plain(reader, setting, error);
    }
    rtk_buffer inner = {0};
    rtk_put_bytes(&inner, value.data, value.size);
    const rtk_option *option =
        rtk_option_find(reader->command, setting->name, strlen(setting->name));
    rtk_ini_setting plain = *setting;
    if (option == NULL || option->kind != RTK_OPTION_COMMAND ||
        rtk_path_kind_of(rtk_buffer_string(&inner)) == RTK_PATH_MISSING) {
        plain.value = rtk_buffer_string(&inner);
    }
    const bool ok = take_plain(reader, &plain, error);
    rtk_buffer_free(&inner);
    return ok;
}

bool rtk_config_read(rtk_config *config, const char *path, const rtk_command *command,
                     rtk_error *error)
{
    config->path = path;
    return rtk_ini_read(path, take_setting, &(config_reader){config, command}, error);
}

void rtk_config_free(rtk_config *config)
{
    rtk_paths_free(&config->settings);
    rtk_paths_free(&config->operands);
    rtk_paths_free(&config->program);
}
