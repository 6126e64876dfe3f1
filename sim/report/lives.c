#include "sim/report/lives.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/traders/news.h"

enum { NAME_SIZE = 2 * BAKED_MAX_TEXT + 2 };

static bool is_wanted(const lives *watch, const traders_game *game, const traders_person *person)
{
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%" PRIu32, person->id);
    if (strcmp(name, watch->name) == 0) {
        return true;
    }
    traders_describe_name(game, person->name, name, sizeof name);
    return strcmp(name, watch->name) == 0;
}

static uint32_t spouse_id_of(const traders_game *game, const traders_person *person)
{
    return person->spouse == BAKED_NONE ? 0 : game->people[person->spouse].id;
}

static void begin_life(lives *watch, const traders_game *game, uint32_t row, bool telling)
{
    life *grown = realloc(watch->found, (watch->count + 1) * sizeof *grown);
    if (grown == NULL) {
        watch->out_of_memory = true;
        return;
    }
    watch->found = grown;
    const traders_person *person = &game->people[row];
    life *own = &grown[watch->count++];
    *own = (life){.row = row, .last_seen = *person, .spouse_id = spouse_id_of(game, person)};
    const char *home = traders_place_name(game, person->home);
    if (telling && game->chronicle.day > 0) {
        sentences_dated(&own->story, game->chronicle.day - 1, "Was born at %s.", home);
    } else if (telling) {
        sentences_dated(&own->story, 0, "Lived at %s, aged %d.", home,
                        person->months / TRADERS_YEAR_MONTHS);
    }
}

static void tell_changes(life *own, const traders_game *game)
{
    const traders_person *before = &own->last_seen;
    const traders_person *now = &game->people[own->row];
    const int32_t day = game->chronicle.day - 1;
    char name[NAME_SIZE];
    if (!now->alive || now->id != before->id) {
        sentences_dated(&own->story, day, "Died, aged %d.", before->months / TRADERS_YEAR_MONTHS);
        return;
    }
    if (own->spouse_id != 0 && spouse_id_of(game, now) != own->spouse_id) {
        const traders_person *spouse = &game->people[before->spouse];
        if (!spouse->alive || spouse->id != own->spouse_id) {
            sentences_dated(&own->story, day, "Was widowed.");
        }
    }
    if (now->spouse != BAKED_NONE && spouse_id_of(game, now) != own->spouse_id) {
        traders_describe_name(game, game->people[now->spouse].name, name, sizeof name);
        sentences_dated(&own->story, day, "Married %s.", name);
    }
    if (now->home != before->home) {
        sentences_dated(&own->story, day, "Moved to %s.", traders_place_name(game, now->home));
    }
}

void lives_look(lives *watch, const traders_game *game, bool telling)
{
    for (life *own = watch->found; own != watch->found + watch->count; own++) {
        const traders_person *now = &game->people[own->row];
        if (!own->last_seen.alive) {
            continue;
        }
        if (telling) {
            tell_changes(own, game);
        }
        if (now->id == own->last_seen.id) {
            own->last_seen = *now;
            own->spouse_id = spouse_id_of(game, now);
        } else {
            own->last_seen.alive = 0;
        }
    }
    if (game->chronicle.last_person == watch->last_id) {
        return;
    }
    for (uint32_t row = 0; row < game->person_count; row++) {
        if (game->people[row].id > watch->last_id && is_wanted(watch, game, &game->people[row])) {
            begin_life(watch, game, row, telling);
        }
    }
    watch->last_id = game->chronicle.last_person;
}

life *lives_find(const lives *watch, uint32_t id)
{
    for (uint32_t i = 0; i < watch->count; i++) {
        if (watch->found[i].last_seen.id == id) {
            return &watch->found[i];
        }
    }
    return NULL;
}

void lives_free(lives *watch)
{
    for (uint32_t i = 0; i < watch->count; i++) {
        sim_writer_free(&watch->found[i].story.text);
    }
    free(watch->found);
}
