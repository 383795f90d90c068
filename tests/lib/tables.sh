# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Reads the module's tables without starting a process.

declare -A cell

# read_table NAME: one capture, for the helpers below.
read_table()
{
	mapfile -t table <<<"$(<"$DEBUGFS/$1")"
}

# has_row COLUMN VALUE: leaves the first such row in ${cell[COLUMN]}.
has_row()
{
	local names values line i key=-1

	read -ra names <<<"${table[0]}"
	for i in "${!names[@]}"; do
		[[ ${names[i]} != "$1" ]] || key=$i
	done
	((key >= 0)) || fail "no column $1 in: ${table[0]}"
	for line in "${table[@]:1}"; do
		read -ra values <<<"$line"
		assert_eq ${#values[@]} ${#names[@]} "the number of cells in '$line'"
		[[ ${values[key]} == "$2" ]] || continue
		for i in "${!names[@]}"; do
			cell[${names[i]}]=${values[i]}
		done
		return 0
	done
	return 1
}

# assert_row COLUMN VALUE [COLUMN=VALUE...]: that row exists, with these cells.
assert_row()
{
	local wanted

	has_row "$1" "$2" ||
		fail "no row with $1 $2 in:" "${table[@]/#/$'\n'}"
	for wanted in "${@:3}"; do
		assert_eq "${cell[${wanted%%=*}]}" "${wanted#*=}" \
			"${wanted%%=*} of $1 $2"
	done
}

# has_feature NAME
has_feature()
{
	has_line "$(<"$DEBUGFS/status")" "^$1 +yes "
}

assert_no_loss()
{
	refute_match "$(<"$DEBUGFS/status")" '^(no_memory|table_full|probes_missed) +[1-9]'
}
