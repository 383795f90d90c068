# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Every kernel shows what docs/install.md says, and finds a wrong AUX refund.
# kernels: stock 6.12-trixie
# kernels-full: 6.1-release 6.1-rt 6.1-s390x plain

test_lacks_only_what_the_manual_says()
{
	local row documented line lacking=''

	row=$(grep "^|[^|]*\`$KERNEL\`" "$TOP/docs/install.md")
	documented=${row%' |'} documented=${documented##*'| '}
	while read -r line; do
		[[ $line =~ \"feature\",\"name\":\"([a-z_]+)\" ]] || continue
		[[ $line == *'"available":true'* ]] ||
			lacking+="${lacking:+, }\`${BASH_REMATCH[1]}\`"
	done < <(grep -F '"record":"feature"' "$DEBUGFS/snapshot")
	note "Linux $(uname -r)"
	assert_eq "${lacking:-nothing}" "$documented" 'what is lacking'
}

# Half of the area is pinned; the fault refunds that half to the user as well.
test_a_wrong_aux_refund_is_found()
{
	defer unload_module
	run_around factory_keep aux-refund "uid=$VISITOR"
	assert_no_finding
	assert_eq "$f_pinned" 256 'the pinned share'

	set_file /sys/module/perfaudit_fixture/parameters/overrefund 256
	run_around factory_keep aux-refund "uid=$VISITOR"
	assert_findings 'user-drift -256'
	assert_user_counter "$VISITOR" -256
	assert_operation unmap aux "$f_pid"
}
