/* The tables of world.sqlite. The comments are kept in the file, so `.schema` shows them. */
#include "sim/world/schema.h"

const char *const world_meta_keys[META_COUNT] = {"seed",
                                                 "generations",
                                                 "width",
                                                 "height",
                                                 "cell_width_mm",
                                                 "cell_height_mm",
                                                 "river_discharge",
                                                 "west_nanodegrees",
                                                 "north_nanodegrees",
                                                 "step_x_nanodegrees",
                                                 "step_y_nanodegrees"};

const char *const world_schema[] = {
    "CREATE TABLE meta (                -- facts about the whole world\n"
    "  key TEXT PRIMARY KEY,\n"
    "  value NOT NULL)",

    "CREATE TABLE rasters (             -- the land, in strips of rows; not for editing\n"
    "  name TEXT NOT NULL,              -- altitude, flow, discharge or biome\n"
    "  first_row INTEGER NOT NULL,\n"
    "  data BLOB NOT NULL,              -- zstd of byte planes, the least significant first\n"
    "  PRIMARY KEY (name, first_row))",

    "CREATE TABLE biomes (              -- the legend of biomes.png\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  name TEXT NOT NULL,\n"
    "  colour TEXT NOT NULL,            -- #rrggbb\n"
    "  cells INTEGER NOT NULL)          -- as proved",

    "CREATE TABLE cultures (\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  name TEXT NOT NULL,\n"
    "  tongue INTEGER NOT NULL DEFAULT 0) -- 0 to 5: the sound of its names",

    "CREATE TABLE settlements (\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  name TEXT NOT NULL,\n"
    "  x INTEGER NOT NULL,              -- in cells from the top left\n"
    "  y INTEGER NOT NULL,\n"
    "  population INTEGER NOT NULL DEFAULT 0,\n"
    "  kind TEXT NOT NULL DEFAULT 'hamlet', -- hamlet, village or market town\n"
    "  port INTEGER NOT NULL DEFAULT 0, -- 1 if it has a harbour\n"
    "  culture_id INTEGER REFERENCES cultures,\n"
    "  market_id INTEGER REFERENCES settlements, -- where it trades; NULL for the nearest market\n"
    "  founded INTEGER NOT NULL DEFAULT 0) -- in this generation",

    "CREATE TABLE households (\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  settlement_id INTEGER NOT NULL REFERENCES settlements,\n"
    "  culture_id INTEGER REFERENCES cultures,\n"
    "  trade TEXT NOT NULL DEFAULT 'none', -- none for wanderers\n"
    "  x INTEGER,                       -- the cell that it works; NULL for the settlement's\n"
    "  y INTEGER,\n"
    "  surname_seed INTEGER NOT NULL DEFAULT 0)",

    "CREATE TABLE settlers (            -- everyone alive, and the characters added by hand\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  name TEXT NOT NULL,\n"
    "  settlement_id INTEGER NOT NULL REFERENCES settlements,\n"
    "  household_id INTEGER REFERENCES households,\n"
    "  spouse_id INTEGER REFERENCES settlers,\n"
    "  culture_id INTEGER REFERENCES cultures, -- NULL for the settlement's\n"
    "  sex TEXT NOT NULL DEFAULT 'female', -- female or male\n"
    "  age INTEGER NOT NULL DEFAULT 30,\n"
    "  trade TEXT NOT NULL DEFAULT 'none',\n"
    "  designed INTEGER NOT NULL DEFAULT 1) -- 0 for those who were proved",

    "CREATE TRIGGER widow AFTER DELETE ON settlers BEGIN\n"
    "  UPDATE settlers SET spouse_id = NULL WHERE id = old.spouse_id;\n"
    "END",

    "CREATE TABLE routes (              -- they join all settlements\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  from_id INTEGER NOT NULL REFERENCES settlements,\n"
    "  to_id INTEGER NOT NULL REFERENCES settlements,\n"
    "  kind TEXT NOT NULL DEFAULT 'path', -- path, track, road or sea\n"
    "  metres INTEGER,                  -- NULL to have it measured\n"
    "  traffic INTEGER NOT NULL DEFAULT 0, -- journeys a year\n"
    "  steps TEXT)                      -- a digit a cell: 0 east, 1 south-east ... 7 north-east;\n"
    "                                   -- NULL to have a way found",

    "CREATE TABLE crossings (           -- where roads cross rivers and lakes\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  x INTEGER NOT NULL,              -- in cells from the top left\n"
    "  y INTEGER NOT NULL,\n"
    "  kind TEXT NOT NULL,              -- ford, ferry or bridge\n"
    "  water_width_cm INTEGER NOT NULL DEFAULT 0,\n"
    "  traffic INTEGER NOT NULL DEFAULT 0,\n"
    "  material TEXT,                   -- of a bridge: timber, stone or brick\n"
    "  arches INTEGER,                  -- a bridge is a ramp, this many arches, and a ramp\n"
    "  arch_span_cm INTEGER,\n"
    "  ramp_length_cm INTEGER,\n"
    "  deck_height_cm INTEGER)",

    "CREATE TABLE buildings (           -- designed by hand; nothing procedural appears on them\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  name TEXT NOT NULL,\n"
    "  kind TEXT NOT NULL DEFAULT 'house',\n"
    "  x INTEGER NOT NULL,              -- the north-west corner, in metres from the top left\n"
    "  y INTEGER NOT NULL,\n"
    "  width INTEGER NOT NULL,          -- metres to the east\n"
    "  depth INTEGER NOT NULL)          -- metres to the south",

    "CREATE TABLE quests (\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  name TEXT NOT NULL UNIQUE,\n"
    "  description TEXT NOT NULL DEFAULT '')",

    "CREATE TABLE quest_tags (          -- the quest needs the settler, who is a plot character\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  quest_id INTEGER NOT NULL REFERENCES quests,\n"
    "  settler_id INTEGER NOT NULL REFERENCES settlers,\n"
    "  UNIQUE (quest_id, settler_id))",

    NULL,
};

bool world_open_database(const char *path, int flags, sqlite3 **database)
{
    enum { LONGEST_VALUE = 64 << 20, LOCK_WAIT_MS = 2000 };
    /* SQLite would take a path that starts with "file:" for a URI. */
    char *plain = sqlite3_mprintf("%s%s", path[0] == '/' ? "" : "./", path);
    *database = NULL;
    const bool opened =
        plain != NULL &&
        sqlite3_open_v2(plain, database, flags | SQLITE_OPEN_NOMUTEX, NULL) == SQLITE_OK;
    sqlite3_free(plain);
    if (opened) {
        sqlite3_db_config(*database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
        sqlite3_db_config(*database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
        sqlite3_db_config(*database, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
        sqlite3_limit(*database, SQLITE_LIMIT_LENGTH, LONGEST_VALUE);
        sqlite3_busy_timeout(*database, LOCK_WAIT_MS);
    }
    return opened;
}
