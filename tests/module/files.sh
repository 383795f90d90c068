# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # the factories and the tables set them
# What the module states, against what the test did and what the kernel says.
# kernels: stock
# kernels-full: 6.1-rt 6.1-s390x 6.12-arm64 museum

# status_pages PID KEY: a size in /proc/PID/status.
status_pages()
{
	local key kb

	while read -r key kb _; do
		[[ $key != "$2:" ]] || echo $((kb / 4))
	done <"/proc/$1/status"
}

test_the_files_are_roots_alone()
{
	assert_eq "$(cd "$DEBUGFS" && stat -c '%a %u %n' -- .[!.]* * | xargs)" \
		"$(printf '400 0 %s\n' .openers .trace .trial .watch brief buffers contexts counts events \
			holders journal pmu_contexts snapshot status tasks users | xargs)"
}

# A group of two with two threads: two roots and four copies.
assert_family()
{
	local leader=${f_ids% *} member=${f_ids#* } context

	read_table events
	assert_row ID "$leader" KIND=task-clock PMU=software ORIGIN=open CPU=- \
		"TARGET_PID=$f_pid" "CREATOR_PID=$f_pid" CREATOR_COMM=family \
		"OWNER_TID=$f_pid" LEADER=- PARENT=- REFCOUNT=3 FLAGS=inherit,comm
	assert_row PARENT "$member" KIND=task-clock ORIGIN=inherit REFCOUNT=1
	assert_row ID "$member" "LEADER=$leader" REFCOUNT=3
	assert_match "${cell[AGE_MS]}" "$1"
	context=${cell[CONTEXT]}
	assert_eq ${#table[@]} 7 'lines of events'

	# The task, two events and two clones hold it.
	read_table contexts
	assert_row ID "$context" "PID=$f_pid" REFCOUNT=5 NR_EVENTS=2 PARENT=-
	assert_row PARENT "$context" "PID=$f_pid" REFCOUNT=3 NR_EVENTS=2
	read_table tasks
	assert_row TID "$f_pid" COMM=family WATCHING=2 OPENED=2 HELD=2
	assert_row TID "${f_threads#* }" WATCHING=2 OPENED=0 HELD=0
	read_table holders
	assert_row FD "${f_fds#* }" "EVENT=$member" "PID=$f_pid" FILE_REFS=1
}

test_events_are_seen_born_adopted_and_freed()
{
	factory_start events kind=task-clock bits=inherit,comm count=2 group=1 \
		threads=2 comm=family
	assert_family '^[0-9]+$'
	reload_module
	assert_family '^-$'
	factory_stop
	read_table events
	assert_eq ${#table[@]} 1 'lines of events'
}

test_events_on_no_list_are_seen()
{
	factory_start target-exited
	read_table events
	assert_row ID "$f_ids" STATE=exit DETACHED=yes TARGET_STATE=reaped
	read_table contexts
	assert_row ID "${cell[CONTEXT]}" TASK_STATE=gone REFCOUNT=1 NR_EVENTS=0 PINS=0
}

# kind_is REGEX OPTION...
kind_is()
{
	factory_start events "${@:2}"
	read_table events
	assert_row ID "$f_ids"
	assert_match "${cell[KIND]}" "^$1\$"
}

test_kinds_are_in_words()
{
	kind_is cpu-clock kind=clock target=cpu cpu=1
	assert_row ID "$f_ids" CPU=1 TARGET_PID=- STATE=active
	kind_is sched:sched_process_fork kind=tracepoint bits=disabled
	assert_row ID "$f_ids" STATE=off PMU=tracepoint
	kind_is fixture_aux/0x0 kind=aux
	assert_row ID "$f_ids" MODULE=perfaudit_fixture
	! has_feature breakpoint_slots ||
		kind_is 'breakpoint:0x[0-9a-f]+/8:w' kind=breakpoint
	has_feature probe_targets || return 0
	kind_is kprobe:kernel_restart kind=kprobe
	kind_is 'uprobe:/proc/self/exe:0x[0-9a-f]+' kind=uprobe
}

test_charges_match_the_kernels_own_accounts()
{
	local allowance pinned

	allowance=$(($(</proc/sys/kernel/perf_event_mlock_kb) / 4))
	((allowance *= $(nproc)))
	factory_start events kind=aux pages=8 aux=512 uid=1000 memlock=4096
	pinned=$(status_pages "$f_pid" VmPin)
	assert_eq "$pinned" $((9 + 512 - allowance)) VmPin

	read_table tasks
	assert_row TID "$f_pid" UID=1000 "PINNED_VM=$pinned" MEMLOCK=4096 \
		"LOCKED_VM=$(status_pages "$f_pid" VmLck)"
	read_table users
	assert_row UID 1000 "CHARGED=$allowance" "IN_BUFFERS=$allowance" \
		"ALLOWANCE=$allowance"
	assert_eq "${cell[${cell[COUNTER]^^}]}" "$allowance" "${cell[COUNTER]}"
	read_table buffers
	assert_row PID "$f_pid" DATA_PAGES=8 AUX_PAGES=512 MAPPED=2 AUX_MAPPED=1 \
		UID=1000 USER_PAGES=9 PINNED_PAGES=0 "AUX_PINNED_PAGES=$pinned"
	! has_feature buffer_layout ||
		assert_row PID "$f_pid" REFCOUNT=1 AUX_REFCOUNT=1 MMAP_COUNT=2 \
			AUX_MMAP_COUNT=1 "AUX_MMAP_LOCKED=$pinned"
	read_table journal
	assert_row PINNED_AFTER "$pinned" OP=map AREA=aux PAGES=512 "PID=$f_pid"
}

test_global_counts_follow_the_events()
{
	has_feature global_counters || skip 'no data symbols'
	factory_start events count=3 bits=mmap,inherit threads=1
	assert_match "$(<"$DEBUGFS/status")" '^nr_mmap_events +3 +3 '
	factory_stop
	assert_match "$(<"$DEBUGFS/status")" '^nr_mmap_events +0 +0 '
}

# frames_of ID
# shellcheck disable=SC2016 # the filter's variables
frames_of()
{
	gojq -rs --argjson id "$1" '(.[] | select(.record == "event" and .id == $id).stack)
		as $stack | .[] | select(.record == "stack" and .id == $stack).frames' \
		"$DEBUGFS/snapshot"
}

test_a_kernel_counter_has_its_stack()
{
	local counters=/sys/module/perfaudit_fixture/parameters/counters

	defer write_file $counters 0
	echo 1 >$counters
	read_table events
	assert_row ID $(($(<$counters))) ORIGIN=kernel CPU=0
	# At a function's entry, frame pointers do not lead to its direct caller.
	assert_match "$(frames_of "${cell[ID]}")" \
		'^(perf_event_create_kernel_counter\+0x[0-9a-f]+;)?fixture_create_counter[^;]* \[perfaudit_fixture\];'
}

test_a_pmu_that_outlived_its_module_is_passed_over()
{
	local orphan=/sys/module/perfaudit_fixture/parameters/orphan

	defer write_file $orphan 0
	echo 1 >$orphan
	reload_module
	factory_start events count=2
	assert_clean
	assert_eq "$(gojq -r 'select(.what == "module") | .name' \
		"$DEBUGFS/snapshot")" perfaudit_fixture 'the modules watched'
}

# In hex, or in decimal with or without a sign. A dash after a digit is a UUID's.
readonly KERNEL_ADDRESS='[0-9a-f]{16}|(^|[^0-9a-f])-[0-9]{9}'

test_no_file_shows_a_kernel_address()
{
	local address files

	for address in ffffffff81000000 ffff888004c1e000; do
		assert_match "$address" "$KERNEL_ADDRESS"
		assert_match "\"id\":$((16#$address))" "$KERNEL_ADDRESS"
		assert_match "$(printf %u "0x$address")" "$KERNEL_ADDRESS"
	done
	# One random UUID in 280 ends in twelve decimal digits.
	echo 12345678-1234-4234-8234-123456789012 >boot_id
	mount --bind boot_id /proc/sys/kernel/random/boot_id
	defer umount /proc/sys/kernel/random/boot_id
	factory_start events kind=aux pages=1 aux=4 bits=inherit cpu=0 threads=1
	factory_start events kind=kprobe
	files=$(cat "$DEBUGFS"/*)
	assert_match "$files" "$(<boot_id)"
	refute_match "$files" "$KERNEL_ADDRESS"
}

test_a_hostile_name_stays_in_its_cell()
{
	factory_start events comm=$'a b\n"\e[m\\\xff'
	read_table tasks
	assert_row TID "$f_pid" 'COMM=a\x20b\x0a"\x1b[m\x5c\xff' OPENED=1
}
