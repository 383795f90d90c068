# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The module follows no pointer into a device, for which a read is a command.
# kernels: 6.12
# kernels-full: 5.10 7.3

readonly NAME_IN=/sys/module/perfaudit_fixture/parameters/name_in
readonly ROM_DATE='"pmu":"[0-9]{2}/[0-9]{2}/[0-9]{2}'

test_a_name_is_read_from_ram_only()
{
	local place

	factory_start events kind=pair target=cpu
	defer write_file $NAME_IN none
	echo ram >$NAME_IN
	assert_match "$(<"$DEBUGFS/snapshot")" "$ROM_DATE"
	for place in device legacy; do
		echo $place >$NAME_IN
		refute_match "$(<"$DEBUGFS/snapshot")" "$ROM_DATE"
	done
}
