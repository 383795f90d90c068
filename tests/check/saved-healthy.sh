# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Real snapshots of healthy machines, each with a false alarm that the release
# which saved it had confirmed. They are never edited.
# kernels: host

test_no_healthy_sample_has_a_finding()
{
	local samples=("$TOP"/tests/unit/data/healthy-*.jsonl) sample wrong=''

	assert test "${#samples[@]}" -ge 9
	for sample in "${samples[@]}"; do
		assert grep -q '^{"record":"suspect"' "$sample"
		run perfaudit check "$sample"
		((status == 0)) ||
			wrong+="${sample##*/}: status $status"$'\n'"$stdout$stderr"$'\n'
	done
	[[ -z $wrong ]] || fail "$wrong"
}
