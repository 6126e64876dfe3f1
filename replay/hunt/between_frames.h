/* Names what a game does to its recorded state outside its frames, as a view does that leaks into
 * the rules. It is no desync by itself, but a peer with another view would not do it. */
#ifndef RTK_BETWEEN_FRAMES_H
#define RTK_BETWEEN_FRAMES_H

#include "replay/hunt/pinned_run.h"

/* Fills `hunt->between`, and warns of each in the verdict's finding. */
bool rtk_report_between_frames(rtk_pinned_run *pinned, rtk_hunt *hunt, rtk_error *error);

#endif
