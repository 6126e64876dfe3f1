#!/usr/bin/env bash
# The line of a write in a Windows program, under wine. mk/matrix/check runs this.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
# shellcheck source=mk/matrix/wine.bash
source "$ROOT/mk/matrix/wine.bash" "$MATRIX"

readonly WINDOWS=$MATRIX/windows
readonly -a CLANG=(clang --target=x86_64-w64-mingw32 -fuse-ld=lld
    -L"$(dirname "$(x86_64-w64-mingw32-gcc -print-libgcc-file-name)")")

# build NAME COMPILER...: the game of tests/e2e/line.sh.
build() {
    local -r name=$1
    shift
    [[ -e $SHARED/$name.exe ]] ||
        (cd "$ROOT" && "$@" -I. -Irecord/include tests/e2e/line/{game,cases}.c "$WINDOWS/libretick.a" \
            -L"$WINDOWS/prefix/lib" -static -lzstd -lpthread -o "$SHARED/$name.exe")
    cp "$SHARED/$name".* .
    GAME=$name.exe
}

marked() {
    grep -n "at:$1 " "$ROOT/tests/e2e/line/cases.c" | cut -d: -f1
}

# bisect CASE: the case, against itself gone bad.
bisect() {
    expect 0 wine "$WINDOWS/retick.exe" record -o run.rtk -- "$GAME" "$1"
    expect 1 wine "$WINDOWS/retick.exe" bisect run.rtk --left "$GAME $1" --right "$GAME $1 bad" \
        --source-root "Z:$ROOT" --json
}

# at MARK [INDEX]: the stack's innermost call in the cases, or a later one, is at the mark.
at() {
    json "[.first.stack[] | select(.file // \"\" | endswith(\"cases.c\"))][${2:-0}].line" "$(marked "$1")"
}

shows_the_inlined_write() {
    at warm
    at one_write 1
    json '[.first.stack[0, 1, -1].function]' '["warm","one_write","main"]'
    json '.first.write | [.old, .new, .other]' '["100","111","110"]'
}

test_dwarf_of_gcc_and_clang_gives_the_inlined_calls() {
    build gcc x86_64-w64-mingw32-gcc -O2 -g
    bisect one_write
    shows_the_inlined_write
    json '.no_root_reason | test("Linux")' true
    build clang "${CLANG[@]}" -O2 -gdwarf-4
    bisect one_write
    shows_the_inlined_write
}

test_a_pdb_file_gives_them_too_and_only_that_of_this_build() {
    build pdb "${CLANG[@]}" -O2 -g -gcodeview "-Wl,--pdb=$SHARED/pdb.pdb"
    rm "$SHARED/pdb.pdb"
    bisect one_write
    shows_the_inlined_write
    build other "${CLANG[@]}" -O0 -g -gcodeview "-Wl,--pdb=$SHARED/other.pdb"
    mv other.pdb pdb.pdb
    GAME=pdb.exe bisect one_write
    json '[.first.stack[].line] | unique' '[null]'
    has out 'the PDB file of this build is neither'
}

test_rows_that_move_and_writes_of_threads_and_libraries_are_followed() {
    build gcc x86_64-w64-mingw32-gcc -O2 -g
    for pair in second_write:second_of_three move_then_write:after_move grow:after_realloc birth:birth \
        narrow:narrow fill:memset traced:trace new_worker:worker; do
        bisect "${pair%:*}"
        at "${pair#*:}"
    done
    has out 'worker thread'
    STYLE=pool bisect one_write
    at warm
    has out 'worker thread'
}

test_a_write_by_a_plugin_is_not_charged_to_one_that_was_loaded_after_it() {
    build gcc x86_64-w64-mingw32-gcc -O2 -g
    for plugin in 'first:1' 'second:2 + bad' 'third:3'; do
        printf '%s\n' 'void run(int *heat, int bad) {' "*heat += ${plugin#*:};" '}' >"${plugin%:*}.c"
        x86_64-w64-mingw32-gcc -g -shared -Wl,--image-base=0x70000000 -o "${plugin%:*}.so" "${plugin%:*}.c"
    done
    bisect plugins
    json '.first.stack[0] | [.module, .line]' '["second.so",2]'
}

test_without_debug_information_the_function_is_named_and_no_line() {
    build bare x86_64-w64-mingw32-gcc -O2
    bisect second_write
    json '.first.stack[0] | [.function, .line]' '["second_write",null]'
}

test_retick_for_linux_reads_the_lines_of_a_game_under_wine() {
    build gcc x86_64-w64-mingw32-gcc -O2 -g
    expect 0 retick record -o run.rtk -- wine gcc.exe one_write
    expect 1 retick bisect run.rtk --left 'wine gcc.exe one_write' --right 'wine gcc.exe one_write bad' --json
    shows_the_inlined_write
    expect 2 retick bisect run.rtk --left 'wine gcc.exe one_write' --right 'wine gcc.exe one_write bad' --break
    has err 'must be a Linux program on this machine'
}

run_tests
