#include "sim/report/sentences.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "sim/traders/news.h"

enum { SENTENCE_SIZE = 768, DATE_WIDTH = 20, VAGUE_RETELLINGS = 2 };

/* How an event of one kind brings on one of another. NEWS_COUNT stands for any cause. */
static const struct {
    traders_news effect;
    traders_news cause;
    const char *motive;
} motives[] = {
    {NEWS_SCANDAL, NEWS_JILTING, "An old love"},
    {NEWS_SCANDAL, NEWS_SCANDAL, "Out of spite"},
    {NEWS_SCANDAL, NEWS_DEPARTURE, "Out of loneliness"},
    {NEWS_SCANDAL, NEWS_WAR, "With her husband away in the army"},
    {NEWS_MURDER, NEWS_SCANDAL, "A betrayed spouse's revenge"},
    {NEWS_MURDER, NEWS_ROBBERY, "A robbery that went wrong"},
    {NEWS_MURDER, NEWS_COUNT, "For the feud between their families"},
    {NEWS_WAR, NEWS_FAMINE, "To take their grain"},
    {NEWS_WAR, NEWS_VICTORY, "To avenge a defeat"},
    {NEWS_WAR, NEWS_FLIGHT, "For sheltering a murderer"},
    {NEWS_WAR, NEWS_COUNT, "For letting robbers keep the road"},
    {NEWS_VICTORY, NEWS_WAR, "How it began"},
    {NEWS_SACK, NEWS_WAR, "In the war"},
    {NEWS_LOVE_MATCH, NEWS_JILTING, "An old love"},
    {NEWS_LOVE_MATCH, NEWS_DIVORCE, "Free at last"},
    {NEWS_FEUD, NEWS_SCANDAL, "For a betrayed spouse's honour"},
    {NEWS_FEUD, NEWS_MURDER, "For a killer who went unpunished"},
    {NEWS_TRUCE, NEWS_COUNT, "The end of their feud"},
    {NEWS_FOUNDING, NEWS_COUNT, "For want of land"},
    {NEWS_OUTLAWS, NEWS_COUNT, "In desperate times"},
};

static const char *motive_for(uint8_t effect, uint8_t cause, const char *otherwise)
{
    for (size_t i = 0; i < RETICK_COUNT(motives); i++) {
        if (motives[i].effect == effect &&
            (motives[i].cause == cause || motives[i].cause == NEWS_COUNT)) {
            return motives[i].motive;
        }
    }
    return otherwise;
}

static void write_line(page *out, const char *margin, const char *sentence)
{
    char line[DATE_WIDTH + 3 * SENTENCE_SIZE];
    snprintf(line, sizeof line, "%-*s %s\n", DATE_WIDTH, margin, sentence);
    sim_write_bytes(&out->text, line, strlen(line));
}

static int32_t year_of(int32_t day)
{
    return day / TRADERS_YEAR_DAYS + 1;
}

void sentences_dated(page *out, int32_t day, const char *format, ...)
{
    static const char *const months[TRADERS_YEAR_MONTHS] = {
        "January", "February", "March",     "April",   "May",      "June",
        "July",    "August",   "September", "October", "November", "December"};
    char date[2 * DATE_WIDTH];
    snprintf(date, sizeof date, "Year %" PRId32 ", %s", year_of(day),
             months[day % TRADERS_YEAR_DAYS / TRADERS_MONTH_DAYS]);
    char sentence[2 * SENTENCE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    write_line(out, date, sentence);
    out->last_event = 0;
}

void sentences_event(page *out, const traders_game *game, const annals *book,
                     const annals_entry *entry)
{
    char told[SENTENCE_SIZE];
    const traders_tale *cause = &annals_find(book, entry->cause)->tale;
    const bool follows =
        entry->cause != 0 && entry->cause == out->last_event && cause->day == entry->tale.day;
    traders_narrate_tale(game, &entry->tale, told, sizeof told);
    sentences_dated(out, entry->tale.day, "%s%s. [%" PRIu32 "]", told,
                    follows ? ", as a result" : "", entry->tale.event);
    out->last_event = entry->tale.event;
    if (cause->event == 0 || follows) {
        return;
    }
    traders_narrate_tale(game, cause, told, sizeof told);
    char sentence[2 * SENTENCE_SIZE];
    snprintf(sentence, sizeof sentence, "  %s: %s, in year %" PRId32 ". [%" PRIu32 "]",
             motive_for(entry->tale.kind, cause->kind, "The cause"), told, year_of(cause->day),
             cause->event);
    write_line(out, "", sentence);
}

void sentences_gossip(page *out, const traders_game *game, const traders_tale *tale,
                      const traders_tale *cause)
{
    char told[SENTENCE_SIZE];
    traders_describe_tale(game, tale, told, sizeof told);
    if (tale->retellings == 0) {
        sentences_dated(out, tale->heard, "\"%s.\"", told);
    } else if (tale->retellings < VAGUE_RETELLINGS) {
        sentences_dated(out, tale->heard, "\"%s.\" (at second hand)", told);
    } else {
        sentences_dated(out, tale->heard, "\"%s.\" (after %d retellings)", told, tale->retellings);
    }
    if (cause != NULL && tale->retellings < VAGUE_RETELLINGS) {
        traders_describe_tale(game, cause, told, sizeof told);
        char sentence[2 * SENTENCE_SIZE];
        snprintf(sentence, sizeof sentence, "  %s, they say. You had heard: \"%s.\"",
                 motive_for(tale->kind, cause->kind, "No wonder"), told);
        write_line(out, "", sentence);
    }
}
