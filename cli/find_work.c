#include "cli/find_work.h"

#include "cli/attaching.h"
#include "cli/config.h"
#include "cli/print.h"
#include "support/list.h"
#include "support/text/escape.h"
#include "tui/tui.h"

#include <inttypes.h>
#include <stdlib.h>

#define CONFIG_NAME "retick.ini"

enum { MOST_FILES = 200000, MOST_DEPTH = 8 };

typedef struct work_list {
    RTK_LIST(rtk_tui_choice) choices;
    RTK_LIST(const char *) partners; /* of each: the left side of a failure, or null */
    size_t files_seen;
    rtk_finding store; /* only for its memory */
} work_list;

static void add_choice(work_list *list, rtk_tui_choice choice, const char *partner)
{
    if (choice.name != NULL && choice.detail != NULL && RTK_LIST_ADD(&list->partners, partner) &&
        !RTK_LIST_ADD(&list->choices, choice)) {
        list->partners.count--;
    }
}

/* Every word that the file gives is shown, since it may come from a stranger's checkout. */
static void add_config(work_list *list, const rtk_command *command)
{
    rtk_config config = {0};
    rtk_error error;
    rtk_buffer detail = {0};
    if (rtk_config_read(&config, CONFIG_NAME, command, &error)) {
        rtk_put_string(&detail, "Enter runs: retick tui");
        for (size_t i = 0; i < config.operands.count + config.settings.count; i++) {
            const char *word = i < config.operands.count
                                   ? config.operands.items[i]
                                   : config.settings.items[i - config.operands.count];
            rtk_put_u8(&detail, ' ');
            rtk_put_escaped(&detail, rtk_span_of(word), RTK_ESCAPE_SHELL);
        }
    } else {
        rtk_put_string(&detail, error.message);
    }
    add_choice(list,
               (rtk_tui_choice){"settings", CONFIG_NAME,
                                rtk_finding_copy(&list->store, rtk_buffer_string(&detail)), false},
               NULL);
    rtk_buffer_free(&detail);
    rtk_config_free(&config);
}

/* `verify` keeps on-NAME.rtk beside baseline.rtk, and NAME.right.rtk beside NAME.left.rtk. */
static const char *partner_of(work_list *list, const char *path)
{
    static const char right[] = "right.rtk";
    const char *name = rtk_base_name(path);
    const size_t size = strlen(path);
    const char *partner = NULL;
    if (size >= strlen(right) && strcmp(path + size - strlen(right), right) == 0) {
        partner =
            rtk_finding_format(&list->store, "%.*sleft.rtk", (int)(size - strlen(right)), path);
    } else if (strncmp(name, "on-", strlen("on-")) == 0) {
        partner = rtk_finding_format(&list->store, "%.*sbaseline.rtk", (int)(name - path), path);
    }
    return partner != NULL && rtk_path_kind_of(partner) == RTK_PATH_FILE ? partner : NULL;
}

static void add_file(work_list *list, const char *path)
{
    const char *name = rtk_finding_copy(&list->store, path + strlen("./"));
    const char *partner = name != NULL ? partner_of(list, name) : NULL;
    const char *extension = strrchr(path, '.');
    const char *detail =
        partner != NULL
            ? rtk_finding_format(&list->store, "Enter compares it with %s", partner)
            : rtk_finding_format(&list->store, "%" PRIu64 " bytes", rtk_file_size(path));
    const char *kind = partner != NULL                  ? "failure"
                       : strcmp(extension, ".rtk") == 0 ? "log"
                                                        : "report";
    add_choice(list, (rtk_tui_choice){kind, name, detail, true}, partner);
}

static int by_text(const void *one, const void *other)
{
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

/* Level by level, so that a huge tree costs only its deepest files. */
static void add_files(work_list *list)
{
    rtk_paths level = {0};
    rtk_error ignored;
    rtk_paths_add(&level, ".", &ignored);
    for (int depth = 0; depth < MOST_DEPTH && level.count > 0; depth++) {
        rtk_paths entries = {0};
        for (size_t i = 0; i < level.count && list->files_seen + entries.count < MOST_FILES; i++) {
            rtk_folder_list(&entries, level.items[i], &ignored);
        }
        rtk_paths_free(&level);
        level = (rtk_paths){0};
        list->files_seen += entries.count;
        if (entries.count > 0) {
            qsort((void *)entries.items, entries.count, sizeof *entries.items, by_text);
        }
        for (size_t i = 0; i < entries.count; i++) {
            const rtk_path_kind kind = rtk_path_kind_of(entries.items[i]);
            if (kind == RTK_PATH_FOLDER) {
                rtk_paths_add(&level, entries.items[i], &ignored);
            } else if (kind == RTK_PATH_FILE && rtk_is_named_as_log(entries.items[i])) {
                add_file(list, entries.items[i]);
            }
        }
        rtk_paths_free(&entries);
    }
    rtk_paths_free(&level);
}

static int open_chosen(const rtk_command *command, const work_list *list, const size_t *chosen,
                       size_t count)
{
    const rtk_tui_choice *last = &list->choices.items[chosen[count - 1]];
    const char *left =
        count > 1 ? list->choices.items[chosen[0]].name : list->partners.items[chosen[0]];
    const char *const of_config[] = {"--config", CONFIG_NAME, NULL};
    const char *const of_logs[] = {"--", left != NULL ? left : last->name,
                                   left != NULL ? last->name : NULL, NULL};
    rtk_arguments arguments;
    rtk_error error;
    const int code =
        rtk_arguments_init(&arguments, command, last->can_pair ? of_logs : of_config, &error)
            ? rtk_run_command(&arguments)
            : rtk_trouble(&error);
    rtk_arguments_free(&arguments);
    return code;
}

int rtk_find_work(const rtk_command *command)
{
    work_list list = {0};
    if (rtk_path_kind_of(CONFIG_NAME) == RTK_PATH_FILE) {
        add_config(&list, command);
    }
    add_files(&list);
    size_t chosen[RTK_SIDES];
    size_t count = 0;
    rtk_error error;
    int code = RTK_EXIT_SAME;
    if (list.choices.count == 0) {
        code = rtk_complain("there is no log, report or " CONFIG_NAME " beneath this folder");
    } else if (!rtk_tui_choose(list.choices.items, list.choices.count, chosen, &count, &error)) {
        code = rtk_trouble(&error);
    } else if (count > 0) {
        code = open_chosen(command, &list, chosen, count);
    }
    rtk_release(NULL, list.choices.items);
    rtk_release(NULL, (void *)list.partners.items);
    rtk_finding_free(&list.store);
    return code;
}
