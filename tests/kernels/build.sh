# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2016 # for the inner shells
# What the build refuses, and what the built module may contain.
# kernels: host
# timeout: 1200

# IBT and kCFI trap a call to a function that was found by name, and QEMU
# enforces neither. So each call through a pointer is listed here, once it is
# known that only the module's own functions are passed to it, or that the
# kernel gave us the pointer to call, as for poll().
readonly CALLBACKS='capture.c: action(entry);
counts.c: read_guard(&guard, cpu, words_of(cpu));
counts.c: sum += pa_peek_int(count_of(cpu));
kinds.c: count = kind->read(object.address);
kinds.c: return way->follow(from);
ledger.c: visit(entry);
poll.h: p->_qproc(filp, wait_address, p);
sample.c: visit(pmu, data);
trace.c: if (pa_lock_is_ours() || (probe->applies && !probe->applies(regs)))
trace.c: probe->enter(run, regs);
trace.c: run->probe->leave(run, regs);
tracepoints.c: DEFINE_ALLOCATIONS(general)
tracepoints.c: ops_of(data)->free(base + offset);
tracepoints.c: ops_of(data)->free(ptr);
tracepoints.c: ops_of(data)->free_pages(page, order);
tracepoints.c: ops_of(data)->module_get(data, module, caller);
tracepoints.c: ops_of(data)->module_put(data, module, caller);
tracepoints.c: ops_of(data)->pages(page, order, flags, _RET_IP_);
tracepoints.c: ops_of(data)->percpu(base + offset, total, caller);
tracepoints.c: ops_of(data)->softirq(number, false);
tracepoints.c: ops_of(data)->softirq(number, true);
tracepoints.c: ops_of(data)->task_switch(prev, next);
tracepoints.c: ops_of(data)->slab(ptr, kmem_cache_size(cache), caller);'

test_only_the_modules_own_callbacks_are_called_indirectly()
{
	local module

	module=$("$TOP/tools/vm/build-module" 6.12)
	expect 0 "$TOP/tests/kernels/indirect-calls" "$module"
	assert_eq "$stdout" "$(sort <<<"$CALLBACKS")" 'the indirect calls'
}

test_a_call_to_a_symbol_found_by_name_is_caught()
{
	local module style

	module=$("$TOP/tools/vm/build-module" 6.12)
	cat >planted.c <<-'EOF'
		extern int (*pa_symbols[])(void);
		int call(void) {
			return pa_symbols[0]() + 1;
		}
		int jump(void) {
			return pa_symbols[1]();
		}
	EOF
	for style in keep thunk-extern; do
		gcc -O2 -g -fcf-protection=none "-mindirect-branch=$style" -c planted.c
		ld -r -o planted.ko "$module" planted.o
		expect 0 "$TOP/tests/kernels/indirect-calls" planted.ko
		assert_match "$stdout" '^planted.c: return pa_symbols\[0\]'
		assert_match "$stdout" '^planted.c: return pa_symbols\[1\]'
	done
}

# Building such a kernel takes too long, so this asks Kbuild what it would pass.
flags_for_checkers()
{
	make -n -C "$("$TOP/tools/vm/kernel-tree" 6.12)" "M=$PWD" CONFIG_KMSAN=y \
		CONFIG_KCOV=y CONFIG_KCOV_INSTRUMENT_ALL=y CFLAGS_KCOV=-DWITH_KCOV \
		CONFIG_KCSAN=y CFLAGS_KCSAN=-DWITH_KCSAN module/main.o |
		grep -F 'CC [M]' | grep -oE 'WITH_K[A-Z]+|msan-disable-checks' |
		sort -u | xargs
}

test_the_module_opts_out_of_the_checkers_that_it_would_upset()
{
	cp -r "$TOP"/{Kbuild,VERSION,module,schema} .
	assert_eq "$(flags_for_checkers)" msan-disable-checks
	sed -Ei '/^K(COV|CSAN|MSAN)_/d' Kbuild
	assert_eq "$(flags_for_checkers)" 'WITH_KCOV WITH_KCSAN'
}

# refused OPTION MESSAGE: against Debian's headers, with that option off.
refused()
{
	rm -rf kernel
	cp -as "$headers" kernel
	sed -i "/\bCONFIG_$1\b/d" kernel/include/{config/auto.conf,generated/autoconf.h}
	expect 2 make -s module KDIR="$PWD/kernel"
	assert_match "$stderr" "\*\*\* perfaudit $2\.  Stop\.$"
	refute_match "$stderr" 'error:'
}

test_an_unfit_kernel_stops_the_build_with_a_sentence()
{
	local headers option

	headers=$("$TOP/tools/vm/kernel-tree" 6.1)
	cp -r "$TOP"/{Makefile,Kbuild,VERSION,module,schema} .
	for option in PERF_EVENTS KPROBES DEBUG_FS HAVE_FUNCTION_ARG_ACCESS_API; do
		refused $option "needs a kernel built with CONFIG_$option"
	done
	refused 64BIT 'does not support 32-bit kernels'
	expect 2 make -s module KDIR="$PWD/nowhere"
	assert_match "$stderr" 'No kernel headers in .*set KDIR'
}

test_mmput_async_is_used_only_where_it_is_exported()
{
	expect 0 nm -u "$("$TOP/tools/vm/build-module" 6.1)"
	assert_match "$stdout" ' mmput_async$'

	cp -as "$("$TOP/tools/vm/kernel-tree" 6.1)" kernel
	sed -i '/\bmmput_async\b/d' kernel/Module.symvers
	cp -r "$TOP"/{Makefile,Kbuild,VERSION,module,schema} .
	expect 0 make -sC kernel "M=$PWD" module/capture/task.o
	expect 0 nm -u module/capture/task.o
	assert_match "$stdout" ' mmput$'
	refute_match "$stdout" mmput_async
}

test_the_module_builds_with_llvm() # slow
{
	local tree

	tree=$("$TOP/tests/kernels/clang-tree")
	cp -r "$TOP"/{Makefile,Kbuild,VERSION,module,schema} .
	expect 0 make -sj2 module KDIR="$tree" LLVM=1 W=1
	assert_eq "$stdout$stderr" '' 'what the build said'
	assert_match "$(readelf -p .comment perfaudit.ko)" 'clang version'
}

test_snapshots_cross_between_byte_orders() # slow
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
test_bisect_tells_a_good_kernel_from_a_bad_one() # slow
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
