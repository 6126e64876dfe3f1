/* Lua values into and out of a tree. Both functions may raise a Lua error. */
#ifndef RETICK_LUA_VALUES_H
#define RETICK_LUA_VALUES_H

#include "retick_lua.h"

#include <lauxlib.h>
#include <lua.h>
#include <stdbool.h>

#if LUA_VERSION_NUM < 502
#define lua_rawlen lua_objlen
#endif

/* Indices are absolute. `marks` is a table from members' names to their flags. With `restores`,
 * what could not be read back, such as a function, is an error. */
void retick_lua_put(lua_State *lua, retick_tree *tree, int value, int marks, bool restores);

/* Pushes a list of all the tree's values, and returns how many there are. */
uint32_t retick_lua_get(lua_State *lua, retick_tree *tree);

/* Whether the number at `index` is an integer: by its type from Lua 5.3, and before by its value.
 */
bool retick_lua_integer(lua_State *lua, int index, int64_t *integer);

#endif
