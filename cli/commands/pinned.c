/* retick pinned: a launcher that runs a program as one run of a hunt. */
#include "cli/print.h"
#include "cli/running.h"
#include "replay/hunt/conditions.h"
#include "support/os/temporary.h"

#include <stdlib.h>

static const rtk_option options[] = {
    RTK_FLAG("no-library", no_library, "preload nothing, for a program that does not run with it"),
};

/* A tool kills its launchers, so what one leaves must lie among the tool's own files. */
static bool prepare_locale(rtk_locale *locale, rtk_path *folder, rtk_error *error)
{
    const char *status = getenv("RETICK_STATUS");
    const char *start = status != NULL ? status : rtk_temporary_path("", error);
    if (start == NULL) {
        return false;
    }
    snprintf(folder->text, sizeof folder->text, "%.*slocales", (int)(rtk_base_name(start) - start),
             start);
    return rtk_locale_prepare(locale, folder->text) ||
           RTK_FAIL(error, RETICK_ERROR_IO,
                    "the locale %s is not installed, and localedef could not make it",
                    locale->name);
}

static int run(const rtk_arguments *arguments)
{
    const double microseconds = 1e6;
    rtk_conditions conditions = {0};
    rtk_staged_run staged = {0};
    rtk_pins pins;
    rtk_path locales;
    rtk_error error;
    bool ok = true;
    for (size_t i = 0; ok && i < arguments->operand_count; i++) {
        ok = rtk_conditions_parse(&conditions, arguments->operands[i], &error);
    }
    rtk_pins_init(&pins, &(rtk_launch){.arguments = arguments->program});
    if (arguments->no_library) {
        pins.library.text[0] = '\0';
    } else if (ok && pins.library.text[0] == '\0') {
        ok = RTK_FAIL(&error, RETICK_ERROR_IO, "%s; --no-library does without",
                      pins.no_library.message);
    }
    /* Any CPU will do, but two sides should not always share one. */
    const uint32_t cpu = (uint16_t)(uint64_t)(rtk_clock_seconds() * microseconds);
    ok = ok &&
         (!conditions.is_varied[RTK_VARY_LOCALE] ||
          prepare_locale(&conditions.locale, &locales, &error)) &&
         rtk_staged_run_init(&staged, &pins, &conditions, NULL, cpu, &error);
    const int code = ok ? rtk_launch_for_user(&staged.launch) : rtk_trouble(&error);
    rtk_staged_run_free(&staged);
    return code;
}

const rtk_command rtk_command_pinned = {
    .name = "pinned",
    .usage = "[NAME=VALUE...] -- PROGRAM...",
    .summary = "run a program under the conditions of one of hunt's experiments",
    .description =
        "Runs the program as `retick hunt` does: with memory, addresses, threads, the clock, the "
        "time zone, random bytes, folders and the locale pinned, but for the conditions that are "
        "named. It is a launcher, so it can be a side or a platform of any command, and it exits "
        "as the program does.",
    .example = "retick bisect run.rtk --left 'retick pinned -- ./game' "
               "--right 'retick pinned heap=90 -- ./game'\n"
               "retick verify baselines -- retick pinned time-zone=+09:00 cpu-count=16 -- ./game",
    .options = options,
    .option_count = RETICK_COUNT(options),
    .max_operands = RTK_ANY_NUMBER,
    .program = RTK_PROGRAM_REQUIRED,
    .run = run,
};
