# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2016 # the guest expands its own commands
# What takes another compiler, another architecture or several boots.
# kernels:
# kernels-full: host
# timeout: 1200

test_the_module_builds_with_llvm()
{
	local tree

	tree=$("$TOP/tests/kernels/clang-tree")
	cp -r "$TOP"/{Makefile,Kbuild,VERSION,module,schema} .
	expect 0 make -sj2 module KDIR="$tree" LLVM=1 W=1
	assert_eq "$stdout$stderr" '' 'what the build said'
	assert_match "$(readelf -p .comment perfaudit.ko)" 'clang version'
}

test_snapshots_cross_between_byte_orders()
{
	mkdir out
	"$TOP/tests/bench/make-snapshot" 200 >out/x86
	expect 1 "$TOP/tools/vm/run" -k 6.1-s390x -f -o out -- bash -ec '
		. "$1/tests/fixtures/factory.sh"
		modprobe -a perfaudit perfaudit_fixture
		cd "$OUT"
		perfaudit list --json --from x86 >listed
		echo 256 >/sys/module/perfaudit_fixture/parameters/overrefund
		factory_start aux-refund uid=4000
		perfaudit snapshot s390x
		chmod a+r s390x
		perfaudit check s390x' - "$TOP"
	local verdict=$stdout

	assert_match "$verdict" '^user-drift: uid 4000 .* 256 pages'
	expect 1 env -C out perfaudit check s390x
	assert_eq "$stdout" "$verdict" "the host's verdict"
	expect 0 perfaudit list --json --from out/x86
	assert_eq "$stdout" "$(<out/listed)" "the host's list"
}

# A history whose revisions are two kernels. Only 7.3 charges a second mapping.
test_bisect_tells_a_good_kernel_from_a_bad_one()
{
	local kernel

	git init -qb master
	for kernel in 6.12 6.12 no-kernel 6.12 7.3 7.3; do
		echo "$kernel" >kernel
		git add kernel
		git -c user.name=test -c user.email=test@invalid \
			commit -q --allow-empty -m "$kernel"
	done
	git bisect start HEAD HEAD~5
	expect 0 git bisect run sh -c 'exec "$0" -f -k "$(cat kernel)" -- \
		perfaudit-factory second-map uid=4000' "$TOP/tools/vm/bisect"
	assert_match "$stdout" "^$(git rev-parse master~1) is the first bad commit"
	assert_match "$stdout" '^user-drift: uid 4000'
	assert_match "$(git bisect log)" '^# skip: .* no-kernel$'
}
