/* The three assertions of Criterion that the tests of kernels use, for targets that lack it. Each
 * test runs before `main`, and the first failure ends the program. */
#ifndef TESTS_PLATFORMS_CRITERION_H
#define TESTS_PLATFORMS_CRITERION_H

#include <stdbool.h>

void test_start(const char *name);
void test_check(bool holds, const char *file, int line);

#define Test(suite, name)                                                                          \
    static void suite##_##name(void);                                                              \
    __attribute__((constructor)) static void run_##suite##_##name(void)                            \
    {                                                                                              \
        test_start(#suite "::" #name);                                                             \
        suite##_##name();                                                                          \
    }                                                                                              \
    static void suite##_##name(void)

/* The message that may follow the operands is left out. */
#define CHECK_FIRST(holds, ...) test_check(holds, __FILE__, __LINE__)
#define CHECK_FIRST_TWO(one, other, ...) test_check((one) == (other), __FILE__, __LINE__)
#define cr_assert(...) CHECK_FIRST(__VA_ARGS__, 0)
#define cr_assert_eq(...) CHECK_FIRST_TWO(__VA_ARGS__, 0)
#define cr_assert_not_null(...) CHECK_FIRST(NULL != __VA_ARGS__, 0)

#endif
