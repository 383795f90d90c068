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
readonly ROUNDS=3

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

# Adds a line with the fault and the span of its steps.
round()
{
	local from

	from=$(jiffies)
	with_fault "$1" trigger "$1"
	with_fault "$1" release
	echo "$1 $from $(jiffies)" >>spans
}

# Prints how many reported objects each round of a fault allocated.
objects_of()
{
	awk -v fault="$1" '
		FILENAME == "births" { births[NR] = $1; next }
		$1 == fault {
			objects = 0
			for (i in births)
				objects += births[i] >= $2 && births[i] <= $3
			print objects
		}' births spans
}

# A stale pointer can hide a leak for a while, so the scans come after all the
# faults. Some hide it for good: see docs/museum.md.
test_the_table_says_what_kmemleak_reports()
{
	local switch fault objects row

	refute test -d /sys/module/perfaudit
	for switch in "$SWITCHES"/*; do
		for _ in $(seq "$ROUNDS"); do
			round "${switch##*/}"
			# One round has used up the slots.
			[[ $switch != */bp_slot ]] || break
		done
	done
	scan >births
	for switch in "$SWITCHES"/*; do
		fault=${switch##*/}
		objects=$(objects_of "$fault" | xargs)
		note "$fault: $objects"
		row='(nothing|0 to [0-9]+ objects)'
		[[ $objects != *[1-9]* ]] || row='([0-9]+ to )?[0-9]+ objects?'
		grep -Eq "^\| \`$fault\` .*\| $row \|\$" "$TOP/docs/museum.md" ||
			echo "$fault" >>wrong
	done
	[[ ! -f wrong ]] || fail "docs/museum.md is wrong about $(xargs <wrong)"
}
