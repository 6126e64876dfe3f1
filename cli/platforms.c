/* Reads --platform NAME=COMMAND. */
#include "cli/platforms.h"

/* A name goes into file names and XML as it is. */
static bool add_platform(rtk_platform_list *list, const char *text, rtk_error *error)
{
    const size_t size = strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                     "0123456789._+-");
    if (size == 0 || size > RTK_MAX_PLATFORM_NAME || text[size] != '=' || text[size + 1] == '\0') {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "--platform takes NAME=COMMAND, where NAME is up to %d letters, digits "
                        "and . _ + -, and not '%s'",
                        RTK_MAX_PLATFORM_NAME, text);
    }
    if (list->count == RTK_MAX_PLATFORMS) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT, "more than %d platforms", RTK_MAX_PLATFORMS);
    }
    char *name = list->names[list->count];
    memcpy(name, text, size);
    name[size] = '\0';
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->names[i], name) == 0) {
            return RTK_FAIL(error, RETICK_ERROR_MISUSE, "two platforms are named %s", name);
        }
    }
    list->items[list->count++] =
        (rtk_platform){.name = name, .launch = {.name = name, .command = text + size + 1}};
    return true;
}

bool rtk_platforms_read(rtk_platform_list *list, const rtk_arguments *arguments, rtk_error *error)
{
    const size_t count = arguments->platforms.count;
    list->count = 0;
    if (count == 0) {
        list->items[list->count++] =
            (rtk_platform){.name = "local", .launch = {.arguments = arguments->program}};
    } else if (arguments->program != NULL) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "give either --platform, or a program after `--`");
    }
    for (size_t i = 0; i < count; i++) {
        if (!add_platform(list, arguments->platforms.items[i], error)) {
            return false;
        }
    }
    return true;
}
