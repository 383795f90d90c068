# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2034 # the variables are for the scripts that source this
# What the rig's scripts share: paths, failure, locks and the cache.

set -euo pipefail
shopt -s inherit_errexit nullglob
export LC_ALL=C
PATH=$PATH:/usr/sbin:/sbin
# A caller's make must not pass its variables and job server on to ours.
unset MAKEFLAGS MAKELEVEL MFLAGS KERNELRELEASE KDIR

vm_dir=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
top=${vm_dir%/tools/vm}
cache=${PERFAUDIT_CACHE:-${XDG_CACHE_HOME:-~/.cache}/perfaudit}

readonly EXIT_BROKE=123 EXIT_HUNG=124 EXIT_NOT_RUN=125

say()
{
	printf 'vm: %s\n' "$*" >&2
}

die()
{
	say "$@"
	exit "$EXIT_NOT_RUN"
}

# Prints the comment that follows a script's SPDX line.
usage()
{
	sed -n '3,/^$/s/^# \?//p' "$0"
}

# quietly COMMAND...: shows the output only if the command fails.
quietly()
{
	local output

	output=$("$@" 2>&1) || { printf '%s\n' "$output" >&2; return 1; }
}

# locked PATH COMMAND...: runs the command while no other one works on PATH.
locked()
{
	mkdir -p "$(dirname "$1")"
	(
		flock 9
		"${@:2}" 9>&-
	) 9>"$1.lock"
}

# cached DIR COMMAND...: unless DIR is complete, runs COMMAND... DIR to fill it.
cached()
{
	[[ -e $1/.complete ]] || locked "$1" fill_cache_entry "$@"
}

fill_cache_entry()
{
	[[ ! -e $1/.complete ]] || return 0
	rm -rf "$1"
	mkdir "$1"
	"${@:2}" "$1"
	touch "$1/.complete"
}

# need LIST...: installs what is missing of the lists in packages/.
need()
{
	"$vm_dir/install-packages" "$@" >&2 || exit "$EXIT_NOT_RUN"
}

# source_files [PATH...]: the project's files below the current directory,
# without what a build leaves. It needs no git, since a tarball has none.
source_files()
{
	find "${@:-.}" \( -path ./build -o -path ./dist -o -name .git -o \
		-name .compat -o -name '.tmp_*' \) -prune -o -type f \
		! -name '*.o' ! -name '*.ko' ! -name '*.mod' ! -name '*.mod.c' \
		! -name '.*.cmd' ! -name '.*.d' ! -name Module.symvers \
		! -name modules.order -print | sed 's|^\./||' | sort
}
