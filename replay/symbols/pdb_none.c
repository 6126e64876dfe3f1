#include "replay/symbols/pdb.h"

#ifndef _WIN32

rtk_pdb *rtk_pdb_open(const char *program, const char **obstacle)
{
    (void)program;
    *obstacle = "its lines are in a PDB file, which only retick for Windows reads";
    return NULL;
}

void rtk_pdb_close(rtk_pdb *pdb)
{
    (void)pdb;
}

uint32_t rtk_pdb_calls(rtk_pdb *pdb, uint64_t offset, rtk_arena *arena,
                       rtk_call calls[RTK_MAX_INLINED])
{
    (void)pdb;
    (void)offset;
    (void)arena;
    (void)calls;
    return 0;
}

#endif
