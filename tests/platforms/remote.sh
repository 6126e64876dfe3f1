#!/usr/bin/env bash
# retick remote, against an sshd that each test starts on loopback. mk/matrix/check runs this.
# shellcheck source=tests/support/faulty.bash
source "$(dirname "$0")/../support/faulty.bash"

# build OUTPUT TARGET COMPILER...: the game whose order depends on whether char is signed.
build() {
    local -r output=$1 target=$MATRIX/$2
    shift 2
    [[ -e $SHARED/$output ]] ||
        "$@" -g -O1 -I"$ROOT" -I"$ROOT/record/include" -isystem "$target/prefix/include" \
            "$ROOT"/corpora/desyncs/{char_sign,harness}.c "$target/libretick.a" \
            -L"$target/prefix/lib" -lzstd -pthread -lm -o "$SHARED/$output"
    cp "$SHARED/$output" .
}

is_listening() {
    ssh far true 2>/dev/null
}

# The host `far` keeps its temporary files in ./far, finds programs in ./far-bin, and gets none of our variables.
start_sshd() {
    local -ri port=$((20000 + RANDOM % 10000))
    mkdir bin far far-bin
    ssh-keygen -q -t ed25519 -N '' -f host-key
    ssh-keygen -q -t ed25519 -N '' -f user-key
    ((EUID != 0)) || mkdir -p /run/sshd
    printf '%s\n' "ListenAddress 127.0.0.1:$port" "HostKey $PWD/host-key" 'PidFile none' \
        "AuthorizedKeysFile $PWD/user-key.pub" 'StrictModes no' 'PasswordAuthentication no' \
        'KbdInteractiveAuthentication no' 'UsePAM yes' "SetEnv TMPDIR=$PWD/far PATH=$PWD/far-bin:/usr/bin:/bin" >sshd.conf
    printf '%s\n' 'Host far' 'HostName 127.0.0.1' "Port $port" "IdentityFile $PWD/user-key" \
        'BatchMode yes' 'StrictHostKeyChecking no' 'UserKnownHostsFile /dev/null' 'LogLevel error' \
        'KexAlgorithms curve25519-sha256' >ssh.conf
    printf '#!/bin/sh\nexec %s -F %s "$@"\n' "$(command -v ssh)" "$PWD/ssh.conf" >bin/ssh
    chmod +x bin/ssh
    PATH=$PWD/bin:$PATH
    /usr/sbin/sshd -D -f "$PWD/sshd.conf" -E "$PWD/sshd.log" &
    SSHD=$!
    trap 'kill $SSHD' EXIT
    await is_listening
    build signed "$JUDGE" gcc -fsigned-char
    expect 0 retick record -o run.rtk -- ./signed
}

far_is_empty() {
    [[ -z $(ls far) ]]
}

wanted() {
    jq -r "$1" "$ROOT/corpora/desyncs/char_sign.json"
}

test_a_char_bug_on_aarch64_is_bisected_to_its_frame_and_field() {
    [[ " $TARGETS " == *" aarch64 "* ]] || skip "aarch64 is not built"
    start_sshd
    build arm aarch64 clang --target=aarch64-linux-gnu -static -fuse-ld=lld
    expect 1 retick bisect run.rtk --left ./signed --right "retick remote far -- qemu-aarch64 $PWD/arm" --json
    json '[.first.frame, .symptom, .right.platform]' "[$(wanted .frame),\"$(wanted .symptom)\",\"linux-aarch64\"]"
    await far_is_empty
}

test_on_x86_64_the_line_comes_from_a_copy_of_the_far_program() {
    start_sshd
    build unsigned "$JUDGE" gcc -funsigned-char
    expect 1 retick bisect run.rtk --left ./signed --right ./unsigned --root-time 0 --json
    local -r stack=$(jq -c '[.first.frame, .first.stack_side, [.first.stack[]? | .line]]' out)
    [[ $stack != *'[]]' ]] || skip "no write can be watched here"
    expect 1 retick bisect run.rtk --left ./signed --right "retick remote far -- $PWD/unsigned" --json
    json '[.first.frame, .first.stack_side, [.first.stack[]? | .line]]' "$stack"
    json '.no_root_reason | test("only if retick .* is installed")' true
    expect 0 retick verify run.rtk -- retick remote far -- "$PWD/signed"
    expect 0 retick record -o far.rtk -- retick remote far -- "$PWD/signed"
    expect 0 retick diff run.rtk far.rtk
    expect 2 retick hunt run.rtk -- retick remote far -- "$PWD/signed"
    has err 'run retick on far itself'
    await far_is_empty
}

test_the_root_comes_back_where_retick_is_installed() {
    start_sshd
    build unsigned "$JUDGE" gcc -funsigned-char
    local -r root='.root | [.kind, .frame, .stack[0].function]'
    expect 1 retick bisect run.rtk --left ./signed --right ./unsigned --json
    local -r wanted=$(jq -c "$root" out)
    has out '"kind": "code"'
    ln -s "$BIN/retick" far-bin/
    expect 1 retick bisect run.rtk --left ./signed --right "retick remote far -- $PWD/unsigned" --json
    json "$root" "$wanted"
    expect 2 retick bisect run.rtk --left "retick remote far -- $PWD/signed" \
        --right "retick remote far -- $PWD/unsigned" --break --step 1
    has err 'gdb cannot reach a program on far'
    await far_is_empty
}

test_only_the_inputs_go_over() {
    start_sshd
    expect 0 retick record -o dumps.rtk --level dumps -- ./signed
    # shellcheck disable=SC2016
    expect 0 retick replay dumps.rtk -- retick remote far -- sh -c 'cp "$RETICK_REPLAY" "$0/sent.rtk"; exec "$0/signed"' "$PWD"
    expect 0 retick info sent.rtk --json
    json '[.level, .dumps]' '["inputs",0]'
}

test_retick_for_windows_reads_the_lines_of_a_far_linux_program() {
    [[ " $TARGETS " == *" windows "* ]] || skip "windows is not built"
    # shellcheck source=mk/matrix/wine.bash
    source "$ROOT/mk/matrix/wine.bash" "$MATRIX"
    start_sshd
    build by-clang "$JUDGE" clang -gdwarf-5 -funsigned-char
    expect 1 retick bisect run.rtk --left ./signed --right ./by-clang --root-time 0 --json
    local -r stack=$(jq -c '[.first.stack[]? | [.function, .line]]' out)
    [[ $stack != '[]' ]] || skip "no write can be watched here"
    cp "$MATRIX"/windows/{retick,windows-game}.exe .
    cat >relay <<END
#!/bin/sh
export WINEPREFIX=$WINEPREFIX PATH=$PATH
exec ssh far "\$1" <"\$(winepath "\$INPUT_FILE")" >>"\$(winepath "\$OUTPUT_FILE")"
END
    chmod +x relay
    local -r far="retick.exe remote --via \"windows-game.exe start Z:$(command -v env) $PWD/relay\" --"
    expect 1 wine retick.exe bisect run.rtk --left "$far $PWD/signed" --right "$far $PWD/by-clang" --timeout 30 --json
    json '[.first.stack[]? | [.function, .line]]' "$stack"
    await far_is_empty
}

test_the_far_shell_may_be_androids_or_busyboxs() {
    build signed "$JUDGE" gcc -fsigned-char
    expect 0 retick record -o run.rtk -- ./signed
    for shell in mksh busybox; do
        mkdir "$shell"
        ln -s "$(command -v "$shell")" "$shell/sh"
        expect 0 retick replay run.rtk -- retick remote --via "env PATH=$PWD/$shell:/usr/bin:/bin sh -c" -- ./signed
    done
}

test_arguments_stay_text() {
    start_sshd
    # shellcheck disable=SC2016
    local -ra words=("it's" '$(touch touched)' 'a  "b"' $'two\nlines' '*' '' $'\xff\\')
    expect 3 retick remote far -- sh -c 'printf "<%s>" "$@"; exit 3' sh "${words[@]}"
    [[ $(cat err) == "$(printf '<%s>' "${words[@]}")" ]] || fail "it got: $(cat err)"
}

test_each_failure_says_which_it_is() {
    start_sshd
    expect 2 retick replay run.rtk -- retick remote far -- /no/such/game
    has err 'far cannot run it: it has no program /no/such/game'
    lacks err 'end of its output'
    expect 2 retick replay run.rtk -- retick remote far -- "$PWD/run.rtk"
    has err 'run.rtk is not executable'
    expect 0 retick remote --via "sh -c 'echo Welcome; exec ssh far \"\$0\"'" -- true
    has err 'passed over a banner.*Welcome'
    expect 2 retick replay run.rtk -- retick remote --via 'ssh -o IdentityFile=none -l nobody far' -- true
    has err 'no shell was reached'
    # shellcheck disable=SC2016
    printf '#!/bin/sh\necho $$ >link\nexec ssh far "$1"\n' >cut-off
    chmod +x cut-off
    (await test -e playing && kill "$(cat link)") &
    expect 2 retick replay run.rtk -- retick remote --via ./cut-off -- sh -c ": >$PWD/playing; sleep 60"
    has err 'the link to .* dropped'
    # shellcheck disable=SC2016
    printf '#!/bin/sh\nexec ssh far "trap \\"\\" XFSZ; ulimit -f 1; $1"\n' >small
    chmod +x small
    expect 2 retick replay run.rtk -- retick remote --via ./small -- "$PWD/signed"
    has err 'its disk is full'
    await far_is_empty
}

# The log and this argument hold a Ctrl-C, and the bytes that stop a terminal's output.
test_a_link_that_is_a_terminal_says_so_whenever_the_request_arrives() {
    start_sshd
    cat >late <<END
#!/bin/sh
{ until [ -e ready ]; do sleep 0.02; done; rm ready; cat; } |
    ssh -tt far "stty \$1; : >$PWD/ready; sleep 0.3; \$2"
END
    chmod +x late
    for via in 'ssh -tt far' './late echo' './late -echo'; do
        expect 2 timeout 30 retick replay run.rtk -- retick remote --via "$via" -- "$PWD/signed" $'\x03\x13'
        has err 'is a terminal'
    done
    far_is_empty
}

test_a_far_shell_on_this_machine_leaves_nothing_when_it_is_killed() {
    start_sshd
    mkdir near
    TMPDIR=$PWD/near expect 2 retick replay run.rtk --timeout 1 -- retick remote --via 'sh -c' -- sleep 60
    [[ -z $(ls -A near) ]] || fail "it left $(ls -AR near)"
}

test_an_interrupt_leaves_nothing_on_either_side() {
    start_sshd
    mkdir near
    TMPDIR=$PWD/near retick replay run.rtk -- retick remote far -- sh -c "echo \$\$ >$PWD/pid; sleep 60" &
    local -r tool=$!
    await has_lines pid 1
    kill -TERM "$tool"
    wait "$tool" || true
    await is_gone "$(cat pid)"
    await far_is_empty
    [[ -z $(ls -A near) ]] || fail "left: $(ls -AR near)"
}

run_tests
