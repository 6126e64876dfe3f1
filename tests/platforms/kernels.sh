#!/usr/bin/env bash
# The NEON and AVX-512 kernels give the plain ones' bits, and any shape of table its defined digest.
# mk/matrix/check runs this.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"

passes_with() {
    expect 0 "$ROOT/mk/matrix/run" "$2" "$3"
    has out '^kernels::the_codec_kernels_match_the_plain_path$'
    has out '^shapes::any_layout_in_any_way_has_the_defined_digest$'
    has out "^passed with $1\$"
}

test_the_neon_kernels_give_the_plain_bits() {
    [[ " $TARGETS " == *" aarch64 "* ]] || skip "aarch64 is not built"
    passes_with NEON aarch64 test-kernels
}

test_the_avx512_kernels_give_the_plain_bits() {
    grep -qw avx2 /proc/cpuinfo || skip "this processor has no AVX2"
    passes_with AVX-512 "$JUDGE" test-avx512
}

run_tests
