#!/usr/bin/env bash
# The NEON kernels give the plain ones' bits, and any shape of table its defined digest.
# mk/matrix/check runs this.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"

test_the_neon_kernels_give_the_plain_bits() {
    expect 0 "$ROOT/mk/matrix/run" aarch64 test-kernels
    has out '^kernels::the_codec_kernels_match_the_plain_path$'
    has out '^shapes::any_layout_in_any_way_has_the_defined_digest$'
    has out '^passed with NEON$'
}

run_tests
