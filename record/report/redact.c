/* A path may hold spaces, so where it ends cannot be told. Text is therefore taken a clause at a
 * time, up to each ": ", and everything from the start of a path to the clause's last separator
 * goes. That may take too much, but it leaves no folder's name. */
#include "record/report/redact.h"

#include "record/base/text.h"

static const char separators[] = "/\\";

static uint8_t byte_at(rtk_span text, size_t at)
{
    return at < text.size ? text.data[at] : 0;
}

static bool is_in_name(uint8_t byte)
{
    return rtk_is_letter(byte) || rtk_is_digit(byte) || rtk_is_one_of(byte, "-.");
}

/* As /home, ~/game, ../game, C:\Users, \\server and file:///home do. */
static bool starts_path(rtk_span text)
{
    size_t lead = 0;
    if (byte_at(text, 1) == ':' && rtk_is_letter(text.data[0])) {
        lead = 2;
    } else if (rtk_span_starts(text, "file:")) {
        lead = strlen("file:");
    }
    while (lead < 2 && rtk_is_one_of(byte_at(text, lead), ".~")) {
        lead++;
    }
    const uint8_t next = byte_at(text, lead + 1);
    return rtk_is_one_of(byte_at(text, lead), separators) &&
           (is_in_name(next) || rtk_is_one_of(next, separators));
}

/* Where the first path starts, or the text's size. */
static size_t find_path(rtk_span text)
{
    for (size_t at = 0; at < text.size; at++) {
        /* Not in the middle of "and/or", or of a web address. */
        const bool starts_word =
            at == 0 || !(is_in_name(text.data[at - 1]) || rtk_is_one_of(text.data[at - 1], ":/\\"));
        if (starts_word && starts_path(rtk_span_from(text, at))) {
            return at;
        }
    }
    return text.size;
}

bool rtk_holds_path(rtk_span text)
{
    size_t count = 0;
    for (size_t at = find_path(text); at < text.size; at++) {
        count += rtk_is_one_of(text.data[at], separators);
    }
    return count > 1;
}

static bool is_in_ascii_name(uint8_t byte)
{
    return byte < 0x80 && is_in_name(byte);
}

bool rtk_may_hold_path(rtk_span bytes)
{
    enum { SHORTEST_NAME = 3 };
    for (size_t at = 0; at < bytes.size; at++) {
        if (rtk_is_one_of(bytes.data[at], separators) &&
            ((at > 0 && bytes.data[at - 1] == ':') ||
             rtk_span_skip(bytes, at + 1, is_in_ascii_name) > at + SHORTEST_NAME)) {
            return true;
        }
    }
    return false;
}

bool rtk_remove_folders(char *text)
{
    bool changed = false;
    for (char *clause = text; *clause != '\0';) {
        const char *colon = strstr(clause, ": ");
        const size_t size = colon != NULL ? (size_t)(colon - clause) : strlen(clause);
        size_t end = size;
        while (end > 0 && !rtk_is_one_of((uint8_t)clause[end - 1], separators)) {
            end--;
        }
        size_t start = find_path((rtk_span){(const uint8_t *)clause, size});
        if (start >= end) {
            start = colon != NULL ? 0 : end;
        }
        memmove(clause + start, clause + end, strlen(clause + end) + 1);
        changed |= end > start;
        clause += size - (end - start) + (colon != NULL ? strlen(": ") : 0);
    }
    return changed;
}
