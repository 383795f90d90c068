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

jiffies()
{
	awk '$1 == "jiffies:" { print $2; exit }' /proc/timer_list
}

# Prints when each reported object was allocated.
scan()
{
	# An object must be 5 s old, and unchanged between two scans.
	sleep 5
	for _ in 1 2 3; do
		echo scan >"$KMEMLEAK"
	done
	cp "$KMEMLEAK" "$OUT/kmemleak"
	sed -En 's/^  comm .*, jiffies ([0-9]+).*/\1/p' "$OUT/kmemleak"
}

# A stale pointer can hide a leak for a while, so the scans come after all the
# faults, and each object goes to the one that ran when it was allocated.
test_the_table_says_what_kmemleak_reports()
{
	local switch fault objects row from to

	refute test -d /sys/module/perfaudit
	for switch in "$SWITCHES"/*; do
		fault=${switch##*/} from=$(jiffies)
		with_fault "$fault" trigger "$fault"
		with_fault "$fault" release
		echo "$fault $from $(jiffies)" >>spans
	done
	scan >births
	while read -r fault from to; do
		objects=$(awk "\$1 >= $from && \$1 <= $to" births | wc -l)
		note "$fault: $objects objects"
		row='(nothing|0 to [0-9]+ objects)'
		((objects == 0)) || row='([0-9]+ to )?[0-9]+ objects?'
		grep -Eq "^\| \`$fault\` .*\| $row \|\$" "$TOP/docs/museum.md" ||
			echo "$fault" >>wrong
	done <spans
	[[ ! -f wrong ]] || fail "docs/museum.md is wrong about $(xargs <wrong)"
}
