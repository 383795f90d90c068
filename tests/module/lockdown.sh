# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Lockdown only ever tightens, so these cases have a boot to themselves and
# depend on their order.
# kernels: 6.1
# prepare: tests/kernels/trusting-image
# vm: --image build/trusting/vmlinux
# modules:

lock_down()
{
	local file=/sys/kernel/security/lockdown

	[[ $(<"$file") == *"[$1]"* ]] || echo "$1" >"$file"
}

load_signed()
{
	local dir=$TOP/build/trusting

	"$dir/sign-file" sha256 "$dir/key.pem" "$dir/certificate.der" \
		"$(modinfo -n perfaudit)" signed.ko
	defer unload_module
	insmod signed.ko
}

test_a_rejected_signature_is_explained()
{
	lock_down integrity
	expect 1 modprobe perfaudit
	assert_match "$stderr" 'Key was rejected|Operation not permitted'
	expect 2 perfaudit check
	assert_match "$stderr" 'signed.*mokutil --import'
}

test_everything_works_under_integrity()
{
	local file

	lock_down integrity
	load_signed
	factory_start events count=1 pages=8
	for file in "$DEBUGFS"/*; do
		expect 0 cat "$file"
		assert test "$stdout"
	done
	expect 0 perfaudit run --repeat 1 --blame -- true
	expect 0 perfaudit snapshot
	assert_match "$stdout" "\"record\":\"event\",\"id\":$f_ids,"
	expect 0 perfaudit check
	factory_start wrong-mm
	expect 1 perfaudit check
	expect 0 perfaudit clear
	expect 0 perfaudit check
}

test_a_user_reads_nothing_even_if_debugfs_is_open()
{
	local file

	load_signed
	defer chmod 700 /sys/kernel/debug
	chmod 755 /sys/kernel/debug
	for file in "$DEBUGFS"/*; do
		expect 1 as_user 1000 cat "$file"
		assert_match "$stderr" 'Permission denied'
	done
	expect 2 as_user 1000 perfaudit snapshot
	assert_match "$stderr" root
}

test_confidentiality_closes_the_files_and_refuses_a_load()
{
	load_signed
	lock_down confidentiality
	expect 2 perfaudit snapshot
	assert_match "$stderr" confidentiality
	unload_module

	expect 1 insmod signed.ko
	assert_match "$(kernel_log)" 'perfaudit: .*confidentiality lockdown'
	expect 2 perfaudit check
	assert_match "$stderr" 'refuses to load under confidentiality'
}
