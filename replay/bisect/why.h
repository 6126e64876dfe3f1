/* What can be asked of a bisection once it has run: why any cell of any frame is as it is, and gdb
 * at a step of a chain. Both re-run the sides, under the bisection's control. */
#ifndef RTK_WHY_H
#define RTK_WHY_H

#include "replay/bisect/bisect.h"
#include "replay/root/root.h"

/* `cell` is a path, such as "units[17].heat". It is looked up on `side` first, and where the sides
 * agree it is that side's write that is shown.
 *
 * The answer is a finding with a `question`. Its chain is that of the cell if the sides differ in
 * it, and else the one step that last wrote it. Free it whatever the result. */
bool rtk_bisection_ask(rtk_bisection *bisection, const char *cell, int64_t frame, rtk_side side,
                       rtk_finding *answer, rtk_error *error);

/* Hands the terminal to gdb, and returns when that ends. */
bool rtk_bisection_break(rtk_bisection *bisection, const rtk_stop_request *request,
                         rtk_error *error);

#endif
