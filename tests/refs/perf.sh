# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154,SC2034 # the helpers set and read them
# kernels:
# kernels-full: 6.1
# vm: --memory 4G
# prepare: tests/refs/build-perf
# timeout: 600
# modules:
# Three real bugs of the perf tool, each beside its fixed twin.

setup()
{
	twins=$("$TOP/tests/refs/build-perf")
}

# convert STATUS PERF...
convert()
{
	[[ -f perf.data ]] || perf record -o perf.data -e page-faults -c 10 true
	rm -rf ctf
	expect "$1" perfaudit refs --json --preset ctf-writer -- \
		"${@:2}" data convert -i perf.data --to-ctf ctf
}

# The first finding is the cause; the others are what the class holds on to.
assert_one_class_leaked()
{
	refs_assert '.findings[] | select(.callers[0].sites != []) |
		.created.symbol, .excess' 'bt_ctf_event_class_create 1'
	refs_assert '.findings[0].created.symbol, .command.status' \
		'bt_ctf_event_class_create 0'
	refute test -s ctf/metadata
}

test_ctf_class_in_debians_perf()
{
	convert 0 perf
	assert test -s ctf/metadata
	cc -shared -x c -o no-put.so - <<<'void bt_ctf_event_class_put(void *c) {}'
	convert 1 env "LD_PRELOAD=$PWD/no-put.so" perf
	assert_one_class_leaked
}

test_ctf_class_put_back()
{
	convert 0 "$twins/perf-fixed"
	convert 1 "$twins/perf-buggy"
	assert_one_class_leaked
	# Its call of cleanup_events() should have put what setup_events() made.
	refs_assert '.findings[0].callers[0] | .function, .via' 'bt_convert__perf2ctf setup_events'
}

test_nsinfo()
{
	local refs=(perfaudit refs --json --preset nsinfo --)
	local job=(test -F 'Lookup mmap thread')

	expect 0 "${refs[@]}" "$twins/perf-fixed" "${job[@]}"
	refs_assert '.command.status, .traced.gets > 0' '0 true'
	expect 1 "${refs[@]}" "$twins/perf-buggy" "${job[@]}"
	refs_assert '[.findings[].callers[0].function] | unique[]' map__new
	refs_assert '.findings[0].callers[] | select(.inlined_in == "dso__delete") |
		.function' __nsinfo__zput
}

# top TWIN [WRAPPER...]: in the background. At the end of its input perf top
# would stop at a menu, so it gets a pipe that never ends. A refresh would free
# the rare rows, so none is due.
top()
{
	mkfifo "$1.keys"
	"${@:2}" "$twins/perf-$1" top --stdio --delay 3600 -e syscalls:sys_enter_kill \
		0<>"$1.keys" >"$1.out" &
}

# perf top starts its threads once its events are enabled.
is_sampling()
{
	local threads=("/proc/$1/task"/*)

	((${#threads[@]} > 1))
}

# The bug wastes 4 KiB for each row of perf top's table, and only a call with new
# arguments adds a row. No process has these pids. The calls are paced, since in a
# flood either twin grows by the samples that it has yet to process.
make_system_calls()
{
	local pid

	for ((pid = 1 << 23; ; pid++)); do
		kill -0 $pid 2>/dev/null || :
		((pid % 50)) || sleep 0.02
	done &
}

# The twins run side by side, so that a busy host slows both alike.
test_top_growth()
{
	local twin watchers=() buggy fixed
	local -A pid

	modprobe perfaudit
	for twin in buggy fixed; do
		top "$twin"
		pid[$twin]=$!
	done
	wait_until is_sampling "${pid[buggy]}"
	wait_until is_sampling "${pid[fixed]}"
	make_system_calls
	for twin in buggy fixed; do
		perfaudit watch --json --count 30 --pid "${pid[$twin]}" >"$twin.json" &
		watchers+=($!)
	done
	wait "${watchers[@]}"

	stdout=$(<buggy.json)
	refs_assert '.parts.anon.trend, .kernel_side,
		(.parts.anon.next | test("heaptrack"))' 'growing flat true'
	buggy=$(gojq '.parts.anon.per_second / 1024 | floor' buggy.json)
	fixed=$(gojq '.parts.anon.per_second / 1024 | floor' fixed.json)
	note "perf top grows by $buggy KiB/s with the bug, $fixed KiB/s without"
	assert test "$buggy" -gt $((3 * fixed))
}

test_top_growth_without_the_module()
{
	unload_module
	make_system_calls
	top buggy perfaudit watch --json --count 60 --
	wait $!
	stdout=$(<buggy.out)
	refs_assert '.parts.anon.trend, .not_covered[0].name' 'growing no_module'
}
