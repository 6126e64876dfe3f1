/* An engine that embeds Lua and owns the recorder. With BUG, its script goes wrong in frame 3. */
#include "bindings/lua/retick_lua.h"

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

static const char script[] = "world = {bag = {rope = 1}}\n"
                             "function step(frame)\n"
                             "    recorder:trace('draw', frame)\n"
                             "    if frame == 3 and os.getenv('BUG') then world.bag.rope = 3 end\n"
                             "end";

static void capture(retick_recorder *recorder, void *lua)
{
    lua_getglobal(lua, "world");
    retick_lua_state(lua, recorder, "world", -1, 0);
    lua_pop(lua, 1);
}

int main(void)
{
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    retick_recorder *recorder =
        retick_open(&(retick_desc){.program = "engine", .capture = capture, .user = lua});
    retick_lua_push_recorder(lua, recorder);
    lua_setglobal(lua, "recorder");
    int failed = luaL_dostring(lua, script);
    for (int frame = 0; !failed && frame < 5 && retick_begin(recorder, frame); frame++) {
        lua_getglobal(lua, "step");
        lua_pushinteger(lua, frame);
        failed = lua_pcall(lua, 1, 0, 0);
        retick_end(recorder);
    }
    lua_close(lua);
    return retick_close(recorder) != RETICK_OK || failed;
}
