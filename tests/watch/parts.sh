# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# perfaudit watch names the part that grows. Runs are counted in samples, not
# seconds, so that a slow machine gets as many.
# kernels: 6.12
# kernels-full: 5.10 7.3

readonly WATCH=(perfaudit watch --json --count 12 --warmup 0)

# holds JQ-TEST: of the report in $stdout. "growing" lists the parts that grow.
holds()
{
	gojq -e 'def growing: [.parts | to_entries[] |
			select(.value.trend == "growing").key];
		'"$1" <<<"$stdout" >/dev/null || fail "not $1 in: $stdout"
}

# An agent's descriptors creep up, beside a profiler whose heap does.
test_each_process_is_charged_with_its_own_growth() # slow
{
	local agent

	factory_start growing part=events
	agent=$f_pid
	factory_start growing part=heap headless=1

	expect 1 "${WATCH[@]}" --pid "$agent" --max events=+5 --max anon=1M/s
	holds 'growing == ["events", "fds"] and .kernel_side == "growing" and
		(.parts.events.per_second | . > 10 and . < 40) and
		[.budgets[].result] == ["exceeded", "kept"] and
		[.not_covered[].name] == ["kernel_memory"] and (.openers | length) == 1'

	expect 1 "${WATCH[@]}" --pid "$f_pid" --max events=+5 --max anon=100K/s
	holds 'growing == ["anon"] and .kernel_side == "flat" and
		.parts.events.now == 1 and .parts.rings.now == 9 * 4096 and
		(.parts.anon.next | test("heaptrack.*perfaudit refs")) and
		[.budgets[].result] == ["kept", "exceeded"]'
}

test_the_machine_shows_rings_that_only_a_mapping_holds()
{
	factory_start growing part=rings
	expect 0 "${WATCH[@]}"
	holds '(growing | contains(["events", "rings", "maps"])) and
		.parts.fds.trend != "growing" and .process == null and
		.parts.maps.most_in.pid == '"$f_pid"
}

test_only_the_module_sees_inherited_copies()
{
	factory_start growing part=copies bits=inherit cpu=0 uid=1000 \
		unprivileged=1
	expect 1 "${WATCH[@]}" --pid "$f_pid" --max events=+5
	holds '.parts.events.trend == "growing" and .parts.fds.trend == "flat"'

	expect 0 as_user 1000 "${WATCH[@]}" --pid "$f_pid"
	holds '.parts.events.now == 1 and .parts.rings.now == 9 * 4096 and
		[.not_covered[].name] == ["no_module", "kernel_memory"] and
		(.not_covered[0].text | test("inherited.*root"))'

	# Another user sees memory alone, and so can vouch for nothing else.
	expect 3 as_user 1001 "${WATCH[@]}" --pid "$f_pid" --max events=+5
	holds '.parts.events.now == null and .kernel_side == "unknown" and
		.parts.anon.now > 0 and .not_covered[1].name == "unreadable"'
}
