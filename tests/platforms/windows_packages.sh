#!/usr/bin/env bash
# The zip for Windows, and a build for Windows by CMake, under wine. mk/matrix/check runs this.
# shellcheck source=tests/support/terminal.bash
source "$(dirname "$0")/../support/terminal.bash"
# shellcheck source=mk/matrix/wine.bash
source "$ROOT/mk/matrix/wine.bash" "$MATRIX"
# shellcheck source=tests/e2e/embed/game.bash
source "$ROOT/tests/e2e/embed/game.bash"

readonly -a CROSS=(-DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc
    -DCMAKE_BUILD_TYPE=None -DCMAKE_EXE_LINKER_FLAGS=-static -DCMAKE_SHARED_LINKER_FLAGS=-static)

# Unpacks it as ./retick.
unpack() {
    [[ -e $(echo "$SHARED"/*.zip) ]] ||
        "$ROOT/packaging/windows-zip" "$(retick --version | cut -d' ' -f2)" "$MATRIX/windows" "$MATRIX/sources" "$SHARED"
    unzip -q "$SHARED"/*.zip
    mv retick-*-windows-x86_64 retick
}

# The game whose order depends on whether char is signed, built both ways against the DLL.
build_char_games() {
    mkdir -p corpora/desyncs
    cp "$ROOT"/corpora/desyncs/{char_sign.c,harness.[ch]} corpora/desyncs
    for sign in signed unsigned; do
        x86_64-w64-mingw32-gcc -g -O1 "-f$sign-char" -I. -Iretick/include corpora/desyncs/*.c -Lretick/lib -lretick -o "$sign.exe"
    done
    cp retick/bin/retick.dll .
    expect 0 wine retick/bin/retick.exe record -o run.rtk -- signed.exe
}

test_the_zip_needs_only_windows_and_bisects_a_char_bug_to_its_line() {
    unpack
    x86_64-w64-mingw32-objdump -p retick/bin/* | sed -n 's/.*DLL Name: //p' | sort -fu >needed
    diff -i needed <(printf '%s.dll\n' advapi32 dbghelp kernel32 msvcrt)
    has retick/share/doc/retick/licences/libzstd.txt BSD
    build_char_games
    expect 1 wine retick/bin/retick.exe bisect run.rtk --left signed.exe --right unsigned.exe --json
    json '[.first.frame, .first.stack[0].line]' "$(jq -c '[.frame, .line]' "$ROOT/corpora/desyncs/char_sign.json")"
    expect 1 wine retick/bin/retick.exe bisect run.rtk --left signed.exe --right unsigned.exe
    has out 'players\[0\] = players\[1\]; /\* BUG'
}

test_the_tui_shows_it_in_colour_and_gives_the_console_back() {
    unpack
    build_char_games
    open_terminal
    enter 'wine retick/bin/retick.exe tui run.rtk --left signed.exe --right unsigned.exe; echo "status $?."'
    sees 'frame 5'
    sees 'char_sign\.c:18'
    term capture-pane -ep >screen
    has screen $'\033\\[(3[1-6]|9[1-6])m'
    term send-keys 1 d
    sees '▾ players'
    sees 'Åsa'
    term send-keys q
    sees 'status 0\.'
    enter 'wine retick/bin/retick.exe bisect run.rtk --left signed.exe --right unsigned.exe; echo "status $?."'
    sees 'status 1\.'
    term capture-pane -p -S -100 >screen
    has screen '^The runs diverged'
    lacks screen '\[[0-9]*[mK]'
}

# links_both_libraries PREFIX: a project outside the checkout finds the package there.
links_both_libraries() {
    write_finding_project
    expect 0 cmake -B built "${CROSS[@]}" -DCMAKE_PREFIX_PATH="$PWD/$1;$MATRIX/windows/prefix"
    expect 0 cmake --build built
    expect 0 wine "$1/bin/retick.exe" record -o run.rtk -- built/with-static.exe
    expect 2 wine "$1/bin/retick.exe" replay run.rtk -- built/with-retick.exe
    has err 'could not start.*a DLL was not found.*retick.dll'
    cp "$1/bin/retick.dll" built
    expect 0 wine "$1/bin/retick.exe" replay run.rtk -- built/with-retick.exe
}

test_a_cmake_project_links_the_zips_libraries() {
    unpack
    links_both_libraries retick
}

test_cmake_builds_and_installs_what_the_zip_holds() {
    unpack
    expect 0 cmake -S "$ROOT" -B "$MATRIX/cmake-windows" "${CROSS[@]}" -DRETICK_TOOLS=ON \
        -DCMAKE_PREFIX_PATH="$MATRIX/windows/prefix" -DRETICK_ZLIB_INCLUDE_DIR=/usr/x86_64-w64-mingw32/include \
        -DRETICK_ZLIB_LIBRARY=/usr/x86_64-w64-mingw32/lib/libz.a
    expect 0 cmake --build "$MATRIX/cmake-windows"
    expect 0 cmake --install "$MATRIX/cmake-windows" --prefix "$PWD/installed"
    diff <(cd installed && find . -type f | sort) <(cd retick && find . -type f | grep -vE 'licences|libzstd' | sort)
    diff -r {installed,retick}/lib/cmake
    diff {installed,retick}/lib/pkgconfig/retick.pc
    links_both_libraries installed
    expect 0 wine installed/bin/retick.exe record -o 'ёж 🎲.rtk' -- 'installed\bin\retick-sim.exe' boids --count 20 --frames 5
    expect 0 retick info 'ёж 🎲.rtk'
}

run_tests
