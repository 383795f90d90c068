# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Real snapshots of every released format open, whole. They are never edited.
# tests/unit/format_test.c compares every key of every line with the model.
# kernels: host

# listed OBJECTS RECORD FILE: list shows as many as the file has.
listed()
{
	expect 0 perfaudit list "$1" --noheadings -o ID --from "$3"
	assert_eq "$(grep -c . <<<"$stdout" || :)" \
		"$(grep -c "^{\"record\":\"$2\"" "$3" || :)" "$1"
}

test_every_sample_opens_whole()
{
	local samples=("$TOP"/tests/unit/data/format-*.jsonl) sample

	assert test "${#samples[@]}" -ge 3
	for sample in "${samples[@]}"; do
		listed events event "$sample"
		listed contexts context "$sample"
		listed buffers buffer "$sample"
		expect 0 perfaudit-diff "$sample" "$sample"
		assert_eq "$stdout$stderr" ''
	done
}

test_the_healthy_samples_are_judged_as_they_were()
{
	local sample

	for sample in "$TOP"/tests/unit/data/format-1-{x86_64,s390x}.jsonl; do
		expect 0 perfaudit check "$sample"
		assert_match "$stdout" '^note: 2 events open on a task that has exited'
		expect 0 perfaudit why --from "$sample"
		assert_match "$stdout" ' victim .* EPERM .* profiler\['
	done
}

test_a_saved_confirmation_still_shows_its_faults()
{
	expect 1 perfaudit check --json "$TOP/tests/unit/data/format-1-x86_64-faults.jsonl"
	assert_eq "$(gojq -c '[.findings[].class] | unique' <<<"$stdout")" \
		'["event-refcount","pinned-drift"]'
}

test_a_saved_snapshot_of_arm64_shows_its_counters()
{
	expect 1 perfaudit check --json "$TOP/tests/unit/data/format-1-aarch64-counters.jsonl"
	assert_eq "$(gojq -c '[.findings[] | [.class, .excess]]' <<<"$stdout")" \
		'[["leaked-event",2],["starved-event",1]]'
}

test_a_saved_snapshot_shows_its_cycle_and_uprobes()
{
	local sample=$TOP/tests/unit/data/format-1-x86_64-bpf.jsonl

	expect 1 perfaudit check --json "$sample"
	assert_eq "$(gojq -c '[.findings[].cause, .notes[].name]' <<<"$stdout")" \
		'["preserved-cycle","exited_target","repeated_links"]'
	expect 0 perfaudit who --file /mnt --json --from "$sample"
	assert_eq "$(gojq -c '[.uprobes[].kind] | unique' <<<"$stdout")" '["definition","uprobe_multi"]'
}

test_a_misspelt_key_is_refused()
{
	sed '/"record":"event"/s/"refcount"/"refcnt"/' \
		"$TOP/tests/unit/data/format-1-x86_64.jsonl" >misspelt
	expect 2 perfaudit check misspelt
	assert_match "$stderr" 'misspelt:[0-9]+: this event has no "refcount"; copy'
}

test_the_key_tables_are_made_from_the_schema()
{
	expect 0 awk -f "$TOP/docs/keys.awk" "$TOP"/schema/*.def "$TOP/docs/format.md"
	diff "$TOP/docs/format.md" - <<<"$stdout" || fail "run 'make docs'"

	sed '/^| Key of .event. /d' "$TOP/docs/format.md" >page
	expect 1 awk -f "$TOP/docs/keys.awk" "$TOP"/schema/*.def page
	assert_match "$stderr" 'add a line "\| Key of .event. '
}

test_list_columns_gives_the_schemas_help()
{
	expect 0 perfaudit list tasks --list-columns
	assert_match "$stdout" 'WATCHING .* events in its contexts$'
	expect 0 perfaudit list events --list-columns
	assert_match "$stdout" 'CPU .* its CPU; absent for any$'
}

test_a_serial_consoles_copy_reads_the_same()
{
	local sample=$TOP/tests/unit/data/format-1-x86_64.jsonl

	{
		printf '\xef\xbb\xbf'
		sed 's/$/\r\n\r/' "$sample"
	} >copy
	expect 0 perfaudit-diff "$sample" copy
	assert_eq "$stdout$stderr" ''
}
