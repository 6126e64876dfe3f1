/* A report names two accesses, each followed by its stack:
 *
 *     WARNING: ThreadSanitizer: data race (pid=7)
 *       Read of size 4 at 0x7b08 by thread T1:
 *         #0 blocks_door(guard const&) /src/door.cpp:52 (door+0x2af1)
 *       Previous write of size 4 at 0x7b08 by main thread:
 *         #0 tick /src/door.cpp:92 (door+0x2d40)
 */
#include "replay/hunt/race_reports.h"

#include "support/os/files.h"
#include "support/text/escape.h"

#include <ctype.h>

enum { LINE_SIZE = 4096, MOST_RACES = 5 };

typedef struct race_reader {
    rtk_finding *finding;
    rtk_buffer sentence;
    uint32_t accesses_left; /* in this report */
    bool wants_line;        /* of the access just named */
    uint32_t race_count;
} race_reader;

/* The word before the module, if that is a line of the game's own. */
static const char *place_in(char *line)
{
    char *module = strstr(line, " (");
    for (char *later = module; later != NULL; later = strstr(later + 1, " (")) {
        module = strstr(later, "+0x") != NULL ? later : module;
    }
    if (module == NULL) {
        return NULL;
    }
    *module = '\0';
    const char *place = strrchr(line, ' ') + 1;
    const char *colon = strchr(place, ':');
    const bool is_games = colon != NULL && isdigit((uint8_t)colon[1]) &&
                          strstr(place, "/include/") == NULL && strstr(place, "sanitizer") == NULL;
    return is_games ? rtk_base_name(place) : NULL;
}

static void read_line(race_reader *reader, char *line)
{
    const char *place = NULL;
    if (strstr(line, "WARNING: ThreadSanitizer:") != NULL) {
        reader->accesses_left = strstr(line, "data race") != NULL ? 2 : 0;
        reader->wants_line = false;
        reader->sentence.size = 0;
    } else if (reader->accesses_left > 0 && strstr(line, " of size ") != NULL) {
        reader->accesses_left = reader->wants_line ? 0 : reader->accesses_left;
        reader->wants_line = reader->accesses_left > 0;
        rtk_put_format(&reader->sentence, "%sa %s", reader->accesses_left == 1 ? " and " : "",
                       strstr(line, "rite of size") != NULL ? "write" : "read");
    } else if (reader->wants_line && strstr(line, "    #") == line &&
               (place = place_in(line)) != NULL) {
        rtk_put_format(&reader->sentence, " at %s", place);
        reader->wants_line = false;
        if (--reader->accesses_left == 0) {
            rtk_finding_warn(reader->finding, "ThreadSanitizer saw a data race between %s",
                             rtk_buffer_string(&reader->sentence));
            reader->race_count++;
        }
    }
}

void rtk_report_races(const char *log_path, rtk_finding *finding)
{
    race_reader reader = {.finding = finding};
    char line[LINE_SIZE];
    rtk_paths files = {0};
    rtk_path folder;
    rtk_error ignored;
    snprintf(folder.text, sizeof folder.text, "%.*s", (int)(rtk_base_name(log_path) - log_path),
             log_path);
    rtk_folder_list(&files, folder.text, &ignored);
    for (size_t i = 0; i < files.count; i++) {
        const char *name = rtk_base_name(files.items[i]);
        FILE *file = strstr(name, rtk_base_name(log_path)) == name
                         ? rtk_file_open(files.items[i], "rb", &ignored)
                         : NULL;
        while (file != NULL && reader.race_count < MOST_RACES && fgets(line, sizeof line, file)) {
            read_line(&reader, line);
        }
        if (file != NULL) {
            fclose(file);
        }
    }
    rtk_paths_free(&files);
    rtk_buffer_free(&reader.sentence);
}
