#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Builds perf from Debian's linux-source-6.1 twice, as perf-fixed and, with
# three historical bugs put back, as perf-buggy. Prints their directory.
set -euo pipefail

package=linux-source-6.1
cache=${PERFAUDIT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/perfaudit}

# plant FILE FUNCTION SED-COMMAND: edits one line of one function.
plant()
{
	local file=$source/tools/perf/$1

	cp "$file" "$work/before"
	sed -i -E "/^[a-z].*[ *]$2\\(/,/^}/ { $3 }" "$file"
	if [ "$(diff "$work/before" "$file" | grep -c '^<')" != 1 ]; then
		echo "$0: the edit no longer fits $2() in $1" >&2
		exit 1
	fi
}

# Optimised like a distribution's build, but with line tables alone and
# without the libraries that the three bugs do not need.
build()
{
	local without=() feature

	for feature in LIBPERL LIBPYTHON DWARF SLANG DEMANGLE LIBUNWIND \
		LIBNUMA LIBAUDIT LIBCRYPTO LIBBPF LIBCAP SDT JVMTI LZMA \
		LIBZSTD AUXTRACE LIBDEBUGINFOD JEVENTS PERF_READ_VDSO32 \
		PERF_READ_VDSOX32; do
		without+=("NO_$feature=1")
	done
	env -u MAKEFLAGS nice make -C "$source/tools/perf" -f Makefile.perf \
		-j"$(nproc)" "${without[@]}" WERROR=0 DEBUG=1 \
		CC="gcc -ffile-prefix-map=$source/=" \
		EXTRA_CFLAGS='-O2 -g0 -g1' perf >"$work/log" 2>&1 ||
		{ tail -n 30 "$work/log" >&2; exit 1; }
	cp "$source/tools/perf/perf" "$work/out/$1"
}

version=$(apt-cache show --no-all-versions "$package" |
	sed -n 's/^Version: //p')
recipe=$(grep -v '^[[:space:]]*#' "$0" | tr -d ' \t\n\134' | cksum)
out=$cache/perf-$version-${recipe%% *}

mkdir -p "$cache"
exec 9>"$cache/perf.lock"
flock 9
if [ ! -d "$out" ]; then
	echo "building perf $version twice, once for this machine" >&2
	work=$(mktemp -d "$cache/perf-build.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	source=$work/$package
	mkdir "$work/out"
	(cd "$work" && apt-get -qq -o APT::Sandbox::User=root \
		download "$package=$version" >&2)
	dpkg-deb --fsys-tarfile "$work"/*.deb |
		tar -xO "./usr/src/$package.tar.xz" |
		nice tar -xJ -C "$work" "$package"/{Makefile,scripts,tools}

	build perf-fixed
	plant util/map.c map__new '/nsinfo__put\(dso/ s/.*//'
	plant util/sort.c get_trace_output 's/realloc\(([^,]*),.*\)/\1/'
	plant util/data-convert-bt.c cleanup_events '/event_class_put/ s/.*//'
	build perf-buggy
	mv "$work/out" "$out"
fi
echo "$out"
