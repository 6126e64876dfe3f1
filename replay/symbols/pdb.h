/* Functions and lines from the PDB file of a Windows program, through that system's dbghelp. */
#ifndef RTK_SYMBOLS_PDB_H
#define RTK_SYMBOLS_PDB_H

#include "record/base/memory.h"
#include "replay/symbols/debug_info.h"

typedef struct rtk_pdb rtk_pdb;

/* Looks where the linker wrote it and beside the program, and asks no symbol server. Null, with the
 * reason, if there is none of this very build. */
rtk_pdb *rtk_pdb_open(const char *program, const char **obstacle);
void rtk_pdb_close(rtk_pdb *pdb);

/* As rtk_debug_info_calls, but none if the offset is in no function. Text goes into the arena. */
uint32_t rtk_pdb_calls(rtk_pdb *pdb, uint64_t offset, rtk_arena *arena,
                       rtk_call calls[RTK_MAX_INLINED]);

#endif
