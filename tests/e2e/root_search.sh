#!/usr/bin/env bash
# The search for a root: through C++, libraries and threads, between builds, and where it must stop.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
source "$ROOT/tests/support/roots.bash"

CASES=$ROOT/tests/e2e/root_search
LINK=(-I"$ROOT/record/include" "$BUILD/libretick.a" -lzstd -lm -pthread)

# tide FOLDER [EDIT]: builds the game's shared library there, from a source that sed has edited.
tide() {
    mkdir -p "$1"
    sed "${2:-}" "$CASES/tide.c" >"$1/tide.c"
    cc -O2 -g -shared -fPIC -o "$1/libtide.so" "$1/tide.c"
}

# forecast WAY LEFT RIGHT: the C++ game, each side behind its own options to env.
forecast() {
    local -r game=$SHARED/game
    if [[ ! -e $game ]]; then
        tide "$SHARED"
        c++ -std=c++17 -O2 -g -I"$ROOT/bindings/cpp" -o "$game" "$CASES/game.cpp" "${LINK[@]}" \
            -L"$SHARED" -ltide -Wl,--enable-new-dtags,-rpath,"$SHARED"
    fi
    expect 0 retick record -o run.rtk -- sh -c "env $2 $game $1"
    expect 1 retick bisect run.rtk --left "env $2 $game $1" --right "env $3 $game $1" \
        --source-root / --json "${@:4}"
}

# began_at MARK: outside the game, fifteen frames before the unit differs.
began_at() {
    root_is environment "$CASES/game.cpp" "at:$1\$"
    json '[.root.frame, .first.frame]' '[5,20]'
}

# farm FOLDER EDIT COMPILER...
farm() {
    mkdir "$1"
    sed -E "$2" "$CASES/farm.c" >"$1/farm.c"
    (cd "$1" && "${@:3}" -o farm farm.c "${LINK[@]}")
}

bisect_farms() {
    expect 0 retick record -o run.rtk -- left/farm
    expect 1 retick bisect run.rtk --left left/farm --right right/farm --json
}

# changed MARK EDIT COMPILER: the line with the mark is edited on the right.
changed() {
    rm -rf left right
    farm left '' gcc -O2 -g
    farm right "/at:$1/$2" "$3" -O2 -g
    bisect_farms
    root_is code "$CASES/farm.c" "at:$1"
    json '.root.frame < .first.frame - 10' true
}

test_a_root_is_found_through_containers_and_a_virtual_call() {
    forecast nested '' WIND=1
    began_at variable
    json .root.text 'getenv("WIND") gave another answer'
    json '.chain[0] | [.stack[0].function, .left, .right]' '["game::storm::strike","98","93"]'
    json '[(.root, .chain[]).stack[0].file | endswith("game.cpp")] | all' true
}

test_each_kind_of_nested_difference_leads_to_the_root() {
    for way in text length element entry key newcomer optional variant order; do
        forecast "$way" '' WIND=1
        began_at variable
    done
}

test_a_computed_field_and_a_copied_row_lead_to_the_root() {
    for way in computed copied; do
        forecast "$way" '' WIND=1
        began_at variable
        leads_to "$CASES/game.cpp" at:strike
    done
}

test_a_value_is_followed_through_an_exception_and_a_worker_thread() {
    for way in exception pool; do
        forecast "$way" '' WIND=1
        began_at variable
    done
}

test_a_file_and_a_directory_are_named() {
    mkdir -p one/mods other/mods/extra
    echo 3 >one/settings.txt
    echo 4 >other/settings.txt
    forecast file '-C one' '-C other'
    began_at file
    json '.root.argument | endswith("settings.txt")' true
    forecast directory '-C one' '-C other'
    began_at directory
}

test_a_clock_and_a_random_device_are_named() {
    for way in clock random; do
        forecast "$way" '' ''
        began_at "$way"
    done
}

test_the_number_of_cpus_is_named() {
    echo 'int get_nprocs(void) { return 777; }' | cc -shared -fPIC -o many.so -x c -
    forecast cpus '' "LD_PRELOAD=\$LD_PRELOAD:$PWD/many.so"
    began_at cpus
}

test_a_changed_line_of_a_shared_library_is_named() {
    tide changed 's/hour \* 3/hour * 4/'
    forecast library '' "LD_LIBRARY_PATH=$PWD/changed"
    root_is code "$CASES/tide.c" at:tide
}

test_a_difference_that_heals_is_followed_to_the_one_that_lasts() {
    forecast heals '' 'GLINT=1 WIND=1'
    json .first.frame 2
    root_is environment "$CASES/game.cpp" 'at:variable$'
}

test_a_search_without_time_keeps_the_frame_and_names_no_root() {
    forecast nested '' WIND=1 --root-time 0.000001
    needs_tracer
    json '[.first.frame, .root]' '[20,null]'
    json '.no_root_reason | contains("--root-time")' true
    forecast nested '' WIND=1 --root-time 0
    json '[.first.frame, .root, .chain]' '[20,null,[]]'
}

test_a_changed_line_is_named_with_one_compiler_and_with_two() {
    for compiler in gcc clang; do
        changed operator 's/light -/light +/' "$compiler"
        changed comparison 's/>\ 2/>= 2/' "$compiler"
        changed statement 's/field->weeds \+= 1;//' "$compiler"
    done
}

test_the_line_that_widens_a_char_is_named_and_not_its_first_use() {
    local -r edit='/at:operator/i\    const char sun = (char)(field->water + 126);\n    const int32_t heat = sun; /* at:sign */\n    field->growth += heat / 16 + 9;'
    for compiler in gcc clang; do
        rm -rf left right
        farm left "$edit" "$compiler" -O0 -g -fsigned-char
        farm right "$edit" "$compiler" -O0 -g -funsigned-char
        bisect_farms
        root_is code left/farm.c at:sign
    done
}

test_one_bad_change_is_named_among_harmless_ones() {
    farm left '' gcc -O2 -g
    farm right '/at:operator/s|/ 8|/ 4|
        s/^    int32_t water;/    int64_t visits;\n&/
        s/\(plot\)\{0, 0, 0\}/(plot){0}/
        s/^    field->water \+= rain;/    field->visits++;\n&/
        s/5 \+ field->water/field->water + 5/
        s/store.harvests\+\+/store.harvests += 1/' gcc -O2 -g
    bisect_farms
    needs_tracer
    json '[.root.stack[0].line]' "$(lines_marked right/farm.c at:operator)"
}

test_without_the_source_the_function_is_named_and_the_line_is_not_sure() {
    farm left '' gcc -O2 -g
    farm right '/at:comparison/s/>\ 2/>= 2/' gcc -O2 -g
    rm left/farm.c right/farm.c
    bisect_farms
    needs_tracer
    json '[.root.kind, .root.stack[0].function, .root.sure]' '["code","irrigate",false]'
    json '.root.text | contains("best guess")' true
}

# no_root REGEX COMPILER...: a changed line in programs that cannot be searched.
no_root() {
    rm -rf left right
    farm left '' "${@:2}"
    farm right '/at:operator/s/light -/light +/' "${@:2}"
    bisect_farms
    needs_tracer
    json "[.root, (.no_root_reason | test(\"$1\"))]" '[null,true]'
}

test_a_program_that_cannot_be_traced_gets_a_reason_and_no_root() {
    no_root 'with -g' gcc -O2
    no_root 'dynamically linked' gcc -O2 -g -static
    no_root 'sanitizer' gcc -O2 -g -fsanitize=address
}

test_debug_information_that_libdw_cannot_read_is_not_called_missing() {
    farm left '' gcc -O2 -g -Wl,--compress-debug-sections=zstd 2>err || skip "ld has no zstd"
    farm right '/at:operator/s/light -/light +/' gcc -O2 -g -Wl,--compress-debug-sections=zstd
    bisect_farms
    needs_tracer
    lacks out 'with -g'
    json '.root != null or (.no_root_reason | contains("zstd"))' true
}

test_a_function_that_the_linker_dropped_is_never_named() {
    local -r flags=(-O1 -g -ffunction-sections "-Wl,--gc-sections" -include "$PWD/unused.h")
    {
        echo 'void unused(volatile int *cell); void unused(volatile int *cell) {'
        seq -f '*cell = %.0f;' 20000
        echo '}'
    } >unused.h
    farm left '' gcc "${flags[@]}"
    farm right '/at:operator/s/light -/light +/' gcc "${flags[@]}"
    bisect_farms
    lacks out unused
    root_is code "$CASES/farm.c" at:operator
}

run_tests
