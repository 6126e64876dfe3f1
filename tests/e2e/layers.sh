#!/usr/bin/env bash
# mk/check-layers, which keeps dependencies pointing one way.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"

test_an_include_against_the_layers_is_named() {
    mkdir record diff cli sim
    printf '#include "record/log/reader.h"\n#include <sys/types.h>\n' >diff/good.c
    echo '#include <retick.h>' >sim/good.c
    expect 0 "$ROOT/mk/check-layers" .
    printf '\n#include "cli/print.h"\n' >diff/upward.c
    echo '#include "record/log/reader.h"' >sim/private.c
    echo '#include "../sim/core/match.h"' >cli/sideways.h
    expect 1 "$ROOT/mk/check-layers" .
    has err 'diff/upward.c:2: diff/ may not include cli/print.h'
    has err 'sim/private.c:1: '
    has err 'cli/sideways.h:1: '
}

run_tests
