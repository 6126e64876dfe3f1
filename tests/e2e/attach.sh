#!/usr/bin/env bash
# Games that do not link libretick, recorded and bisected through --tick.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
source "$ROOT/tests/support/roots.bash"

GAMES=$ROOT/tests/e2e/attach

# The agent has no sanitized build, so the retick under test gets the plain one beside it.
needs_agent() {
    [[ -e $BUILD/retick-attach.so ]] || skip "the agent needs x86-64 Linux and Zydis"
    if [[ ! -d $SHARED/bin ]]; then
        mkdir "$SHARED/bin"
        cp "$BIN/retick" "$BUILD"/retick-*.so "$SHARED/bin"
    fi
    PATH=$SHARED/bin:$PATH
}

# build NAME COMPILER ARGUMENT...: makes ./NAME, once for all tests.
build() {
    needs_agent
    [[ -e $SHARED/$1 ]] || (cd "$GAMES" && "$2" -g "${@:3}" -o "$SHARED/$1")
    ln -sf "$SHARED/$1" .
}

shapes() {
    build shapes gcc -O1 shapes.c
}

hosts() {
    build host gcc -O1 -pthread host.c rules.c
    build host-changed gcc -O1 -pthread -DCHANGED host.c rules.c
}

# changed PATH...: exactly these values differ in the first frame that does.
changed() {
    json '[.first.changes[].path] | sort' "$(printf '%s\n' "$@" | jq -Rsc 'split("\n")[:-1] | sort')"
}

# changed_to PATH LEFT RIGHT
changed_to() {
    json "[.first.changes[] | select(.path == $(jq -R . <<<"$1")) | .left, .right] | join(\" | \")" "$2 | $3"
}

# faulty FAULTS [OPTION...]: bisects shapes.c against itself with those faults.
faulty() {
    expect 1 retick bisect --tick tick --left ./shapes --right "FAULT=$1 ./shapes" --json "${@:2}"
}

test_two_compilers_and_two_layouts_agree_and_noise_is_set_aside() {
    build plain gcc -O0 shapes.c
    build other clang -O2 -DOTHER_LAYOUT shapes.c
    expect 0 retick bisect --tick tick --left ./plain --right ./other --json
    json '[.result, .frames_compared]' '["identical",12]'
    has err '^State, as the tick writes it: grid, particles, the_world$'
    has err '^Set aside, since two runs differ there.*: elapsed, tick_nanoseconds$'
    has err '^Not followed past its first element.*borrowed'
    has err '^Not followed, since no type is known: .*anything'
}

test_each_kind_of_value_is_named_by_its_path() {
    shapes
    faulty lean,mood,name,title,think,tree,cells,particles,grid --no-line
    changed 'grid[1][2]' 'particles[17].life' 'the_world.cells[5]' 'the_world.tree.right.left.weight' \
        the_world.units[2].{lean,mood,name,think,title}
    changed_to 'the_world.units[2].mood' CALM ANGRY
    changed_to 'the_world.units[2].think' walk rest
    changed_to 'the_world.units[2].lean' -2 -1
    faulty target --no-line
    changed 'the_world.units[2].target'
}

test_a_value_that_cannot_be_watched_gets_no_advice_about_rows() {
    shapes
    for fault in lean target; do
        expect 1 retick bisect --tick tick --left ./shapes --right "FAULT=$fault ./shapes" --root-time 0
        has out '^No line .* is a copy, a bit-field or'
    done
}

test_a_difference_is_followed_to_its_root() {
    shapes
    faulty speed --source-root "$GAMES"
    json '[.first.frame, .root.kind]' '[5,"environment"]'
    leads_to "$GAMES/shapes.c" SPEED
    lacks out rtk_tick_wrapper
}

test_noise_that_feeds_the_state_is_the_bug() {
    shapes
    USE_CLOCK=1 expect 1 retick bisect --tick tick --left ./shapes --right ./shapes --no-line --json
    has err '^Compared, though two runs of one build differ there: .*elapsed'
}

test_a_description_says_what_dwarf_cannot() {
    shapes
    expect 0 retick bisect --tick tick --describe game.ini --left ./shapes \
        --right 'FAULT=borrowed,anything ./shapes'
    has game.ini '^; length = world.borrowed @ COUNT$'
    cat >>game.ini <<'END'
length = world.borrowed @ borrowed_count
type = world.anything is particle
active = event.as.listener if kind == SPEAK
fixed = world.height 16
END
    faulty borrowed,anything,listener,height --describe game.ini --no-line
    changed the_world.{anything.life,'borrowed[2]',height,'last.as.listener[0].ammo'}
    changed_to the_world.height 6 6.25
    echo 'lenght = x' >>game.ini
    expect 2 retick bisect --describe game.ini --left ./shapes --right ./shapes
    has err "game.ini:[0-9]+: .*did you mean length"
}

test_fixed_point_is_shown_scaled_and_its_write_is_found() {
    build tides gcc -O1 tides.c
    printf '%s\n' 'TICK = "tick"' 'state = shore # nested' 'state = gauge' 'fixed = level 4' \
        "fixed = 'depth 4'" >game.ini
    local -r pair='[.first.changes[] | .type, .left, .right, .left_raw, .ulps]'
    for fault in 'shore.pools->rise fixed32 -1 -0.9375 -16' 'shore.pools->water fixed32 13 13.0625 208' \
        'gauge.rise fixed32 -1 -0.9375 -16' 'gauge.water fixed32 13 13.0625 208'; do
        read -r place type left right raw <<<"$fault"
        expect 1 retick bisect --describe game.ini --left ./tides --right "FAULT='$place' ./tides" \
            --root-time 0 --json
        json "$pair" "[\"$type\",\"$left\",\"$right\",\"$raw\",null]"
        json '[.first.write.old, .first.write.new, .first.stack[0].function]' "[\"$left\",\"$right\",\"tick\"]"
    done
    expect 0 retick record -o run.rtk --level dumps --describe game.ini -- ./tides
    expect 0 retick show run.rtk --frame 3 --json
    json '[.tables.shore[].value | numbers]' '[-1,13]'
}

# camp FAULT OPTION...: bisects camp.cpp against itself with that fault, with its state named.
camp() {
    build camp g++ -O0 camp.cpp
    retick bisect --tick tick --state camp --left 'FAULT=none ./camp' --right "FAULT=$1 ./camp" "${@:2}"
}

test_named_state_lists_what_it_does_not_follow() {
    expect 0 camp mind --describe game.ini
    has err '^Not followed, since no type is known: camp.mind$'
    has game.ini '^; type = camp.mind is TYPE$'
    echo 'type = camp.mind is scout' >>game.ini
    expect 1 camp mind --describe game.ini --no-line --json
    changed camp.mind.hp
    lacks err 'Not followed'
}

test_a_flexible_array_is_as_long_as_its_block() {
    expect 1 camp trail --json
    changed 'camp.trail.steps[3]'
    has out 'camp.trail->steps\[3\]'
}

test_a_union_is_compared_under_a_tag_that_no_setting_covers() {
    echo 'active = order.as.leader if kind == 1' >game.ini
    expect 1 camp order --describe game.ini --no-line --json
    changed camp.last.as.{depth,leader}
    expect 0 retick record -o run.rtk --level dumps --tick tick --state camp --describe game.ini -- ./camp
    expect 0 retick show run.rtk --frame 0
    has out '^  camp.next.as.leader.hp = 1$'
    has out '^  camp.next.follower = &camp.next.as.leader$'
    lacks out 'camp.next.as.depth'
}

test_a_pointer_to_a_keyed_element_that_moved_is_no_difference() {
    echo 'key = scout.id' >game.ini
    expect 1 camp leave --describe game.ini --no-line --json
    json '[.first.cells, [.first.one_sided_rows[].path]]' '[0,["camp.scouts[10]"]]'
    expect 1 camp follow --describe game.ini --no-line --json
    changed_to 'camp.scouts[11].friend_of' '&camp.scouts[id=13]' '&camp.scouts[id=12]'
}

test_a_list_whose_keys_repeat_goes_by_index() {
    echo 'key = scout.id' >game.ini
    expect 1 camp pool --describe game.ini --no-line --json
    changed 'camp.pool[2].hp'
}

test_fixed_point_may_have_64_bits() {
    echo 'fixed = distance 32' >game.ini
    expect 1 camp reach --describe game.ini --root-time 0 --json
    changed_to camp.reach -16777216.5 -16777216.25
    json '[.first.changes[0].type, .first.write.new]' '["fixed64","-16777216.25"]'
    echo 'cosmetic = distance' >game.ini
    expect 2 camp reach --describe game.ini
    has err 'cosmetic = distance: distance is no struct'
}

test_a_table_that_grows_is_no_rollback() {
    expect 1 camp loot --json
    json '[.root.kind, .first.one_sided_rows[0].path]' '["environment","camp.loot[70]"]'
}

# traps NAME FLAG...: builds one case of traps.c.
traps() {
    build "$1" gcc -O0 "${@:2}" traps.c
}

test_a_place_that_one_side_borrows_is_no_rollback() {
    traps borrow -DBORROW
    expect 1 retick bisect --tick tick --left ./borrow --right 'HARD=1 ./borrow' --json
    json '[.root.kind, .first.changes[0].path]' '["environment","health"]'
}

test_a_changed_constant_table_is_named() {
    traps light -DHEAVY=40
    traps heavy -DHEAVY=45
    expect 1 retick bisect --tick tick --left ./light --right ./heavy
    has out '^Root +frame 2: damages\[2\] starts with another value in each build'
}

test_flushing_to_zero_is_not_blamed_for_ordinary_floats() {
    traps exact -DDIVIDE -O2
    traps fast -DDIVIDE -O2 -ffast-math
    expect 1 retick bisect --tick tick --left ./exact --right ./fast --json
    json .root.kind code
}

test_a_hunt_passes_ordinary_floats_unless_it_is_asked_about_rounding() {
    traps exact -DDIVIDE -O2
    expect 0 retick record -o run.rtk --tick tick -- ./exact
    expect 0 retick hunt run.rtk --tick tick -- ./exact
    has out '^fp-mode .* skipped .*floats follow the rounding mode'
    expect 1 retick hunt run.rtk --tick tick --only fp-mode --root-time 0 -- ./exact
}

test_a_hit_whose_root_is_unset_memory_has_that_cause_under_any_experiment() {
    traps stale -DSTALE
    expect 0 retick record -o run.rtk --tick tick --state health -- ./stale
    expect 1 retick hunt run.rtk --tick tick --only time-zone --json -- ./stale
    json '[.root.kind, .cause]' '["uninitialised","uninitialised-memory"]'
}

test_a_struct_in_a_pool_of_links_or_untyped_pointers_is_compared() {
    build links gcc -O0 pool.c
    build untyped gcc -O0 '-DPOOL=void *' pool.c
    build fixed gcc -O0 -DIS_STATIC pool.c
    for game in ./links ./untyped ./fixed; do
        expect 1 retick bisect --tick tick --left "$game" --right "HURT=1 $game" --root-time 0 --json
        json '[.first.frame, .first.changes[0].path]' '[12,"world.squad.leader.health"]'
        expect 1 retick bisect --tick tick --left "$game" --right "RELINK=1 $game" --root-time 0 --json
        json .first.frame 20
        expect 0 retick bisect --tick tick --left "$game" --right "$game"
        lacks err 'two runs'
    done
}

test_a_build_that_no_longer_writes_a_global_differs_from_its_log() {
    traps light -DHEAVY=40
    traps harmless -DHARMLESS
    expect 0 retick record -o run.rtk --tick tick -- ./light
    expect 1 retick replay run.rtk --tick tick --json -- ./harmless
    json '[.first.frame, .first.changes[0].table]' '[0,"health"]'
    expect 0 retick replay run.rtk --tick tick --describe game.ini -- ./light
    has game.ini '^state = health$'
}

test_a_build_that_writes_one_more_global_than_its_log_is_hunted_there_too() {
    traps light -DHEAVY=40
    traps exact -DDIVIDE -O2
    expect 0 retick record -o run.rtk --tick tick -- ./light
    expect 1 retick hunt run.rtk --tick tick --only fp-mode --root-time 0 -- ./exact
    has out '^fp-mode .*frame 0, heat'
}

test_soak_does_not_take_a_description_for_an_input_to_vary() {
    traps light -DHEAVY=40
    mkdir corpus
    expect 0 retick record -o corpus/one.rtk --tick tick --input is_hard --state health -- ./light
    expect 0 retick record -o corpus/two.rtk --tick tick --input is_hard --state frame -- ./light
    expect 0 retick soak corpus --tick tick --input is_hard --for 3600 --matches 60 --seed 2 -o found \
        --platform left=./light --platform right=./light
}

test_a_global_that_only_flushing_to_zero_changes_is_found_beside_ordinary_floats() {
    traps tiny -DTINY
    expect 0 retick record -o run.rtk --tick tick -- ./tiny
    expect 1 retick hunt run.rtk --tick tick --root-time 0 -- ./tiny
    has out '^fp-mode .*frame 0, criticals'
}

test_the_description_that_a_log_keeps_is_shown_as_text() {
    traps light -DHEAVY=40
    expect 0 retick record -o run.rtk --tick tick --state health -- ./light
    expect 0 retick show run.rtk --setup
    has out '^  tick = tick$'
    has out '^  state = health$'
}

test_a_game_under_the_address_sanitizer_may_have_options_of_its_own() {
    traps sanitized -fsanitize=address
    ASAN_OPTIONS=detect_leaks=0 expect 0 retick record -o run.rtk --tick tick --state health -- ./sanitized
}

test_a_hunt_says_why_a_zeroed_heap_is_not_filled() {
    traps spare -DSPARE
    expect 0 retick record -o run.rtk --tick tick -- ./spare
    expect 2 retick hunt run.rtk --tick tick --only heap -- ./spare
    has out '^heap .* skipped +the description says zero-heap'
}

test_a_global_that_only_unset_memory_changes_is_state() {
    traps unset -DUNSET
    expect 0 retick record -o run.rtk --tick tick -- ./unset
    expect 1 retick hunt run.rtk --tick tick --only heap -- ./unset
    has out '^heap .*uninitialised-memory: frame 0, criticals, '
}

test_a_global_that_only_an_experiment_changes_is_state() {
    traps rare -DRARE
    export TZ=UTC0
    expect 0 retick record -o chosen.rtk --tick tick -- ./rare
    expect 0 retick record -o inputs.rtk --level inputs --tick tick -- ./rare
    for log in chosen.rtk inputs.rtk; do
        expect 1 retick hunt "$log" --tick tick --only time-zone --root-time 0 -- ./rare
        has out '^time-zone .*frame 17, late_shifts, '
    done
    expect 1 retick hunt chosen.rtk --tick tick --only pinned --vary HARD=1 --root-time 0 -- ./rare
    has out '^vary .*frame 29, criticals, '
    expect 1 retick hunt chosen.rtk --tick tick --describe game.ini --only time-zone --root-time 0 --json -- ./rare
    has err 'State too.*: late_shifts$'
    expect 1 bash -c "$(jq -r '.experiments[1].command' out)"
    has out 'diverged at frame 17'
    expect 0 retick hunt chosen.rtk --tick tick --only heap --vary EASY=1 -- ./rare
    expect 0 retick hunt inputs.rtk --tick tick --state health --only time-zone -- ./rare
}

test_a_write_in_the_first_frame_is_found() {
    traps light -DHEAVY=40
    traps first -DHEAVY=40 -DLIGHT=11
    expect 1 retick bisect --tick tick --left ./light --right ./first --root-time 0 --json
    json '.first | [.frame, .write.old, .write.new, .stack[0].function]' '[0,"1000","989","tick"]'
}

test_advice_for_a_log_of_an_attached_game_names_the_tick() {
    build camp g++ -O0 camp.cpp
    for fault in none pool; do
        FAULT=$fault expect 0 retick record -o $fault.rtk --tick tick --state camp -- ./camp
    done
    expect 1 retick diff none.rtk pool.rtk
    has out "retick bisect none.rtk .* --tick 'FUNCTION'$"
    expect 2 retick replay none.rtk -- ./camp
    has err 'does not link libretick needs --tick'
}

test_the_standard_containers_are_compared_by_contents() {
    local library
    build gnu g++ -std=c++17 -O2 containers.cpp
    build llvm clang++ -std=c++17 -O1 -stdlib=libc++ containers.cpp
    expect 0 retick bisect --tick town::game::tick --left ./gnu --right ./llvm
    for library in gnu llvm; do
        expect 1 retick bisect --tick game::tick --left "./$library" --right "FAULT=1 ./$library" \
            --no-line --all --json
        json '[.first.frame, .first.cells, [.first.one_sided_rows[].path]]' '[5,12,["this.open[9]"]]'
        changed_to 'this.buildings[0].flour' 12 13
        changed_to 'this.stock["salt"]' 2 3
        changed_to 'this.routes[14][1]' 22 23
    done
}

test_inputs_are_recorded_and_replayed_by_every_command() {
    hosts
    local -ra attached=(--tick advance --input joypad)
    expect 0 retick record -o run.rtk "${attached[@]}" -- sh -c 'echo acegikmoq | ./host'
    expect 0 retick replay run.rtk "${attached[@]}" -- ./host
    expect 0 retick verify run.rtk "${attached[@]}" -- ./host
    expect 0 retick hunt run.rtk "${attached[@]}" --only heap --only clock-years -- ./host
    expect 1 retick bisect run.rtk "${attached[@]}" --left ./host --right ./host-changed --json
    json '[.first.frame, .first.changes[0].path]' '[2,"player.x"]'
    leads_to "$GAMES/rules.c" '/\* CHANGED'
    expect 0 retick minimize run.rtk "${attached[@]}" --left ./host --right ./host-changed -o short.rtk
}

test_a_plug_in_a_debug_file_a_launcher_and_a_status() {
    build plug-host gcc -O1 -pthread -DPLUGIN host.c -ldl
    build rules.so gcc -O1 -shared -fPIC rules.c
    gcc -g -O1 -shared -fPIC -DCHANGED -o changed.so "$GAMES/rules.c"
    objcopy --only-keep-debug changed.so changed.debug
    objcopy --strip-debug --add-gnu-debuglink=changed.debug changed.so
    printf '#!/bin/sh\nSTATUS=3 ./plug-host "$@"\n' >launch
    chmod +x launch
    local -ra sides=(--tick advance --left './launch ./rules.so' --right './launch ./changed.so')
    expect 1 retick bisect "${sides[@]}" --exit-status 3 --json
    leads_to "$GAMES/rules.c" '/\* CHANGED'
    expect 2 retick record -o run.rtk --tick advance --state player -- ./launch ./rules.so
    has err 'exited with status 3'
}

test_a_game_that_rolls_back_is_numbered_by_its_own_counter() {
    build rolling gcc -O1 rolling.c
    expect 0 retick bisect --tick tick --frame-counter frame --left ./rolling --right 'LAG=1 ./rolling' --to 5
    expect 1 retick bisect --tick tick --frame-counter frame --left ./rolling --right 'LAG=1 ./rolling' --json
    json '[.first.frame, .root.kind]' '[10,"not-restored"]'
    expect 1 retick bisect --tick tick --left ./rolling --right 'LAG=1 ./rolling' --no-line
    has err 'call the tick 20 and 23 times.*--frame-counter'
}

test_bad_input_says_what_to_do() {
    shapes
    cp shapes bare
    strip --strip-debug bare
    local -ra sides=(--left ./shapes --right ./shapes)
    expect 2 retick bisect --tick tick --left ./bare --right ./bare
    has err 'debug information|-g'
    expect 2 retick bisect --tick tik "${sides[@]}"
    has err 'tik.*tick'
    expect 2 retick bisect --tick go_wrong "${sides[@]}"
    has err 'inline'
    expect 2 retick bisect --tick tick --state 'the_world->unit' "${sides[@]}"
    has err 'units'
    expect 2 retick bisect --tick tick --state 'grid[' "${sides[@]}"
    has err 'grid\['
    expect 2 retick bisect --state grid "${sides[@]}"
    has err 'with --tick'
}

test_describe_prints_tables_that_compile() {
    shapes
    expect 0 retick describe ./shapes particle unit
    has out 'RETICK_FIELD\(struct particle, life, RETICK_I32, 0\)'
    cat "$GAMES/shapes.c" <(echo '#include <retick.h>') out >described.c
    gcc -fsyntax-only -I"$ROOT/record/include" described.c
    expect 2 retick describe ./shapes partical
    has err particle
}

test_a_recorder_that_fails_in_a_capture_says_why_and_does_not_hang() {
    needs_agent
    printf '%s\n' 'struct cart { float id, load; } carts[3] = {{0.0F / 0.0F}};' 'void tick(void) { carts[0].load++; }' \
        'int main(void) { for (int i = 0; i < 5; i++) tick(); }' >game.c
    cc -g game.c -o game
    printf '%s\n' 'tick = tick' 'state = carts' 'key = cart.id' >game.ini
    expect 2 retick record -o run.rtk --level dumps --timeout 20 --describe game.ini -- ./game
    has err 'carts.*its key is NaN'
}

run_tests
