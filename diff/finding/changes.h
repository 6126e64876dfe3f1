/* Says how a new baseline differs from the old one, which is the left side, for whoever reviews the
 * commit. Each sentence becomes a note of `changes`; with none, nothing has changed. */
#ifndef RTK_CHANGES_H
#define RTK_CHANGES_H

#include "diff/compare/pairing.h"
#include "record/log/reader.h"

void rtk_note_schema_changes(rtk_finding *changes, const rtk_pairing *pairing);
void rtk_note_log_changes(rtk_finding *changes, const rtk_log_info *old,
                          const rtk_log_info *renewed);

/* Call it last. `replay` is the finding of the run; `changed` is zero if it is not known. */
void rtk_note_state_changes(rtk_finding *changes, const rtk_finding *replay, uint64_t changed,
                            uint64_t compared);

/* Why an update is refused. The set-up's frame is RTK_NO_FRAME. */
void rtk_say_update_loses(rtk_error *error, const char *log, int64_t frame, bool whole_frame);

#endif
