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

# allowed FOLDER HEADER, refused FOLDER HEADER: the check's answer for that one include.
check_include() {
    rm -rf tree
    mkdir -p tree/{record,support,diff,replay,tui,cli,sim} "tree/$2"
    echo "#include \"$3\"" >"tree/$2/file.c"
    expect "$1" "$ROOT/mk/check-layers" tree
}
allowed() { check_include 0 "$@"; }
refused() { check_include 1 "$@"; }

test_each_tool_folder_includes_only_those_below_it() {
    local -r layers=(support diff replay tui cli)
    for upper in "${!layers[@]}"; do
        refused record "${layers[upper]}/any.h"
        for ((lower = 0; lower < upper; lower++)); do
            allowed "${layers[upper]}" "${layers[lower]}/any.h"
            refused "${layers[lower]}" "${layers[upper]}/any.h"
        done
    done
}

test_the_tools_include_only_the_listed_headers_of_the_library() {
    for header in base/bytes model/{schema,rows,state,digest,inputs} log/{reader,writer,records,stream}; do
        allowed diff/log "record/$header.h"
    done
    for header in model/hasher log/chunk_reader codec/encoder kernels/kernels recorder/recorder; do
        refused diff/log "record/$header.h"
    done
}

test_the_probe_and_the_platform_have_one_user_each() {
    allowed replay/line record/probe/protocol.h
    refused replay/line record/probe/probe.h
    allowed support/os record/platform/platform.h
    for folder in support/text diff tui cli; do
        refused "$folder" record/probe/protocol.h
        refused "$folder" record/platform/platform.h
    done
}

test_the_project_keeps_its_layers() {
    expect 0 "$ROOT/mk/check-layers"
}

run_tests
