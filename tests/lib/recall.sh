# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What a guest needs to try sites.

readonly RECALL=/sys/kernel/debug/recall
readonly WORKLOAD=/run/recall-workload

# prepare_recall DIR: DIR is what tests/recall/build printed.
prepare_recall()
{
	local faults

	[[ ! -d $RECALL ]] || return 0
	cp "$1/recall-workload" "$WORKLOAD"
	printf '\220\220' >/run/recall-probed
	mkdir /sys/fs/cgroup/recall-lasting
	insmod "$1/recall_switch.ko"
	insmod "$1/recall_driver.ko"
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	echo 'p:recall/setsid ksys_setsid' >>/sys/kernel/tracing/kprobe_events
	for faults in /sys/kernel/debug/{failslab,fail_page_alloc}; do
		echo N >"$faults/ignore-gfp-wait"
		echo 0 >"$faults/verbose"
	done
	echo 0 >/sys/kernel/debug/fail_page_alloc/min-order
}

# switch_on NUMBER
switch_on()
{
	echo "$1" >"$RECALL/site"
}

switch_off()
{
	echo 0 >"$RECALL/site"
}
