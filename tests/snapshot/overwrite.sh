# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() sets them
# No command replaces a snapshot with something else.
# kernels: host

readonly SAVED=$TOP/tests/unit/data/format-1-x86_64-drivers.jsonl

# spares FILE COMMAND...
spares()
{
	cp "$1" before
	expect 2 "${@:2}"
	assert_match "$stderr" "$1 holds a snapshot"
	assert cmp "$1" before
	refute test -e ran
}

test_metrics_spares_each_form_and_names_from()
{
	local file

	cp "$SAVED" plain
	gzip <plain >packed
	head -c 400 packed >packed-cut
	head -c 30 plain >first-bytes
	tail -n 3 plain >last-lines
	{ printf '\xef\xbb\xbf\r\n\r\n'; sed 's/$/\r/' plain; } >windows
	iconv -t UTF-16 plain >wide
	jq -S . plain >indented
	{ seq 100000; cat plain; } >log
	ln -s plain link
	for file in plain packed packed-cut first-bytes last-lines windows wide \
		    indented log link; do
		spares $file perfaudit metrics $file
		assert_match "$stderr" ' --from '
	done
	spares plain perfaudit metrics --from plain plain
}

test_every_other_output_spares_one()
{
	cp "$SAVED" saved
	spares saved perfaudit run --report saved -- touch ran
	spares saved perfaudit watch --csv saved -- touch ran
	spares saved perfaudit watch --svg saved -- touch ran
	spares saved perfaudit refs --object "$(command -v perfaudit)" --new xcalloc \
		--get xstrdup --put snapshot_free --report saved -- touch ran
}

test_other_files_are_replaced()
{
	perfaudit check --json "$SAVED" >old || :
	expect 0 perfaudit metrics --from "$SAVED" old
	expect 0 perfaudit metrics --from "$SAVED" old
	assert_match "$(<old)" '^perfaudit_up 1$'
	expect 3 perfaudit watch -c 1 --csv old -- sleep 600
	refute_match "$(<old)" perfaudit_up
}

test_an_open_descriptor_is_appended_to()
{
	cp "$SAVED" log
	perfaudit watch -c 1 --csv /dev/fd/3 -- sleep 600 3>>log || :
	assert cmp -n "$(wc -c <"$SAVED")" "$SAVED" log
	assert_match "$(<log)" '^seconds,'
}

test_a_file_that_cannot_be_read_is_spared()
{
	local powerless=()

	((EUID)) || powerless=(setpriv --bounding-set -all)
	install -m 0 "$SAVED" private
	expect 2 "${powerless[@]}" perfaudit metrics private
	assert_match "$stderr" 'cannot read private to see whether it is a snapshot'
	chmod u+r private
	assert cmp "$SAVED" private
}
