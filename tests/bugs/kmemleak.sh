# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# kmemleak's column of the table in docs/measurements.md is true, with perfaudit loaded:
# its ledger hides nothing. What kmemleak finds only by chance, and how many
# objects it reports, is for tests/bench/kmemleak.
# kernels:
# kernels-full: museum
# vm: --append kmemleak=on --memory 512M --timeout 3600
# timeout: 3000

test_the_table_says_what_kmemleak_reports()
{
	local switch fault faults=() seen wrong=''

	for switch in "$SWITCHES"/*; do
		fault=${switch##*/}
		case $(documented "$fault") in
		nothing | 'a leak') faults+=("$fault") ;;
		'by chance') ;;
		*) fail "$fault needs 'nothing', 'a leak' or 'by chance'" \
			"in docs/measurements.md" ;;
		esac
	done
	run_rounds "${faults[@]}"
	for fault in "${faults[@]}"; do
		seen=nothing
		[[ $(objects_of "$fault") != *[1-9]* ]] || seen='a leak'
		[[ $(documented "$fault") == "$seen" ]] || wrong+=" $fault ($seen)"
	done
	[[ -z $wrong ]] || fail "docs/measurements.md is wrong about$wrong"
}
