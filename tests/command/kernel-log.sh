# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What makes the kernel's log look bad, and so has a boot of its own.
# kernels: 6.12
# vm: --tolerate toy_warn|made_up|BUG:.perfaudit
# prepare: [[ -z $FULL ]] || make -s static

readonly WARN="echo 1 >$TOY/warn"

test_a_kernel_warning_is_a_finding()
{
	load_toy
	expect 1 perfaudit run --log -- sh -c "$WARN; $WARN; false"
	assert_match "$stdout" '^kernel-warning: WARNING in toy_warn, 2 times$'
	assert_match "$stdout" '^findings: 1 new'
	refute_match "$stdout" 'to blame'
	assert_match "$(kernel_log)" 'BUG: perfaudit: kernel-warning WARNING in toy_warn$'
	expect 1 perfaudit run --bisect --ktap -- sh -c "$WARN"
	assert_match "$stdout" '^not ok 2 perfaudit$'
	expect 0 perfaudit run --strict -- true
}

test_a_suppression_names_the_function() # slow
{
	load_toy
	echo 'kernel-warning name=toy_warn' >known
	expect 0 perfaudit run --bisect --strict -S known -- sh -c "$WARN"
	assert_match "$stdout" '1 suppressed'
	echo 'kernel-warning name=other' >known
	expect 1 perfaudit run -S known -- sh -c "$WARN"
}

test_a_warning_is_found_on_a_busy_machine_with_older_faults() # slow
{
	load_toy
	factory_start miscount
	local old=$f_pid

	sh -c "$WARN"
	start_load
	run perfaudit run --json -- sh -c "$WARN"
	stop_load
	factory_stop "$old"
	assert_eq "$status $(gojq -r '.findings[] | "\(.class) \(.name) \(.module) \(.count)"' \
		<<<"$stdout")" '1 kernel-warning toy_warn toy_pmu 1'
}

test_a_warning_outlasts_a_loss() # slow
{
	local switch=/sys/kernel/debug/kprobes/enabled

	load_toy
	defer unload_module
	expect 1 perfaudit run -- sh -c "echo 0 >$switch; $WARN; echo 1 >$switch"
	assert_match "$stdout" '^kernel-warning: '
	assert_match "$stdout" '^note: leaks were not judged: probes_off'
}

test_a_line_from_user_space_is_no_warning()
{
	expect 0 perfaudit run --strict -- sh -c \
		'echo "<0>WARNING: CPU: 0 PID: 1 at a.c:1 made_up+0x1/0x2" >/dev/kmsg'
}

test_a_log_that_cannot_be_read_is_not_covered()
{
	load_toy
	expect 3 unshare -m sh -c 'mount --bind /dev/null /dev/kmsg
		exec perfaudit run --strict true'
	assert_match "$stdout" "^not covered: warnings in the kernel's log: cannot read"
	expect 1 unshare -m sh -c "mount --bind /dev/null /dev/kmsg
		exec perfaudit run sh -c '$WARN'"
	assert_match "$stdout" '^kernel-warning: unlogged$'
}

test_a_log_that_has_overrun_is_not_covered() # slow
{
	# shellcheck disable=SC2016 # for the inner shell
	expect 3 perfaudit run --strict -- bash -c \
		'for _ in {1..1500}; do printf "<7>%0800d\n" 0; done >/dev/kmsg'
	assert_match "$stdout" '^not covered: .* overrun'
}

test_one_fault_always_gets_the_same_headline() # slow
{
	load_toy error_keeps_memory
	for _ in 1 2; do
		expect 1 perfaudit run --repeat 3 --blame --log --timeout 60 -- \
			perfaudit-factory toy-tour </dev/null
	done
	assert_eq "$(kernel_log | grep -o 'BUG: .*' | uniq -c | xargs)" \
		'2 BUG: perfaudit: leaked-memory kmalloc in toy_event_init'
}

test_the_static_command_needs_no_other_file() # slow
{
	mkdir -p root/{sys,run}
	cp "$TOP/build/static/perfaudit" root
	mount --rbind /sys root/sys
	mount --make-rslave root/sys
	defer umount -l root/sys
	expect 0 chroot root /perfaudit snapshot saved
	expect 0 chroot root /perfaudit check saved
	expect 0 chroot root /perfaudit clear
	expect 0 chroot root /perfaudit run -- /perfaudit --version
	expect 2 chroot root /perfaudit list
	assert_match "$stderr" 'static build'
}

is_gone()
{
	[[ ! -e /proc/$1/fd/0 ]]
}

# The kernel's own choice of a victim, as at a real shortage.
kill_for_memory()
{
	sleep 4242 &
	echo 1000 >/proc/$!/oom_score_adj
	echo f >/proc/sysrq-trigger
	wait_until is_gone $!
}

test_an_oom_kill_says_who_has_the_events_if_asked() # slow
{
	factory_start events count=30 pages=4 comm=$'big\e[2J'
	factory_start events count=2 comm=small
	kill_for_memory
	refute_match "$(kernel_log)" 'perfaudit: perf has'
	set_file "$PARAMETERS/summary" 1
	kill_for_memory
	assert_match "$(kernel_log)" 'perfaudit: perf has 32 events and 150 pages'
	assert_match "$(kernel_log | grep -o 'perfaudit: .*]$' | tr -s '\n ' ' ')" \
		'30 events 150 pages big\\e\[2J\[[0-9]+] perfaudit: 2 events 0 pages small'
}
