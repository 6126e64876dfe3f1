/* Runs a unit's line program (DWARF 2 to 5, section 6.2). libdw can too, but it sorts all rows
 * together, and the rows of a function that the linker dropped then lie among those of live code.
 */
#include "replay/symbols/dwarf.h"

#include "replay/symbols/numbers.h"

#include <stdlib.h>

typedef struct line_program {
    rtk_cursor code;
    uint8_t instruction_size;
    int8_t line_base;
    uint8_t line_range;
    uint8_t opcode_base;
    const uint8_t *argument_counts; /* of the opcodes from 1 */
    rtk_line_row row;
    size_t sequence_start;
} line_program;

static bool open_program(line_program *program, rtk_span section, uint64_t offset)
{
    uint8_t offset_size = 0;
    rtk_cursor rest = rtk_cursor_at(section, offset);
    rtk_cursor header = rtk_get_dwarf_unit(&rest, &offset_size);
    const uint64_t version = rtk_get_fixed(&header, 2);
    rtk_get_bytes(&header, version >= 5 ? 2 : 0);
    const uint64_t header_size = rtk_get_fixed(&header, offset_size);
    program->code = header;
    rtk_get_bytes(&program->code, (size_t)header_size);
    program->instruction_size = rtk_get_u8(&header);
    rtk_get_bytes(&header, version >= 4 ? 2 : 1);
    program->line_base = (int8_t)rtk_get_u8(&header);
    program->line_range = rtk_get_u8(&header);
    program->opcode_base = rtk_get_u8(&header);
    program->argument_counts = rtk_get_bytes(&header, program->opcode_base - 1U);
    program->row = (rtk_line_row){.file = 1, .line = 1};
    return !header.failed && program->line_range != 0;
}

static void add_row(line_program *program, rtk_unit *unit)
{
    program->row.order = (uint32_t)unit->rows.count;
    if (!RTK_LIST_ADD(&unit->rows, program->row)) {
        unit->rows.count = program->sequence_start;
        rtk_cursor_fail(&program->code);
    }
}

static void end_sequence(line_program *program, rtk_unit *unit)
{
    /* Rows at the very end hold no code, and must not hide a sequence that starts there. */
    while (unit->rows.count > program->sequence_start &&
           unit->rows.items[unit->rows.count - 1].start == program->row.start) {
        unit->rows.count--;
    }
    program->row.ends_sequence = true;
    add_row(program, unit);
    if (unit->rows.count > program->sequence_start &&
        rtk_dwarf_is_dropped(unit->rows.items[program->sequence_start].start)) {
        unit->rows.count = program->sequence_start;
    }
    program->sequence_start = unit->rows.count;
    program->row = (rtk_line_row){.file = 1, .line = 1};
}

static void run_extended(line_program *program, rtk_unit *unit)
{
    const size_t size = (size_t)rtk_get_leb128(&program->code, false);
    const uint8_t *bytes = rtk_get_bytes(&program->code, size);
    rtk_cursor arguments = rtk_cursor_over((rtk_span){bytes, bytes ? size : 0});
    const uint8_t opcode = rtk_get_u8(&arguments);
    if (opcode == DW_LNE_end_sequence) {
        end_sequence(program, unit);
    } else if (opcode == DW_LNE_set_address) {
        program->row.start = rtk_get_fixed(&arguments, arguments.left);
    }
}

static void advance_line(line_program *program, uint64_t distance)
{
    program->row.line = (int32_t)((uint32_t)program->row.line + (uint32_t)distance);
}

static void run_opcode(line_program *program, rtk_unit *unit, uint8_t opcode)
{
    rtk_line_row *row = &program->row;
    if (opcode >= program->opcode_base) {
        const uint32_t special = opcode - (uint32_t)program->opcode_base;
        row->start += special / program->line_range * program->instruction_size;
        advance_line(program, (uint64_t)program->line_base + special % program->line_range);
        add_row(program, unit);
    } else if (opcode == 0) {
        run_extended(program, unit);
    } else if (opcode == DW_LNS_copy) {
        add_row(program, unit);
    } else if (opcode == DW_LNS_advance_pc) {
        row->start += rtk_get_leb128(&program->code, false) * program->instruction_size;
    } else if (opcode == DW_LNS_advance_line) {
        advance_line(program, rtk_get_leb128(&program->code, true));
    } else if (opcode == DW_LNS_set_file) {
        row->file = (uint32_t)rtk_get_leb128(&program->code, false);
    } else if (opcode == DW_LNS_const_add_pc) {
        row->start +=
            (255U - program->opcode_base) / program->line_range * program->instruction_size;
    } else if (opcode == DW_LNS_fixed_advance_pc) {
        row->start += rtk_get_fixed(&program->code, 2);
    } else {
        for (uint8_t i = 0; i < program->argument_counts[opcode - 1]; i++) {
            rtk_get_leb128(&program->code, false);
        }
    }
}

static int by_start(const void *one, const void *other)
{
    const rtk_line_row *rows[2] = {one, other};
    if (rows[0]->start != rows[1]->start) {
        return rows[0]->start < rows[1]->start ? -1 : 1;
    }
    if (rows[0]->ends_sequence != rows[1]->ends_sequence) {
        return rows[0]->ends_sequence ? -1 : 1;
    }
    return rows[0]->order < rows[1]->order ? -1 : 1;
}

static void read_rows(rtk_debug_info *info, rtk_unit *unit)
{
    Dwarf_Attribute attribute;
    Dwarf_Word offset = 0;
    line_program program = {0};
    unit->has_lines = true;
    if (dwarf_formudata(dwarf_attr(&unit->skeleton, DW_AT_stmt_list, &attribute), &offset) != 0 ||
        !open_program(&program, info->line_section, offset)) {
        return;
    }
    while (program.code.left > 0 && !program.code.failed) {
        run_opcode(&program, unit, rtk_get_u8(&program.code));
    }
    unit->rows.count = program.sequence_start;
    if (unit->rows.count > 0) {
        qsort(unit->rows.items, unit->rows.count, sizeof *unit->rows.items, by_start);
    }
}

const rtk_line_row *rtk_unit_line(rtk_debug_info *info, rtk_unit *unit, uint64_t offset)
{
    if (!unit->has_lines) {
        read_rows(info, unit);
    }
    const size_t count = RTK_COUNT_UP_TO(&unit->rows, start, offset);
    const bool is_within =
        count > 0 && count < unit->rows.count && !unit->rows.items[count - 1].ends_sequence;
    return is_within ? &unit->rows.items[count - 1] : NULL;
}

const char *rtk_unit_file(rtk_debug_info *info, rtk_unit *unit, uint64_t index)
{
    Dwarf_Attribute attribute;
    Dwarf_Files *files = NULL;
    size_t count = 0;
    if (dwarf_getsrcfiles(&unit->skeleton, &files, &count) != 0 || index >= count ||
        !rtk_reserve(NULL, &unit->files.items, &unit->files.capacity, count,
                     sizeof *unit->files.items)) {
        return NULL;
    }
    const char **path = &unit->files.items[index];
    const char *file = dwarf_filesrc(files, (size_t)index, NULL, NULL);
    const char *folder = dwarf_formstring(dwarf_attr(&unit->skeleton, DW_AT_comp_dir, &attribute));
    if (!*path && file) {
        *path = rtk_source_path(info, folder, file);
    }
    return *path;
}

uint64_t rtk_debug_info_next_line(rtk_debug_info *info, uint64_t offset)
{
    rtk_unit *unit = rtk_dwarf_unit_at(info, offset);
    const rtk_line_row *row = unit ? rtk_unit_line(info, unit, offset - info->bias) : NULL;
    return row ? row[1].start + info->bias : UINT64_MAX;
}

const char *rtk_debug_info_file(rtk_debug_info *info, uint64_t offset)
{
    rtk_unit *unit = rtk_dwarf_unit_at(info, offset);
    const rtk_line_row *row = unit ? rtk_unit_line(info, unit, offset - info->bias) : NULL;
    return row ? rtk_unit_file(info, unit, row->file) : NULL;
}
