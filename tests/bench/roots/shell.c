#include "tests/bench/roots/shell.h"

#include "tests/bench/measure.h"

#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/wait.h>

rtk_path text_of(const char *format, ...)
{
    rtk_path made;
    va_list values;
    va_start(values, format);
    const int length = vsnprintf(made.text, sizeof made.text, format, values);
    va_end(values);
    if (length < 0 || (size_t)length >= sizeof made.text) {
        bench_fail("a path or a command is too long");
    }
    return made;
}

FILE *open_file(const char *path, const char *mode)
{
    rtk_error error;
    FILE *file = rtk_file_open(path, mode, &error);
    if (file == NULL) {
        bench_fail(error.message);
    }
    return file;
}

void close_file(FILE *file)
{
    if (fclose(file) != 0) {
        bench_fail("a file could not be written");
    }
}

char *read_file(const char *path)
{
    FILE *file = open_file(path, "rb");
    const size_t size = (size_t)rtk_file_size(path);
    char *text = calloc(size + 1, 1);
    if (text == NULL || fread(text, 1, size, file) != size) {
        bench_fail(text_of("%s could not be read", path).text);
    }
    close_file(file);
    return text;
}

int run_shell(const char *command)
{
    fflush(stdout);
    const int status = system(command);
    if (status == -1 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT)) {
        bench_fail("a command was interrupted or could not be run");
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
