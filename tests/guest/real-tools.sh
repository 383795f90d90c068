# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# perf record and perf stat leave it clean. real-tools-full.sh has the slow tools.
# kernels: 6.12
# kernels-full: stock

test_perf_record()
{
	judge_paused cpu-clock perf record -g -B -N --no-bpf-event -m 256 \
		-e cpu-clock -F 100 -- sh -c "/bin/true; $PAUSE"
}

test_perf_stat()
{
	judge_paused sched:sched_switch perf stat \
		-e '{task-clock,faults},sched:sched_switch' -- \
		sh -c "(/bin/true; $PAUSE); true"
}
