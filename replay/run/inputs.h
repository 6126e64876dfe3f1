/* Gets a log's inputs to a program whose input tables may have changed since. A recorder fills the
 * fields that it finds in the log by name, and the others with zeros, so a renamed input would
 * otherwise be a different game that nothing objects to. */
#ifndef RTK_RUN_INPUTS_H
#define RTK_RUN_INPUTS_H

#include "replay/run/logs.h"

/* RTK_FOUND, with the reason in `error`, if the program that recorded `run` has no place for an
 * input that `log` holds by `last_frame`. One that is ignored or cosmetic counts only if `strict`.
 */
rtk_found rtk_find_lost_input(rtk_named_log log, rtk_named_log run,
                              const rtk_compare_options *options, int64_t last_frame, bool strict,
                              rtk_error *error);

/* If the options rename an input of the log at `*path`, points that at a copy in `scratch` that has
 * the input under both names, and so suits an old program as well as a new one. */
bool rtk_alias_inputs(const char **path, const rtk_compare_options *options, rtk_scratch *scratch,
                      rtk_error *error);

#endif
