/* What the fuzz targets share. A target's first byte chooses among its parsers. Run with
 * FUZZ_SEEDS=FOLDER, it first writes its seeds there. */
#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include "record/base/bytes.h"

/* Each target defines these. */
void fuzz_prepare(void);
void fuzz_one(uint8_t choice, rtk_span input);

/* For fuzz_prepare. */
void fuzz_add_seed(uint8_t choice, const void *bytes, size_t size);

/* Ends the process as a finding. */
_Noreturn void fuzz_refute(const char *claim);

static inline void fuzz_require(bool holds, const char *claim)
{
    if (!holds) {
        fuzz_refute(claim);
    }
}

/* Fills one of four files that live in memory, and gives its path. */
const char *fuzz_file(uint32_t slot, rtk_span bytes);

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#endif
