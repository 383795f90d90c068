# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2016 # the guest expands its own commands
# The rig's other endings and its front doors; each costs a boot.
# kernels:
# kernels-full: host
# timeout: 900

test_a_hang_is_124()
{
	expect 124 "$TOP/tools/vm/run" --bare --timeout 1 -- sleep infinity
	assert_match "$stderr" 'hung: no result after 1 s'
}

test_a_silent_death_is_123()
{
	expect 123 "$TOP/tools/vm/run" --bare -- busybox poweroff -f
	assert_match "$stderr" 'died before the command ended'
}

test_a_kernel_without_9p_writes_only_to_its_output()
{
	expect 0 "$TOP/tools/vm/run" --kernel 6.1-cloud --bare --out out -- sh -ec '
		mount -t virtiofs host /mnt
		touch "/mnt$OUT/forbidden" || nproc >"$OUT/cpus"'
	assert_match "$stderr" 'Read-only file system'
	assert_eq "$(<out/cpus)" 2 "the guest's CPUs"
}

test_make_vm_runs_the_command_as_typed()
{
	expect 0 make -sC "$TOP" vm KDIR="$("$TOP/tools/vm/kernel-tree" 6.1)" \
		CMD='modprobe perfaudit && echo "$(uname -r)" '\''$(x)'\'
	assert_match "$stdout" '^6\.1\..* \$\(x\)$'
}

test_the_demo_is_text_and_ends_with_the_finding()
{
	# A variable would drop the null bytes.
	make -sC "$TOP" demo >output || fail "$(cat -v output)"
	assert_eq "$(grep -anvx '[[:print:][:blank:]]*' output | cat -v)" '' \
		'what is not text'
	assert_match "$(<output)" 'pinned_vm.*-[0-9]+'
}

test_a_panic_says_who_has_the_events()
{
	expect 123 "$TOP/tools/vm/run" --fixtures -- bash -ec '
		. "$1/tests/fixtures/factory.sh"
		modprobe perfaudit summary=1
		factory_start events count=7 pages=1 comm=profiler
		echo c >/proc/sysrq-trigger' - "$TOP"
	assert_match "$stderr" 'perfaudit: +7 events +14 pages  profiler\[[0-9]+]'
}

# These two need compilers of their own.
test_a_users_own_module_is_built_and_installed()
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
