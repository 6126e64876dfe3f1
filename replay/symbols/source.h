/* Puts a stack, and the source around its innermost call, into a line. */
#ifndef RTK_SOURCE_H
#define RTK_SOURCE_H

#include "replay/symbols/symbols.h"

/* Copies the stack. Only files that really lie beneath `source_root` are read. */
bool rtk_line_set_stack(rtk_line *line, const rtk_stack *stack, const char *source_root,
                        rtk_error *error);

/* Text that lives as long as the line, or null. A copy of null is null. */
const char *rtk_line_copy(rtk_line *line, const char *text);

/* Replaces the explanation; the old one may be among the values. */
bool rtk_line_explain(rtk_line *line, rtk_error *error, const char *format, ...) RTK_PRINTF(3, 4);

#endif
