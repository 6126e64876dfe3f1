/* A log in a form that survives mutation: chunks without sizes, numbers, hashes or compression,
 * with a marker before each. */
#ifndef TESTS_FUZZ_LOOSE_LOG_H
#define TESTS_FUZZ_LOOSE_LOG_H

#include "record/base/bytes.h"

/* Each appends to `out`. The loose form has no end record, so its log is one that was cut short. */
void loose_from_log(rtk_buffer *out, rtk_span log);
void loose_to_log(rtk_buffer *out, rtk_span loose);

#endif
