#!/usr/bin/env bash
# retick.exe under wine. The programs, the files and the temporary folder all have spaces and
# letters of several scripts in their paths. mk/matrix/check runs this.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
# shellcheck source=mk/matrix/wine.bash
source "$ROOT/mk/matrix/wine.bash" "$MATRIX"

PROGRAMS='Jeux vidéo 遊び'
SIM=$PROGRAMS\\retick-sim.exe
GAME=$PROGRAMS\\windows-game.exe
TEMPORARY='Пётр temp'
LOG='матч 1 🎲.rtk'

# wine takes the Windows TMP from WINETMP, unless its registry has one.
for key in 'HKCU\Environment' 'HKLM\System\CurrentControlSet\Control\Session Manager\Environment'; do
    wine reg delete "$key" /v TMP /f >/dev/null 2>&1
done

# Each test starts with this.
install() {
    mkdir "$PROGRAMS" "$TEMPORARY"
    cp "$MATRIX"/windows/*.exe "$PROGRAMS"
    export WINETMP="Z:${PWD//\//\\}\\$TEMPORARY"
}

exe() {
    wine "$PROGRAMS/retick.exe" "$@"
}

nothing_is_left() {
    [[ -z $(ls -A "$TEMPORARY") ]] || fail "temporary files are left: $(find "$TEMPORARY")"
    [[ -z $(find . -name '.retick-*') ]] || fail "half an output is left"
}

# gives_what_linux_gives STATUS ARGUMENT...
gives_what_linux_gives() {
    local -r status=$1
    shift
    expect "$status" retick "$@"
    mv out linux
    expect "$status" exe "$@"
    diff linux out || fail "Windows prints something else for: $*"
}

record_boids() {
    expect 0 exe record -o "$1" "${@:2}" -- "$SIM" boids --count 50 --frames 30
}

test_a_log_is_recorded_and_replayed_by_the_simulation_beside_retick() {
    install
    record_boids "$LOG"
    expect 0 exe info "$LOG" --json
    json '[.platform, .frames, .complete]' '["windows-x86_64",30,true]'
    expect 0 exe replay "$LOG" -o 'ré enregistré.rtk' --level dumps --json
    json '[.result, .frames_compared]' '["identical",30]'
    expect 0 retick diff "$LOG" 'ré enregistré.rtk'
    expect 0 wine "$SIM" --replay "$LOG"
    has out '30 frames'
    nothing_is_left
    rmdir "$TEMPORARY"
    expect 2 exe replay "$LOG"
    has err "$TEMPORARY.*cannot make a temporary folder"
}

test_paths_may_be_longer_than_260_characters() {
    local folder
    install
    folder=$(printf 'ein sehr langer Ordner für Protokolle/%.0s' {1..9})
    mkdir -p "$folder"
    record_boids "$folder$LOG"
    expect 0 exe verify "${folder%%/*}" --junit "${folder}résultats.xml"
    has out '30 frames compared'
    has "${folder}résultats.xml" "$LOG"
}

test_bisect_finds_the_cell_that_it_finds_on_linux() {
    local -r cell='.first | [.frame, .phase, .cells, .changes]'
    local wanted
    install
    cp "$ROOT/corpora/boids/dumps.rtk" "$LOG"
    expect 1 retick bisect "$LOG" --left retick-sim --right 'retick-sim --hazard view' --json
    wanted=$(jq -c "$cell" out)
    expect 1 exe bisect "$LOG" --left "\"$SIM\"" --right "\"$SIM\" --hazard view" --json
    json "$cell" "$wanted"
    expect 0 exe bisect "$LOG" --left "\"$SIM\"" --right "\"$SIM\" --simd off --threads 3"
    nothing_is_left
}

test_verify_passes_the_corpus_and_reports_to_files() {
    install
    cp -r "$ROOT/corpora" 'données de référence'
    GITHUB_STEP_SUMMARY='résumé 要約.md' expect 0 exe verify 'données de référence' --json
    json '[.logs[].result] | [length, unique]' "[$(find "$ROOT/corpora" -name '*.rtk' | wc -l),[\"passed\"]]"
    has 'résumé 要約.md' 'frames compared'
    nothing_is_left
}

test_verify_keeps_failures_and_updates_baselines() {
    local kept
    install
    mkdir baselines
    cp "$ROOT/corpora/boids/dumps.rtk" "baselines/$LOG"
    expect 1 exe verify baselines --keep 'échecs 100%\récents' --json -- "$SIM" --hazard view
    mapfile -t kept < <(jq -r '.logs[0].checks[0].kept[]' out | tr '\134' /)
    expect 1 exe diff "${kept[@]}"
    expect 1 exe verify baselines --keep 'échecs 100%' -- "$SIM" --hazard view
    has out 'retick [a-z]+ "échecs 100"\^%"/'
    expect 0 exe verify baselines --update -- "$SIM" --hazard view
    expect 1 exe verify baselines --no-keep
    nothing_is_left
}

test_readers_print_the_same_bytes_as_on_linux() {
    install
    cp "$ROOT/corpora/traders/dumps.rtk" "$LOG"
    gives_what_linux_gives 0 info "$LOG"
    gives_what_linux_gives 0 show "$LOG" --frame 20 --json
    gives_what_linux_gives 0 export "$LOG" --format csv --from 28
    printf 'frame,id,x\r\n0,1,0.1\r\n1,1,1e-310\r\n2,1,-1.7976931348623157e308\r\n' >'à gauche.csv'
    sed 's/1e-310/2.5e-310/' 'à gauche.csv' | gzip >'à droite.csv.gz'
    gives_what_linux_gives 1 diff 'à gauche.csv' 'à droite.csv.gz' --json
}

test_text_is_imported_from_a_pipe_and_by_a_pattern() {
    install
    printf 'f0 vie 7\r\nnoise \032\r\nf1 vie 9\r\n' >trace.txt
    expect 0 exe import - --pattern 'f(?<frame>\d+) vie (?<life>\d+)' -o "$LOG" < <(cat trace.txt)
    expect 0 exe export "$LOG" --format csv
    has out '^1,rows,9,'
    nothing_is_left
}

test_reports_are_zipped_and_triaged() {
    install
    mkdir 'boîte aux lettres'
    expect 0 exe record -o "$LOG" -- "$GAME"
    echo 'shadows=off' >'réglages 1.ini'
    expect 0 exe report "$LOG" -o 'boîte aux lettres\rapport é.zip' --add 'réglages 1.ini'
    expect 0 retick diff "$LOG" 'boîte aux lettres/rapport é.zip'
    expect 0 exe replay 'boîte aux lettres\rapport é.zip' -- "$GAME"
    cp "$LOG" 'boîte aux lettres'
    gives_what_linux_gives 0 triage 'boîte aux lettres' --json
    nothing_is_left
}

test_an_input_is_not_overwritten_under_another_spelling() {
    install
    record_boids 'Été.rtk'
    cp 'Été.rtk' before
    expect 2 exe repair 'Été.rtk' -o '.\éTÉ.RTK'
    has err 'would overwrite'
    cmp 'Été.rtk' before
    expect 0 wine "$GAME" twice "$LOG"
    has out 'another recorder is writing it'
    expect 2 exe info 'absent é.rtk'
    has err 'absent é.rtk: .*not found'
}

test_arguments_reach_the_program_as_they_were_given() {
    local -ra words=('two words' '' 'say "so"' "C:\\a folder\\" '\\"' '%PATH% & more' 'ñ 🎲')
    install
    expect 0 exe record -o "$LOG" -- "$GAME" echo "${words[@]}"
    diff --strip-trailing-cr <(printf '<%s>\n' "${words[@]}") out
}

test_a_crash_is_named_and_its_log_replays_and_shrinks() {
    install
    expect 2 exe record -o "$LOG" -- "$GAME" crash
    has err '0xC0000005, access violation'
    expect 0 exe info "$LOG" --json
    json .unfinished_frame 25
    expect 0 exe replay "$LOG" -- "$GAME"
    expect 2 exe replay "$LOG" --json -- "$GAME" crash
    json '[.crash.stack[].function] | index("main") != null' true
    expect 0 exe minimize "$LOG" -o 'petit é.rtk' --json -- "$GAME" crash
    json .after.inputs 1
    nothing_is_left
}

test_a_program_that_is_missing_floods_or_hangs_is_trouble() {
    install
    expect 0 exe record -o "$LOG" -- "$GAME"
    expect 2 exe replay "$LOG" -- 'nulle part é.exe'
    has err 'cannot run nulle part é.exe: not found'
    expect 2 exe verify "$LOG" --platform 'shell="nulle part é" --fast' --no-keep --json
    json '.logs[0].checks[0].outcome' missing
    expect 2 exe replay "$LOG" -- "$GAME" flood
    has err 'line 20000$'
    expect 2 exe verify "$LOG" --platform "shell=\"$GAME\" hang" --timeout 2 --no-keep --json
    json '.logs[0].checks[0].outcome' timed-out
    expect 0 wine tasklist
    lacks out windows-game
    nothing_is_left
}

test_ctrl_c_ends_the_program_and_keeps_the_log() {
    local -i tries=0 status=0 recording
    install
    wine "$PROGRAMS/retick.exe" record -o "$LOG" -- "$GAME" hang >said 2>&1 &
    recording=$!
    until grep -q hanging said && retick info "$LOG" --json 2>&1 | grep -q '"frames": 25'; do
        ((++tries < 600)) || fail "the game did not start: $(cat said)"
        sleep 0.1
    done
    kill -INT "$recording"
    wait "$recording" || status=$?
    ((status == 0xC000013A % 256)) || fail "exit $status: $(cat said)"
    expect 0 exe replay "$LOG" -- "$GAME"
    expect 0 wine tasklist
    lacks out windows-game
    nothing_is_left
}

test_sides_come_from_a_file_of_settings() {
    install
    record_boids "$LOG"
    printf '%s\r\n' "left = \"$SIM\"" "right = \"$SIM\" --hazard view ; the other build" >'réglages.ini'
    expect 1 exe bisect "$LOG" --config 'réglages.ini'
}

test_hunt_runs_the_experiments_that_windows_has() {
    install
    record_boids "$LOG"
    expect 0 exe hunt "$LOG" --repeats 1 --json
    json '[.experiments[] | select(.result == "identical") | .name] | contains(["save-load", "rollback"])' true
    nothing_is_left
}

run_tests
