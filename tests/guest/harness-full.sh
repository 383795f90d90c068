# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What makes the kernel's log look bad, and so has a boot of its own.
# kernels:
# kernels-full: 6.12
# vm: --tolerate .
# prepare: make -s static

# shellcheck source=tests/fixtures/toy.sh
. "$TOP/tests/fixtures/toy.sh"

test_a_kernel_warning_is_shown_and_fails_the_strict()
{
	local warn=(sh -c "echo 1 >$TOY/warn")

	load_toy
	expect 0 perfaudit run -- "${warn[@]}"
	assert_match "$stdout" '^kernel: WARNING in toy_warn$'
	assert_match "$stdout" '^clean: no finding, but the kernel warned'
	expect 3 perfaudit run --strict -- "${warn[@]}"
	expect 1 perfaudit run --bisect -- "${warn[@]}"
	expect 0 perfaudit run --strict -- true
}

test_one_fault_always_gets_the_same_headline()
{
	load_toy error_keeps_memory
	for _ in 1 2; do
		expect 1 perfaudit run --repeat 3 --blame --log --timeout 60 -- \
			perfaudit-factory toy-tour </dev/null
	done
	assert_eq "$(kernel_log | grep -o 'BUG: .*' | uniq -c | xargs)" \
		'2 BUG: perfaudit: leaked-memory kmalloc in toy_event_init'
}

test_the_static_command_needs_no_other_file()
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

test_an_oom_kill_says_who_has_the_events_if_asked()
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
