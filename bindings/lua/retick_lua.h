/* libretick for Lua 5.1, LuaJIT and 5.4, for an engine that embeds Lua: compile this folder's C
 * files with the engine. docs/bindings.md has the Lua side. */
#ifndef RETICK_LUA_H
#define RETICK_LUA_H

#include <retick.h>

#ifdef __cplusplus
extern "C" {
#endif

struct lua_State;

/* The module, for `package.preload.retick`. */
RETICK_API int luaopen_retick(struct lua_State *lua);

/* Pushes the engine's own recorder, with the methods that `retick.open` gives. The engine still
 * closes it, and no script may use it after that. */
RETICK_API void retick_lua_push_recorder(struct lua_State *lua, retick_recorder *recorder);

/* Hands over the Lua value at `index` as state, where retick_rows may be called. `marks` is the
 * index of a table with `key` and `cosmetic`, as `retick.open` takes them, or 0. */
RETICK_API void retick_lua_state(struct lua_State *lua, retick_recorder *recorder, const char *name,
                                 int index, int marks);

#ifdef __cplusplus
}
#endif

#endif
