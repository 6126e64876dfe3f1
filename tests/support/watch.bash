# Sourced after e2e.bash by scripts that expect a line from a watchpoint. A machine may forbid perf,
# ptrace or fixed addresses; its tests then assert what the docs promise there.

has_perf() {
    "$BUILD/line/has_perf"
}

has_gdb() {
    if [[ ! -e $SHARED/gdb-tried ]]; then
        gdb -batch -nx -ex 'break main' -ex run -ex 'watch *(int *) &watched' -ex continue \
            "$BUILD/line/has_perf" >"$SHARED/gdb-tried" 2>&1 </dev/null || true
    fi
    grep -q '^Hardware watchpoint' "$SHARED/gdb-tried" && grep -q '^New value' "$SHARED/gdb-tried"
}

can_watch() {
    has_perf || has_gdb
}

# if_watched VALUE: prints it, or null where there are no watchpoints.
if_watched() {
    can_watch && echo "$1" || echo null
}

can_fix_addresses() {
    setarch -R true 2>/dev/null
}

# Where there are no watchpoints, ends the test: the JSON in `out` must have a reason and no line.
needs_watchpoints() {
    if ! can_watch; then
        json '.first.stack // [] | length' 0
        json '.first.no_line_reason | test("could not be watched|neither side could be watched")' true
        exit 0
    fi
}
