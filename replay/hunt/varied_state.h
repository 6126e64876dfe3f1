/* The state of a game under --tick is chosen from plain runs. An experiment may lead its tick to
 * write a global that none of those did, and that is state too. */
#ifndef RTK_VARIED_STATE_H
#define RTK_VARIED_STATE_H

#include "replay/attach/description.h"
#include "replay/hunt/pinned_run.h"

/* Surveys a pinned run, and one under each of `varied`. Adds the globals that only the latter write
 * to `description`, and attaches with it, so no other thread may be running. */
bool rtk_add_varied_state(const rtk_pinned_run *pinned, const rtk_conditions *varied, size_t count,
                          rtk_description *description, rtk_error *error);

#endif
