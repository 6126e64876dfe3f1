#include "record/probe/between.h"

#include "record/base/hash.h"
#include "record/probe/machine.h"

static void note_between_once(rtk_between *between, uint64_t identity, const char *kind,
                              rtk_buffer *note)
{
    bool is_new = between->noted_count < RTK_MAX_BETWEEN && !note->failed;
    for (uint32_t i = 0; i < between->noted_count; i++) {
        is_new &= between->noted[i] != identity;
    }
    if (is_new) {
        between->noted[between->noted_count++] = identity;
        between->host->note(between->host->recorder, kind, rtk_buffer_span(note));
    }
    rtk_buffer_free(note);
}

void rtk_between_end(rtk_between *between, const rtk_digest *digest)
{
    rtk_error ignored;
    between->ended.allocator = between->host->allocator;
    if (!rtk_digest_copy(&between->ended, digest, &ignored)) {
        between->ended.field_count = 0;
    }
}

void rtk_between_begin(rtk_between *between, const rtk_digest *digest)
{
    for (uint32_t slot = 0; slot < between->ended.field_count && slot < digest->field_count;
         slot++) {
        if (digest->fields[slot] != between->ended.fields[slot]) {
            rtk_buffer note = {.allocator = between->host->allocator};
            rtk_put_varint(&note, slot);
            note_between_once(between, slot, RTK_NOTE_WRITE_BETWEEN, &note);
        }
    }
}

void rtk_between_trace(rtk_between *between, int64_t last_frame, uint64_t innermost)
{
    uint64_t stack[RTK_MAX_DEPTH];
    const uint32_t depth = rtk_machine_stack(innermost, stack);
    rtk_buffer note = {.allocator = between->host->allocator};
    rtk_put_u64(&note, (uint64_t)last_frame);
    rtk_stack_encode(stack, depth, &note);
    note_between_once(between, rtk_hash_bytes(stack, depth * sizeof *stack), RTK_NOTE_TRACE_BETWEEN,
                      &note);
}

void rtk_between_free(rtk_between *between)
{
    rtk_digest_free(&between->ended);
}
