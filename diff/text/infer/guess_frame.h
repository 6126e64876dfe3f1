/* Decides, from a dump's first records, what gives each its frame and its table. */
#ifndef RTK_TEXT_GUESS_FRAME_H
#define RTK_TEXT_GUESS_FRAME_H

#include "diff/text/dump.h"

/* Sets the dump's framing, frame column and kind column. An ambiguity is an error that names the
 * choices. */
bool rtk_guess_frame(rtk_dump *dump, rtk_error *error);

#endif
