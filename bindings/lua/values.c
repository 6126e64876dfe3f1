/* Every table is put as a link, and its contents when the library asks for them, so cycles and long
 * chains need no recursion here. Tables are read raw: only the metamethod `__retick` is heeded. */
#include "values.h"

#include <stdlib.h>
#include <string.h>

enum { LUAJIT_CDATA = 10, STACK_PER_LEVEL = 8 };

typedef struct writer {
    lua_State *lua;
    retick_tree *tree;
    int marks;
    int objects; /* a table from addresses to what lies there, which also keeps that alive */
    bool restores;
    bool wants_cosmetic;
} writer;

static uint64_t bits_of(double number)
{
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

bool retick_lua_integer(lua_State *lua, int index, int64_t *integer)
{
#if LUA_VERSION_NUM >= 503
    *integer = lua_tointeger(lua, index);
    return lua_isinteger(lua, index);
#else
    const double number = lua_tonumber(lua, index);
    *integer = number >= -0x1p53 && number <= 0x1p53 ? (int64_t)number : 0;
    return bits_of((double)*integer) == bits_of(number);
#endif
}

/* LuaJIT's 64-bit integers print as "-5LL" and "5ULL". */
static bool put_boxed_integer(const writer *out, int index)
{
    const int top = lua_gettop(out->lua);
    const char *text =
        luaL_callmeta(out->lua, index, "__tostring") ? lua_tostring(out->lua, -1) : NULL;
    char *end = NULL;
    const uint64_t bits = text != NULL ? strtoull(text, &end, 10) : 0;
    const bool is_integer = end != text && (strcmp(end, "LL") == 0 || strcmp(end, "ULL") == 0);
    if (is_integer) {
        retick_put_bits(out->tree, *end == 'U' ? RETICK_U64 : RETICK_I64, bits);
    }
    lua_settop(out->lua, top);
    return is_integer;
}

/* Of a function, a coroutine or a userdata, only that it is one. */
static void put_opaque(const writer *out, int index)
{
    const char *type = luaL_typename(out->lua, index);
    if (out->restores) {
        luaL_error(out->lua, "a %s cannot be restored from a log", type);
    }
    if (retick_put_open(out->tree, RETICK_CHOICE)) {
        retick_put_name(out->tree, type, strlen(type), 0);
        retick_put_bits(out->tree, RETICK_NULL, 0);
        retick_put_close(out->tree);
    }
}

static void put_link(const writer *out, int index)
{
    const void *address = lua_topointer(out->lua, index);
    lua_pushlightuserdata(out->lua, (void *)address);
    lua_pushvalue(out->lua, index);
    lua_rawset(out->lua, out->objects);
    retick_put_link(out->tree, address, NULL);
}

static void put_value(const writer *out, int index)
{
    lua_State *lua = out->lua;
    const int type = lua_type(lua, index);
    int64_t integer = 0;
    size_t size = 0;
    if (type == LUA_TNUMBER && retick_lua_integer(lua, index, &integer)) {
        retick_put_bits(out->tree, RETICK_I64, (uint64_t)integer);
    } else if (type == LUA_TNUMBER) {
        retick_put_bits(out->tree, RETICK_F64, bits_of(lua_tonumber(lua, index)));
    } else if (type == LUA_TSTRING) {
        const char *text = lua_tolstring(lua, index, &size);
        retick_put_value(out->tree, RETICK_STRING, text, size);
    } else if (type == LUA_TBOOLEAN || type == LUA_TNIL) {
        retick_put_bits(out->tree, type == LUA_TNIL ? RETICK_NULL : RETICK_BOOL,
                        (uint64_t)lua_toboolean(lua, index));
    } else if (type == LUA_TTABLE) {
        put_link(out, index);
    } else if (!out->restores && luaL_getmetafield(lua, index, "__retick")) {
        lua_pop(lua, 1);
        put_link(out, index);
    } else if (type != LUAJIT_CDATA || out->restores || !put_boxed_integer(out, index)) {
        put_opaque(out, index);
    }
}

/* Its length if its keys are 1, 2 and so on, and otherwise -1. */
static int64_t sequence_length(lua_State *lua, int table)
{
    const int64_t length = (int64_t)lua_rawlen(lua, table);
    int64_t count = 0;
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1), count++) {
        int64_t key = 0;
        if (lua_type(lua, -2) != LUA_TNUMBER || !retick_lua_integer(lua, -2, &key) || key < 1 ||
            key > length) {
            lua_pop(lua, 2);
            return -1;
        }
    }
    return count == length ? length : -1;
}

static bool is_identifier(const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        const int lower = text[i] | 0x20;
        if ((lower < 'a' || lower > 'z') && text[i] != '_' &&
            (i == 0 || text[i] < '0' || text[i] > '9')) {
            return false;
        }
    }
    return size > 0;
}

static void put_pair(const writer *out, int key)
{
    size_t size = 0;
    const char *name =
        lua_type(out->lua, key) == LUA_TSTRING ? lua_tolstring(out->lua, key, &size) : NULL;
    uint32_t flags = 0;
    if (name != NULL) {
        lua_pushvalue(out->lua, key);
        lua_rawget(out->lua, out->marks);
        flags = (uint32_t)lua_tointeger(out->lua, -1);
        lua_pop(out->lua, 1);
    }
    if ((flags & RETICK_COSMETIC) != 0 && !out->wants_cosmetic) {
        return;
    }
    if (name != NULL && (flags != 0 || is_identifier(name, size))) {
        retick_put_name(out->tree, name, size, flags);
    } else {
        put_value(out, key);
    }
    put_value(out, key + 1);
}

static void put_object(const writer *out, int object)
{
    lua_State *lua = out->lua;
    if (!out->restores && luaL_callmeta(lua, object, "__retick")) {
        put_value(out, object + 1);
        return;
    }
    luaL_checktype(lua, object, LUA_TTABLE);
    const int64_t length = sequence_length(lua, object);
    if (!retick_put_open(out->tree, length >= 0 ? RETICK_LIST : RETICK_MAP)) {
        return;
    }
    for (int i = 1; i <= length; i++) {
        lua_rawgeti(lua, object, i);
        put_value(out, object + 1);
        lua_pop(lua, 1);
    }
    for (lua_pushnil(lua); length < 0 && lua_next(lua, object); lua_pop(lua, 1)) {
        put_pair(out, object + 1);
    }
    retick_put_close(out->tree);
}

void retick_lua_put(lua_State *lua, retick_tree *tree, int value, int marks, bool restores)
{
    luaL_checkstack(lua, 2 * STACK_PER_LEVEL, NULL);
    lua_newtable(lua);
    const writer out = {lua,      tree,
                        marks,    lua_gettop(lua),
                        restores, (retick_tree_wants(tree) & RETICK_TREE_COSMETIC) != 0};
    put_value(&out, value);
    for (const void *address = NULL, *type = NULL; retick_put_next(tree, &address, &type);) {
        lua_pushlightuserdata(lua, (void *)address);
        lua_rawget(lua, out.objects);
        put_object(&out, out.objects + 1);
        lua_settop(lua, out.objects);
    }
    lua_pop(lua, 1);
}

/* ---- Reading ---- */

typedef struct reader {
    lua_State *lua;
    retick_tree *tree;
    int tables; /* from items to the tables made for them */
} reader;

static void push_number(lua_State *lua, retick_tree *tree, uint32_t index, retick_item item)
{
#if LUA_VERSION_NUM >= 503
    if (item.type != RETICK_F32 && item.type != RETICK_F64) {
        lua_pushinteger(lua, (lua_Integer)item.bits);
        return;
    }
#endif
    double number = 0;
    retick_get(tree, index, RETICK_F64, &item);
    memcpy(&number, &item.bits, sizeof number);
    /* LuaJIT would take some NaNs for pointers. */
    lua_pushnumber(lua, number == number ? number : strtod("nan", NULL));
}

/* A table may be asked for, through a link, before it is filled. */
static void push_table(const reader *in, uint32_t index)
{
    lua_rawgeti(in->lua, in->tables, (int)index);
    if (lua_isnil(in->lua, -1)) {
        lua_pop(in->lua, 1);
        lua_newtable(in->lua);
        lua_pushvalue(in->lua, -1);
        lua_rawseti(in->lua, in->tables, (int)index);
    }
}

static uint32_t push_item(const reader *in, uint32_t index);

static void fill_table(const reader *in, uint32_t index, const retick_item *table)
{
    lua_State *lua = in->lua;
    uint32_t at = index + 1;
    for (uint32_t i = 0; i < table->count; i++) {
        retick_item child;
        retick_get(in->tree, at, RETICK_ANY, &child);
        if (table->type == RETICK_LIST) {
            lua_pushinteger(lua, (lua_Integer)i + 1);
        } else if (table->type == RETICK_MAP || table->type == RETICK_SET) {
            at = push_item(in, at);
        } else {
            lua_pushlstring(lua, child.name, child.name_size);
        }
        if (table->type == RETICK_SET) {
            lua_pushboolean(lua, 1);
        } else {
            at = push_item(in, at);
        }
        lua_rawset(lua, -3);
    }
}

/* Returns the item after it. */
static uint32_t push_item(const reader *in, uint32_t index)
{
    retick_item item;
    luaL_checkstack(in->lua, STACK_PER_LEVEL, NULL);
    if (!retick_get(in->tree, index, RETICK_ANY, &item)) {
        luaL_error(in->lua, "the recorder has stopped");
    }
    if (item.type == RETICK_NULL) {
        lua_pushnil(in->lua);
    } else if (item.type == RETICK_BOOL) {
        lua_pushboolean(in->lua, item.bits != 0);
    } else if (item.type == RETICK_STRING || item.type == RETICK_BLOB) {
        lua_pushlstring(in->lua, item.bytes, item.size);
    } else if (item.type < RETICK_STRUCT) {
        push_number(in->lua, in->tree, index, item);
    } else if (item.type == RETICK_LINK) {
        push_table(in, (uint32_t)item.bits);
    } else {
        push_table(in, index);
        fill_table(in, index, &item);
    }
    return item.next;
}

uint32_t retick_lua_get(lua_State *lua, retick_tree *tree)
{
    retick_item all;
    lua_newtable(lua);
    const reader in = {lua, tree, lua_gettop(lua)};
    push_item(&in, 1);
    lua_remove(lua, in.tables);
    retick_get(tree, 1, RETICK_LIST, &all);
    return all.count;
}
