#!/usr/bin/env bash
# The Rust crate, as a new project gets it from its package. Other crates come from Debian.
# shellcheck source=tests/languages/world.bash
source "$(dirname "$0")/world.bash"

# Builds the project once, and sets PROJECT and PROGRAMS.
install_crate() {
    PROJECT=$SHARED/project
    PROGRAMS=$PROJECT/target/debug
    [[ ! -d $PROGRAMS ]] || return 0
    mkdir -p "$PROJECT/src/bin" "$PROJECT/.cargo"
    tar -C "$PROJECT" -xf "$PACKAGES/retick-$VERSION.crate"
    cp "$SOURCES"/rust/*.rs "$PROJECT/src/bin"
    cat >"$PROJECT/.cargo/config.toml" <<END
source.crates-io.replace-with = "debian"
source.debian.directory = "/usr/share/cargo/registry"
END
    cat >"$PROJECT/Cargo.toml" <<END
[workspace]
[package]
name = "project"
version = "0.1.0"
edition = "2021"
[dependencies]
retick = { path = "retick-$VERSION" }
serde = { version = "1", features = ["derive"] }
END
    (cd "$PROJECT" && cargo build --offline --quiet)
}

test_the_world_has_the_checksums_that_it_has_in_cxx() {
    install_crate
    agrees_with_cxx "$PROGRAMS/world"
}

test_bisect_names_the_path_and_the_phase() {
    install_crate
    bisects_to 'world.units[5].bag["rope"]' "$PROGRAMS/world"
    expect 0 retick record -o game.rtk -- "$PROGRAMS/game"
    expect 1 retick bisect game.rtk --left "$PROGRAMS/game" --right "BUG=hp $PROGRAMS/game" --json
    json '.first | [.phase, .changes[].path] | join(" ")' 'fight world.units[9].hp'
}

test_inputs_and_snapshots_come_back() {
    install_crate
    replays_and_restores "$PROGRAMS/game"
    writes_a_report "$PROGRAMS/game"
    traces_to "$SOURCES/rust/game.rs"
    has out 'Say\{text="hold"\}'
}

test_a_fault_stops_the_recorder_and_not_the_game() {
    install_crate
    BUG=panic keeps_playing 'world\.units\[1\].*it panicked: hp is negative' "$PROGRAMS/game"
    BUG=duplicate keeps_playing 'world\.units: duplicate key 10' "$PROGRAMS/game"
    BUG=deep keeps_playing 'world\.chain.*512 levels' "$PROGRAMS/game"
}

test_rustfmt_clippy_and_the_example_in_the_docs_pass() {
    install_crate
    rustfmt --check --edition 2021 "$ROOT"/bindings/rust/{build.rs,src/lib.rs} "$SOURCES"/rust/*.rs
    cd "$PROJECT" || exit
    cargo test --offline --quiet --doc --package retick
    cargo clippy --offline --quiet --workspace -- -D warnings
}

run_tests
