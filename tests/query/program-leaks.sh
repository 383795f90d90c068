# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# What looks like a program's leak, and what keeps a file busy without an event.
# kernels: 6.12
# kernels-full: 7.3

# A file of its own mount, which no process maps.
make_library()
{
	mkdir mnt
	mount -t tmpfs none mnt
	defer wait_until umount "$PWD/mnt"
	mkdir mnt/lib
	printf '%4096s' '' >mnt/lib/probed
	library=$PWD/mnt/lib/probed
}

truncate_definitions()
{
	: >"$TRACING"/uprobe_events
}

start_links()
{
	factory_start uprobe-links "path=$library" "$@" || {
		assert_eq $? 4 status
		skip 'this kernel has no uprobe_multi links'
	}
}

test_repeated_events_get_a_note_for_each_holder()
{
	local older healthy

	make_library
	factory_start events count=9 comm=older
	older=$f_pid
	factory_start alike-events times=5 comm=healthy
	healthy=$f_pid
	factory_start repeated-probes "path=$library" times=4 comm=agent
	expect 0 perfaudit
	assert_match "$stdout" "older\[$older\] has the same event 9 times on one target"
	assert_match "$stdout" "agent\[$f_pid\] has 2 events, 4 times each on one target"
	refute_match "$stdout" "healthy\[$healthy\]"
	expect 0 perfaudit who --file mnt --json
	assert_eq "$(gojq -c '[.notes[] | [.name, .count]]' <<<"$stdout")" '[["repeated_events",6]]'
}

test_emfile_tells_a_leak_from_a_product()
{
	local cgroups=/sys/fs/cgroup/spent

	assert_refusal 'spend-descriptors on=members' EMFILE descriptors \
		"29 of its descriptors are perf's, on 1 thread. This looks like a leak: 27 only repeat"
	refute_match "$stdout" 'remedy.*ulimit'
	assert_refusal 'spend-descriptors on=exited nofile=12' EMFILE descriptors \
		'1 event x 9 threads make 9. This looks like a leak: 9 count a task or cgroup that is gone'
	assert_refusal 'spend-descriptors on=files' EMFILE descriptors '0 of its .* most are not'

	mkdir $cgroups
	defer wait_until find $cgroups -depth -type d -delete
	assert_refusal "spend-descriptors on=cgroups path=$cgroups" EMFILE descriptors \
		'3 events x 5 cgroups x 2 CPUs make 30".*ulimit -n 34, and 6 more for each further cgroup'
}

test_who_names_links_and_definitions()
{
	local agent

	make_library
	start_links count=4 comm=agent
	agent=$f_pid
	defer rm -f /sys/fs/bpf/multi
	start_links count=4 step=8 comm=healthy pinned=/sys/fs/bpf/multi
	defer truncate_definitions
	echo 'p:forgotten/probe mnt/lib/probed:0' >>"$TRACING"/uprobe_events
	refute umount mnt

	expect 0 perfaudit who --file mnt/lib --all
	assert_match "$stdout" '^Files kept busy by 8 uprobe_multi links and 1 probe definition:'
	assert_match "$stdout" "uprobe_multi +[0-9]+ multi +2 $library +agent +$agent +[0-9]"
	assert_match "$stdout" "definition +forgotten/probe +1 $library unused"
	assert_match "$stdout" "agent\[$agent\] has the same link 4 times on one file"
	refute_match "$stdout" 'healthy.* has '
	assert_match "$stdout" "echo '-:forgotten/probe' >>$TRACING/uprobe_events"

	factory_stop
	factory_stop "$agent"
	echo 1 >"$TRACING"/events/forgotten/enable
	run perfaudit who --file mnt --json
	echo 0 >"$TRACING"/events/forgotten/enable
	assert_eq "$(gojq -c '[.uprobes[] | .pin // .use]' <<<"$stdout")" '["/multi","enabled in tracefs"]'
	expect 0 perfaudit who --file /usr
	assert_match "$stdout" '^No perf event matches. If the file is busy'
}
