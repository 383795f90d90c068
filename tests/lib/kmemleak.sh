# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Counts what kmemleak reports of the museum's faults.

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
	with_fault "$1" factory_release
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

# run_rounds FAULT...: a stale pointer can hide a leak for a while, so the scans
# come after all the faults.
run_rounds()
{
	local fault

	for fault; do
		for _ in $(seq "$ROUNDS"); do
			round "$fault"
			# One round has used up the slots.
			[[ $fault != bp_slot ]] || break
		done
	done
	# A capture leaves pointers behind too.
	[[ ! -d $DEBUGFS ]] || cat "$DEBUGFS/snapshot" >/dev/null
	scan >births
}

# documented FAULT: its cell in kmemleak's column.
documented()
{
	sed -n "/^| \`$1\` /{ s/.*| \(.*\) |\$/\1/p; q; }" "$TOP/docs/measurements.md"
}
