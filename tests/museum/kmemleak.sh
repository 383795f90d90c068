# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # the f_* variables come from the factories
# kernels:
# kernels-full: museum
# vm: --append kmemleak=on --memory 512M --timeout 3600
# timeout: 3000
# modules: perfaudit_fixture
#
# Measures kmemleak's column of the table in docs/museum.md. perfaudit stays
# unloaded, because a pointer in its ledger would hide a leak.

# shellcheck source=tests/museum/exhibits.sh
. "$TOP/tests/museum/exhibits.sh"

readonly KMEMLEAK=/sys/kernel/debug/kmemleak

# Prints how many objects are newly reported.
scan()
{
	# An object must be 5 s old, and unchanged between two scans.
	sleep 5
	echo scan >"$KMEMLEAK"
	echo scan >"$KMEMLEAK"
	grep -c '^unreferenced object' "$KMEMLEAK" || :
	echo clear >"$KMEMLEAK"
}

test_the_table_says_what_kmemleak_reports()
{
	local switch fault objects row

	refute test -d /sys/module/perfaudit
	scan >/dev/null
	for switch in "$SWITCHES"/*; do
		fault=${switch##*/}
		with_fault "$fault" trigger "$fault"
		with_fault "$fault" release
		objects=$(scan)
		note "$fault: $objects objects"
		row=nothing
		((objects == 0)) || row='[0-9]+ objects?'
		grep -Eq "^\| \`$fault\` .*\| $row \|\$" "$TOP/docs/museum.md" ||
			echo "$fault" >>wrong
	done
	[[ ! -f wrong ]] || fail "docs/museum.md is wrong about $(xargs <wrong)"
}
