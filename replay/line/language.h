/* Whether state belongs to a language whose writes are not the machine's own instructions. */
#ifndef RTK_LINE_LANGUAGE_H
#define RTK_LINE_LANGUAGE_H

#include "record/log/reader.h"

/* Sets `*language` to "C#" or "Lua" if the log says that the whole game, or this table, is in it;
 * and otherwise to null. `table` may be null. */
bool rtk_managed_language(const char *log, const char *table, const char **language,
                          rtk_error *error);

#endif
