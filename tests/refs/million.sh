# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # the helpers set them
# kernels:
# kernels-full: 6.12
# timeout: 900
# modules:

# The limit leaves no room to keep anything for each call.
test_a_million_calls_lose_nothing_in_bounded_memory()
{
	expect 0 prlimit --data=$((12 << 20)) perfaudit refs --json \
		--new thing_new --get thing_get --put thing_put \
		refs-subject churn 250000
	refs_assert '.traced | .news + .gets + .puts, .lost_calls' '1000000 0'
}
