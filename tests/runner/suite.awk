# SPDX-License-Identifier: GPL-2.0-only
# Nests one suite's KTAP and adds its result. Output that is not KTAP, such as
# a compiler's or the console's, becomes comments.

/^1\.\.[0-9]+$/	{ planned = substr($0, 4) }
/^(not )?ok /	{ ran++ }
/^not ok /	{ failed++ }
/^Bail out! /	{ broken = 1 }
		{ print (/^(KTAP|1\.\.|ok |not ok |#)/ ? "  " : "  # ") $0 }

END {
	if (broken || !planned || ran != planned + 0) {
		print "  not ok " ran + 1 " the suite ends cleanly"
		failed++
	}
	print (failed ? "not ok " : "ok ") number " " title
}
