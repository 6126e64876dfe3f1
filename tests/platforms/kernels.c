/* Runs the unit tests that it is linked with, and says which kernels they tried. */
#include "record/kernels/kernels.h"
#include "tests/platforms/criterion/criterion.h"

#include <stdio.h>
#include <stdlib.h>

void test_start(const char *name)
{
    puts(name);
}

void test_check(bool holds, const char *file, int line)
{
    if (!holds) {
        printf("%s:%d: the assertion failed\n", file, line);
        exit(1);
    }
}

int main(void)
{
    const rtk_kernels *chosen = rtk_kernels_choose(true);
    printf("passed with %s\n", chosen == rtk_kernels_neon()     ? "NEON"
                               : chosen == rtk_kernels_avx512() ? "AVX-512"
                                                                : "other kernels");
    return 0;
}
