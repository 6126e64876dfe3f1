/* The ways in which verify reports, and the words that they share. */
#ifndef RTK_VERIFY_REPORT_H
#define RTK_VERIFY_REPORT_H

#include "replay/verify/verify.h"
#include "support/text/escape.h"

/* Each of these appends plain text, which the caller escapes. */

/* A cell of the grid: "ok", "frame 28", "crashed". */
void rtk_put_check_mark(rtk_buffer *out, const rtk_verification *all, const rtk_verified_log *log,
                        size_t platform);
/* What is wrong with a log as a whole. */
const char *rtk_log_status_phrase(const rtk_verification *all, const rtk_verified_log *log);
/* What is wrong with a check, in lines that end in a line break; nothing if it passed. The only
 * line breaks are those. */
void rtk_put_check_explanation(rtk_buffer *out, const rtk_verification *all,
                               const rtk_verified_log *log, size_t platform);
/* A log's warnings and what was not compared, or what its update changed, likewise. */
void rtk_put_log_caveats(rtk_buffer *out, const rtk_verification *all, const rtk_verified_log *log);
/* The last line of a report. */
void rtk_put_verify_totals(rtk_buffer *out, const rtk_verification *all);

/* Whether a check counts against the run: with --update, a change of the game does not. */
bool rtk_check_is_bad(const rtk_verification *all, const rtk_verified_log *log, size_t platform);

/* Steps through the lines of such text; false at the end. */
bool rtk_take_line(rtk_span *text, rtk_span *line);

void rtk_print_verify_text(const rtk_verification *all);
void rtk_print_verify_json(const rtk_verification *all);
void rtk_put_verify_junit(rtk_buffer *out, const rtk_verification *all);
/* A report of one case with an error, for a run that could not verify anything. */
void rtk_put_junit_trouble(rtk_buffer *out, const char *message);
void rtk_put_github_annotations(rtk_buffer *out, const rtk_verification *all,
                                const char *source_root);
void rtk_put_verify_html(rtk_buffer *out, const rtk_verification *all);
/* It is cut short soon after `most_bytes`. */
void rtk_put_verify_markdown(rtk_buffer *out, const rtk_verification *all, size_t most_bytes);

#endif
