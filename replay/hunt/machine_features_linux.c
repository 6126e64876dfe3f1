/* Finds or compiles a locale, and asks the kernel and the processor. */
#include "replay/hunt/machine_features.h"

#ifdef __linux__

#include "support/os/process.h"
#include "support/os/temporary.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

/* Turkish also has an i whose capital is not I. An 8-bit locale compiles four times as fast. */
static const char compiled_locale[] = "tr_TR.ISO-8859-9";
static const double compile_seconds = 60;

bool rtk_cpu_has_fma(void)
{
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__TINYC__)
    return __builtin_cpu_supports("fma") || __builtin_cpu_supports("fma4");
#else
    return false;
#endif
}

bool rtk_system_randomises_addresses(void)
{
    FILE *setting = fopen("/proc/sys/kernel/randomize_va_space", "re");
    if (!setting) {
        return true;
    }
    const bool randomises = getc(setting) != '0';
    fclose(setting);
    return randomises;
}

/* A name is language_COUNTRY, then perhaps .CHARSET, then perhaps @variant. */
static bool compile_locale(const char *name, const char *folder)
{
    rtk_error ignored;
    rtk_path output;
    char source[RTK_LOCALE_NAME_SIZE];
    char charset[RTK_LOCALE_NAME_SIZE] = "UTF-8";
    const char *dot = strchr(name, '.');
    snprintf(source, sizeof source, "%.*s%s", (int)strcspn(name, ".@"), name,
             name + strcspn(name, "@"));
    if (dot != NULL && strncmp(dot, ".utf8", strlen(".utf8")) != 0) {
        snprintf(charset, sizeof charset, "%.*s", (int)strcspn(dot + 1, "@"), dot + 1);
    }
    snprintf(output.text, sizeof output.text, "%s/%s", folder, name);
    if (rtk_path_kind_of(output.text) == RTK_PATH_FOLDER) {
        return true;
    }
    const char *const arguments[] = {"localedef", "-i", source, "-f", charset, output.text, NULL};
    const rtk_process_spec spec = {.arguments = arguments};
    rtk_process *process =
        rtk_folder_make(folder, &ignored) ? rtk_process_start(&spec, &ignored) : NULL;
    const double deadline = rtk_clock_seconds() + compile_seconds;
    rtk_exit_status status = {0};
    bool ended = false;
    while (process && !(ended = rtk_process_poll(process, &status)) && !rtk_interrupted() &&
           rtk_clock_seconds() < deadline) {
        rtk_process_wait(&process, 1, 0.02);
    }
    rtk_process_close(process);
    return ended && status.status == 0 && status.signal == 0;
}

static bool is_installed(const char *name)
{
    const locale_t installed = newlocale(LC_ALL_MASK, name, (locale_t)0);
    if (installed) {
        freelocale(installed);
    }
    return installed != (locale_t)0;
}

bool rtk_locale_prepare(rtk_locale *locale, const char *folder)
{
    static const char *const names[] = {"tr_TR.UTF-8", "de_DE.UTF-8", "fr_FR.UTF-8",
                                        "sv_SE.UTF-8", "ru_RU.UTF-8", compiled_locale};
    for (size_t i = 0; i < RETICK_COUNT(names) && locale->name[0] == '\0'; i++) {
        if (names[i] == compiled_locale || is_installed(names[i])) {
            snprintf(locale->name, sizeof locale->name, "%s", names[i]);
        }
    }
    locale->folder = is_installed(locale->name) ? NULL : folder;
    return locale->folder == NULL || compile_locale(locale->name, folder);
}

#endif
