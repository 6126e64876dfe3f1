/* How an export writes each value so that it reads back to the same bits. */
#ifndef RTK_TEXT_CELLS_H
#define RTK_TEXT_CELLS_H

#include "record/model/rows.h"

typedef enum rtk_export_format { RTK_EXPORT_CSV, RTK_EXPORT_JSONL } rtk_export_format;

/* Columns that show a row of nested state to a reader. They are not imported. */
#define RTK_PATH_COLUMN "_path"
#define RTK_VALUE_COLUMN "_value"

/* Appends text as one CSV cell or JSON string. A name is also kept on one line. */
void rtk_format_text(rtk_buffer *out, rtk_span text, rtk_export_format format, bool is_name);
void rtk_format_number(rtk_buffer *out, const rtk_field *field, uint64_t bits,
                       rtk_export_format format, rtk_buffer *scratch);
void rtk_format_cell(rtk_buffer *out, const rtk_rows *rows, uint32_t row, const rtk_field *field,
                     rtk_export_format format, rtk_buffer *scratch);

/* JSON readers hold numbers as doubles, so in JSON an integer beyond 2^53 is a string. So is a cell
 * of integers or fixed point. */
void rtk_format_integer(rtk_buffer *out, int64_t value, rtk_export_format format);

/* The form of bytes that are not text: 'hex: and their digits. */
bool rtk_needs_hex(rtk_span text);
void rtk_format_hex(rtk_buffer *out, rtk_span bytes);

/* Undoes rtk_format_text on a cell whose quotes are gone. The result may lie in `scratch`. */
rtk_span rtk_parse_text(rtk_span text, rtk_export_format format, rtk_buffer *scratch);

/* Sets a field of the last row. The error says what is wrong with the value. */
bool rtk_parse_cell(rtk_rows *rows, const rtk_field *field, rtk_span text, rtk_export_format format,
                    rtk_buffer *scratch, rtk_error *error);

#endif
