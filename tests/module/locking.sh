# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the module must not do in a hook, or under one of the kernel's locks.
# kernels: 6.12

# trace_events EVENT...: from now on, into an empty buffer.
trace_events()
{
	defer write_file "$TRACING/set_event" ''
	: >"$TRACING/trace"
	echo "$@" >"$TRACING/set_event"
}

# On older kernels a return handler runs under a lock that the scheduler may want.
test_a_hook_that_allocates_wakes_no_reclaim()
{
	local filter=$TRACING/events/kmem/kmem_cache_alloc/filter

	defer write_file "$filter" 0
	echo 'call_site.function == pa_reserve_top_up' >"$filter"
	trace_events kmem:kmem_cache_alloc
	factory_finish fork-burst count=300
	assert_eq "$(grep -o 'gfp_flags=[^ ]*' "$TRACING/trace" | sort -u)" \
		gfp_flags=__GFP_NOWARN
}

# The reader's cgroup may stall a charge for as long as it likes.
test_no_record_is_charged_under_an_mmap_lock()
{
	local reader=$BASHPID

	factory_start held-by-mapping count=1200 pages=1
	trace_events mmap_lock:mmap_lock_{acquire_returned,released} kmem:kmalloc
	: <"$DEBUGFS/holders"
	: >"$TRACING/set_event"
	assert_eq "$(grep -e "-$reader " "$TRACING/trace" | awk '
		/acquire_returned/ { held = 1; between += pending; pending = 0; met = 1 }
		/released/ { held = 0 }
		/bytes_req=65536/ { under += held; pending = met }
		END { print (between > 0), under + 0 }')" '1 0' \
		'whether blocks came between two locks, and how many under one'
}

# A file's address may be another's by the next step of a walk.
test_folded_descriptors_are_counted_by_their_event()
{
	local held='[.[] | select(.record == "task" and .held > 0) | .held]'

	factory_start events count=3 children=8
	dd if="$DEBUGFS/counts" of=folded status=none
	assert_eq "$(grep -c '"record":"holder"' folded)" 12 holders
	assert_eq "$(gojq -sc "$held | [unique[], length]" folded)" '[3,9]'
}

test_a_user_cannot_have_descriptors_counted_without_end()
{
	local counted

	reload_module
	factory_start refused-again times=40
	counted=$(grep -c '"fds_seen":4096' "$DEBUGFS/snapshot")
	assert test "$counted" -ge 1 -a "$counted" -le $((f_seconds + 2)) -a "$counted" -lt 40
}
