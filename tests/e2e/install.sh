#!/usr/bin/env bash
# make install, uninstall, dist and deb, on the tree as it is built.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
# shellcheck source=tests/e2e/embed/game.bash
source "$ROOT/tests/e2e/embed/game.bash"

# Other tests are using the tree, so nothing in it may be rebuilt.
project_make() {
    make -s -C "$ROOT" -o installed-files BUILD="$BUILD" "$@"
}

# Installs once, and leaves only the installed programs and the system's on PATH.
use_installation() {
    PREFIX="$SHARED/my prefix"
    [[ -d $PREFIX ]] || project_make install PREFIX="$PREFIX"
    PATH=$PREFIX/bin:/usr/bin:/bin
}

does_the_main_job() {
    expect 0 retick record -o boids.rtk -- retick-sim boids --count 200 --frames 80
    expect 0 retick replay boids.rtk
    expect 1 retick bisect boids.rtk --left retick-sim --right 'retick-sim --hazard float' --json
    if [[ $(jq -r .first.no_line_reason out) == null ]]; then
        json '.first.stack | any(.file | test("hazards/"))' true
    fi
    lacks out 'neither beside retick'
}

test_the_installed_programs_do_the_main_job() {
    use_installation
    does_the_main_job
    readelf -d "$PREFIX"/bin/* "$PREFIX/lib/libretick.so" >dynamic
    lacks dynamic 'RPATH|RUNPATH'
    has dynamic 'SONAME.*libretick\.so\.1\]'
}

test_both_installed_libraries_export_only_the_headers_functions() {
    use_installation
    grep -oE '^RETICK_API [^(]+' "$PREFIX/include/retick.h" | grep -oE 'retick_\w+$' | sort >declared
    has declared '^retick_open$'
    nm -D --defined-only "$PREFIX/lib/libretick.so" | awk '{ print $3 }' | sort | diff declared -
    nm -g --defined-only "$PREFIX/lib/libretick.a" | awk '$3 { print $3 }' | sort | diff declared -
}

test_pkg_config_links_the_shared_and_the_static_library() {
    use_installation
    export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig
    [[ "retick $(pkg-config --modversion retick)" == "$(retick --version)" ]] || fail "the version"
    eval "gcc -g '$GAME_SOURCE' $(pkg-config --cflags --libs retick) -o shared"
    LD_LIBRARY_PATH=$PREFIX/lib bisects ./shared
    eval "gcc -static '$GAME_SOURCE' $(pkg-config --static --cflags --libs retick) -o static"
    expect 0 retick replay run.rtk -- ./static
    eval "g++ -fsyntax-only $(pkg-config --cflags retick) '$ROOT/examples/cpp/asteroids.cpp'"
}

test_find_package_works_after_the_installation_has_moved() {
    project_make install DESTDIR="$PWD/stage" PREFIX=/opt/retick
    has stage/opt/retick/lib/pkgconfig/retick.pc '^prefix=/opt/retick$'
    mv stage/opt/retick moved
    write_finding_project
    expect 0 cmake -B built -DCMAKE_PREFIX_PATH="$PWD/moved" -DCMAKE_BUILD_TYPE=Debug
    expect 0 cmake --build built
    expect 0 retick record -o shared.rtk -- built/with-retick
    rm -r moved
    bisects built/with-static
    expect 0 retick diff shared.rtk run.rtk
}

test_each_program_has_a_sound_man_page_with_its_options() {
    use_installation
    for program in retick retick-sim retick-world; do
        mandoc -T lint -W error "$PREFIX/share/man/man1/$program.1"
        mandoc -T ascii "$PREFIX/share/man/man1/$program.1" | sed 's/.\x08//g' >"$program.txt"
    done
    has retick.txt '^ +--git-bisect'
    has retick-sim.txt '^ +--hazard NAME'
    has retick-sim.txt '^SCENARIOS$'
    has retick-world.txt '^ +--cell METRES'
    has retick-world.txt '^BAKE$'
}

test_completion_is_where_each_shell_looks() {
    use_installation
    has "$PREFIX/share/zsh/site-functions/_retick" '^#compdef retick$'
    has "$PREFIX/share/fish/vendor_completions.d/retick.fish" '^complete -c retick'
    # shellcheck source=/dev/null
    source "$PREFIX/share/bash-completion/completions/retick"
    COMP_WORDS=(retick bis) COMP_CWORD=1
    _retick || true
    [[ ${COMPREPLY[*]} == bisect ]] || fail "completed to '${COMPREPLY[*]}'"
}

test_uninstall_removes_all_of_it_and_nothing_else() {
    mkdir -p stage/usr/bin stage/usr/share/doc/retick
    touch stage/usr/bin/other stage/usr/share/doc/retick/my-notes
    (umask 077 && project_make install DESTDIR="$PWD/stage" PREFIX=/usr)
    find stage/usr/* -mindepth 1 ! -type l ! -perm -444 >unreadable
    lacks unreadable .
    project_make uninstall DESTDIR="$PWD/stage" PREFIX=/usr
    find stage ! -type d | sort | diff - <(printf 'stage/usr/%s\n' bin/other share/doc/retick/my-notes)
    expect 2 project_make install PREFIX=relative
    has err 'not an absolute path'
}

test_the_tarball_holds_all_that_the_build_needs() {
    expect 0 project_make dist-source DIST_DIR="$PWD/first"
    tar -xzf first/retick-*.tar.gz
    expect 0 make -C retick-*/ BUILD=build -n install amalgamation plain-programs
    lacks out "$ROOT/"
    [[ -x $(echo retick-*/packaging/install) && ! -e $(echo retick-*/)build ]] || fail "wrong contents"
    expect 0 make -C retick-*/ dist-source DIST_DIR="$PWD/second"
    cmp first/*.tar.gz second/*.tar.gz
}

test_the_debian_package_does_the_main_job() {
    command -v dpkg-shlibdeps >/dev/null || skip "dpkg-dev is not installed"
    expect 0 project_make deb DIST_DIR="$PWD"
    dpkg-deb --field retick_*.deb Depends >depends
    has depends 'libzstd1'
    has depends 'libsqlite3'
    dpkg-deb --extract retick_*.deb root
    PATH=$PWD/root/usr/bin:/usr/bin:/bin
    does_the_main_job
    local -r libdir=$(echo "$PWD"/root/usr/lib/*-linux-*)
    gcc -g -Iroot/usr/include "$GAME_SOURCE" -L"$libdir" -lretick -o game
    LD_LIBRARY_PATH=$libdir bisects ./game
}

run_tests
