# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # variables are shared with the caller
# Boots the kernel of use_kernel() and judges how the guest ended. It knows
# nothing about perfaudit. The caller sets:
#   work      a scratch directory; work/initramfs/upper is laid over the root
#   root      the host directory that is the guest's root
#   binds     host directories to show at their own path in that root
# and a variable for each option of "run --help".

# shellcheck source=tools/vm/big-little.sh
. "$vm_dir/big-little.sh"

readonly BOOT_SECONDS=300
readonly KERNEL_COMPLAINT='WARNING:|BUG:|BUG at|Oops|UBSAN:|Kernel panic|'\
'general protection|INFO: (task .* blocked|trying to register|rcu.*stall)|'\
'rcu: INFO:|list_(add|del) corruption'

# stage_modules FILE...: lets modprobe find these beside the kernel's own.
stage_modules()
{
	local dir=$work/initramfs/upper/usr/lib/modules/$kernel_release

	mkdir -p "$dir"
	touch "$dir"/modules.{order,builtin,builtin.modinfo}
	(($# + ${#kernel_modules[@]} == 0)) ||
		ln -sft "$dir" "${kernel_modules[@]}" "$@"
	depmod -b "$work/initramfs/upper/usr" "$kernel_release"
}

# Copies the modules that reach the root, numbered in the order of loading.
stage_boot_modules()
{
	local n=10 name file share_modules=(9pnet_virtio 9p)

	[[ $share_type == 9p ]] || share_modules=(virtiofs)
	for name in virtio_pci virtio_ccw "${share_modules[@]}" overlay; do
		# One that is not found is built in, or not for this machine.
		modprobe -d "$work/initramfs/upper/usr" -S "$kernel_release" \
			-C /dev/null -qD "$name" || :
	done | awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
	while read -r file; do
		zstd -dcf <"$file" >"$work/initramfs/modules/$n.ko"
		((++n))
	done
}

# write_job COMMAND...
write_job()
{
	echo 'export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin'
	echo 'export HOME=/root TMPDIR=/run/tmp'
	printf 'export OUT=%q\n' "$out"
	printf 'cd %q 2>/dev/null || cd /\n' "$PWD"
	if (($#)); then
		echo "exec ${*@Q}"
	else
		printf 'TERM=%q exec bash --norc -i\n' "${TERM:-vt100}"
	fi
}

# make_initramfs COMMAND...
make_initramfs()
{
	local dir=$work/initramfs busybox=/bin/busybox interactive=

	(($#)) || interactive=yes
	[[ $kernel_arch == amd64 ]] || busybox=$root/bin/busybox
	mkdir -p "$dir"/{bin,modules,upper/run}
	cp "$busybox" "$dir/bin"
	cp "$vm_dir/init" "$dir"
	stage_boot_modules
	# A root with this kernel installed is to be seen as it is.
	[[ -z $bare || ! -f $root/lib/modules/$kernel_release/modules.dep ]] ||
		rm -r "$dir/upper/usr/lib"
	write_job "$@" >"$dir/upper/run/job"
	echo "root=${root@Q} out=${out@Q} interactive=$interactive" \
		"share_type=$share_type" >"$dir/settings"
	printf '%s\n' "${binds[@]}" | sed '/^$/d' >"$dir/binds"
	chmod -R a+rX "$dir/upper"
	(cd "$dir" && find . | cpio --quiet -o -H newc -R 0:0) >"$work/initrd"
}

# add_9p_share TAG DIR ro|rw
add_9p_share()
{
	local options=security_model=none,multidevs=remap

	[[ $3 == rw ]] || options+=,readonly=on
	qemu+=(-fsdev "local,id=$1,path=${2//,/,,},$options"
	       -device "virtio-9p-$bus,fsdev=$1,mount_tag=$1")
}

# add_virtiofs_share TAG DIR ro|rw
# virtiofsd wants to be root and has no read-only mode; bwrap sees to both.
add_virtiofs_share()
{
	local bind=--bind caching=none server bwrap=(bwrap)

	[[ $3 == rw ]] || bind=--ro-bind caching=always
	[[ $1 != out ]] || caching=auto
	# It insists on dropping other groups, which a user namespace forbids.
	((EUID == 0)) || bwrap=(sudo setpriv "--reuid=$EUID" "--regid=$(id -g)"
		--clear-groups bwrap --unshare-user --uid 0 --gid 0)
	"${bwrap[@]}" --die-with-parent --cap-add ALL \
		--ro-bind / / --tmpfs /run --bind "$work" /run/work \
		"$bind" "$2" /run/share /usr/lib/qemu/virtiofsd \
		"--socket-path=/run/work/$1.socket" \
		-o "source=/run/share,sandbox=chroot,cache=$caching" \
		</dev/null &>"$work/$1.log" &
	server=$!
	disown
	until [[ -S $work/$1.socket ]]; do
		[[ -d /proc/$server ]] ||
			die "virtiofsd did not start: $(<"$work/$1.log")"
		sleep 0.05
	done
	qemu+=(-chardev "socket,id=$1,path=${work//,/,,}/$1.socket"
	       -device "vhost-user-fs-$bus,chardev=$1,tag=$1")
}

# Cloud kernels lack 9p.
choose_share_type()
{
	share_type=9p
	if ! grep -q '^CONFIG_9P_FS=' "$kernel_tree/.config" &&
		grep -q '^CONFIG_VIRTIO_FS=' "$kernel_tree/.config"; then
		share_type=virtiofs
		need virtiofs
	fi
}

# Inside another virtual machine /dev/kvm may exist and never run a guest.
kvm_works()
{
	case ${PERFAUDIT_KVM:-} in
	1) return 0 ;;
	0) return 1 ;;
	esac
	[[ -w /dev/kvm ]] && ! grep -qw hypervisor /proc/cpuinfo
}

# An emulated CPU reads the host's TSC, and a kernel would time that against the
# PIT. If the host preempts QEMU just then, the guest's clock runs many times too
# fast until it is shut down. So the kernel is told the rate.
host_tsc_khz()
{
	gcc -o "$work/tsc-khz" "$vm_dir/tsc-khz.c"
	"$work/tsc-khz"
}

# Sets the array qemu.
qemu_command()
{
	local bus=pci cpu=max arguments
	# With more threads, one can go on running code that another has patched.
	local accel=(-accel "tcg,thread=${PERFAUDIT_THREADS:-single}")

	case $kernel_arch in
	amd64)
		qemu=(qemu-system-x86_64)
		# Emulated vector instructions are slower than plain code.
		cpu=qemu64,+smep,+smap,+rdrand,+popcnt,+ssse3,+sse4.1,+sse4.2
		arguments='console=ttyS0 no_timer_check tsc=reliable'
		# Interpreting QEMU's PCI routing table is slow, above all under KASAN.
		# The MP table replaces it, for a kernel that can read that.
		! grep -qx CONFIG_X86_MPPARSE=y "$kernel_tree/.config" ||
			arguments+=' pci=noacpi'
		if [[ -z $icount ]] && kvm_works; then
			accel=(-accel kvm) cpu=host
		elif [[ -z $icount ]]; then
			arguments+=" tsc_early_khz=$(host_tsc_khz)"
		fi ;;
	arm64)
		# It has a PMU with 7 counters, and can run KVM guests of its own.
		qemu=(qemu-system-aarch64 -M 'virt,virtualization=on,gic-version=3')
		cpu=neoverse-n1 arguments=console=ttyAMA0 ;;
	ppc64el)
		# The small firmware starts seconds sooner than SLOF.
		qemu=(qemu-system-ppc64 -M 'pseries,x-vof=on' -vga none)
		cpu=power9 arguments=console=hvc0
		# Its NVRAM is blank at each boot.
		tolerate="${tolerate:+$tolerate|}WARNING: nvram corruption" ;;
	riscv64)
		qemu=(qemu-system-riscv64 -M virt)
		# The extension lets counters interrupt.
		cpu=rv64,sscofpmf=true arguments=console=ttyS0 ;;
	s390x)
		qemu=(qemu-system-s390x -M s390-ccw-virtio)
		bus=ccw arguments=console=ttysclp0 ;;
	esac
	# Its unwinder says so of any optimized kprobe that a sample lands in.
	[[ $kernel_release != 5.10.* ]] ||
		tolerate="${tolerate:+$tolerate|}WARNING: stack going in the wrong direction"
	[[ -z $icount ]] || accel=(-accel tcg -icount 'shift=0,sleep=off')
	arguments+=' loglevel=5 panic=-1 oops=panic mitigations=off'
	arguments+=' cryptomgr.notests pty.legacy_count=0 printk.devkmsg=on'

	qemu+=("${accel[@]}" -cpu "$cpu" -smp "$cpus" -m "$memory"
	       -nodefaults -display none -nic none -no-reboot)
	if [[ $kernel_board == big-little ]]; then
		make_big_little_tree "$work/dtb" "$cpus" "${qemu[@]}"
		qemu+=(-dtb "$work/dtb")
	fi
	qemu+=(-kernel "$kernel_image" -initrd "$work/initrd"
	       -append "$arguments $append")
	# virtiofsd reads the guest's memory.
	[[ $share_type == 9p ]] || qemu+=(-machine memory-backend=ram
		-object "memory-backend-memfd,id=ram,size=${memory/%[0-9]/&M},share=on")
	"add_${share_type}_share" host / ro
	"add_${share_type}_share" control "$work/control" rw
	[[ -z $out ]] || "add_${share_type}_share" out "$out" rw
}

# Fails if QEMU outlasts the time to boot, or then the time for the job.
await_qemu()
{
	local deadline=$((SECONDS + BOOT_SECONDS))

	while [[ ! -e $work/control/started ]] && kill -0 "$1" 2>/dev/null; do
		((SECONDS < deadline)) || return 1
		sleep 0.2
	done
	timeout --foreground "$timeout" tail -s 0.1 -f --pid="$1" /dev/null
}

# Runs QEMU, relaying the job's output as it comes. Fails if it had to stop it.
run_batch()
{
	local pid status=0 relay=(tail -s 0.1 -n +1 -f)

	touch "$work"/control/{stdout,stderr}
	setpriv --pdeathsig KILL "${qemu[@]}" -serial "file:$work/console" \
		</dev/null 2>"$work/qemu.log" &
	pid=$!
	"${relay[@]}" --pid="$pid" "$work/control/stdout" &
	"${relay[@]}" --pid="$pid" "$work/control/stderr" >&2 &
	await_qemu "$pid" || { status=1; kill "$pid"; }
	wait
	return "$status"
}

run_interactive()
{
	"${qemu[@]}" -serial chardev:console 2>"$work/qemu.log" \
		-chardev "stdio,id=console,signal=off,logfile=$work/console"
}

# fail STATUS MESSAGE
fail()
{
	cat "$work/qemu.log" >&2
	say "the guest's console:"
	tr -d '\r' <"$work/console" | cat -v >&2
	say "$kernel_release $2"
	exit "$1"
}

# boot [COMMAND...]: exits with the command's status, or with one of EXIT_*.
boot()
{
	local qemu share_type hung='' complaints

	[[ -f $kernel_image ]] || die "$kernel_image is missing; build the kernel"
	mkdir "$work/control"
	touch "$work/console"
	choose_share_type
	make_initramfs "$@"
	qemu_command
	qemu_ran=yes
	if (($#)); then
		run_batch || hung=yes
	else
		run_interactive || :
	fi
	[[ -z $out ]] || cp "$work/console" "$out/console.log"

	[[ -e $work/control/started ]] || fail "$EXIT_NOT_RUN" \
		"did not boot; tools/vm/guest.config lists what a kernel needs"
	complaints=$(grep -aE "$KERNEL_COMPLAINT" "$work/console" |
		grep -avE "${tolerate:-^$}" | tr -d '\r') || :
	[[ -z $complaints ]] ||
		fail "$EXIT_BROKE" "complained: ${complaints%%$'\n'*}"
	[[ -z $hung ]] || fail "$EXIT_HUNG" "hung: no result after $timeout s"
	[[ -s $work/control/status ]] ||
		fail "$EXIT_BROKE" "died before the command ended"
	exit "$(<"$work/control/status")"
}
