# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# kernels: stock
# kernels-full: 6.1-rt 6.12-arm64
# modules:
# What perfaudit refs needs from each kernel.

# Each process has its code elsewhere, as on a user's machine.
setup()
{
	set_file /proc/sys/kernel/randomize_va_space 2
}

test_a_leak_is_traced_to_its_get()
{
	refs_finding 'leaked-reference 3 3 forgetful' refs-subject leak bug
}

test_threads_that_share_an_object_are_clean()
{
	refs_clean '1 2005 2006' refs-subject threads 500
}

test_a_leak_is_found_after_fork_and_exec()
{
	refs_finding 'leaked-reference 3 3 forgetful' refs-subject exec bug
}

test_the_real_count_shows_an_untraced_get()
{
	refs_finding 'leaked-reference 1 1 null' --count-offset 16 \
		refs-subject hidden-get bug
}
