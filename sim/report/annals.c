#include "sim/report/annals.h"

#include <stdlib.h>

static bool make_room(annals *book, uint32_t count)
{
    if (count <= book->capacity) {
        return true;
    }
    annals_entry *grown = count < UINT32_MAX / 2 / sizeof *grown
                              ? realloc(book->entries, 2 * (size_t)count * sizeof *grown)
                              : NULL;
    if (grown != NULL) {
        book->entries = grown;
        book->capacity = 2 * count;
    }
    return grown != NULL;
}

void annals_put(annals *book, uint32_t number, const annals_entry *entry)
{
    if (!make_room(book, number)) {
        book->out_of_memory = true;
        return;
    }
    while (book->count < number) {
        book->entries[book->count++] = (annals_entry){0};
    }
    book->entries[number - 1] = *entry;
}

static void see(void *user, const traders_event *event, const traders_tale *tale)
{
    const annals_entry entry = {.tale = *tale,
                                .cause = event->cause,
                                .actor_id = event->actor != NULL ? event->actor->id : 0,
                                .other_id = event->other != NULL ? event->other->id : 0,
                                .echo = event->echo};
    annals_put(user, tale->event, &entry);
}

void annals_attach(annals *book, traders_game *game)
{
    game->witness = (traders_witness){see, book};
}

void annals_free(annals *book)
{
    free(book->entries);
    *book = (annals){0};
}

const annals_entry *annals_find(const annals *book, uint32_t number)
{
    static const annals_entry nothing;
    return number - 1 < book->count ? &book->entries[number - 1] : &nothing;
}
