# SPDX-License-Identifier: GPL-2.0-only
# Sums up the suites' KTAP: a row for each kernel, what could not be shown,
# what failed, and the totals.

function title(line) {
	sub(/^ *(not )?ok [0-9]+ /, "", line)
	return line
}

/^  ok .* # SKIP/	{ outcome[cases] = "skipped"; name[cases++] = title($0); next }
/^  ok /		{ outcome[cases++] = "passed" }
/^  not ok /		{ outcome[cases] = "failed"; name[cases++] = title($0) }
BEGIN			{ cases = 0 }

/^(not )?ok / {
	split(title($0), word)
	kernel = word[1]
	if (!(kernel in seen))
		kernels[seen[kernel] = ++rows] = kernel
	for (i = 0; i < cases; i++) {
		count[kernel, outcome[i]]++
		total[outcome[i]]++
		if (outcome[i] != "passed")
			list[outcome[i]] = list[outcome[i]] \
				"# " outcome[i] " on " kernel ": " name[i] "\n"
	}
	cases = 0
}

END {
	printf "# %-12s %7s %7s %7s\n", "KERNEL", "PASSED", "FAILED", "SKIPPED"
	for (i = 1; i <= rows; i++)
		printf "# %-12s %7d %7d %7d\n", kernels[i],
			count[kernels[i], "passed"], count[kernels[i], "failed"],
			count[kernels[i], "skipped"]
	printf "%s%s", list["skipped"], list["failed"]
	printf "%d passed, %d failed\n", total["passed"], total["failed"]
	exit total["failed"] || !total["passed"]
}
