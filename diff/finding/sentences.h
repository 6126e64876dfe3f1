/* The sentences of a finding that stand alone: in a banner, a row of a table, or a key of JSON.
 * Each appends unescaped text, without capital or full stop. */
#ifndef RTK_SENTENCES_H
#define RTK_SENTENCES_H

#include "diff/finding/finding.h"

/* The call to show for a stack: the one whose source was read, or the innermost with a line. */
const rtk_call *rtk_shown_call(rtk_stack stack, const rtk_excerpt *excerpt);

/* The line to look at: the root's, or else the write's or the trace's. Null if none is known. */
const rtk_call *rtk_finding_call(const rtk_finding *finding);

/* One word for what went wrong: the root's kind, or else a symptom that tells something; or null.
 */
const char *rtk_finding_diagnosis(const rtk_finding *finding);

/* The change to list in a place. The one that was written first comes first. */
const rtk_change *rtk_listed_change(const rtk_finding *finding, const rtk_differences *differences,
                                    size_t place);

/* A chain's steps are numbered as they are shown: 0 is the root, and 1 the step after it. Null if
 * there is no such step; otherwise its stop on each side. */
const rtk_stop *rtk_chain_stops(const rtk_chain *chain, uint64_t number);

/* "src/game.c:28 in step" */
void rtk_put_call(rtk_buffer *out, const rtk_call *call);

/* A line of an excerpt, with its number. True if it is the call's. */
bool rtk_put_excerpt_line(rtk_buffer *out, const rtk_excerpt *excerpt, const rtk_call *call,
                          uint32_t index);

/* "game.c:28" */
void rtk_put_short_place(rtk_buffer *out, const rtk_call *call);

/* "at frame 41, in phase step" */
void rtk_put_divergence_time(rtk_buffer *out, const rtk_finding *finding);

/* "frame 41, units.heat, game.c:28", as far as these are known. */
void rtk_put_divergence_place(rtk_buffer *out, const rtk_finding *finding);

/* "at frame 41: units[3].heat is 1, not 0", where the left side is taken to be right. */
void rtk_put_divergence_summary(rtk_buffer *out, const rtk_finding *finding);

/* "not compared: units.age (right only)", for the first `most`. */
void rtk_put_omissions(rtk_buffer *out, const rtk_finding *finding, size_t most,
                       bool left_is_baseline);

/* What the write or the trace did; or, if the site is of no kind, why there is no line. */
void rtk_put_site_sentence(rtk_buffer *out, const rtk_first_site *site);

#endif
