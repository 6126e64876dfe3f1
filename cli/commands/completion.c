/* retick completion: the table of commands as a script for bash, zsh or fish. */
#include "cli/print.h"
#include "support/text/escape.h"

/* A phrase between single quotes, less the characters that some shell would act on there. */
static void put_phrase(rtk_buffer *out, const char *text)
{
    for (; *text != '\0'; text++) {
        if (strchr("'\\[]:`", *text) == NULL) {
            rtk_put_u8(out, (uint8_t)*text);
        }
    }
}

static void put_choices(rtk_buffer *out, const rtk_option *option)
{
    for (const char *at = option->value; *at != '\0'; at++) {
        rtk_put_u8(out, *at == '|' ? ' ' : (uint8_t)*at);
    }
}

static void put_bash_command(rtk_buffer *out, const rtk_command *command)
{
    rtk_put_format(out, "    %s)\n        options='--help --config", command->name);
    for (size_t i = 0; i < command->option_count; i++) {
        rtk_put_format(out, " --%s", command->options[i].name);
    }
    rtk_put_string(out, "'\n");
    for (size_t i = 0; i < command->option_count; i++) {
        if (command->options[i].kind == RTK_OPTION_CHOICE) {
            rtk_put_format(out, "        [[ $previous == --%s ]] && words='",
                           command->options[i].name);
            put_choices(out, &command->options[i]);
            rtk_put_string(out, "'\n");
        }
    }
    rtk_put_string(out, "        ;;\n");
}

static void put_bash(rtk_buffer *out)
{
    rtk_put_string(out, "# bash completion for retick\n"
                        "_retick() {\n"
                        "    local current=${COMP_WORDS[COMP_CWORD]}\n"
                        "    local previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
                        "    local options='--help --version' words=''\n"
                        "    COMPREPLY=()\n"
                        "    [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" == *' -- '* ]] && return\n"
                        "    if ((COMP_CWORD == 1)) || [[ $previous == help ]]; then\n"
                        "        words='");
    for (const rtk_command *const *command = rtk_commands; *command != NULL; command++) {
        rtk_put_format(out, "%s%s", command == rtk_commands ? "" : " ", (*command)->name);
    }
    rtk_put_string(out, "'\n    fi\n    case ${COMP_WORDS[1]} in\n");
    for (const rtk_command *const *command = rtk_commands; *command != NULL; command++) {
        put_bash_command(out, *command);
    }
    rtk_put_string(out, "    esac\n"
                        "    [[ $current == -* ]] && words=$options\n"
                        "    local IFS=$' \\n'\n"
                        "    # shellcheck disable=SC2207\n"
                        "    COMPREPLY=($(compgen -W \"$words\" -- \"$current\"))\n"
                        "}\n"
                        "complete -o default -F _retick retick\n");
}

static void put_zsh_option(rtk_buffer *out, const rtk_option *option, const char *spelling)
{
    rtk_put_format(out, "        '%s%s[", option->count != 0 ? "*" : "", spelling);
    put_phrase(out, option->help);
    rtk_put_u8(out, ']');
    if (option->kind == RTK_OPTION_CHOICE) {
        rtk_put_string(out, ":choice:(");
        put_choices(out, option);
        rtk_put_u8(out, ')');
    } else if (option->kind != RTK_OPTION_FLAG) {
        rtk_put_string(out, option->kind == RTK_OPTION_PATH ? ":path:_files" : ":value: ");
    }
    rtk_put_string(out, "' \\\n");
}

static void put_zsh(rtk_buffer *out)
{
    rtk_buffer spelling = {0};
    rtk_put_string(out, "#compdef retick\n\nlocal -a subcommands=(\n");
    for (const rtk_command *const *command = rtk_commands; *command != NULL; command++) {
        rtk_put_format(out, "    '%s:", (*command)->name);
        put_phrase(out, (*command)->summary);
        rtk_put_string(out, "'\n");
    }
    rtk_put_string(out, ")\nif ((CURRENT == 2)); then\n"
                        "    _describe command subcommands\n    return\nfi\n"
                        "shift words\n((CURRENT--))\ncase $words[1] in\n");
    for (const rtk_command *const *command = rtk_commands; *command != NULL; command++) {
        rtk_put_format(out, "%s)\n    _arguments -S \\\n", (*command)->name);
        for (size_t i = 0; i < (*command)->option_count; i++) {
            const rtk_option *option = &(*command)->options[i];
            spelling.size = 0;
            rtk_put_format(&spelling, "--%s", option->name);
            put_zsh_option(out, option, rtk_buffer_string(&spelling));
            if (option->letter != 0) {
                put_zsh_option(out, option, (const char[]){'-', option->letter, '\0'});
            }
        }
        rtk_put_string(out, "        '--help[print the help]' '*:file:_files'\n    ;;\n");
    }
    rtk_put_string(out, "esac\n");
    out->failed |= spelling.failed;
    rtk_buffer_free(&spelling);
}

static void put_fish_option(rtk_buffer *out, const rtk_command *command, const rtk_option *option)
{
    rtk_put_format(out, "complete -c retick -n '__fish_seen_subcommand_from %s' -l %s",
                   command->name, option->name);
    if (option->letter != 0) {
        rtk_put_format(out, " -s %c", option->letter);
    }
    if (option->kind == RTK_OPTION_CHOICE) {
        rtk_put_string(out, " -x -a '");
        put_choices(out, option);
        rtk_put_u8(out, '\'');
    } else if (option->kind != RTK_OPTION_FLAG) {
        rtk_put_string(out, option->kind == RTK_OPTION_PATH ? " -r" : " -x");
    }
    rtk_put_string(out, " -d '");
    put_phrase(out, option->help);
    rtk_put_string(out, "'\n");
}

static void put_fish(rtk_buffer *out)
{
    rtk_put_string(out, "# fish completion for retick\n"
                        "complete -c retick -s h -l help -d 'print the help'\n");
    for (const rtk_command *const *command = rtk_commands; *command != NULL; command++) {
        rtk_put_format(out, "complete -c retick -n __fish_use_subcommand -f -a %s -d '",
                       (*command)->name);
        put_phrase(out, (*command)->summary);
        rtk_put_string(out, "'\n");
        for (size_t i = 0; i < (*command)->option_count; i++) {
            put_fish_option(out, *command, &(*command)->options[i]);
        }
    }
}

static int run_completion(const rtk_arguments *arguments)
{
    static const struct {
        const char *name;
        void (*put)(rtk_buffer *out);
    } shells[] = {{"bash", put_bash}, {"zsh", put_zsh}, {"fish", put_fish}};
    for (size_t i = 0; i < RETICK_COUNT(shells); i++) {
        if (strcmp(arguments->operands[0], shells[i].name) == 0) {
            rtk_buffer script = {0};
            shells[i].put(&script);
            rtk_print_buffer(&script);
            rtk_buffer_free(&script);
            return RTK_EXIT_SAME;
        }
    }
    return rtk_complain("there is completion for bash, zsh and fish, but not for '%s'",
                        arguments->operands[0]);
}

const rtk_command rtk_command_completion = {
    .name = "completion",
    .usage = "bash|zsh|fish",
    .summary = "print a shell's completion script",
    .description = "The script completes commands, options and their choices.",
    .example = "source <(retick completion bash)\n"
               "retick completion zsh > ~/.zfunc/_retick",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_completion,
};
