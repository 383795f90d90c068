# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2016 # the root's shell expands its own commands
# Every way to install, as a user meets it: in a fresh Debian, which then boots.
# kernels:
# kernels-full: host
# timeout: 3000

as_root()
{
	if ((EUID)); then sudo "$@"; else "$@"; fi
}

setup()
{
	version=$(<"$TOP/VERSION")
	root=$CASE_DIR/root
	defer as_root rm -rf --one-file-system "$root"
	as_root cp -a "$("$TOP/tests/packages/debian-root")" "$root"
	kernel=$(ls "$root/lib/modules")
	in_root 'apt-get -qq update'
}

# Mounts and processes end with the command. /sys stays empty, so that nothing
# in there can see or change the host's modules.
in_root()
{
	as_root unshare --mount --pid --fork --mount-proc="$root/proc" \
		chroot "$root" env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin \
		DEBIAN_FRONTEND=noninteractive sh -ec "cd /tmp; $1"
}

# package dist|deb|rpm [SOURCE]: builds into the root's /tmp.
package()
{
	DIST=$root/tmp "${2:-$TOP}/packaging/build" "$1"
}

# shrink_module SOURCE: for a test of what surrounds a build, which takes minutes.
shrink_module()
{
	rm -r "$1"/module/*/*.c
	printf '%s\n' '#include <linux/module.h>' 'MODULE_LICENSE("GPL");' \
		'MODULE_VERSION(PERFAUDIT_VERSION);' >"$1/module/main.c"
}

# Leaves the sources of a later release in next/.
make_next_release()
{
	DIST=$PWD "$TOP/packaging/build" dist
	mkdir next
	tar -xf perfaudit-*.tar.gz -C next --strip-components=1
	echo "$version.1" >next/VERSION
}

# assert_built VERSION KERNEL
assert_built()
{
	assert_eq "$(in_root "modinfo -k $2 -F version perfaudit")" "$1" module
	assert_match "$(in_root 'perfaudit --version')" "^perfaudit $1 "
	assert_eq "$(in_root 'dkms status' | cut -d, -f1 | sort -u)" \
		"perfaudit/$1" 'what DKMS has'
}

assert_works_after_boot()
{
	expect 1 "$TOP/tools/vm/run" --bare --root "$root" \
		--kernel "$root/usr/src/linux-headers-$kernel" -- sh -ec '
		test ! -e /sys/module/perfaudit || exit 9
		modprobe perfaudit || exit 9
		cd /tmp
		perfaudit snapshot old
		perf stat -e cpu-clock perfaudit snapshot new
		perfaudit-diff old new'
	assert_match "$stdout" cpu-clock
}

assert_nothing_left()
{
	assert_eq "$(in_root 'find /etc /usr /var/lib/dkms -name "*perfaudit*"')" \
		'' 'what is left'
	refute in_root 'grep -l perfaudit /lib/modules/*/modules.dep'
}

# The command that docs/install.md gives.
install_prerequisites()
{
	in_root "$(sed -n 's/^sudo \(apt-get install\) \(.*\) linux-headers-.*/\1 -y \2/p' \
		"$TOP/docs/install.md") git linux-perf"
}

test_deb_from_install_to_purge()
{
	local second

	package deb
	expect 0 lintian --fail-on error,warning "$root"/tmp/*.deb
	in_root 'apt-get install -y ./*.deb linux-perf; rm ./*.deb'
	assert_built "$version" "$kernel"
	assert_works_after_boot

	make_next_release
	shrink_module next
	package deb next
	in_root 'apt-get install -y ./*.deb'
	assert_built "$version.1" "$kernel"

	in_root 'apt-get install -y linux-headers-6.12-cloud-amd64'
	second=$(cd "$root/lib/modules" && echo 6.12*)
	assert_built "$version.1" "$second"

	in_root 'apt-get purge -y perfaudit perfaudit-dkms'
	assert_nothing_left
}

test_make_install_from_a_clone_then_from_a_later_tarball()
{
	make_next_release
	cp -r next work
	echo "$version" >work/VERSION
	shrink_module work
	git -C work init -q
	git -C work add -A
	git -C work -c user.name=test -c user.email=test@invalid commit -qm test
	git clone -q work "$root/tmp/clone"

	in_root 'apt-get install -y make'
	expect 2 in_root 'make -C clone install'
	assert_match "$stderr" 'dkms is missing'

	install_prerequisites
	in_root 'make -C clone install; rm -r clone'
	assert_built "$version" "$kernel"

	package dist next
	in_root 'tar -xf ./*.tar.gz; make -C ./perfaudit-*/ install; rm -r ./perfaudit-*/'
	assert_built "$version.1" "$kernel"
	assert_works_after_boot

	in_root 'tar -xf ./*.tar.gz; make -C ./perfaudit-*/ uninstall'
	assert_nothing_left
}

# Debian's rpm runs the scriptlets, but cannot resolve the dependencies.
test_rpm_from_install_to_erase()
{
	package rpm
	install_prerequisites
	in_root 'apt-get install -y rpm; rpm -i --nodeps --force-debian ./*.rpm; rm ./*.rpm'
	assert_built "$version" "$kernel"

	make_next_release
	shrink_module next
	package rpm next
	in_root 'rpm -U --nodeps --force-debian ./*.rpm'
	assert_built "$version.1" "$kernel"

	in_root 'rpm -e --force-debian perfaudit perfaudit-dkms'
	assert_nothing_left
}

# RHEL and SUSE have this program. It lends a module to compatible kernels.
test_dkms_lends_the_module_to_no_other_kernel()
{
	local install="dkms install --force perfaudit/$version -k $kernel"

	in_root 'apt-get install -y dkms'
	make_next_release
	shrink_module next
	echo "$version" >next/VERSION
	as_root make -sC next install-source DESTDIR="$root"
	as_root install /dev/stdin "$root/usr/sbin/weak-modules" <<-'EOF'
		#!/bin/sh
		cat >>/tmp/lent
	EOF
	in_root "$install"
	refute test -e "$root/tmp/lent"

	in_root "sed -i /^NO_WEAK_MODULES=/d /usr/src/perfaudit-*/dkms.conf; $install"
	assert grep -q 'perfaudit\.ko' "$root/tmp/lent"
}
