/* retick-world knead. An addition is inserted, the whole world is loaded and so checked, and only
 * then is it committed; so a command and an edit by hand obey the same rules. */
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "sim/world/command.h"
#include "sim/world/folder.h"
#include "sim/world/load.h"
#include "sim/world/text.h"

enum { AT, SIZE, KIND, SETTLEMENT, AGE, SEX, TRADE, DESCRIPTION, PICTURE, JSON };

static const sim_flag options[] = {
    [AT] = {"--at", "X,Y", "a building's north-west corner, in metres from the top left"},
    [SIZE] = {"--size", "WIDTHxDEPTH", "its metres to the east and to the south"},
    [KIND] = {"--kind", "TEXT", "what it is; default house"},
    [SETTLEMENT] = {"--settlement", "NAME|ID", "where a character lives"},
    [AGE] = {"--age", "YEARS", "default 30"},
    [SEX] = {"--sex", "female|male", "default female"},
    [TRADE] = {"--trade", "TRADE", "farmer, smith, merchant, laird and so on; default none"},
    [DESCRIPTION] = {"--description", "TEXT", "of a quest"},
    [PICTURE] = {"--picture", "PIXELS", "the longer side of map.png, when it is redrawn"},
    [JSON] = {"--json", NULL, "print the result as JSON"},
    {NULL, NULL, NULL}};

/* Runs a statement, formatted as by sqlite3_mprintf. */
static bool execute(sqlite3 *database, sim_error *error, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *sql = sqlite3_vmprintf(format, values);
    va_end(values);
    const bool done = sql != NULL && sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK;
    sqlite3_free(sql);
    return done || sim_fail(error, WORLD_DATABASE_NAME ": %s", sqlite3_errmsg(database));
}

/* Finds the one row that has `key` as its id or its name. A designed character goes before the
 * settlers who happen to share the name. */
static bool find_row(sqlite3 *database, const char *table, const char *noun, const char *key,
                     int64_t *id, sim_error *error)
{
    const bool by_id = key[0] != '\0' && strspn(key, "0123456789") == strlen(key);
    char *sql = sqlite3_mprintf(
        "SELECT min(id), max(id), count(*), %s AS rank FROM %s WHERE %s = %Q "
        "GROUP BY rank ORDER BY rank DESC",
        strcmp(table, "settlers") == 0 ? "designed" : "NULL", table, by_id ? "id" : "name", key);
    sqlite3_stmt *query = NULL;
    const int status =
        sql != NULL && sqlite3_prepare_v2(database, sql, -1, &query, NULL) == SQLITE_OK
            ? sqlite3_step(query)
            : SQLITE_ERROR;
    bool found = false;
    if (status == SQLITE_DONE) {
        sim_error_set(error, "unknown %s: no row of %s has the %s '%s'", noun, table,
                      by_id ? "id" : "name", key);
    } else if (status != SQLITE_ROW) {
        sim_error_set(error, WORLD_DATABASE_NAME ": %s", sqlite3_errmsg(database));
    } else if (sqlite3_column_int64(query, 2) > 1) {
        sim_error_set(error, "%lld rows of %s are named '%s', among them %lld and %lld; give an id",
                      sqlite3_column_int64(query, 2), table, key, sqlite3_column_int64(query, 0),
                      sqlite3_column_int64(query, 1));
    } else {
        *id = sqlite3_column_int64(query, 0);
        found = true;
    }
    sqlite3_finalize(query);
    sqlite3_free(sql);
    return found;
}

static const char *value_or(const sim_arguments *arguments, size_t option, const char *usual)
{
    return arguments->values[option] != NULL ? arguments->values[option] : usual;
}

static bool add_building(sqlite3 *database, const sim_arguments *arguments, sim_error *error)
{
    uint32_t at[2];
    uint32_t size[2];
    if (arguments->values[AT] == NULL || arguments->values[SIZE] == NULL) {
        return sim_fail(error, "a building needs --at X,Y and --size WIDTHxDEPTH, in metres");
    }
    return world_option_pair(arguments, AT, at, error) &&
           world_option_pair(arguments, SIZE, size, error) &&
           execute(database, error,
                   "INSERT INTO buildings (name, kind, x, y, width, depth) VALUES (%Q, %Q, %u, %u, "
                   "%u, %u)",
                   arguments->operands[2], value_or(arguments, KIND, "house"), at[0], at[1],
                   size[0], size[1]);
}

static bool add_character(sqlite3 *database, const sim_arguments *arguments, sim_error *error)
{
    int64_t settlement = 0;
    if (arguments->values[SETTLEMENT] == NULL) {
        return sim_fail(error, "a character needs --settlement, the name or id of where they live");
    }
    return find_row(database, "settlements", "settlement", arguments->values[SETTLEMENT],
                    &settlement, error) &&
           execute(database, error,
                   "UPDATE settlements SET population = population + 1 WHERE id = %lld;"
                   "INSERT INTO settlers (name, settlement_id, sex, age, trade, designed) VALUES "
                   "(%Q, %lld, lower(%Q), %Q, lower(%Q), 1)",
                   (sqlite3_int64)settlement, arguments->operands[2], (sqlite3_int64)settlement,
                   value_or(arguments, SEX, "female"), value_or(arguments, AGE, "30"),
                   value_or(arguments, TRADE, "none"));
}

static bool add_quest(sqlite3 *database, const sim_arguments *arguments, sim_error *error)
{
    if (execute(database, error, "INSERT INTO quests (name, description) VALUES (%Q, %Q)",
                arguments->operands[2], value_or(arguments, DESCRIPTION, ""))) {
        return true;
    }
    return sqlite3_errcode(database) == SQLITE_CONSTRAINT &&
           sim_fail(error, "there is already a quest named '%s'", arguments->operands[2]);
}

static bool add_tag(sqlite3 *database, const sim_arguments *arguments, sim_error *error)
{
    const char *quest_key = arguments->operands[3];
    int64_t person = 0;
    int64_t quest = 0;
    if (!find_row(database, "settlers", "person", arguments->operands[2], &person, error)) {
        return false;
    }
    if (strspn(quest_key, "0123456789") != strlen(quest_key) &&
        !execute(database, error, "INSERT OR IGNORE INTO quests (name) VALUES (%Q)", quest_key)) {
        return false;
    }
    return find_row(database, "quests", "quest", quest_key, &quest, error) &&
           execute(database, error,
                   "INSERT OR REPLACE INTO quest_tags (quest_id, settler_id) VALUES (%lld, %lld)",
                   (sqlite3_int64)quest, (sqlite3_int64)person);
}

typedef struct addition {
    const char *word;
    const char *table;
    const char *operands;
    size_t operand_count;
    uint32_t options; /* a bit for each that it takes */
    bool (*add)(sqlite3 *database, const sim_arguments *arguments, sim_error *error);
} addition;

static const addition additions[] = {
    {"building", "buildings", "NAME", 3, 1 << AT | 1 << SIZE | 1 << KIND, add_building},
    {"character", "settlers", "NAME", 3, 1 << SETTLEMENT | 1 << AGE | 1 << SEX | 1 << TRADE,
     add_character},
    {"quest", "quests", "NAME", 3, 1 << DESCRIPTION, add_quest},
    {"tag", "quest_tags", "PERSON QUEST", 4, 0, add_tag},
};

/* `*chosen` is null if nothing is to be added. */
static bool choose_addition(const sim_arguments *arguments, const addition **chosen,
                            sim_error *error)
{
    *chosen = NULL;
    for (size_t index = 0;
         arguments->operand_count > 1 && index < sizeof additions / sizeof *additions; index++) {
        *chosen = strcmp(arguments->operands[1], additions[index].word) == 0 ? &additions[index]
                                                                             : *chosen;
    }
    if (arguments->operand_count > 1 && *chosen == NULL) {
        return sim_fail(error, "knead adds a building, a character, a quest or a tag, not '%s'",
                        arguments->operands[1]);
    }
    if (*chosen != NULL && arguments->operand_count != (*chosen)->operand_count) {
        return sim_fail(error, "usage: retick-world knead DIR %s %s; quote a name that has spaces",
                        (*chosen)->word, (*chosen)->operands);
    }
    const uint32_t taken = *chosen != NULL ? (*chosen)->options : 1 << PICTURE;
    for (size_t option = 0; option < JSON; option++) {
        if (arguments->values[option] != NULL && (taken >> option & 1) == 0) {
            return sim_fail(error, "%s does not go with this; see 'retick-world knead --help'",
                            options[option].name);
        }
    }
    return true;
}

static bool add(sqlite3 *database, const addition *what, const sim_arguments *arguments,
                sim_error *error)
{
    world w;
    if (!what->add(database, arguments, error)) {
        return false;
    }
    const int64_t id = sqlite3_last_insert_rowid(database);
    if (!world_load_from(&w, database, arguments->operands[0], true, error)) {
        return sim_fail(error, "%s; nothing was added", error->message);
    }
    world_free(&w);
    if (!execute(database, error, "COMMIT")) {
        return false;
    }
    printf(arguments->values[JSON] != NULL ? "{\"table\": \"%s\", \"id\": %" PRId64 "}\n"
                                           : "added %s row %" PRId64 "\n",
           what->table, id);
    return true;
}

static bool check_and_redraw(sqlite3 *database, const sim_arguments *arguments, sim_error *error)
{
    folder_options folder = {.path = arguments->operands[0]};
    world w;
    if (!world_option_whole(arguments, PICTURE, MAP_FEWEST_PIXELS, MAP_MOST_PIXELS,
                            &folder.map_pixels, error) ||
        !world_load_from(&w, database, folder.path, true, error)) {
        return false;
    }
    uint32_t characters = 0;
    for (uint32_t index = 0; index < w.person_count; index++) {
        characters += w.people[index].designed;
    }
    folder.pool = sim_pool_open(0);
    const bool drawn = folder_redraw(&folder, &w, error);
    if (drawn) {
        printf(arguments->values[JSON] != NULL
                   ? "{\"buildings\": %" PRIu32 ", \"characters\": %" PRIu32
                     ", \"quests\": %" PRIu32 ", \"tags\": %" PRIu32 "}\n"
                   : "every edit makes sense, and map.png shows them; buildings: %" PRIu32
                     ", characters: %" PRIu32 ", quests: %" PRIu32 ", tags: %" PRIu32 "\n",
               w.building_count, characters, w.quest_count, w.tag_count);
    }
    sim_pool_close(folder.pool);
    world_free(&w);
    return drawn;
}

static bool run(const sim_arguments *arguments, sim_error *error)
{
    const addition *what = NULL;
    sqlite3 *database = NULL;
    const bool done = choose_addition(arguments, &what, error) &&
                      world_open_folder(arguments->operands[0], what != NULL, &database, error) &&
                      (what != NULL ? add(database, what, arguments, error)
                                    : check_and_redraw(database, arguments, error));
    /* Closing rolls back whatever was not committed. */
    sqlite3_close(database);
    return done;
}

const world_command world_knead_command = {
    .name = "knead",
    .usage = "DIR\n"
             "DIR building NAME --at X,Y --size WIDTHxDEPTH [--kind TEXT]\n"
             "DIR character NAME --settlement NAME|ID [--age YEARS] [--sex SEX] [--trade TRADE]\n"
             "DIR quest NAME [--description TEXT]\n"
             "DIR tag PERSON QUEST",
    .about = "Add buildings, characters and quests to a proved world.\n"
             "A tag says that a quest needs a person; each is a name or an id, and a new name "
             "makes a quest.\n"
             "With nothing to add, check the edits made to world.sqlite and biomes.png, and redraw "
             "the map.",
    .options = options,
    .fewest_operands = 1,
    .most_operands = 4,
    .run = run,
};
