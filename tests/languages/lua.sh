#!/usr/bin/env bash
# The Lua rock on 5.1, LuaJIT and 5.4, in an engine that embeds Lua, and under LÖVE.
# shellcheck source=tests/languages/world.bash
source "$(dirname "$0")/world.bash"

# use INTERPRETER: installs the rock once for its version of Lua. LuaJIT takes that of 5.1.
use() {
    local version=${1#lua}
    version=${version/jit/5.1}
    export LUA_CPATH="$SHARED/rocks/lib/lua/$version/?.so"
    [[ -e ${LUA_CPATH/\?/retick} ]] ||
        luarocks --lua-version "$version" --tree "$SHARED/rocks" install \
            "$PACKAGES/retick-$VERSION-1.src.rock" CFLAGS='-O0 -fPIC'
}

each_lua() {
    for lua in lua5.1 luajit lua5.4; do
        use "$lua"
        mkdir "$lua"
        (cd "$lua" && "$1" "$lua")
    done
}

has_the_world() {
    agrees_with_cxx "$1" "$SOURCES/lua/world.lua"
    bisects_to 'world.units[5].bag.rope' "$1 $SOURCES/lua/world.lua"
    json '.first.no_line_reason | test("written by Lua code")' true
}

test_the_world_has_the_checksums_of_cxx_and_bisect_names_the_path() {
    each_lua has_the_world
}

takes_any_table() {
    local -r game="$1 $SOURCES/lua/game.lua"
    replays_and_restores "$1" "$SOURCES/lua/game.lua"
    writes_a_report "$1" "$SOURCES/lua/game.lua"
    traces_to "$SOURCES/lua/game.lua"
    has out 'world\.world = &world$'
    has out 'extras\.secret\.length = 1$'
    expect 1 retick bisect run.rtk --left "$game" --right "BUG=list $game" --json
    json '.first | [.phase, .changes[].path] | join(" ")' 'fight world.history[2].move[1]'
    expect 1 retick bisect run.rtk --left "$game" --right "BUG=chosen $game" --json
    json '[.first.changes[].path] | join(" ")' 'world.chosen[&world.units[10]]'
}

test_cycles_mixed_keys_inputs_and_snapshots() {
    each_lua takes_any_table
}

survives_faults() {
    BUG=error keeps_playing 'extras.*no secret' "$1" "$SOURCES/lua/game.lua"
    BUG=duplicate keeps_playing 'world\.units: duplicate key 10, at indices 1 and 2' "$1" "$SOURCES/lua/game.lua"
    BUG=deep keeps_playing 'world\.chain.*512 levels' "$1" "$SOURCES/lua/game.lua"
}

test_a_fault_stops_the_recorder_and_not_the_game() {
    each_lua survives_faults
}

test_an_engine_records_the_lua_that_it_embeds() {
    local -a flags
    read -ra flags < <(pkg-config --cflags --libs lua5.4)
    cc -std=c11 -Wall -Wextra -Wconversion -Werror -fsanitize=address,undefined -I"$ROOT" \
        -I"$ROOT/record/include" -o engine "$SOURCES/lua/engine.c" "$ROOT"/bindings/lua/*.c \
        "$BUILD/libretick.a" "${flags[@]}" -lzstd -pthread -lm
    bisects_to world.bag.rope ./engine
    json '.first.no_line_reason | test("written by Lua code")' true
}

test_bisect_finds_the_love_examples_desync() {
    local -r game="love $ROOT/examples/love"
    use luajit
    # shellcheck disable=SC2086
    XDG_DATA_HOME=$PWD expect 0 retick record -o run.rtk -- $game
    XDG_DATA_HOME=$PWD expect 1 retick bisect run.rtk --left "$game" --right "EFFECTS=1 $game" --json
    json '.first | [.frame, .phase, .changes[0].path] | join(" ")' '40 drop world.loot[2].kind'
}

test_the_linters_pass() {
    cd "$ROOT" || exit
    clang-tidy --quiet bindings/lua/*.c -- -std=c11 -Irecord/include "$(pkg-config --cflags-only-I lua5.4 | xargs)"
    stylua --check --indent-type Spaces --column-width 100 examples/love tests/languages/lua
    luacheck --quiet --std max+love examples/love tests/languages/lua
}

run_tests
