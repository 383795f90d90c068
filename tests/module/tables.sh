# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set the variables
# What the module's tables of stacks and of refusals keep under pressure.
# kernels: 6.12
# timeout: 600

# count FILTER: how many of a snapshot's records it selects.
count()
{
	gojq -s "map(select($1)) | length" "$DEBUGFS/snapshot"
}

test_a_watch_names_the_frames_of_an_unloaded_module()
{
	modprobe keeper_pmu
	echo event >"$PARAMETERS/watch"
	exec 3<"$DEBUGFS/.watch"
	echo >"$KEEPER/keep_counter"
	wait_until rmmod keeper_pmu
	assert_match "$(cat <&3)" ';keeper_[a-z_.0-9]+\+0x[0-9a-f]+/0x[0-9a-f]+ \[keeper_pmu\];'
}

test_a_refused_mapping_outlasts_other_calls() # slow
{
	local i

	reload_module
	factory_start bad-map pages=4
	assert_eq "$f_errno" 22 errno
	for ((i = 0; i < 70; i++)); do
		perfaudit-factory failed-open count=1 </dev/null >/dev/null
	done
	perfaudit-factory map-burst processes=2 rounds=80 </dev/null >/dev/null

	assert_eq "$(count '.record == "refusal" and .call == "open"')" 64
	assert_eq "$(count ".record == \"refusal\" and .call == \"map\" and .pid == $f_pid")" 1
	assert_eq "$(count ".op == \"refused\" and .error == \"EINVAL\" and .pid == $f_pid")" 1
	assert_eq "$(count '.record == "operation"')" 257
}
