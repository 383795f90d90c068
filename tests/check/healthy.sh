# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# Whatever a healthy kernel can look like is clean, whether the module saw it
# arise or was loaded afterwards. The states stand side by side, to save time.
# kernels: stock 6.12-trixie
# kernels-full: 6.1-release 6.1-rt museum

readonly KERNEL_COUNTERS=/sys/module/perfaudit_fixture/parameters/counters

# The states that these kernels cannot make. All others make every state.
declare -rA LACKING=(
	[5.10]='held-by-bpf-link held-by-task-work removed-on-exec'
	[7.3]=forked-mapping
	[museum]='held-by-mm stalled-fork'
)
made=() lacking=''

# A real machine has the NMI watchdog's kernel counter on its CPUs, and QEMU has
# no PMU for one.
setup()
{
	defer release_counters
	echo 1 >$KERNEL_COUNTERS
}

release_counters()
{
	[[ ! -f $KERNEL_COUNTERS ]] || echo 0 >$KERNEL_COUNTERS
}

# make_state FACTORY [OPTION...]
make_state()
{
	local status=0

	factory_start "$@" || status=$?
	case $status in
	0) made+=("$f_pid") ;;
	4) lacking+=" $1" ;;
	*) fail "$* ended with status $status" ;;
	esac
}

# as_seen_and_as_found COMMAND [LACKING]: it judges them as seen, and as found by a new load.
as_seen_and_as_found()
{
	local pid

	assert_eq "${lacking# }" "${2:-}" 'what this kernel cannot make'
	"$1"
	reload_module
	"$1"
	for pid in "${made[@]}"; do
		factory_stop "$pid"
	done
}

states_are_clean()
{
	assert_clean
	assert_match "$stdout" 'not covered: [0-9]+ events with no visible holder'
	assert_match "$stdout" 'note: [0-9]+ events open on a task that has exited'
	assert_match "$stdout" 'note: 1 event open on a removed cgroup'
	assert_match "$stdout" 'note: [0-9]+ events? open on no CPU since theirs went offline'
}

make_holders()
{
	make_state held-by-mapping
	make_state held-by-aux
	make_state held-by-socket bits=mmap,comm
	make_state held-by-uring
	make_state held-by-poll
	make_state held-by-mm
	# On 5.10 BPF holds the pages of the mappings above against this limit.
	ulimit -l unlimited
	make_state held-by-bpf-array preserve=1 pinned=/sys/fs/bpf/array
	make_state held-by-bpf-link pinned=/sys/fs/bpf/link
	defer rm -f /sys/fs/bpf/array /sys/fs/bpf/link
	make_state held-by-ptrace
	make_state held-by-task-work
	make_state aux-event bits=inherit threads=2
	make_state aux-handle cpu=0
	make_state redirect
	make_state moved-mapping
	make_state forked-mapping
	make_state uring-buffers uid=1000 pages=512
	echo 2 >$KERNEL_COUNTERS
}

make_shapes()
{
	make_state target-exited count=2 pages=1
	make_state target-zombie kind=breakpoint
	make_state undumpable-exec
	make_state removed-on-exec
	make_state opener-exited
	make_state creator-exited
	make_state orphaned-clone
	make_state empty-context
	make_state dissolved-group
	make_state swapped-contexts
	make_state stalled-fork
	mkdir /sys/fs/cgroup/healthy
	make_state events target=/sys/fs/cgroup/healthy cpu=0
	remove_cgroup /sys/fs/cgroup/healthy
	defer sh -c 'echo 1 >/sys/devices/system/cpu/cpu1/online'
	make_state cpu-offline
}

test_odd_holders_and_shapes_are_clean()
{
	make_holders
	make_shapes
	as_seen_and_as_found states_are_clean "${LACKING[${KERNEL%%-*}]:-}"
	assert_clean
}

stalls_are_not_covered()
{
	expect 0 perfaudit check
	assert_match "$stdout" 'never stood still'
}

test_stalled_calls_are_no_finding()
{
	local call

	[[ $KERNEL != museum ]] || skip 'no userfaultfd'
	for call in open close exit; do
		make_state stalled-context call=$call
	done
	as_seen_and_as_found stalls_are_not_covered
	assert_clean
}

test_a_revoked_event_is_clean()
{
	make_state pmu-revoked cpu=0
	if [[ $KERNEL != 7.* ]]; then
		assert_eq "$lacking" ' pmu-revoked' 'what this kernel cannot make'
		skip 'PMUs cannot be revoked'
	fi
	as_seen_and_as_found assert_clean
	assert_match "$stdout" 'note: 1 event open on a PMU that is gone'
	assert_clean
	rmmod perfaudit_fixture
}
