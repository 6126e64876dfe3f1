/* Chocolate Doom without a screen or sound: `game WAD DEMO` plays the start of one of the WAD's
 * demos, whose commands are the log's inputs. The state is what a player could see: the things,
 * the sectors and the status bar. It leaves out the random generator, timers and targets. */
#include "doomstat.h"
#include "g_game.h"
#include "hu_stuff.h"
#include "i_sound.h"
#include "m_argv.h"
#include "p_local.h"
#include "p_setup.h"
#include "r_data.h"
#include "s_sound.h"
#include "st_stuff.h"
#include "w_wad.h"
#include "z_zone.h"

#include <retick.h>
#include <stdlib.h>

enum { FRAMES = 500, DEMO_HEADER_BYTES = 13, COMMAND_BYTES = 4, DEMO_END = 0x80, VOLUME = 64 };

typedef struct tables {
    retick_table things;
    retick_table sectors;
    retick_table player;
} tables;

static const retick_field thing_fields[] = {
    RETICK_FIELD(mobj_t, type, RETICK_I32, 0),   RETICK_FIELD(mobj_t, x, RETICK_FIX16, 0),
    RETICK_FIELD(mobj_t, y, RETICK_FIX16, 0),    RETICK_FIELD(mobj_t, z, RETICK_FIX16, 0),
    RETICK_FIELD(mobj_t, angle, RETICK_U32, 0),  RETICK_FIELD(mobj_t, momx, RETICK_FIX16, 0),
    RETICK_FIELD(mobj_t, momy, RETICK_FIX16, 0), RETICK_FIELD(mobj_t, momz, RETICK_FIX16, 0),
    RETICK_FIELD(mobj_t, sprite, RETICK_I32, 0), RETICK_FIELD(mobj_t, frame, RETICK_I32, 0),
    RETICK_FIELD(mobj_t, health, RETICK_I32, 0),
};

static const retick_field sector_fields[] = {
    RETICK_FIELD(sector_t, floorheight, RETICK_FIX16, 0),
    RETICK_FIELD(sector_t, ceilingheight, RETICK_FIX16, 0),
    RETICK_FIELD(sector_t, lightlevel, RETICK_I16, 0),
};

static const retick_field player_fields[] = {
    RETICK_FIELD(player_t, viewz, RETICK_FIX16, 0),
    RETICK_FIELD(player_t, health, RETICK_I32, 0),
    RETICK_FIELD(player_t, armorpoints, RETICK_I32, 0),
    RETICK_FIELD(player_t, readyweapon, RETICK_I32, 0),
    RETICK_FIELD_ARRAY(player_t, ammo, RETICK_I32, 0),
};

static const retick_field command_fields[] = {
    RETICK_FIELD(ticcmd_t, forwardmove, RETICK_I8, 0),
    RETICK_FIELD(ticcmd_t, sidemove, RETICK_I8, 0),
    RETICK_FIELD(ticcmd_t, angleturn, RETICK_I16, 0),
    RETICK_FIELD(ticcmd_t, buttons, RETICK_U8, 0),
};

static void capture(retick_recorder *recorder, void *user)
{
    const tables *state = user;
    for (thinker_t *at = thinkercap.next; at != &thinkercap; at = at->next) {
        if (at->function.acp1 == (actionf_p1)P_MobjThinker) {
            retick_rows(recorder, state->things, at, 1, sizeof(mobj_t));
        }
    }
    retick_rows(recorder, state->sectors, sectors, (size_t)numsectors, sizeof *sectors);
    retick_rows(recorder, state->player, players, 1, sizeof *players);
}

/* Returns the demo's first command. Its header holds a version, the skill, episode and map. */
static const byte *start_level(const char *wad, const char *demo_name)
{
    Z_Init();
    if (W_AddFile(wad) == NULL) {
        exit(EXIT_FAILURE);
    }
    W_GenerateHashTable();
    const boolean has_episodes = W_CheckNumForName("E1M1") >= 0;
    gamemode = has_episodes ? retail : commercial;
    gamemission = has_episodes ? doom : doom2;
    gameversion = has_episodes ? exe_ultimate : exe_doom_1_9;
    R_InitData();
    P_Init();
    S_Init(VOLUME, VOLUME);
    HU_Init();
    ST_Init();
    const byte *demo = W_CacheLumpName(demo_name, PU_STATIC);
    ticdup = 1;
    precache = false;
    playeringame[0] = true;
    G_InitNew(demo[1], demo[2], demo[3]);
    return demo + DEMO_HEADER_BYTES;
}

int main(int argc, char **argv)
{
    static char *options[] = {"doom", "-mmap", "-nogui"};
    static ticcmd_t commands[MAXPLAYERS];
    if (argc != 3) {
        return EXIT_FAILURE;
    }
    myargv = options;
    myargc = RETICK_COUNT(options);
    netcmds = commands;

    tables state = {0};
    const retick_desc desc = {
        .size = sizeof desc, .program = "doom", .capture = capture, .user = &state};
    retick_recorder *recorder = retick_open(&desc);
    state.things =
        retick_define(recorder, "things", RETICK_STATE, thing_fields, RETICK_COUNT(thing_fields));
    state.sectors = retick_define(recorder, "sectors", RETICK_STATE, sector_fields,
                                  RETICK_COUNT(sector_fields));
    state.player =
        retick_define(recorder, "player", RETICK_STATE, player_fields, RETICK_COUNT(player_fields));
    const retick_table command_table = retick_define(recorder, "commands", RETICK_INPUT,
                                                     command_fields, RETICK_COUNT(command_fields));

    const byte *next = start_level(argv[1], argv[2]);
    for (; gametic < FRAMES && next[0] != DEMO_END && retick_begin(recorder, gametic); gametic++) {
        commands[0] = (ticcmd_t){.forwardmove = (signed char)next[0],
                                 .sidemove = (signed char)next[1],
                                 .angleturn = (short)(next[2] << 8),
                                 .buttons = next[3]};
        next += COMMAND_BYTES;
        retick_input(recorder, command_table, commands, 1, 1, sizeof *commands);
        G_Ticker();
        retick_end(recorder);
    }
    return retick_close(recorder) == RETICK_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
