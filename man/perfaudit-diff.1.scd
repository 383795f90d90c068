perfaudit-diff(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

perfaudit-diff - compare two snapshots of the kernel's perf state

# SYNOPSIS

*perfaudit-diff* [_OPTION_...] _OLD_ _NEW_

# DESCRIPTION

*perfaudit-diff* says which users, tasks, contexts, events, buffers and global
counters appeared, vanished and changed between two files that *perfaudit
snapshot* saved. Objects of one type, command, uid and kind share a line. It
needs neither root nor the module. One of the files may be *-*, for standard
input. *perfaudit diff* is the same command.

A line begins with *+* if its group grew, *-* if it shrank and *~* otherwise.
Where objects both came and went, it says how many were replaced (turnover) and
what the net change is (growth). A negative *pinned_vm* or user counter gets a
line of its own that begins with *!*, if anything differs. Sizes are in pages.

A value that a snapshot lacks is *unknown*, which does not count as a
difference. A line with nothing else to report begins with *?*.

Two snapshots of an idle machine do not differ: ages, event counts, scheduling,
and the tasks and users that perf has nothing to do with are left out.

Snapshots of different boots, or of different loads of the module, are compared
by totals per command, uid and kind, and the report says so. That is how to
compare a good kernel with a bad one.

A difference is not a fault; *perfaudit check* judges that.

# OPTIONS

*-d*, *--detail*
	Print one line per object, with its id.

*-p*, *--pid* _PID_
	Compare only this process, its threads and contexts, the events that it
	holds (also through a BPF link or map), that it opened or that count it,
	and the inherited copies and buffers of those events.

*-u*, *--uid* _USER_
	Compare only what belongs to this user, given by number or name.

*-J*, *--json*
	Print one JSON object.

*--color*[=_WHEN_]
	*auto*, *always* or *never*. The default is *auto*: colour on a terminal,
	unless *NO_COLOR* is set.

*-h*, *--help*
	Print a summary of the options.

*-V*, *--version*
	Print the version.

# EXIT STATUS

0 if there is no difference, 1 if there are differences, and 2 for trouble, such
as a truncated file. A snapshot that the module marked incomplete is compared
all the same, with a warning on standard error.

# EXAMPLES

See what a workload leaves behind:

```
perfaudit snapshot before
./workload
perfaudit snapshot after
perfaudit-diff before after
```

List the objects of one process that differ since then:

```
perfaudit snapshot | perfaudit-diff --detail --pid 812 before -
```

# SEE ALSO

*perfaudit*(8), *perfaudit-snapshot*(5), *diff*(1)
