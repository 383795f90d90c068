# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # the f_* variables come from the factories
# kernels: stock
# kernels-full: 6.1-rt 6.1-arm64
#
# Faults that Debian's kernels have. The kernel's own counters say what must be
# found, so these cases stay right when a stable update fixes one.

# shellcheck source=tests/museum/exhibits.sh
. "$TOP/tests/museum/exhibits.sh"

setup()
{
	# The drift goes with its users and processes; the journal must too.
	defer unload_module
}

counter_of()
{
	local said

	said=$(perfaudit-factory user-counter "uid=$1")
	echo "${said##*counter=}"
}

test_wrong_mm()
{
	local drift also=()

	audit keep wrong-mm "uid=$VISITOR"
	note "VmPin is $f_pinned and $f_child_pinned pages"
	((f_pinned)) || { found; return; }
	# The child's mapping is a second one, which some kernels charge again.
	drift=$(counter_of "$VISITOR")
	((!drift)) || also=("user-drift/second-map $drift")
	found "pinned-drift/wrong-mm $f_child_pinned" \
		"pinned-drift/wrong-mm $f_pinned" "${also[@]}"
	blames unmap data "$f_child" pinned-drift
}

test_wrong_user()
{
	local payer=$((VISITOR + 1)) drift

	audit keep wrong-user "uid=$VISITOR" "aux_uid=$payer"
	drift=$(counter_of "$payer")
	note "the payer's counter is $drift"
	((drift)) || { found; return; }
	found 'user-drift/wrong-user -16' 'user-drift/wrong-user 16'
	counter_is "$VISITOR" -16
	blames unmap aux "$f_pid"
}

test_second_map()
{
	local drift

	audit keep second-map "uid=$VISITOR"
	drift=$(counter_of "$VISITOR")
	note "the counter is $drift"
	((drift)) || { found; return; }
	found "user-drift/second-map $drift"
	blames map data "$f_pid"
}

test_split_aux()
{
	audit keep split-aux "uid=$VISITOR"
	note "the counter is $(counter_of "$VISITOR")"
	((f_split)) || { found; return; }
	found 'leaked-buffer/aux-left 4' 'user-drift/split-aux 4'
	counter_is "$VISITOR" 4
}
