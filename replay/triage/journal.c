#include "replay/triage/journal.h"

#include "support/text/escape.h"

#include <errno.h>
#include <inttypes.h>

enum { KEY_SIZE = 17 };

static const char line_start[] = "{\"triage\":";

/* A line that was cut short, or that is of another release, is passed over. */
static void read_line(rtk_journal *journal, rtk_buffer *line)
{
    json_t *entry = json_loadb((const char *)line->data, line->size, 0, NULL);
    const char *key = json_string_value(json_object_get(entry, "key"));
    const char *release = json_string_value(json_object_get(entry, "triage"));
    if (key != NULL && release != NULL && strcmp(release, RETICK_VERSION) == 0) {
        json_object_set(journal->entries, key, entry);
    }
    json_decref(entry);
    line->size = 0;
}

static bool read_entries(rtk_journal *journal, FILE *file, rtk_error *error)
{
    rtk_buffer line = {0};
    bool is_ours = true;
    size_t position = 0;
    for (int byte = 0; is_ours && (byte = getc(file)) != EOF; position++) {
        is_ours = position >= strlen(line_start) || byte == line_start[position];
        if (byte == '\n') {
            read_line(journal, &line);
        } else {
            rtk_put_u8(&line, (uint8_t)byte);
        }
    }
    const bool is_cut = line.size > 0;
    rtk_buffer_free(&line);
    if (is_ours && is_cut) {
        putc('\n', file);
    }
    return is_ours || RTK_FAIL(error, RETICK_ERROR_MISUSE,
                               "%s is not a journal of triage; name another file with --journal",
                               journal->path);
}

bool rtk_journal_open(rtk_journal *journal, const char *path, rtk_error *error)
{
    *journal = (rtk_journal){path, json_object(), rtk_file_open(path, "a+b", error)};
    if (journal->file == NULL) {
        return false;
    }
    rewind(journal->file);
    return read_entries(journal, journal->file, error);
}

void rtk_journal_close(rtk_journal *journal)
{
    json_decref(journal->entries);
    if (journal->file != NULL) {
        fclose(journal->file);
    }
}

bool rtk_journal_find(const rtk_journal *journal, uint64_t key, rtk_diagnosis *diagnosis)
{
    char name[KEY_SIZE];
    snprintf(name, sizeof name, "%016" PRIx64, key);
    const json_t *entry = json_object_get(journal->entries, name);
    const json_t *texts = json_object_get(entry, "texts");
    if (!json_is_string(json_array_get(texts, RTK_DIAGNOSIS_IDENTITY)) ||
        !json_is_string(json_array_get(texts, RTK_DIAGNOSIS_SENTENCE))) {
        return false;
    }
    for (size_t i = 0; i < RTK_DIAGNOSIS_TEXTS; i++) {
        diagnosis->texts[i] =
            rtk_finding_copy(&diagnosis->store, json_string_value(json_array_get(texts, i)));
    }
    diagnosis->facts = (uint32_t)json_integer_value(json_object_get(entry, "facts"));
    diagnosis->is_trouble = json_is_true(json_object_get(entry, "trouble"));
    diagnosis->can_deepen = json_is_true(json_object_get(entry, "can_deepen"));
    return true;
}

bool rtk_journal_add(rtk_journal *journal, uint64_t key, const rtk_diagnosis *diagnosis,
                     rtk_error *error)
{
    char name[KEY_SIZE];
    snprintf(name, sizeof name, "%016" PRIx64, key);
    json_t *entry = json_object();
    json_t *texts = json_array();
    for (size_t i = 0; i < RTK_DIAGNOSIS_TEXTS; i++) {
        rtk_json_add(texts, rtk_json_text(diagnosis->texts[i]));
    }
    rtk_json_set(entry, "triage", rtk_json_text(RETICK_VERSION));
    rtk_json_set(entry, "key", rtk_json_text(name));
    rtk_json_set(entry, "texts", texts);
    rtk_json_set(entry, "facts", rtk_json_unsigned(diagnosis->facts));
    rtk_json_set(entry, "trouble", json_boolean(diagnosis->is_trouble));
    rtk_json_set(entry, "can_deepen", json_boolean(diagnosis->can_deepen));
    rtk_buffer line = {0};
    rtk_put_json(&line, entry, 0);
    rtk_put_u8(&line, '\n');
    const bool is_written = !line.failed && fwrite(line.data, line.size, 1, journal->file) == 1 &&
                            fflush(journal->file) == 0;
    rtk_buffer_free(&line);
    return is_written ||
           RTK_FAIL(error, RETICK_ERROR_IO, "%s: cannot write: %s", journal->path, strerror(errno));
}
