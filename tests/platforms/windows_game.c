/* A small game that goes wrong in the ways that a Windows program can, for windows.sh:
 *   windows-game play | crash | hang | flood | echo WORD... | twice LOG | start PROGRAM WORD... */
#include <retick.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
#define pause_a_while() Sleep(20)
#else
#include <unistd.h>
#define pause_a_while() usleep(20000)
#endif

enum { FRAMES = 40, FATAL_FRAME = 25, FLOOD_LINES = 20000 };

typedef struct counter {
    long total;
} counter;

static const retick_field counter_fields[] = {RETICK_FIELD(counter, total, RETICK_I64, 0)};

static retick_recorder *volatile current;

#ifdef _WIN32
static LONG WINAPI on_exception(EXCEPTION_POINTERS *exception)
{
    (void)exception;
    retick_crash(current);
    return EXCEPTION_EXECUTE_HANDLER;
}

static void name_stream(const char *variable, DWORD stream)
{
    char path[MAX_PATH] = "";
    GetFinalPathNameByHandleA(GetStdHandle(stream), path, sizeof path, 0);
    SetEnvironmentVariableA(variable, path);
}

/* wine can start a program of its host, but can neither wait for it nor always give it our streams.
 * So this names their files in two variables, and waits to be stopped. */
static int start_and_stay(void)
{
    STARTUPINFOA startup = {.cb = sizeof startup};
    name_stream("INPUT_FILE", STD_INPUT_HANDLE);
    name_stream("OUTPUT_FILE", STD_OUTPUT_HANDLE);
    PROCESS_INFORMATION child;
    char *line = strstr(GetCommandLineA(), " start ") + strlen(" start ");
    if (CreateProcessA(NULL, line, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child)) {
        Sleep(INFINITE);
    }
    return EXIT_FAILURE;
}
#endif

static void go_wrong(const char *way)
{
    static const int read_only = 0;
    if (strcmp(way, "crash") == 0) {
        int *volatile target = (int *)&read_only;
        *target = 1;
    }
    if (strcmp(way, "hang") == 0) {
        puts("hanging");
        fflush(stdout);
        for (;;) {
            pause_a_while();
        }
    }
    if (strcmp(way, "flood") == 0) {
        for (int line = 1; line <= FLOOD_LINES; line++) {
            printf("%100s %d\n", "line", line);
        }
        exit(EXIT_FAILURE);
    }
}

/* Prints why a second recorder cannot have the file of the first. */
static int open_twice(const char *path)
{
    const retick_desc desc = {.size = sizeof desc, .program = "windows-game", .path = path};
    retick_recorder *first = retick_open(&desc);
    retick_recorder *second = retick_open(&desc);
    const char *message = "";
    retick_status(second, &message);
    puts(message);
    retick_close(second);
    return retick_close(first);
}

int main(int count, char **words)
{
    const char *way = count > 1 ? words[1] : "play";
    if (strcmp(way, "twice") == 0 && count == 3) {
        return open_twice(words[2]);
    }
#ifdef _WIN32
    if (strcmp(way, "start") == 0) {
        return start_and_stay();
    }
#endif
    for (int i = 2; i < count; i++) {
        printf("<%s>\n", words[i]);
    }
    const retick_desc desc = {.size = sizeof desc, .program = "windows-game", .match = "final"};
    retick_recorder *recorder = retick_open(&desc);
    current = recorder;
#ifdef _WIN32
    SetUnhandledExceptionFilter(on_exception);
#endif
    const retick_table state = retick_define(recorder, "sum", RETICK_STATE, counter_fields, 1);
    const retick_table steps = retick_define(recorder, "steps", RETICK_INPUT, counter_fields, 1);
    counter sum = {0};
    for (long frame = 0; frame < FRAMES && retick_begin(recorder, frame); frame++) {
        counter step = {-frame};
        if (retick_input(recorder, steps, &step, 1, 1, sizeof step) == 1) {
            sum.total += step.total;
            if (step.total == -FATAL_FRAME) {
                go_wrong(way);
            }
        }
        retick_rows(recorder, state, &sum, 1, sizeof sum);
        retick_end(recorder);
    }
    return retick_close(recorder);
}
