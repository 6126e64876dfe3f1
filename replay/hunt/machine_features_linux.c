/* Finds libfaketime and a locale, and asks the kernel and the processor. */
#include "replay/hunt/machine_features.h"

#ifdef __linux__

#include "support/os/process.h"
#include "support/os/temporary.h"

#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 4 };

/* Turkish also has an i whose capital is not I. An 8-bit locale compiles four times as fast. */
static const char compiled_locale[] = "tr_TR.ISO-8859-9";
static const double compile_seconds = 60;

static bool holds_clock_library(const char *folder, const char *child, rtk_path *library)
{
    snprintf(library->text, sizeof library->text, "%s%s/faketime/libfaketimeMT.so.1", folder,
             child);
    return access(library->text, R_OK) == 0;
}

/* Debian keeps a folder for each architecture, and the last by name is the widest. Not glob, which
 * glibc 2.36 makes free a block twice when memory runs out. */
static bool find_in_architecture_folder(rtk_path *library)
{
    char best[NAME_MAX + 1] = "";
    DIR *folder = opendir("/usr/lib");
    for (const struct dirent *entry = NULL; folder && (entry = readdir(folder)) != NULL;) {
        if (entry->d_name[0] != '.' && strcmp(entry->d_name, best) > 0 &&
            holds_clock_library("/usr/lib/", entry->d_name, library)) {
            snprintf(best, sizeof best, "%s", entry->d_name);
        }
    }
    if (folder) {
        closedir(folder);
    }
    return best[0] != '\0' && holds_clock_library("/usr/lib/", best, library);
}

bool rtk_find_clock_library(rtk_path *library)
{
    return holds_clock_library("/usr/local/lib", "", library) ||
           holds_clock_library("/usr/lib64", "", library) ||
           holds_clock_library("/usr/lib", "", library) || find_in_architecture_folder(library);
}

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

static bool compile_locale(const char *folder)
{
    rtk_error ignored;
    rtk_path output;
    snprintf(output.text, sizeof output.text, "%s/%s", folder, compiled_locale);
    const char *const arguments[] = {"localedef",  "-i",        "tr_TR", "-f",
                                     "ISO-8859-9", output.text, NULL};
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

void rtk_odd_locale_init(rtk_odd_locale *locale)
{
    static const char *const names[] = {"tr_TR.UTF-8", compiled_locale, "de_DE.UTF-8",
                                        "fr_FR.UTF-8", "sv_SE.UTF-8",   "ru_RU.UTF-8"};
    *locale = (rtk_odd_locale){0};
    for (size_t i = 0; i < RETICK_COUNT(names); i++) {
        const locale_t installed = newlocale(LC_ALL_MASK, names[i], (locale_t)0);
        if (installed) {
            freelocale(installed);
            locale->name = names[i];
            return;
        }
    }
    rtk_error ignored;
    locale->folder = rtk_temporary_path(".locales", &ignored);
    if (locale->folder && compile_locale(locale->folder)) {
        locale->name = compiled_locale;
    }
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

void rtk_odd_locale_free(rtk_odd_locale *locale)
{
    if (locale->folder) {
        nftw(locale->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
        rtk_temporary_remove(locale->folder);
    }
    *locale = (rtk_odd_locale){0};
}

#endif
