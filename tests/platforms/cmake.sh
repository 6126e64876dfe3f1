#!/usr/bin/env bash
# CMake's build against the Makefile's, and builds as other projects and distributions make them.
# mk/matrix/check runs this.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
# shellcheck source=tests/e2e/embed/game.bash
source "$ROOT/tests/e2e/embed/game.bash"

test_cmake_installs_what_make_does_and_its_tool_finds_a_root() {
    expect 0 cmake -S "$ROOT" -B "$MATRIX/cmake" -DCMAKE_BUILD_TYPE=None -DCMAKE_INSTALL_LIBDIR=lib
    expect 0 cmake --build "$MATRIX/cmake"
    expect 0 cmake --install "$MATRIX/cmake" --prefix "$PWD/by-cmake"
    # packaging/install has the Makefile's list. It is given these programs, to save a second build.
    mkdir -p made/install
    cp by-cmake/{bin/*,lib/libretick.so.*.*,libexec/retick/*} made
    cp by-cmake/{lib/libretick.a,share/man/man1/*} made/install
    touch made/install/completion.{bash,zsh,fish}
    expect 0 make -s -C "$ROOT" -o installed-files install BUILD="$PWD/made" PREFIX="$PWD/by-make"
    diff <(cd by-cmake && find . ! -type d | sort) <(cd by-make && find . ! -type d | sort)
    diff -r by-{cmake,make}/lib/cmake
    diff <(sed 1d by-cmake/lib/pkgconfig/retick.pc) <(sed 1d by-make/lib/pkgconfig/retick.pc)

    mv by-cmake moved
    PATH=$PWD/moved/bin:$PATH
    write_finding_project
    expect 0 cmake -B built -DCMAKE_PREFIX_PATH="$PWD/moved" -DCMAKE_BUILD_TYPE=Debug
    expect 0 cmake --build built
    bisects built/with-static
    bisects built/with-retick
    json '.root.kind' environment
    expect 0 retick hunt run.rtk --repeats 1 -- built/with-retick
    eval "gcc '$GAME_SOURCE' $(PKG_CONFIG_PATH=moved/lib/pkgconfig pkg-config --cflags --libs retick) -o plain"
    LD_LIBRARY_PATH=moved/lib expect 0 retick replay run.rtk -- ./plain
}

test_fetchcontent_takes_a_git_url_and_the_games_own_zstd() {
    mkdir origin zstd
    cp -r "$ROOT"/{CMakeLists.txt,record,bindings} origin
    git -C origin init -q -b main
    git -C origin add .
    git -C origin -c user.name=test -c user.email=test@example.invalid commit -qm 'Add retick'
    # A target that names no folder for its header, in the place where zstd's project defines it.
    mkdir -p zstd/{lib,build/cmake/lib}
    echo '#error it took this header' >zstd/lib/zstd.h
    echo 'int unused;' >zstd/lib/empty.c
    printf '%s\n' 'add_library(libzstd_static STATIC ../../../lib/empty.c)' \
        'target_link_libraries(libzstd_static PUBLIC zstd)' >zstd/build/cmake/lib/CMakeLists.txt
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.16)
project(game C)
add_subdirectory(zstd/build/cmake/lib)
include(FetchContent)
FetchContent_Declare(retick GIT_REPOSITORY "file://$PWD/origin" GIT_TAG main)
FetchContent_MakeAvailable(retick)
add_executable(game "$GAME_SOURCE")
target_compile_options(game PRIVATE -g)
target_link_libraries(game PRIVATE retick::static)
END
    expect 0 cmake -B built
    expect 2 cmake --build built
    has err 'it took this header'
    cp /usr/include/zstd.h zstd/lib
    expect 0 cmake --build built
    bisects built/game
}

test_a_project_for_a_system_without_shared_libraries_exports_its_own() {
    echo 'int rules;' >rules.c
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.16)
project(game C)
set_property(GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS FALSE)
add_subdirectory("$ROOT" retick)
add_library(rules STATIC rules.c)
target_link_libraries(rules PUBLIC retick::retick)
install(TARGETS rules EXPORT game)
install(EXPORT game DESTINATION lib/cmake/game)
END
    expect 0 cmake -B exporting -DRETICK_INSTALL=ON -Werror=dev
    expect 0 cmake --build exporting
    expect 0 cmake --install exporting --prefix installed
    has installed/lib/cmake/game/game.cmake 'retick::static'
    write_finding_project
    expect 0 cmake -B built -DCMAKE_PREFIX_PATH="$PWD/installed"
    expect 0 cmake --build built
    expect 0 retick record -o run.rtk -- built/with-retick
}

test_with_lto_the_installed_archive_keeps_its_names_to_itself() {
    expect 0 make -s -C "$ROOT" BUILD="$PWD/lto" CC=gcc CFLAGS='-O0 -flto=auto -ffat-lto-objects' "$PWD/lto/install/libretick.a"
    nm -g --defined-only lto/install/libretick.a >names
    has names ' retick_open$'
    lacks names ' rtk_'
}

run_tests
