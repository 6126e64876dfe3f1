/* What the tests that inject faults share. `make test` tries a seeded sample of the faults, and
 * `make faults`, which sets FAULTS_ALL, tries them all and prints how many there were. */
#ifndef TESTS_FAULTS_TRIALS_H
#define TESTS_FAULTS_TRIALS_H

#include "record/base/bytes.h"

/* A suite's .init and .fini: each test runs in an empty folder, which is also its TMPDIR. */
void trials_enter(void);
void trials_leave(void);

bool trials_are_all(void);

/* Whether to try the fault of this number, if the sample is one in `one_in`. */
bool trial_is_chosen(uint64_t number, uint32_t one_in);

/* Asserts that there was at least one. */
void trials_report(uint64_t count, const char *what);

/* The files beneath the test's folder, and the open descriptors: their sum shows a leak of either.
 */
size_t trials_resources(void);

void file_put(const char *path, rtk_span bytes);
/* The caller frees it. */
rtk_buffer file_get(const char *path);
bool file_exists(const char *path);

#endif
