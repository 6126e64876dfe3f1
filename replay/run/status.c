/* The status file's lines. */
#include "replay/run/status.h"

#include "record/log/stream.h"

#include <stdlib.h>

enum { MAX_STATUS_BYTES = 16 << 10 };

static void parse_line(rtk_status *status, const char *line)
{
    static const char open_word[] = "open ";
    static const char failed_word[] = "failed ";
    static const char hint_word[] = "hint ";
    static const char refused_word[] = "refused ";
    if (strncmp(line, hint_word, sizeof hint_word - 1) == 0 && !status->failed) {
        rtk_error_set(&status->failure, RETICK_ERROR_REPLAY, "%s", line + sizeof hint_word - 1);
    } else if (strncmp(line, refused_word, sizeof refused_word - 1) == 0 && !status->failed) {
        status->failed = true;
        status->refused = true;
        rtk_error_set(&status->failure, RETICK_ERROR_MISUSE, "%s", line + sizeof refused_word - 1);
    } else if (strncmp(line, open_word, sizeof open_word - 1) == 0) {
        status->opened = true;
    } else if (strcmp(line, "finished") == 0) {
        status->finished = true;
    } else if (strncmp(line, failed_word, sizeof failed_word - 1) == 0 && !status->failed) {
        char *message = NULL;
        const long code = strtol(line + sizeof failed_word - 1, &message, 10);
        const bool known = code > RETICK_OK && code <= RETICK_ERROR_REPLAY;
        status->opened = true;
        status->failed = true;
        rtk_error_set(&status->failure, known ? (retick_result)code : RETICK_ERROR_REPLAY, "%s",
                      message + strspn(message, " "));
    }
}

void rtk_status_parse(rtk_status *status, rtk_span bytes)
{
    char line[RTK_MESSAGE_SIZE];
    size_t size = 0;
    status->opened = false;
    status->finished = false;
    status->failed = false;
    status->refused = false;
    status->failure.message[0] = '\0';
    for (size_t i = 0; i < bytes.size; i++) {
        const char letter = (char)bytes.data[i];
        if (letter == '\n') {
            line[size] = '\0';
            parse_line(status, line);
            size = 0;
        } else if (letter != '\r' && size + 1 < sizeof line) {
            line[size++] = letter;
        }
    }
}

void rtk_status_read(rtk_status *status, const char *path)
{
    uint8_t bytes[MAX_STATUS_BYTES];
    rtk_span read = {bytes, 0};
    rtk_source source;
    rtk_error ignored;
    if (rtk_source_open_file(&source, path, &ignored)) {
        const uint64_t whole = source.size(&source);
        const size_t size = whole < sizeof bytes ? (size_t)whole : sizeof bytes;
        read.size = source.read(&source, 0, bytes, size, &ignored) ? size : 0;
        if (source.close != NULL) {
            source.close(&source);
        }
    }
    rtk_status_parse(status, read);
}
