/* The Lua module. No Lua error may pass through the library, so whatever runs inside one of its
 * calls runs protected, and an error there stops the recorder and not the game. */
#include "values.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RECORDER_TYPE "retick.recorder"

#if LUA_VERSION_NUM < 502
#define lua_getuservalue lua_getfenv
#define lua_setuservalue lua_setfenv
#endif

/* Its user value is a table of its callbacks and `marks`. */
typedef struct lua_recorder {
    retick_recorder *handle;
    bool is_owned;
    lua_State
        *caller; /* the coroutine of the method under way, which has the recorder at index 1 */
} lua_recorder;

typedef enum job_kind { PUT_STATE, PUT_ONE, PUT_EACH, GET_ONE, GET_ALL } job_kind;

typedef struct job {
    job_kind kind;
    retick_tree *tree;
} job;

/* Takes the job, a value and the marks. Returns what was read, or else the value. */
static int run_job(lua_State *lua)
{
    const job *work = lua_touserdata(lua, 1);
    if (work->kind == GET_ONE || work->kind == GET_ALL) {
        if (retick_lua_get(lua, work->tree) > 1 && work->kind == GET_ONE) {
            return luaL_error(lua, "the log has a list of values, and the program takes one");
        }
        if (work->kind == GET_ONE) {
            lua_rawgeti(lua, -1, 1);
        }
        return 1;
    }
    for (int i = 1; work->kind == PUT_EACH && i <= (int)lua_rawlen(lua, 2); i++) {
        lua_rawgeti(lua, 2, i);
        retick_lua_put(lua, work->tree, 4, 3, true);
        lua_pop(lua, 1);
    }
    if (work->kind == PUT_STATE || (work->kind == PUT_ONE && !lua_isnil(lua, 2))) {
        retick_lua_put(lua, work->tree, 2, 3, work->kind == PUT_ONE);
    }
    lua_settop(lua, 2);
    return 1;
}

/* Calls the function below its arguments. After an error there is nothing on the stack. */
static bool call_protected(lua_State *lua, retick_recorder *handle, int arguments, int results)
{
    if (lua_pcall(lua, arguments, results, 0) == 0) {
        return true;
    }
    retick_fail(handle, lua_isstring(lua, -1) ? lua_tostring(lua, -1) : "an error was raised");
    lua_pop(lua, 1);
    return false;
}

/* Ends the tree, which may be null. Pushes what was read, or else the value. */
static bool use_tree(lua_State *lua, retick_recorder *handle, job work, int value, int marks)
{
    const int top = lua_gettop(lua);
    if (work.tree != NULL) {
        retick_tree_language(work.tree, "Lua");
        lua_pushcfunction(lua, run_job);
        lua_pushlightuserdata(lua, &work);
        lua_pushvalue(lua, value);
        lua_pushvalue(lua, marks);
        call_protected(lua, handle, 3, 1);
    }
    const bool ended = retick_tree_end(work.tree) != 0;
    if (!ended) {
        lua_settop(lua, top);
        lua_pushvalue(lua, value);
    }
    return ended;
}

/* Pushes a table from names to flags, for the `key` and `cosmetic` of the options at an absolute
 * index, or of none at 0. Each is a name or a list of names. */
static void push_marks(lua_State *lua, int options)
{
    static const char *const kinds[] = {[RETICK_KEY] = "key", [RETICK_COSMETIC] = "cosmetic"};
    lua_newtable(lua);
    const int marks = lua_gettop(lua);
    for (int flag = RETICK_KEY; options != 0 && flag <= RETICK_COSMETIC; flag++) {
        lua_getfield(lua, options, kinds[flag]);
        for (int i = 1; lua_istable(lua, marks + 1) && i <= (int)lua_rawlen(lua, marks + 1); i++) {
            lua_rawgeti(lua, marks + 1, i);
            lua_pushinteger(lua, flag);
            lua_rawset(lua, marks);
        }
        if (lua_type(lua, marks + 1) == LUA_TSTRING) {
            lua_pushinteger(lua, flag);
            lua_rawset(lua, marks);
        }
        lua_settop(lua, marks);
    }
}

void retick_lua_state(lua_State *lua, retick_recorder *recorder, const char *name, int index,
                      int marks)
{
    const int top = lua_gettop(lua);
    if (!lua_checkstack(lua, LUA_MINSTACK)) {
        retick_fail(recorder, "Lua's stack is full");
        return;
    }
    lua_pushvalue(lua, index);
    push_marks(lua, marks < 0 ? top + 1 + marks : marks);
    use_tree(lua, recorder, (job){PUT_STATE, retick_state_begin(recorder, name)}, top + 1, top + 2);
    lua_settop(lua, top);
}

/* Pushes something of the recorder at index 1, and returns where. */
static int push_own(lua_State *lua, const char *name)
{
    lua_getuservalue(lua, 1);
    lua_getfield(lua, -1, name);
    lua_remove(lua, -2);
    return lua_gettop(lua);
}

static void push_checksum(lua_State *lua, uint64_t checksum)
{
    char text[17];
    snprintf(text, sizeof text, "%016" PRIx64, checksum);
    lua_pushstring(lua, text);
}

/* ---- Callbacks. Each leaves the stack, and the recorder's caller, as they were. ---- */

static bool call_back(lua_recorder *self, int arguments, int results)
{
    lua_State *lua = self->caller;
    const bool called = call_protected(lua, self->handle, arguments, results);
    self->caller = lua;
    return called;
}

static void on_capture(retick_recorder *handle, void *user)
{
    lua_recorder *self = user;
    (void)handle;
    push_own(self->caller, "capture");
    lua_pushvalue(self->caller, 1);
    call_back(self, 1, 0);
}

static int on_save(retick_recorder *handle, void *user)
{
    lua_recorder *self = user;
    lua_State *lua = self->caller;
    const int marks = push_own(lua, "marks");
    push_own(lua, "save");
    const bool saved =
        call_back(self, 0, 1) &&
        use_tree(lua, handle, (job){PUT_ONE, retick_save_begin(handle)}, marks + 1, marks);
    lua_settop(lua, marks - 1);
    return !saved;
}

static int on_load(int64_t frame, const void *bytes, size_t size, void *user)
{
    lua_recorder *self = user;
    lua_State *lua = self->caller;
    const int function = push_own(lua, "load");
    lua_pushinteger(lua, (lua_Integer)frame);
    const job work = {GET_ONE, retick_load_begin(self->handle, bytes, size)};
    const bool loaded =
        use_tree(lua, self->handle, work, function, function) && call_back(self, 2, 0);
    lua_settop(lua, function - 1);
    return !loaded;
}

static void on_desync(const retick_desync *desync, void *user)
{
    lua_recorder *self = user;
    push_own(self->caller, "desync");
    lua_pushinteger(self->caller, (lua_Integer)desync->frame);
    lua_pushinteger(self->caller, (lua_Integer)desync->peer);
    push_checksum(self->caller, desync->local_checksum);
    push_checksum(self->caller, desync->peer_checksum);
    call_back(self, 4, 0);
}

/* ---- Methods ---- */

static retick_recorder *enter(lua_State *lua)
{
    lua_recorder *self = luaL_checkudata(lua, 1, RECORDER_TYPE);
    self->caller = lua;
    return self->handle;
}

static int64_t check_frame(lua_State *lua, int index)
{
    const lua_Number frame = luaL_checknumber(lua, index);
    luaL_argcheck(lua, frame >= -0x1p53 && frame <= 0x1p53 && frame == (lua_Number)(int64_t)frame,
                  index, "a frame must be an integer");
    return (int64_t)frame;
}

static int method_begin(lua_State *lua)
{
    lua_pushboolean(lua, retick_begin(enter(lua), check_frame(lua, 2)));
    return 1;
}

static int method_phase(lua_State *lua)
{
    retick_phase(enter(lua), luaL_checkstring(lua, 2));
    return 0;
}

static int method_finish(lua_State *lua)
{
    retick_end(enter(lua));
    return 0;
}

/* Returns the value, so that it can wrap a draw. A float counts by its bits. */
static int method_trace(lua_State *lua)
{
    retick_recorder *handle = enter(lua);
    const char *label = luaL_checkstring(lua, 2);
    const double number = luaL_checknumber(lua, 3);
    int64_t value = 0;
    if (!retick_lua_integer(lua, 3, &value)) {
        memcpy(&value, &number, sizeof value);
    }
    lua_Debug place = {.currentline = -1};
    for (int level = 1; place.currentline < 0 && lua_getstack(lua, level, &place); level++) {
        lua_getinfo(lua, "Sl", &place);
    }
    const char *file = place.currentline < 0 ? "" : place.short_src;
    retick_trace(handle, label, value,
                 *file != '\0' && *place.source == '@' ? place.source + 1 : file,
                 place.currentline < 0 ? 0 : place.currentline);
    lua_settop(lua, 3);
    return 1;
}

static int method_state(lua_State *lua)
{
    retick_recorder *handle = enter(lua);
    const char *name = luaL_checkstring(lua, 2);
    lua_settop(lua, 3);
    const int marks = push_own(lua, "marks");
    use_tree(lua, handle, (job){PUT_STATE, retick_state_begin(handle, name)}, 3, marks);
    return 0;
}

static int exchange_input(lua_State *lua, job_kind put, job_kind get)
{
    retick_recorder *handle = enter(lua);
    const char *name = luaL_checkstring(lua, 2);
    lua_settop(lua, 3);
    const int marks = push_own(lua, "marks");
    retick_tree *tree = retick_input_begin(handle, name);
    const bool reads = (retick_tree_wants(tree) & RETICK_TREE_READS) != 0;
    use_tree(lua, handle, (job){reads ? get : put, tree}, 3, marks);
    return 1;
}

static int method_input(lua_State *lua)
{
    return exchange_input(lua, PUT_ONE, GET_ONE);
}

static int method_inputs(lua_State *lua)
{
    size_t count = 0;
    luaL_checktype(lua, 3, LUA_TTABLE);
    for (lua_pushnil(lua); lua_next(lua, 3); lua_pop(lua, 1)) {
        count++;
    }
    luaL_argcheck(lua, count == lua_rawlen(lua, 3), 3,
                  "not a list; for any other table, use input");
    return exchange_input(lua, PUT_EACH, GET_ALL);
}

static int method_replaying(lua_State *lua)
{
    lua_pushboolean(lua, retick_replaying(enter(lua)));
    return 1;
}

static int method_confirm(lua_State *lua)
{
    retick_confirm(enter(lua), check_frame(lua, 2));
    return 0;
}

static int method_checksum(lua_State *lua)
{
    uint64_t checksum = 0;
    if (retick_checksum(enter(lua), check_frame(lua, 2), &checksum)) {
        push_checksum(lua, checksum);
    } else {
        lua_pushnil(lua);
    }
    return 1;
}

static int method_peer_checksum(lua_State *lua)
{
    char *end = NULL;
    const char *text = luaL_checkstring(lua, 4);
    const uint64_t checksum = strtoull(text, &end, 16);
    luaL_argcheck(lua, end - text == 16 && *end == '\0', 4, "a checksum is 16 hexadecimal digits");
    retick_peer_checksum(enter(lua), (uint32_t)luaL_checkinteger(lua, 2), check_frame(lua, 3),
                         checksum);
    return 0;
}

static int method_write_history(lua_State *lua)
{
    retick_write_history(enter(lua));
    return 0;
}

static int method_status(lua_State *lua)
{
    const char *message = NULL;
    const bool works = retick_status(enter(lua), &message) == RETICK_OK;
    lua_pushboolean(lua, works);
    lua_pushstring(lua, works ? NULL : message);
    return 2;
}

static int method_close(lua_State *lua)
{
    retick_recorder *handle = enter(lua);
    lua_recorder *self = lua_touserdata(lua, 1);
    self->handle = NULL;
    lua_pushboolean(lua, !self->is_owned || retick_close(handle) == RETICK_OK);
    return 1;
}

static int method_report(lua_State *lua);

/* ---- Opening ---- */

/* Pushes a recorder with no handle yet. `options` is an absolute index, or 0. */
static lua_recorder *push_recorder(lua_State *lua, int options)
{
    static const luaL_Reg methods[] = {{"begin", method_begin},
                                       {"phase", method_phase},
                                       {"trace", method_trace},
                                       {"finish", method_finish},
                                       {"state", method_state},
                                       {"input", method_input},
                                       {"inputs", method_inputs},
                                       {"replaying", method_replaying},
                                       {"confirm", method_confirm},
                                       {"checksum", method_checksum},
                                       {"peer_checksum", method_peer_checksum},
                                       {"write_history", method_write_history},
                                       {"report", method_report},
                                       {"status", method_status},
                                       {"close", method_close},
                                       {"__gc", method_close},
                                       {"__close", method_close}};
    lua_recorder *self = lua_newuserdata(lua, sizeof *self);
    *self = (lua_recorder){.caller = lua};
    if (luaL_newmetatable(lua, RECORDER_TYPE)) {
        for (size_t i = 0; i < RETICK_COUNT(methods); i++) {
            lua_pushcfunction(lua, methods[i].func);
            lua_setfield(lua, -2, methods[i].name);
        }
        lua_pushvalue(lua, -1);
        lua_setfield(lua, -2, "__index");
    }
    lua_setmetatable(lua, -2);
    lua_newtable(lua);
    push_marks(lua, options);
    lua_setfield(lua, -2, "marks");
    lua_setuservalue(lua, -2);
    return self;
}

void retick_lua_push_recorder(lua_State *lua, retick_recorder *recorder)
{
    push_recorder(lua, 0)->handle = recorder;
}

/* The options are at index 2 and the recorder at 1. What is read stays on the stack. */
static int option(lua_State *lua, const char *name, int type)
{
    luaL_checkstack(lua, 3, NULL);
    lua_getfield(lua, 2, name);
    if (!lua_isnil(lua, -1) && lua_type(lua, -1) != type) {
        luaL_error(lua, "retick: the option '%s' must be a %s", name, lua_typename(lua, type));
    }
    return lua_gettop(lua);
}

static const char *text_option(lua_State *lua, const char *name)
{
    return lua_tostring(lua, option(lua, name, LUA_TSTRING));
}

static uint64_t count_option(lua_State *lua, const char *name, double most)
{
    const double count = lua_tonumber(lua, option(lua, name, LUA_TNUMBER));
    if (!(count >= 0 && count <= most)) {
        luaL_error(lua, "retick: the option '%s' is out of range", name);
    }
    return (uint64_t)count;
}

static bool keep_callback(lua_State *lua, const char *name)
{
    const int function = option(lua, name, LUA_TFUNCTION);
    lua_getuservalue(lua, 1);
    lua_pushvalue(lua, function);
    lua_setfield(lua, -2, name);
    return !lua_isnil(lua, function);
}

static int open_recorder(lua_State *lua)
{
    static const char *const levels[] = {"default", "inputs", "checksums", "dumps", NULL};
    static const char *const flags[] = {
        "ignore_environment", "no_threads",  "no_simd", "rollback",
        "late_join",          "full_hashes", "live",    "overwrite"};
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 1);
    lua_recorder *self = push_recorder(lua, 1);
    lua_insert(lua, 1);
    retick_desc desc = {.size = sizeof desc,
                        .program = text_option(lua, "program"),
                        .build = text_option(lua, "build"),
                        .match = text_option(lua, "match"),
                        .peer = text_option(lua, "peer"),
                        .path = text_option(lua, "path"),
                        .replay_path = text_option(lua, "replay_path"),
                        .level = (uint32_t)luaL_checkoption(lua, option(lua, "level", LUA_TSTRING),
                                                            levels[0], levels),
                        .every = (uint32_t)count_option(lua, "every", UINT32_MAX),
                        .max_rollback = (uint32_t)count_option(lua, "max_rollback", UINT32_MAX),
                        .snapshot_every = (uint32_t)count_option(lua, "snapshot_every", UINT32_MAX),
                        .history_frames = (uint32_t)count_option(lua, "history_frames", UINT32_MAX),
                        .history_bytes = count_option(lua, "history_bytes", 0x1p53),
                        .user = self,
                        .capture = keep_callback(lua, "capture") ? on_capture : NULL,
                        .save = keep_callback(lua, "save") ? on_save : NULL,
                        .load = keep_callback(lua, "load") ? on_load : NULL,
                        .desync = keep_callback(lua, "desync") ? on_desync : NULL};
    for (uint32_t bit = 0; bit < RETICK_COUNT(flags); bit++) {
        desc.flags |= (uint32_t)lua_toboolean(lua, option(lua, flags[bit], LUA_TBOOLEAN)) << bit;
    }
    self->handle = retick_open(&desc);
    self->is_owned = true;
    retick_language(self->handle, "Lua");
    lua_settop(lua, 1);
    return 1;
}

/* Takes the options at index 2. Returns the kind of report, or nil and the reason. */
static int write_report(lua_State *lua, retick_recorder *handle)
{
    static const char *const kinds[] = {"none", "match", "crash", "desync"};
    static const char *const flags[] = {"latest", "only_trouble"};
    luaL_checktype(lua, 2, LUA_TTABLE);
    const int list = option(lua, "files", LUA_TTABLE);
    const size_t count = lua_isnil(lua, list) ? 0 : (size_t)lua_rawlen(lua, list);
    const char **files = lua_newuserdata(lua, (count + 1) * sizeof *files);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(lua, list, (int)i + 1);
        luaL_argcheck(lua, lua_type(lua, -1) == LUA_TSTRING, 2, "'files' must hold strings");
        files[i] = lua_tostring(lua, -1); /* the list keeps it alive */
        lua_pop(lua, 1);
    }
    retick_report_desc desc = {.size = sizeof desc,
                               .output = text_option(lua, "output"),
                               .path = text_option(lua, "path"),
                               .files = files,
                               .file_count = count,
                               .max_bytes = count_option(lua, "max_bytes", 0x1p53)};
    for (uint32_t bit = 0; bit < RETICK_COUNT(flags); bit++) {
        desc.flags |= (uint32_t)lua_toboolean(lua, option(lua, flags[bit], LUA_TBOOLEAN)) << bit;
    }
    retick_report_result result;
    const bool works = retick_report(handle, &desc, &result) == RETICK_OK;
    lua_pushstring(lua, works ? kinds[result.kind] : NULL);
    lua_pushstring(lua, works ? NULL : result.message);
    return 2;
}

static int method_report(lua_State *lua)
{
    return write_report(lua, enter(lua));
}

static int report_without_recorder(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 1);
    lua_pushvalue(lua, 1);
    return write_report(lua, NULL);
}

int luaopen_retick(lua_State *lua)
{
    lua_newtable(lua);
    lua_pushcfunction(lua, report_without_recorder);
    lua_setfield(lua, -2, "report");
    lua_pushcfunction(lua, open_recorder);
    lua_setfield(lua, -2, "open");
    lua_pushstring(lua, retick_version());
    lua_setfield(lua, -2, "version");
    return 1;
}
