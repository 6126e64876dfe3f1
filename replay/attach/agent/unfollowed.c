/* Where the user names the state there is no survey, so the runs themselves say what they left out.
 */
#include "replay/attach/agent/sink.h"

#include "record/probe/protocol.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { SLOT_BITS = 12, MOST_TOLD = 1 << (SLOT_BITS - 1) };

static bool is_new(uint64_t key)
{
    static uint64_t told[1 << SLOT_BITS];
    static size_t count;
    size_t at = key >> (64 - SLOT_BITS);
    while (told[at] != 0 && told[at] != key) {
        at = (at + 1) % RETICK_COUNT(told);
    }
    if (told[at] == key || count == MOST_TOLD) {
        return false;
    }
    told[at] = key;
    count++;
    return true;
}

static size_t spell(char line[RTK_PATH_TEXT], size_t size, const rtk_member_name *member)
{
    size = member->outer != NULL ? spell(line, size, member->outer) : size;
    return size < RTK_PATH_TEXT
               ? size + (size_t)snprintf(line + size, RTK_PATH_TEXT - size, "%s%s",
                                         member->outer != NULL ? "." : "", member->name)
               : size;
}

void rtk_tell_unfollowed(const rtk_member_name *member, rtk_slot_note note)
{
    uint64_t key = note;
    for (const rtk_member_name *at = member; at != NULL; at = at->outer) {
        key = rtk_stir(key, (uintptr_t)at->name);
    }
    const char *path = is_new(key | 1) ? getenv(RTK_VARIABLE_UNFOLLOWED) : NULL;
    if (member == NULL || path == NULL || getenv(RTK_VARIABLE_TRACER) != NULL) {
        return;
    }
    char line[RTK_PATH_TEXT];
    size_t size =
        (size_t)snprintf(line, sizeof line, "%s = ", note == RTK_SLOT_UNSIZED ? "length" : "type");
    size = spell(line, size, member);
    size = size < sizeof line ? size : sizeof line - 1;
    line[size++] = '\n';
    const int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0 || write(file, line, size) != (ssize_t)size) {
        fprintf(stderr, "retick: not compared; it needs a setting: %.*s", (int)size, line);
    }
    close(file);
}
