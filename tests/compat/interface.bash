# What scripts rely on, printed as lines that a later release may add to but never take from.
# Sourced by tests/compat/freeze, which stores them, and by the test that compares with them.

# shape NAME COMMAND...: the exit code, and each key of the JSON with its type.
shape() {
    local -r name=$1
    local -i status=0
    shift
    "$@" >shape.json 2>shape.err || status=$?
    echo "$name exits $status"
    jq -r --arg name "$name" '
        paths as $path | ($path | map(if type == "number" then "[]" else ".\(.)" end) | add) as $key
        | getpath($path) | "\($name) \($key)\(if . == null then "" else " " + type end)"' shape.json
}

# status NAME COMMAND...
status() {
    local -r name=$1
    local -i code=0
    shift
    "$@" >/dev/null 2>&1 || code=$?
    echo "$name exits $code"
}

# reports LOGS PROGRAM: runs each command on a release's logs and frozen program.
reports() {
    local -r logs=$1 game=$2
    mkdir match
    shape record retick record -o match/good.rtk --level dumps --json -- "$game"
    FROZEN_PEER=peer-2 retick record -o match/bad.rtk --level dumps -- "$game" bug >/dev/null 2>&1
    shape info retick info "$logs/history.rtk" --json
    shape show retick show "$logs/dumps.rtk" --frame 6 --table banner --table orders --table traces --json
    shape diff-same retick diff "$logs/dumps.rtk" match/good.rtk --json
    shape diff retick diff "$logs/dumps.rtk" match/bad.rtk --json
    shape replay retick replay "$logs/checksums.rtk" --json -- "$game" bug
    shape replay-inputs retick replay "$logs/inputs.rtk" --json -- "$game"
    shape bisect retick bisect "$logs/inputs.rtk" --left "$game" --right "$game bug" --json
    shape why retick bisect "$logs/inputs.rtk" --left "$game" --right "$game bug" --why 'samples[9].i32' --frame 6 --json
    shape soak retick soak "$logs/inputs.rtk" --platform "a=$game" --for 0.2 -o soaked --json
    shape hunt retick hunt "$logs/inputs.rtk" --only pinned --vary FROZEN_PEER=other --json -- "$game"
    shape minimize retick minimize "$logs/inputs.rtk" --left "$game" --right "$game bug" \
        -o least.rtk --keep-timing --json
    shape verify retick verify "$logs/baseline.rtk" --platform "a=$game" --platform "b=$game bug" --json
    shape repair retick repair "$logs/cut.rtk" -o whole.rtk --json
    shape report retick report "$logs/checksums.rtk" -o report.zip --json
    shape triage retick triage match --json
    shape import retick import "$logs/samples.csv" -o imported.rtk --json
    status verify-same retick verify "$logs/baseline.rtk" -- "$game"
    status verify-no-checksums retick verify "$logs/inputs.rtk" -- "$game"
    status git-bisect-bad retick verify "$logs/baseline.rtk" --git-bisect -- "$game" bug
    status git-bisect-trouble retick verify "$logs/baseline.rtk" --git-bisect -- false
    status diff-missing retick diff "$logs/dumps.rtk" missing.rtk
    status diff-nothing retick diff "$logs/inputs.rtk" "$logs/inputs.rtk"
    status replay-crash retick replay "$logs/checksums.rtk" -- "$game" crash
    status unknown-option retick info "$logs/dumps.rtk" --no-such-option
}

# world_reports FOLDER: the same for retick-world, on a release's proved world.
world_reports() {
    local x y
    read -r x y <"$1/keep.txt"
    cp -r "$1/island" .
    shape prove retick-world prove --size 48x36 --settlers 400 --picture 400 -o proved --json
    shape knead retick-world knead island quest Another --json
    shape at retick-world at island "$x" "$y" --json | grep -vF .blend. # whose keys are biomes
    shape bake retick-world bake island -o baked.world --json
    status at-missing retick-world at missing 0 0
    status sim retick-sim boids --count 10 --frames 1
    status sim-unknown retick-sim no-such-scenario
}

# Each command, and each option with its letter and its choices.
options() {
    retick completion fish | sed -nE "
        s/.*__fish_use_subcommand -f -a ([a-z-]+).*/retick \1/p
        s/.*_from ([a-z-]+)' -l ([a-z-]+) -s (.) .*/retick \1 --\2\nretick \1 -\3/p
        s/.*_from ([a-z-]+)' -l ([a-z-]+) .*/retick \1 --\2/p"
    retick completion fish | sed -nE "s/.*_from ([a-z-]+)' -l ([a-z-]+) .*-a '([^']*)'.*/\1 \2 \3/p" |
        awk '{ for (i = 3; i <= NF; i++) print "retick " $1 " --" $2 " " $i }'
    retick-sim --help | grep -oE '^ +(-[a-z], )?--[a-z-]+' | sed 's/.*--/retick-sim --/'
    for command in prove knead at bake; do
        retick-world "$command" --help | grep -oE '^ +(-[a-z], )?--[a-z-]+' |
            sed "s/.*--/retick-world $command --/"
    done
}

# The shared library's name, its functions, and the variables that it reads.
library() {
    local -r file=$1
    readelf -d "$file" | sed -n 's/.*(SONAME).*\[\(.*\)\]/soname \1/p'
    nm -D --defined-only "$file" | awk '{ print "exports " $3 }'
    strings -a -d "$file" | grep -xE 'RETICK_[A-Z_]+' | sed 's/^/reads /'
}

# interface RELEASE_FOLDER PROGRAM SHARED_LIBRARY, in an empty folder.
interface() {
    {
        reports "$1/logs" "$2"
        world_reports "$1/simulation"
        options
        library "$3"
    } | LC_ALL=C sort -u
}

# What a log must decode to, but for the rows, which the frozen program prints itself.
outline() {
    second-reader --brief "$1" | grep -vE '^(field|uses) ' || true
}

# What a proved world must still hold, from the JSON of a bake.
world_counts() {
    jq -c '{people, settlements, buildings, quests}'
}
