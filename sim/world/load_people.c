/* Loads and checks households, settlers, quests and their tags. */
#include "sim/world/rows.h"

#include <inttypes.h>

enum { MOST_PEOPLE = 8000000, MOST_QUESTS = 10000, MOST_TAGS = 100000, GREATEST_AGE = 150 };

static uint32_t read_culture(row_reader *rows, uint32_t settlement)
{
    const world *w = rows->w;
    if (row_skip_null(rows)) {
        return w->settlements[settlement].culture;
    }
    return row_reference(rows, ID_LIST("culture", w->cultures, w->culture_count));
}

void load_households(row_reader *rows)
{
    world *w = rows->w;
    w->households =
        rows_start(rows, "households", "settlement_id, culture_id, trade, x, y, surname_seed",
                   sizeof *w->households, MOST_PEOPLE);
    while (rows_next(rows)) {
        world_household *household = &w->households[w->household_count++];
        household->id = rows->id;
        household->settlement =
            row_reference(rows, ID_LIST("settlement", w->settlements, w->settlement_count));
        household->culture = read_culture(rows, household->settlement);
        household->trade = row_word(rows, world_trade_names, TRADE_COUNT);
        world_settlement *place = &w->settlements[household->settlement];
        const uint32_t x = row_skip_null(rows) ? place->x : row_number(rows, 0, w->land.width - 1);
        const uint32_t y = row_skip_null(rows) ? place->y : row_number(rows, 0, w->land.height - 1);
        household->holding = y * w->land.width + x;
        household->surname = row_number(rows, 0, UINT32_MAX);
        place->households[household->trade]++;
        if (w->land.biome[household->holding] == BIOME_SEA) {
            row_fault(rows, "its land lies in the sea, at cell (%" PRIu32 ", %" PRIu32 ")", x, y);
        }
    }
}

/* Turns each `spouse` from an id, or zero, into an index. It is enough for one of a couple to name
 * the other. */
static void resolve_spouses(row_reader *rows)
{
    world *w = rows->w;
    for (uint32_t index = 0; !rows->failed && index < w->person_count; index++) {
        world_person *person = &w->people[index];
        const uint32_t id = person->spouse;
        person->spouse =
            id == 0 ? WORLD_NONE : id_list_find(ID_LIST("person", w->people, w->person_count), id);
        if (id != 0 && (person->spouse == WORLD_NONE || person->spouse == index)) {
            rows->id = person->id;
            row_fault(rows, "spouse_id is '%" PRIu32 "', %s", id,
                      id == person->id ? "their own id" : "an unknown person");
        }
    }
    for (uint32_t index = 0; !rows->failed && index < w->person_count; index++) {
        if (w->people[index].spouse == WORLD_NONE) {
            continue;
        }
        world_person *spouse = &w->people[w->people[index].spouse];
        if (spouse->spouse != WORLD_NONE && spouse->spouse != index) {
            rows->id = w->people[index].id;
            row_fault(rows, "spouse_id is '%" PRIu32 "', who is married to another", spouse->id);
        }
        spouse->spouse = index;
    }
}

void load_settlers(row_reader *rows)
{
    world *w = rows->w;
    w->people = rows_start(
        rows, "settlers",
        "name, settlement_id, household_id, spouse_id, culture_id, sex, age, trade, designed",
        sizeof *w->people, MOST_PEOPLE);
    while (rows_next(rows)) {
        world_person *person = &w->people[w->person_count++];
        person->id = rows->id;
        person->name = row_text(rows, 1, WORLD_NAME_SIZE);
        person->settlement =
            row_reference(rows, ID_LIST("settlement", w->settlements, w->settlement_count));
        person->household =
            row_skip_null(rows)
                ? WORLD_NONE
                : row_reference(rows, ID_LIST("household", w->households, w->household_count));
        person->spouse = row_skip_null(rows) ? 0 : row_number(rows, 1, INT32_MAX);
        person->culture = read_culture(rows, person->settlement);
        person->sex = row_word(rows, world_sex_names, SEX_COUNT);
        person->age = (uint8_t)row_number(rows, 0, GREATEST_AGE);
        person->trade = row_word(rows, world_trade_names, TRADE_COUNT);
        person->designed = (uint8_t)row_number(rows, 0, 1);
        /* Whoever was moved to another settlement has left home. */
        if (person->household != WORLD_NONE &&
            w->households[person->household].settlement != person->settlement) {
            person->household = WORLD_NONE;
        }
    }
    resolve_spouses(rows);
}

void load_quests(row_reader *rows)
{
    world *w = rows->w;
    w->quests = rows_start(rows, "quests", "name, description", sizeof *w->quests, MOST_QUESTS);
    while (rows_next(rows)) {
        world_quest *quest = &w->quests[w->quest_count++];
        quest->id = rows->id;
        quest->name = row_text(rows, 1, WORLD_NAME_SIZE);
        quest->description = row_text(rows, 0, WORLD_TEXT_SIZE);
    }
    w->tags = rows_start(rows, "quest_tags", "quest_id, settler_id", sizeof *w->tags, MOST_TAGS);
    while (rows_next(rows)) {
        world_tag *tag = &w->tags[w->tag_count++];
        tag->quest = row_reference(rows, ID_LIST("quest", w->quests, w->quest_count));
        tag->person = row_reference(rows, ID_LIST("person", w->people, w->person_count));
    }
}
