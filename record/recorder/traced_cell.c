/* Shows the root search's tracer where the game keeps the cell that differs. From there the search
 * follows the game's own instructions, whether the cell is a member, a copy or a computed value. */
#include "record/recorder/recorder.h"

/* Of text, the one byte that differs; past the end of a computed text, its size. */
static rtk_span computed_bytes(const rtk_field *field, const retick_value *value, uint32_t byte)
{
    if (!rtk_type_is_text(field->type)) {
        const bool is_real = field->type == RETICK_F32 || field->type == RETICK_F64;
        return (rtk_span){is_real ? (const uint8_t *)&value->real
                                  : (const uint8_t *)&value->integer,
                          sizeof(uint64_t)};
    }
    if (value->bytes != NULL && byte < value->size) {
        return (rtk_span){(const uint8_t *)value->bytes + byte, 1};
    }
    return (rtk_span){(const uint8_t *)&value->size, sizeof value->size};
}

void rtk_recorder_show_cell(const retick_recorder *recorder, const rtk_binding *binding,
                            const rtk_handover *rows, uint64_t key)
{
    const rtk_watch_request *request = rtk_probe_traced_cell(recorder->probe);
    if (request == NULL || request->row - rows->first_row >= rows->count ||
        strcmp(request->table, rows->table->name) != 0) {
        return;
    }
    const rtk_field *field = rtk_table_find(rows->table, request->field);
    if (field == NULL) {
        return;
    }
    const size_t row = request->row - rows->first_row;
    const rtk_member *member = &rows->members[field - rows->table->fields];
    const rtk_reading *reading = &binding->readings[field - rows->table->fields];
    const uint8_t *at = rows->columns != NULL
                            ? (const uint8_t *)rows->columns[member->column] +
                                  row * member->column_stride + member->column_offset
                            : rows->rows + row * rows->stride + member->offset;
    retick_value value = {0, 0, NULL, 0};
    rtk_span cell = {at, member->size};
    if (reading->access == RTK_ACCESS_READ) {
        reading->read(at, &value, recorder->desc.user);
        cell = computed_bytes(field, &value, request->byte);
    } else if (reading->access == RTK_ACCESS_GIVEN) {
        cell = (rtk_span){(const uint8_t *)&key, sizeof key};
    } else if (reading->access == RTK_ACCESS_POINTER) {
        memcpy(&value.bytes, at, sizeof value.bytes);
        value.size = value.bytes != NULL ? strlen(value.bytes) + 1 : 0;
        cell = computed_bytes(field, &value, request->byte);
    } else if (reading->access == RTK_ACCESS_TEXT) {
        cell = (rtk_span){at + (request->byte < member->size ? request->byte : 0), 1};
    }
    rtk_probe_show_cell(recorder->probe, cell);
}
