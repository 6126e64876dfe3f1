#include "replay/line/line_parts.h"

#include "replay/symbols/source.h"
#include "support/text/escape.h"

const char *rtk_line_copy(rtk_line *line, const char *text)
{
    return text ? rtk_arena_copy(&line->arena, text, strlen(text)) : NULL;
}

bool rtk_line_explain(rtk_line *line, rtk_error *error, const char *format, ...)
{
    rtk_buffer text = {0};
    va_list values;
    va_start(values, format);
    rtk_put_format_list(&text, format, values);
    va_end(values);
    line->explanation = text.failed ? NULL : rtk_line_copy(line, rtk_buffer_string(&text));
    rtk_buffer_free(&text);
    return line->explanation || RTK_FAIL_MEMORY(error);
}

bool rtk_line_set_stack(rtk_line *line, const rtk_stack *stack, const char *source_root,
                        rtk_error *error)
{
    rtk_stack kept;
    const bool is_kept = rtk_stack_keep(&kept, &line->excerpt, *stack, source_root, &line->arena);
    line->stack = kept.calls;
    line->depth = kept.depth;
    return is_kept || RTK_FAIL_MEMORY(error);
}
