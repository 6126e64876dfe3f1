/* The request is a file and so is the answer, which is followed as it grows. The far command line
 * is the same few words every time, so no login shell ever reads the user's text. It has no
 * character that cmd.exe would expand between quotes.
 *
 * A link that is a terminal cannot carry a log, and acts on its bytes: a Ctrl-C among them ends the
 * far shell and drops its output. So the far command reads nothing from a terminal, and the request
 * opens with enough blank lines to fill one. The echo or the exit status then always arrives. */
#include "replay/remote/link.h"

#include "support/os/files.h"
#include "support/os/process.h"
#include "support/os/temporary.h"
#include "support/text/escape.h"

#include <inttypes.h>
#include <stdlib.h>

#define MARK "@retick "

enum {
    BLOCK_SIZE = 1 << 16,
    LINE_SIZE = 256,
    KIND_SIZE = 16,
    TERMINAL_INPUT_SIZE = 4096, /* what Linux lets into a terminal that nothing reads */
    TERMINAL_STATUS = 86
};

static const double poll_seconds = 0.005;
static const double silence_seconds = 30;
/* The far side says nothing while it lets us in, and while it takes the request. */
static const double login_seconds = 120;
static const double slowest_bytes_a_second = 10e3;

/* The braces make the shell read the whole script before it runs any. */
#define FIRST_LINE "{ exec <&3 3<&-"
static const char postlude[] = "exit; }\n";
static const char prelude[] =
    "say() { printf '" MARK "%s %s\\n%s' \"$1\" \"$(($(printf %s \"$2\" | wc -c)))\" \"$2\"; }\n"
    "send() { [ \"$4\" -gt \"$3\" ] || return 0; printf '" MARK "%s %s\\n' \"$1\" $(($4 - $3)) && "
    "tail -c +$(($3 + 1)) \"$2\" 2>/dev/null | head -c $(($4 - $3)); }\n"
    "printf '\\n'; say hello ''\n";

typedef struct answer {
    const rtk_remote *remote;
    rtk_link_handler *handler;
    void *user;
    char line[LINE_SIZE];
    size_t line_size;
    char kind[KIND_SIZE];
    uint64_t left; /* of the part's bytes */
    bool has_begun;
    bool has_ended;
    char banner[LINE_SIZE]; /* the last line before the first part */
} answer;

void rtk_put_far_word(rtk_buffer *out, const char *word)
{
    rtk_put_u8(out, '\'');
    for (; *word != '\0'; word++) {
        rtk_put_format(out, *word == '\'' ? "'\\%c'" : "%c", *word);
    }
    rtk_put_u8(out, '\'');
}

static bool end_part(answer *from, rtk_error *error)
{
    from->has_ended |= strcmp(from->kind, "end") == 0;
    return from->handler(from->user, from->kind, (rtk_span){0}, error);
}

static bool refuse_terminal(const answer *from, rtk_error *error)
{
    return RTK_FAIL(error, RETICK_ERROR_IO,
                    "the link to %s is a terminal, which changes bytes; turn that off, as -T does "
                    "for ssh and adb shell",
                    from->remote->name);
}

static bool take_line(answer *from, rtk_error *error)
{
    const char *name = from->remote->name;
    from->line[from->line_size] = '\0';
    from->line_size = 0;
    const bool is_marked = strncmp(from->line, MARK, strlen(MARK)) == 0;
    const bool is_echo = !from->has_begun && strstr(from->line, FIRST_LINE "\r") != NULL;
    if (!is_marked && !is_echo && !from->has_begun) {
        if (from->line[0] != '\0') {
            memcpy(from->banner, from->line, sizeof from->banner);
        }
        return true;
    }
    const char *kind = from->line + (is_marked ? strlen(MARK) : 0);
    const size_t size = strcspn(kind, " ");
    char *end = NULL;
    from->left = strtoull(kind + size, &end, 10);
    if (is_echo || (is_marked && *end == '\r')) {
        return refuse_terminal(from, error);
    }
    if (!is_marked || size >= sizeof from->kind || end == kind + size || *end != '\0') {
        return RTK_FAIL(error, RETICK_ERROR_IO,
                        "something else on %s writes to the link's standard output: %s", name,
                        from->line);
    }
    snprintf(from->kind, sizeof from->kind, "%.*s", (int)size, kind);
    if (!from->has_begun && from->banner[0] != '\0') {
        rtk_buffer shown = {0};
        rtk_put_escaped(&shown, rtk_span_of(from->banner), RTK_ESCAPE_TERMINAL);
        fprintf(stderr, "retick: passed over a banner on the standard output of %s: %s\n", name,
                rtk_buffer_string(&shown));
        rtk_buffer_free(&shown);
    }
    from->has_begun = true;
    return from->left > 0 || end_part(from, error);
}

static bool take_bytes(answer *from, rtk_span bytes, rtk_error *error)
{
    bool ok = true;
    for (size_t at = 0; ok && at < bytes.size && !from->has_ended;) {
        if (from->left > 0) {
            const size_t size = from->left < bytes.size - at ? (size_t)from->left : bytes.size - at;
            from->left -= size;
            ok = from->handler(from->user, from->kind, (rtk_span){bytes.data + at, size}, error) &&
                 (from->left > 0 || end_part(from, error));
            at += size;
        } else if (bytes.data[at++] == '\n') {
            ok = take_line(from, error);
        } else if (from->line_size + 1 < sizeof from->line) {
            from->line[from->line_size++] = (char)bytes.data[at - 1];
        }
    }
    return ok;
}

static bool explain_end(const answer *from, const rtk_exit_status *exit, rtk_error *error)
{
    const char *name = from->remote->name;
    if (from->has_begun) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "the link to %s dropped", name);
    }
    if (exit->status == TERMINAL_STATUS) {
        return refuse_terminal(from, error);
    }
    if (from->banner[0] != '\0') {
        return RTK_FAIL(error, RETICK_ERROR_IO, "%s ran no shell, and printed: %s", name,
                        from->banner);
    }
    return RTK_FAIL(error, RETICK_ERROR_IO,
                    "no shell was reached on %s: `%s` ended with status %d. It must log in without "
                    "a prompt, and pass on its standard input",
                    name, from->remote->via, exit->status);
}

static bool follow(answer *from, rtk_process *process, FILE *file, double opening_seconds,
                   rtk_error *error)
{
    uint8_t block[BLOCK_SIZE];
    rtk_exit_status exit = {0};
    double heard_at = rtk_clock_seconds();
    for (bool has_exited = false; !from->has_ended;) {
        fseek(file, 0, SEEK_CUR); /* forgets the end of the file, which clearerr may not */
        const size_t size = fread(block, 1, sizeof block, file);
        const bool is_running = from->has_begun && strcmp(from->kind, "hello") != 0;
        const double patience = is_running ? silence_seconds : opening_seconds;
        if (size > 0) {
            if (!take_bytes(from, (rtk_span){block, size}, error)) {
                return false;
            }
            heard_at = rtk_clock_seconds();
        } else if (has_exited) {
            return explain_end(from, &exit, error);
        } else if (rtk_clock_seconds() - heard_at > patience) {
            return RTK_FAIL(error, RETICK_ERROR_IO, "the link to %s has been silent for %.0f s",
                            from->remote->name, patience);
        } else {
            rtk_process_wait(&process, 1, poll_seconds);
            has_exited = rtk_process_poll(process, &exit);
        }
    }
    return true;
}

static bool attach(FILE *to, const char *path, rtk_error *error)
{
    rtk_span bytes = {0};
    const bool ok = rtk_file_size(path) == 0 || rtk_file_map(path, &bytes, error);
    if (bytes.size > 0) {
        fwrite(bytes.data, 1, bytes.size, to);
    }
    rtk_file_unmap(bytes);
    return ok;
}

static bool write_request(const char *path, const char *script, const char *const *attachments,
                          rtk_error *error)
{
    FILE *to = rtk_file_open(path, "wb", error);
    if (to == NULL) {
        return false;
    }
    fputs(FIRST_LINE, to);
    for (size_t at = strlen(FIRST_LINE); at < TERMINAL_INPUT_SIZE; at++) {
        fputc('\n', to);
    }
    fputs(prelude, to);
    fputs(script, to);
    fputs(postlude, to);
    bool ok = true;
    for (; ok && attachments != NULL && *attachments != NULL; attachments++) {
        ok = attach(to, *attachments, error);
    }
    const bool is_written = !ferror(to);
    return (fclose(to) == 0 && is_written)
               ? ok
               : RTK_FAIL(error, RETICK_ERROR_IO, "%s: cannot write", path);
}

/* Only to read, since on Windows the shell would not share it with another writer. */
static FILE *open_reply(const char *path, rtk_error *error)
{
    FILE *made = rtk_file_open(path, "wb", error);
    if (made == NULL) {
        return NULL;
    }
    fclose(made);
    return rtk_file_open(path, "rb", error);
}

/* A tool kills its launchers, so what one leaves must lie among the tool's own files. */
const char *rtk_link_temporary(const char *beside, rtk_error *error)
{
    return beside != NULL ? rtk_temporary_beside(beside, error) : rtk_temporary_path("", error);
}

bool rtk_link_run(const rtk_remote *remote, const char *script, const char *const *attachments,
                  const char *beside, rtk_link_handler *handler, void *user, rtk_error *error)
{
    const char *request = rtk_link_temporary(beside, error);
    const char *reply = request != NULL ? rtk_link_temporary(beside, error) : NULL;
    FILE *file = reply != NULL && write_request(request, script, attachments, error)
                     ? open_reply(reply, error)
                     : NULL;
    rtk_process *process = NULL;
    if (file != NULL) {
        rtk_buffer far = {0};
        rtk_buffer line = {0};
        rtk_put_format(&far,
                       "exec sh -c 'test -t 0 && exit %d; "
                       "{ dd bs=1 count=%zu 2>/dev/null | sh; } 3<&0'",
                       TERMINAL_STATUS,
                       TERMINAL_INPUT_SIZE + strlen(prelude) + strlen(script) + strlen(postlude));
        const char *const words[][2] = {
            {" ", rtk_buffer_string(&far)}, {" <", request}, {" >>", reply}};
        rtk_put_string(&line, remote->via);
        for (size_t i = 0; i < RETICK_COUNT(words); i++) {
            rtk_put_string(&line, words[i][0]);
            rtk_put_escaped(&line, rtk_span_of(words[i][1]), RTK_ESCAPE_SHELL);
        }
        char folder[RTK_PATH_SIZE + sizeof RTK_VARIABLE_NEAR_FOLDER];
        snprintf(folder, sizeof folder, RTK_VARIABLE_NEAR_FOLDER "=%.*s",
                 (int)(rtk_base_name(request) - request), request);
        const char *const environment[] = {beside != NULL ? folder : RTK_VARIABLE_NEAR_FOLDER,
                                           NULL};
        process = rtk_process_start(&(rtk_process_spec){.command = rtk_buffer_string(&line),
                                                        .environment = environment,
                                                        .setup.console = RTK_CONSOLE_LAUNCHED},
                                    error);
        rtk_buffer_free(&far);
        rtk_buffer_free(&line);
    }
    answer from = {.remote = remote, .handler = handler, .user = user};
    const bool ok =
        process != NULL &&
        follow(&from, process, file,
               login_seconds + (double)rtk_file_size(request) / slowest_bytes_a_second, error);
    rtk_process_close(process);
    if (file != NULL) {
        fclose(file);
    }
    rtk_temporary_remove(request);
    rtk_temporary_remove(reply);
    return ok;
}
