/* Puts a stack and its words into a line. */
#ifndef RTK_LINE_PARTS_H
#define RTK_LINE_PARTS_H

#include "replay/line/line.h"
#include "replay/symbols/symbols.h"

/* See rtk_stack_keep. */
bool rtk_line_set_stack(rtk_line *line, const rtk_stack *stack, const char *source_root,
                        rtk_error *error);

/* Text that lives as long as the line, or null. A copy of null is null. */
const char *rtk_line_copy(rtk_line *line, const char *text);

/* Replaces the explanation; the old one may be among the values. */
bool rtk_line_explain(rtk_line *line, rtk_error *error, const char *format, ...) RTK_PRINTF(3, 4);

#endif
