# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2034 # the variables are for the cases
# Helpers for cases that run in a guest. See tests/README.md.

readonly DEBUGFS=/sys/kernel/debug/perfaudit
readonly PARAMETERS=/sys/module/perfaudit/parameters
readonly FIXTURE=/sys/module/perfaudit_fixture
readonly SKIP=$FIXTURE/parameters/skip
readonly KPROBES=/sys/kernel/debug/kprobes/enabled
readonly TRACING=/sys/kernel/tracing

unload_module()
{
	# A built-in one has no such file.
	[[ ! -e /sys/module/perfaudit/initstate ]] || rmmod perfaudit
}

# reload_module [PARAMETER=VALUE...]: a new load. The next case has the defaults.
reload_module()
{
	unload_module
	(($# == 0)) || defer unload_module
	modprobe perfaudit "$@"
}

# as_user UID COMMAND...
as_user()
{
	setpriv --reuid="$1" --regid="$1" --clear-groups "${@:2}"
}

# What the kernel logged since this case began.
kernel_log()
{
	dmesg | awk '/\] case: / { n = 0; next } { line[n++] = $0 }
		END { for (i = 0; i < n; i++) print line[i] }'
}

# remove_cgroup PATH: one that has events. The kernel takes it offline some time later.
remove_cgroup()
{
	rmdir "$1"
	wait_until has_event '"cgroup_removed":true'
}
