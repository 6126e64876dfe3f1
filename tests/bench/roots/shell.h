/* Paths, files and commands. Whatever cannot be done ends the benchmark. */
#ifndef BENCH_ROOTS_SHELL_H
#define BENCH_ROOTS_SHELL_H

#include "support/os/files.h"

#include <stdio.h>

/* A path or a command line. */
__attribute__((format(printf, 1, 2))) rtk_path text_of(const char *format, ...);

FILE *open_file(const char *path, const char *mode);
void close_file(FILE *file);

/* Free the result. */
char *read_file(const char *path);

/* Returns the command's exit status. */
int run_shell(const char *command);

#endif
