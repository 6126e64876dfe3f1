# Shared by the tests that build a game against libretick.

readonly GAME_SOURCE=$ROOT/tests/e2e/embed/game.c

# The make that runs the tests must not reach the builds inside them.
unset MAKEFLAGS MFLAGS MAKELEVEL CFLAGS

# bisects PROGRAM: a build of game.c, with debug information, records and gives up its bug.
bisects() {
    expect 0 retick record -o run.rtk -- "$1"
    expect 1 retick bisect run.rtk --left "'$1'" --right "'$1' bug" --json
    json '[.first.frame, .first.changes[0].field]' '[12,"hp"]'
    if [[ $(jq -r .first.no_line_reason out) == null ]]; then
        json '.first.stack[0].line' "$(grep -n 'the bug \*/' "$GAME_SOURCE" | cut -d: -f1)"
    fi
}

# A CMake project that finds an installed retick, and builds with-retick and with-static.
write_finding_project() {
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.16)
project(game C)
find_package(retick 99 QUIET)
if(retick_FOUND)
    message(FATAL_ERROR "an earlier release passed for a later one")
endif()
find_package(retick 1.0 REQUIRED)
foreach(kind retick static)
    add_executable(with-\${kind} "$GAME_SOURCE")
    target_link_libraries(with-\${kind} retick::\${kind})
endforeach()
END
}
