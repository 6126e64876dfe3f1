/* A verification for a terminal: the grid, what went wrong, and the totals. */
#include "cli/verify/report.h"

#include "cli/print.h"
#include "support/text/escape.h"

enum { COLUMN_GAP = 2, SHOWN_SKIPPED = 20 };

static int width_of(const char *text)
{
    return (int)rtk_text_width(text);
}

static void widen(int *width, const char *text)
{
    *width = width_of(text) > *width ? width_of(text) : *width;
}

static const char *mark(rtk_buffer *text, const rtk_verification *all, size_t log, size_t platform)
{
    text->size = 0;
    rtk_put_check_mark(text, all, &all->logs[log], platform);
    return rtk_buffer_string(text);
}

/* Returns the padding that is owed before the next cell. */
static int print_cell(int owed, rtk_style style, const char *text, int width)
{
    rtk_print(RTK_PLAIN, "%*s", owed, "");
    rtk_print(style, "%s", text);
    return width - width_of(text) + COLUMN_GAP;
}

static void print_grid(const rtk_verification *all)
{
    rtk_buffer text = {0};
    int name_width = 0;
    int widths[RTK_MAX_PLATFORMS] = {0};
    for (size_t log = 0; log < all->log_count; log++) {
        widen(&name_width, all->logs[log].name);
        for (size_t i = 0; i < all->platform_count; i++) {
            widen(&widths[i], all->platforms[i].name);
            widen(&widths[i], mark(&text, all, log, i));
        }
    }
    if (all->platforms[0].launch.command != NULL) {
        int owed = name_width + COLUMN_GAP;
        for (size_t i = 0; i < all->platform_count; i++) {
            owed = print_cell(owed, RTK_BOLD, all->platforms[i].name, widths[i]);
        }
        rtk_end_line();
    }
    for (size_t log = 0; log < all->log_count; log++) {
        int owed = print_cell(0, RTK_PLAIN, all->logs[log].name, name_width);
        for (size_t i = 0; i < all->platform_count; i++) {
            const rtk_style style = rtk_check_is_bad(all, &all->logs[log], i) ? RTK_RED : RTK_GREEN;
            owed = print_cell(owed, style, mark(&text, all, log, i), widths[i]);
        }
        rtk_end_line();
    }
    rtk_buffer_free(&text);
}

/* A log that cannot be opened fails alike on every platform, which is said once. */
static void put_explanations(rtk_buffer *out, const rtk_verification *all,
                             const rtk_verified_log *log)
{
    for (size_t i = 0; i < all->platform_count; i++) {
        const char *error = log->checks[i].error;
        const char *before = i > 0 ? log->checks[i - 1].error : NULL;
        if (error == NULL || before == NULL || strcmp(error, before) != 0) {
            rtk_put_check_explanation(out, all, log, i);
        }
    }
}

static void print_details(const rtk_verification *all, const rtk_verified_log *log)
{
    rtk_buffer details = {0};
    put_explanations(&details, all, log);
    rtk_put_log_caveats(&details, all, log);
    if (details.size > 0) {
        rtk_end_line();
        rtk_print(RTK_BOLD, "%s", log->name);
        rtk_print_line(": %s", rtk_log_status_phrase(all, log));
    }
    rtk_span text = rtk_buffer_span(&details);
    for (rtk_span line; rtk_take_line(&text, &line);) {
        rtk_print_line("  %.*s", (int)line.size, (const char *)line.data);
    }
    rtk_buffer_free(&details);
}

static void print_skipped(const rtk_paths *skipped)
{
    if (skipped->count > 0) {
        rtk_end_line();
        rtk_print_line("Skipped, as hidden, not a log, kept from a failure, or reached twice:");
    }
    for (size_t i = 0; i < skipped->count && i < SHOWN_SKIPPED; i++) {
        rtk_print_line("  %s", skipped->items[i]);
    }
    if (skipped->count > SHOWN_SKIPPED) {
        rtk_print_line("  and %zu more, which --json lists", skipped->count - SHOWN_SKIPPED);
    }
}

void rtk_print_verify_text(const rtk_verification *all)
{
    print_grid(all);
    for (size_t i = 0; i < all->log_count; i++) {
        print_details(all, &all->logs[i]);
    }
    print_skipped(all->skipped);
    rtk_buffer totals = {0};
    rtk_put_verify_totals(&totals, all);
    rtk_end_line();
    rtk_print_line("%s", rtk_buffer_string(&totals));
    rtk_buffer_free(&totals);
}
