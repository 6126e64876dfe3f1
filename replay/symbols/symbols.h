/* Turns a run's return addresses into calls. */
#ifndef RTK_SYMBOLS_H
#define RTK_SYMBOLS_H

#include "replay/line/notes.h"
#include "replay/symbols/debug_info.h"
#include "support/list.h"
#include "support/number_map.h"

/* Zero it and set `modules`, which must outlive it. */
typedef struct rtk_symbols {
    rtk_modules modules;
    rtk_debug_info *infos[RTK_MAX_MODULES];
    bool opened[RTK_MAX_MODULES];
    RTK_LIST(rtk_stack) known; /* more than one call where functions were inlined */
    rtk_number_map by_address; /* indexes in that, plus one */
    rtk_arena arena;
} rtk_symbols;

/* Leaves out the recorder's own calls, and the C library's at the outer end. The
 * result lives as long as `symbols`. */
bool rtk_symbols_stack(rtk_symbols *symbols, const uint64_t *addresses, uint64_t count,
                       rtk_stack *stack, rtk_error *error);

void rtk_symbols_free(rtk_symbols *symbols);

/* Whether a function of this name is on the stack. */
bool rtk_stack_includes(const rtk_stack *stack, const char *function);

/* Whether it starts at the program's main function. */
bool rtk_stack_is_on_main_thread(const rtk_stack *stack);

/* The innermost call that has a line and is neither the C library's nor in a system header; or else
 * the innermost. */
const rtk_call *rtk_stack_site(const rtk_stack *stack);

bool rtk_call_is_in_c_library(const rtk_call *call);

/* Whether it has a line, and is in neither a system header nor libretick. */
bool rtk_call_is_games(const rtk_call *call);

#endif
