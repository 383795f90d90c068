# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Saving and comparing snapshots, where the kernel's version does not matter.
# kernels: 6.12

# trouble REGEX COMMAND...
trouble()
{
	expect 2 "${@:2}"
	assert_match "$stderr" "$1"
}

test_live_errors_name_the_remedy()
{
	echo precious >old
	trouble 'only root.*sudo' as_user 4102 perfaudit snapshot old
	trouble 'not mounted.*mount -t debugfs' unshare -m sh -c \
		'umount -l /sys/kernel/debug; exec perfaudit snapshot old'
	unload_module
	trouble 'not loaded.*modprobe perfaudit.$' perfaudit snapshot old
	assert_eq "$(<old)" precious
}

# Lockdown cannot be undone, so a private mount stands in for its file.
test_lockdown_is_explained()
{
	# shellcheck disable=SC2016 # for the inner shell
	local script='mount -t tmpfs none /sys/kernel/security
		echo "$0" >/sys/kernel/security/lockdown; exec perfaudit snapshot'

	unload_module
	trouble 'signed modules.*mokutil' unshare -m sh -c "$script" \
		'none [integrity] confidentiality'
	trouble 'confidentiality lockdown' unshare -m sh -c "$script" \
		'none integrity [confidentiality]'
}

test_a_full_disk_leaves_the_old_file_whole()
{
	mkdir disk
	mount -t tmpfs -o size=4k none disk
	defer umount "$PWD/disk"
	echo precious >disk/old
	trouble 'disk/old: No space left.*free some' perfaudit snapshot disk/old
	assert_eq "$(<disk/old) $(ls -A disk)" 'precious old'
	trouble 'No space left' perfaudit snapshot /dev/full
	trouble 'No space left' sh -c 'exec perfaudit snapshot >/dev/full'
	assert test -c /dev/full
}

test_files_are_private_and_pipes_work()
{
	umask 0
	perfaudit snapshot saved
	assert_eq "$(stat -c %a saved)" 600
	expect 0 perfaudit-diff saved <(perfaudit snapshot /dev/stdout)
}

test_a_hostile_task_name_stays_text()
{
	local shown='"\x0a\x1b[2J\xff\x5c%s'

	perfaudit snapshot before
	mkdir bin
	ln -s "$(command -v perfaudit-factory)" bin/$'"\n\e[2J\xff\\%s'
	set -- bin/*
	coproc "$1" events
	read -r <&"${COPROC[0]}"
	while [[ $REPLY != hold ]]; do read -r <&"${COPROC[0]}"; done
	perfaudit snapshot after

	expect 1 perfaudit-diff before after
	assert_eq "${stdout//[ -~$'\n']/}" '' 'unprintable bytes'
	assert grep -qF " $shown " <<<"$stdout"
	expect 1 perfaudit-diff --json before after
	assert_eq "$(gojq -r '.groups[] | select(.object == "event").command' \
		<<<"$stdout")" "$shown"
}

test_perf_record_appears_and_vanishes()
{
	perfaudit snapshot before
	perf record -q -B -N --no-bpf-event -e cpu-clock -F 1 -m 16 -o /dev/null -- \
		perfaudit snapshot during
	perfaudit snapshot after

	expect 1 perfaudit-diff before during
	assert_match "$stdout" "^\+ event +perf .* cpu-clock +$(nproc) appeared"
	assert_match "$stdout" "^\+ buffer +perf .* data_pages 0 -> $((16 * $(nproc))),"
	expect 0 perfaudit-diff before after
}

test_a_negative_pinned_vm_stands_out()
{
	perfaudit snapshot before
	factory_start wrong-mm uid=4103
	perfaudit snapshot after
	expect 1 perfaudit-diff before after
	assert_match "$stdout" \
		"^! pinned_vm of .*\[$f_child\] is negative: $f_child_pinned pages$"
	assert_match "$stdout" "^\+ task .* 4103 .* 2 appeared"
}

test_different_loads_are_compared_by_totals()
{
	factory_start events count=3 pages=8 uid=4104
	perfaudit snapshot first
	reload_module
	perfaudit snapshot second
	expect 0 perfaudit-diff first second
	assert_match "$stdout" '^Different loads.*agree'

	factory_start events count=2 uid=4104
	perfaudit snapshot third
	expect 1 perfaudit-diff first third
	assert_match "$stdout" '^\+ event .* 4104 .* 2 more than 3$'
}

test_an_incomplete_snapshot_says_so()
{
	defer reload_module
	perfaudit snapshot whole
	set_file /sys/kernel/debug/kprobes/enabled 0
	expect 0 perfaudit snapshot lossy
	assert_match "$stderr" 'incomplete \(probes_off'
	run perfaudit-diff whole lossy
	assert_match "$stderr" 'lossy is incomplete \(probes_off'
}
