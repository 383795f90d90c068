#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: probe.sh LIST HEADER SYMVERS KERNEL CC [FLAG...]
#
# Defines HAVE_NAME in HEADER for each expression of LIST that compiles. One
# compiler run answers them all: each expression stands under a file name of
# its own, and the diagnostics mention the names of those that fail.
# A line "NAME exported SYMBOL" asks SYMVERS, the kernel's Module.symvers.
set -eu

list=$1 header=$2 symvers=$3 kernel=$4
shift 4

names=$(awk '/^[A-Z_]+[ \t]/ && $2 != "exported" { print $1 }' "$list")
errors=$(awk '
	/^#include/ { print }
	/^[A-Z_]+[ \t]/ && $2 != "exported" {
		name = $1
		$1 = ""
		printf "#line 1 \"HAVE_%s\"\n", name
		printf "int probe_%s(void) { return sizeof(%s); }\n", name, $0
	}' "$list" | LC_ALL=C "$@" -w -fsyntax-only -x c - 2>&1) || true

failed() {
	printf '%s\n' "$errors" | grep -q "^HAVE_$1:"
}

if ! failed NOTHING || failed ANYTHING; then
	printf '%s\n' "$errors" >&2
	echo "perfaudit: cannot compile against this kernel's headers" >&2
	exit 1
fi

{
	echo "/* Generated for $kernel */"
	for name in $names; do
		failed "$name" || echo "#define HAVE_$name 1"
	done
	# A tree that is prepared but not built has none.
	[ ! -f "$symvers" ] || awk '
		NR == FNR { if (/^[A-Z_]/ && $2 == "exported") name[$3] = $1 }
		NR > FNR && $2 in name { print "#define HAVE_" name[$2] " 1" }
	' "$list" "$symvers"
} >"$header"
