# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# While a trace lists much, other tasks allocate and free without its lock.
# kernels:
# kernels-full: museum
# timeout: 600

readonly READS=1000

# Writes to the file "taken" how often the common lock was, while COMMAND ran.
times_locked()
{
	echo 0 >/proc/lock_stat
	echo 1 >/proc/sys/kernel/lock_stat
	"$@"
	echo 0 >/proc/sys/kernel/lock_stat
	awk '$1 == "&pa_common->lock:" { n = $9 } END { print n + 0 }' /proc/lock_stat >taken
}

# Each takes and frees a name, a file, a seq_file and its buffer.
read_often()
{
	local i

	for ((i = 0; i < READS; i++)); do
		read -r </proc/uptime
	done
}

test_another_tasks_memory_takes_no_lock()
{
	set_file /proc/sys/kernel/lock_stat 0
	# This makes 3,072 addresses in 2,048 buckets, and the rings fill most.
	set_file "$PARAMETERS/max_traced" 1024
	# What this shell starts from now on is the command, but not the shell.
	echo 1 >"$PARAMETERS/trace"
	exec 5<"$DEBUGFS/.trace"
	times_locked factory_start events count=5 pages=512
	assert test "$(<taken)" -ge $((5 * 512))
	times_locked read_often
	note "$READS reads of a file took the common lock $(<taken) times"
	# Kernel threads may meanwhile free what the command took.
	assert test "$(<taken)" -lt $((READS / 10))
}
