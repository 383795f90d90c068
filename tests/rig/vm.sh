# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2016 # the guest expands its own commands
# The rig tells a command's failure from the kernel's, and both from its own.
# kernels: host
# timeout: 900

guest()
{
	"$TOP/tools/vm/run" --kernel 6.12 --bare "$@"
}

test_passes_on_arguments_output_files_and_status()
{
	expect 7 guest --out 'a, b' -- sh -c \
		'echo "$1"; echo two >/dev/stderr; echo three >"$OUT/file"
		 sleep 1000 & exit 7' - '$one "*'
	assert_eq "$stdout" '$one "*'
	assert_match "$stderr" '^two$'
	assert_eq "$(<'a, b/file')" three
}

test_a_warning_fails_a_command_that_succeeds()
{
	expect 123 guest -- sh -c 'echo "<4>WARNING: planted" >/dev/kmsg'
	assert_match "$stderr" 'complained: .*WARNING: planted'
}

# The kernel reports its second, slower measurement only if that is within 1% of
# the rate that it began with.
test_an_emulated_guest_is_told_the_rate_of_its_clock()
{
	PERFAUDIT_KVM=0 expect 0 guest -- sh -c \
		'until dmesg | grep -q "Switched to clocksource tsc$"; do sleep 0.1; done
		 dmesg'
	assert_match "$stdout" 'Command line: .* tsc_early_khz=[0-9]+ '
	assert_match "$stdout" 'Refined TSC clocksource calibration'
}

test_an_unknown_kernel_lists_the_known_ones()
{
	expect 125 guest --kernel 2.4 -- true
	assert_match "$stderr" "2.4 is neither a kernel's name \(5.10 .* 6.1 "
}

test_an_image_that_does_not_boot_is_not_judged()
{
	echo 'not a kernel' >image
	expect 125 guest --image image -- true
	assert_match "$stderr" 'did not boot'
}

test_a_hang_is_124() # slow
{
	expect 124 "$TOP/tools/vm/run" --bare --timeout 1 -- sleep infinity
	assert_match "$stderr" 'hung: no result after 1 s'
}

test_a_silent_death_is_123() # slow
{
	expect 123 "$TOP/tools/vm/run" --bare -- busybox poweroff -f
	assert_match "$stderr" 'died before the command ended'
}

test_a_kernel_without_9p_writes_only_to_its_output() # slow
{
	expect 0 "$TOP/tools/vm/run" --kernel 6.1-cloud --bare --out out -- sh -ec '
		mount -t virtiofs host /mnt
		touch "/mnt$OUT/forbidden" || nproc >"$OUT/cpus"'
	assert_match "$stderr" 'Read-only file system'
	assert_eq "$(<out/cpus)" 2 "the guest's CPUs"
}

test_make_vm_runs_the_command_as_typed() # slow
{
	expect 0 make -sC "$TOP" vm KDIR="$("$TOP/tools/vm/kernel-tree" 6.1)" \
		CMD='modprobe perfaudit && echo "$(uname -r)" '\''$(x)'\'
	assert_match "$stdout" '^6\.1\..* \$\(x\)$'
}

test_the_demo_is_text_and_ends_with_the_finding() # slow
{
	# A variable would drop the null bytes.
	make -sC "$TOP" demo >output || fail "$(cat -v output)"
	assert_eq "$(grep -anvx '[[:print:][:blank:]]*' output | cat -v)" '' \
		'what is not text'
	assert_match "$(<output)" 'pinned_vm.*-[0-9]+'
}

test_a_panic_says_who_has_the_events() # slow
{
	expect 123 "$TOP/tools/vm/run" --fixtures -- bash -ec '
		. "$1/tests/fixtures/factory.sh"
		modprobe perfaudit summary=1
		factory_start events count=7 pages=1 comm=profiler
		echo c >/proc/sysrq-trigger' - "$TOP"
	assert_match "$stderr" 'perfaudit: +7 events +14 pages  profiler\[[0-9]+]'
}

# These two need compilers of their own.
test_a_users_own_module_is_built_and_installed() # slow
{
	local kernel

	mkdir mine
	echo 'obj-m := mine.o' >mine/Kbuild
	printf '%s\n' '#include <linux/module.h>' 'MODULE_LICENSE("GPL");' \
		'MODULE_DESCRIPTION("mine");' >mine/mine.c
	for kernel in 5.10 7.3; do
		expect 0 "$TOP/tools/vm/run" -k $kernel --module mine -- \
			sh -c 'modprobe mine && cat /proc/modules'
		assert_match "$stdout" '^mine '
	done
	assert_eq "$(echo mine/*)" 'mine/Kbuild mine/mine.c'
}
