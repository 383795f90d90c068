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
