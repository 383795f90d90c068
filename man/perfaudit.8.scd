perfaudit(8)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

perfaudit - show who holds perf resources, and check the kernel's accounts

# SYNOPSIS

*perfaudit* [_COMMAND_] [_OPTION_...]

# DESCRIPTION

*perfaudit* says who holds perf events and their buffers, whether the kernel's
reference counts and locked-memory charges are right, and which operation broke
them.

Its facts come from the module of the same name, which publishes them in
_/sys/kernel/debug/perfaudit/_ for root. Load it with *modprobe perfaudit*, as
early as you can: it can name the creator of an event, or the call behind a
fault, only if it was loaded at the time. A saved snapshot can be examined on
any machine, with neither the module nor root.

A *finding* is a broken kernel invariant. A *note* is legal but wasteful. A line
that begins "not covered" says what could not be seen. Leaked memory that no
perf object points to is found by *run --repeat*.

Options follow the command. Every command takes *-h* or *--help*, which shows
examples. *perfaudit -V* or *--version* prints the version.

# WHO HOLDS WHAT

These commands share the options under *TABLE OPTIONS* and *FILTERS*; each
one's *--help* says which apply to it. In text they cut each table to fit a
screen and leave out columns that are empty throughout. NS_PID is the pid inside
a container; see *PID NAMESPACES*.

Their JSON is one object. It has *complete*, *not_covered* (each with *name*,
*count* and *text*) and the keys named below. A table is an array whose keys are
its columns in lower case; sizes are bytes and times milliseconds. If the
snapshot is incomplete they say so and exit with 3.

A *holder* is what keeps an event alive. It need not be the event's creator, its
target, or the process that was charged for its ring (the *payer*). Where an
event has several holders, tables show the first of these: its creator, another
process, a BPF link or map, "ptrace:" and the debugger, or "kernel:" and a
function. The last ends with "for" and a process if the kernel keeps the event for
one, as KVM does for each VM. "(not visible)" is a reference that cannot be traced, such as a
descriptor in a socket's queue. The events of *perfaudit refs* are marked
"perfaudit's own". That mark depends only on the task's name, which any program
can set.

## overview

*perfaudit* [*overview*]

Who uses perf, on one screen: each holder's events, inherited copies, stale
events, ring and kernel memory, then notes on waste. An event is stale when its
task or cgroup is gone. Kernel memory adds up the structures of events, task
contexts and dead tasks that events keep, so it is a lower bound.

JSON: *totals*, *holders* (the main table), *notes*, *refusals*.

## list

*perfaudit list* [*events*|*tasks*|*contexts*|*buffers*|*users*]

One row per object; events by default. The table is shortened only on a
terminal. Tasks are those that perf is involved with or that have pinned pages.
Objects other than events have the keys of *perfaudit-snapshot*(5) as columns,
with sizes in pages.

*-T*, *--tree*
	Draw copies under their original and members under their leader, threads
	under their process, or cloned contexts under their parent.

JSON: the table, named after the object.

## show

*perfaudit show* _ID_

One event: its creator, target and payer, what its reference count consists of,
and each reference. VIA is one of:

*fd*, *mapping*
	A process has a descriptor, or has mapped the ring.

*bpf_link*, *bpf_map*
	A link, or a slot of a perf event array, has the event's file.

*bpf_fd*, *bpf_pin*
	A descriptor or a pin keeps that link or map.

*untraced*
	COUNT references on the file that cannot be traced.

*kernel*, *ptrace*
	The kernel made it, for itself, for a VM or for a debugger.

*copy*, *aux_event*, *task_work*
	An inherited copy, a user of its AUX area, a queued signal.

*cycle*
	No reference, but the chain of BPF objects that only hold each other.

*none*
	Nothing holds it, as while it is being opened or freed. If that lasts,
	*check* reports a leak.

JSON: *events* (one row with all columns), *stack*, *aux_payer*,
*unexplained_refs*, *references* (the main table).

## who

*perfaudit who* [_FILTER_...]

The events that concern a process, user, probe, file, module, cgroup or PMU,
grouped by kind, holder and the code that opened them; then their references as
in *show*, and how to release them. OPENED_AT is the first frame outside the C
library, as an offset in its file. It exits with 0 even if nothing matches.

A second table has what keeps a file busy without an event: each holder of a
uprobe_multi link, and each definition in uprobe_events, with its USE.

Notes say why samples are missing: a full ring, throttling, a CPU that went
offline, or an exit that has yet to close the events. They also name a holder
that has the same event or link 4 times or more on one target. Events differ if
their attributes, groups, BPF programs' names or maps' names do, or if they have
a filter.

JSON: *groups* (the main table), *uprobes*, *notes*, *references*. A row of
*uprobes* has *kind* (uprobe_multi or definition), *link*, *name*, *probes*,
*file*, *deleted*, *use*, *holder*, *pid*, *ns_pid*, *fd*, *pin*, *target*,
*program* and *release*.

## why

*perfaudit why* [*--pid* _PID_ | *--uid* _USER_]++
*perfaudit why* *--pid* _PID_ *--pages* _N_ [*--rings* _N_] [*--aux*]

Explains the latest refused opens and mappings: the errno, the check that
refused, its figures and a remedy. It tries only the checks of the stage at which
the call failed. Where a PMU's driver refused, it names that PMU and shows all
that was asked for.

For EMFILE it counts the threads, cgroups and CPUs of the caller's events. If
most of them repeat others, or count a task or cgroup that is gone, it says that
this looks like a leak. It names the caller's pid, user or mount namespace where
that bears on the cause.

Some refusals come before perf sees the call, and leave no record. For a live
_PID_ it therefore shows what RLIMIT_AS and *vm.max_map_count* leave now, and
says if a seccomp filter may have refused its opens.

It also lists recently refused mappings, and works out the last one's charge against the
limits of that moment. With *--pages* it does the same for a mapping that you
plan, and exits with 1 if that would be refused, or with 3 if the snapshot lacks
a figure that it needs. Both forms end with the processes that now use the
user's allowance. When it has worked out a charge, it shows the user's totals,
and whether io_uring shares the counter, only with *--all*.

A ring is charged to its user's allowance, *perf_event_mlock_kb* for each online
CPU. The rest spills into the pinned pages of the process. The kernel refuses
when those would exceed RLIMIT_MEMLOCK, unless the process has CAP_IPC_LOCK in
the initial user namespace or *perf_event_paranoid* is -1. The prediction also
covers RLIMIT_AS, *vm.max_map_count*, the largest ring and the available memory,
but not a cgroup's limit, a security module or a PMU's driver.

*-m*, *--pages* _N_
	Data pages of a ring, as in *perf record -m*: 0 or a power of two. A
	length with its control page, such as 129, is understood too.

*--rings* _N_
	How many such rings. By default it answers for one, and adds advice for
	one on each CPU.

*--aux*
	The pages are an AUX area's, whose ring is already mapped.

JSON: *calls*, each with *call*, *error*, *pid*, *comm*, *age_ms*, *times*,
*check*, *cause*, *remedy*, *attributes*, *stage*, *pmu* and *ns_pid*; the last seven may be
null. *check* is "driver" if the PMU's driver refused. *stage* is before, alloc
or after for an open, by its place around perf_event_alloc(), which calls the
driver; for an AUX area it is alloc or setup_aux.

Then come *refusals* (the main table), *limits* (with *spare_pages*, *mappings*,
*max_map_count* and *memlock_pages*), *account*, *users*, *payers*, *counter*,
*shared*. *account* is the worked-out charge. It has *request*, *allowance*,
*used*, *spill*, *pinned*, *memlock* and *shortfall*, each as _NAME_\_pages and
_NAME_\_bytes, and also *ipc_lock*, *paranoid* and *other_limit*.

Its other keys are advice: *rings*, *refused*, *limited*, *largest_ring* (data
pages; null if none fits or nothing limits it), *memlock_kb_needed* and
*mlock_kb_needed* (each null if raising that limit is not needed or would not
help). *per_cpu* has the same advice for one ring on each CPU.

## slots

*perfaudit slots* [*--pid* _PID_] [*--pmu* _GLOB_]

Prints up to five lists. The first has the events of each PMU and CPU by
holder, with software PMUs last.

The second has the events that are on a counter now, by PMU and CPU, each after
its counter's number if the driver tells that. For the core PMUs of arm64 and
x86 it also says how many counters there are, and for arm64 how many are lost.

The third has events that are short of a counter: those in the error state, and
those that wait, or run for less than 99% of the time enabled, while something
is in their way. An event that counts a task on one CPU also waits whenever the
task runs elsewhere. It is listed if all counters of its CPU are pinned, or if
the task has such an event on each CPU and none has run.

The fourth has events that miss time with nothing in their way, as on the other
kind of core. In both, a line for each of the first few says what was recorded.
It is about one CPU: the event's own, or else the one with most pinned events.

The fifth has breakpoints by thread and CPU. FREE is how many more could be
opened there, assuming that all breakpoints share one set of registers, as on
x86.

JSON: *pmus* (the main table), *hardware*, *counters*, *places*, *starved*,
*idle*, *reasons*, *breakpoint_slots*, *breakpoints*. *hardware* has *pmu*,
*counters* and *cpus*. A place has *event*, *pmu*, *cpu* and *counter*. A reason
has *event*, *text* and *reason*: group, pinned, exclusive, multiplexed, lost,
offline, other_cpus or unknown. There are at most 32.

# CHECKING THE KERNEL

## check

*perfaudit check* [_SNAPSHOT_...]

Checks the kernel's invariants, live or in the newest of several saved snapshots
of one boot. A discrepancy takes a few seconds of further captures to confirm.
Before it reports a wrong count, it opens, maps and inherits a few events of its
own, to see whether this kernel only counts differently. "Not covered" lines say
what could not be judged. The last line gives the verdict, the kernel's release,
and "live" or the file.

*--strict*
	Exit with 3 instead of 0 if anything is not covered.

*-J*, *--json*
	Report as JSON.

*--ktap*
	Report as KTAP, for a kernel test suite.

*--log*
	Also write a "BUG: perfaudit:" headline for each of the first 10 findings
	to the kernel's log. One fault always gets the same headline.

*-S*, *--suppressions* _FILE_
	Leave out the findings that _FILE_ lists, and count them. A line is a
	class and any of *cause=*, *object=*, *name=*, *comm=* and *uid=*, all as
	shell patterns. A line may instead be the name of something not covered,
	such as *busy*, which *--strict* then accepts. The conditions are keys of a
	finding's JSON. *#* begins a comment, *\\x20* is a space, and the file may
	have 64 KiB.

## clear

*perfaudit clear*

Shows what is wrong now, and sets it aside in _/run/perfaudit/cleared_. Until the
module is reloaded, *check* and *metrics* report only what is new, and say how
many findings were set aside. It also sets aside *before_load* and *past_loss*.
Saved snapshots still show everything. It exits with 3, and changes nothing, if
the verdict is inconclusive.

*--undo*
	Bring back what was set aside.

## run

*perfaudit run* [_OPTION_...] *--* _COMMAND_...

Runs _COMMAND_, and exits with 1 if the kernel leaked or miscounted anything
meanwhile. If JSON or KTAP goes to standard output, the command's output goes to
standard error. KTAP has the command as its first test, with the command's own
KTAP or TAP nested in it; its other output then appears when it has ended. An
inconclusive verdict is a skip.

Only the command's descendants are ever signalled, here and in *watch* and
*refs*. To keep them apart, a perfaudit that starts with children of its own, or
as pid 1, runs as two processes. The first passes on SIGINT, SIGQUIT, SIGTERM
and SIGHUP, but not SIGSTOP, and exits with the second's status.

*run* takes the options of *check*, and:

*--timeout* _SECONDS_
	End each run of _COMMAND_ then, and still give the verdict. It gets SIGTERM,
	and 2 s later it is killed with all its descendants. SIGTERM, SIGINT, SIGQUIT
	and SIGHUP do the same, and end the repeats.

*--repeat* _N_
	After a warm-up, run _COMMAND_ at least _N_ times, and also report the
	memory and references that its calls into perf take and never give back,
	and the references that they put too often.
	While something is undecided, it runs up to 60 more times.

*--track-events*
	Also report, as *unclosed-event*, the events that the processes of _COMMAND_
	still held at their exits, by the stack that opened them. It needs no rebuild,
	preload or *ptrace*(2), and takes 21 MiB of kernel memory during the run.

*--blame*
	Name the call that broke each count, and the kernel stack of the get that
	has no put. It follows _COMMAND_ with *ptrace*(2), and may run it up to 6
	more times with a hardware watchpoint, which takes one breakpoint slot.
	Off x86 it follows only modules' references and the creation of events. A
	finding says why it has no stack.

*--vmlinux* _FILE_
	Take the files and lines of frames from _FILE_, and from the modules
	beside it. Without it, debug information is looked for in the usual places.

*--ignore-status*
	Accept a _COMMAND_ that fails. Without it, that gives status 3 unless there
	is a finding. An end by *--timeout* is no failure.

*--report* _FILE_
	Write the report to _FILE_, which only its owner can read.

*--bisect*
	Exit with 125, which *git bisect run* skips, if the kernel cannot be
	judged, or if nothing is found and the command failed.

## snapshot

*perfaudit snapshot* [_FILE_]

Saves the state as *perfaudit-snapshot*(5), to standard output by default.
_FILE_ is replaced only by a whole snapshot, and only its owner can read it. If
the module lost records, it warns and still exits with 0. A discrepancy is
confirmed as in *check*, and the outcome is saved too.

No other output replaces a file that holds a snapshot, or one that cannot be
read: the command exits with 2 instead. That includes a gzipped snapshot and one
in the first 65 MiB of a log, but not one compressed with xz or zstd.

## diff

*perfaudit diff* _OLD_ _NEW_

What appeared, vanished and drifted; see *perfaudit-diff*(1).

## JSON of check and run

The report is one object. What is unknown or does not apply is null.
_findings.md_, in the documentation, explains the classes, their causes and
the names of what is not covered.

*verdict*
	*clean*, *findings* or *inconclusive*.

*reason*, *explanation*
	Why it is inconclusive, as a name and in words. The name is that of a loss,
	*incomplete* (no loss is named), *reloaded*, *unreadable*, *maps_unread*,
	*unconfirmed*, *not_covered*, *command_failed*, *input_differed*, *interrupted*, *trace_full*,
	*trace_sites*, *trace_missed* or *openers_lost*.

*version*, *kernel*, *source*, *passes*
	perfaudit's version; the kernel's release; *live* or the file; how many
	captures the verdict rests on.

*command*, *timed_out*
	Only for *run*: *argv*, *status* and *signal*, of which one of the last two
	is null; whether *--timeout* ended it.

*kernel_warnings*
	Only for *run*: the first 16, suppressed ones too, each with *kind*, *function* and *text*.

*findings*
	An array; see below.

*suppressed*, *set_aside*
	How many findings the suppressions silenced; how many *clear* set aside.

*not_covered*
	An array of *name*, *count*, *text* and *accepted*.

*notes*
	An array of *name*, *count* and *text*. The names are *exited_target*,
	*removed_cgroup*, *deleted_file*, *error_state*, *offline_cpu*, *revoked*,
	*repeated_events*, *repeated_links*, *not_counting*,
	*dropped_records*, *throttled*, *closing*, *inherited_events*,
	*further_runs*, *first_use*, *replaced*, *shared_count*, *kernel_advice*,
	*inconclusive*, *tracked_events*, *survivor*
	(up to 20), and some that begin with *blame*.

Objects with the same class, cause, sign of *excess* and program share a
finding. Each user, counter, module and place that leaks has its own. *count*,
*ids*, *excess* and *holds* cover all of a finding's objects, and the other keys
describe the first.

*class*, *cause*
	What kind of fault it is.

*object*
	*event*, *context*, *pmu_context*, *buffer*, *user*, *process*, *counter*,
	*cpu*, *module*, *task*, *cgroup*, *function* for a kernel warning or unclosed events,
	or *pile* for what *--repeat* finds.

*summary*, *details*
	The report's headline; its further lines, as *label* and *text*.

*count*, *ids*
	How many objects; the first 100 of their ids, as in a snapshot. The id of a
	user is its uid, of a process its pid, and of a PMU context the id of its
	context. Counters and modules have none.

*name*
	An event's kind; the name of a counter, module, task or cgroup.

*expected*, *observed*
	What the holders explain, and what the kernel has.

*excess*
	Observed minus expected, summed over the objects; for *run*, the part that
	is new. For locked memory and *aux-left* it is in pages, for *dangling-file*
	in holders, and for leaked objects their number.

*pid*, *comm*, *uid*, *age_ms*
	Who made the object or is charged, and how long ago.

*healed*, *operations*
	For a drift: the counter is right again, or gone; the snapshot's *operation*
	record of the call at fault, or of each candidate.

*other_side*
	For a wrong refund: the index in *findings* of the same fault's other side.

*origin*, *root*, *stack*
	For an event: *open*, *inherit* or *kernel*; its parent; the frames of the
	parent's creator.

*holds*
	What a leak keeps: *events*, *contexts*, *tasks* and *pages*, and the
	*bytes* of those structures.

*pmu*, *module*
	The driver that is involved.

*per_run*
	Under *--repeat*: the *count* and *bytes* that a leaking run leaves, and an
	*event* of the warm-up that they were taken for.
	It leaked in *runs* of *of_runs* runs.

*unclosed*
	For *unclosed-event*: how many events this stack *opened* in all; the
	*processes* that held the others; their *descriptors*, *rings* with
	*ring_bytes*, *links* and *map_slots*; and the stack's *frames*. Each frame has
	*function*, *file*, *line*, *inlined*, *binary* and the *offset* in that.

*broke_at*, *taken_in*, *put_in*
	Arrays of the calls at fault, with the keys below.

A call has:

*syscall*, *hook*, *argument*
	The system call; where it entered perf, such as *fork* or *exit*; the
	ioctl's name.

*result*, *error*
	What it returned; the errno's name.

*pid*, *comm*, *times*
	Who made the call, and how often.

*candidate*
	It overlapped the others in the array, and one of them is at fault.

*frames*, *source*
	Not in *broke_at*: the stack as symbols and offsets; as files and lines
	where those are known.

# OVER TIME

## watch

*perfaudit watch* [_OPTION_...] [*--pid* _PID_ | *--* _COMMAND_...]

Says which part grows, and how fast: perf events (*events*), ring pages
(*rings*), descriptors (*fds*), mappings (*maps*) or anonymous memory (*anon*).
It samples the machine, or a process with its descendants, until that ends or
you interrupt. A _COMMAND_ that still runs then gets SIGTERM with all its
descendants, and SIGKILL after ten seconds or a second signal. Five seconds are enough to judge. Without the module or root it
reads _/proc_ alone, and says what that hides.

With the module, *events* are those that the processes opened or hold, with
their inherited copies, and *rings* is the size of their buffers. *anon* is
resident or swapped. What a descendant made counts even after its exit, kernel
counters too. Other kernel memory is not watched; *run --repeat* finds its leaks.

For a process or a command, the report also gives the stacks whose events grow.
It knows only the opens that came during the watch.

Growth alone is no failure, and the command's own status does not count. The
status is 3 if there are too few samples, or if a part with a budget could not
be seen, was affected by lost records, or exceeds its rate but not steadily.

A _TIME_ is in seconds, or has a unit: *ms*, *s*, *min*, *h* or *d*.

*-p*, *--pid* _PID_
	Watch this process.

*-d*, *--duration* _TIME_
	Stop after _TIME_.

*-c*, *--count* _N_
	Stop after _N_ samples.

*-i*, *--interval* _TIME_
	Between samples. The default is 200ms, and rises to 5s in a long run. After a
	slow sample it rests for as long again, up to 5s.

*-w*, *--warmup* _TIME_
	Ignore the first _TIME_. The default is a quarter of the run, and at
	most a minute.

*-m*, *--max* _BUDGET_
	Exit with 1 if, after the warm-up, a part rises by more than an amount
	(*events=+50*) or grows faster than a rate (*anon=1M/s*). Sizes take K,
	M or G, in powers of 1024; rates are per s, min, h or d. May be repeated.

*--csv* _FILE_
	Write each sample as it is taken; - is standard output. The columns are
	*seconds*, *events*, *ring_bytes*, *descriptors*, *mappings* and
	*anon_bytes*. An unknown value is empty.

*--svg* _FILE_
	Write a plot at the end; - is standard output.

*-J*, *--json*
	Report as JSON. If this, the CSV or the plot goes to standard output, the
	command's own output goes to standard error.

*-q*, *--quiet*
	Do not refresh the table on a terminal.

A trend needs six samples after the warm-up, which are split into thirds. A part
is *growing* or *shrinking* if its median moves the same way from each third to
the next, its whole move is larger than the scatter around the fitted line, and
the Mann-Kendall score exceeds 2.8 standard deviations. Growth in only the
second half counts if it rises above the earlier values. *anon* must move by
more than 16 KiB between thirds.

A part that rises and drops, as a collected heap does, is also *growing* if what
is left after each of at least four drops rises, by more than the sampling can
explain. The slope is then that of this floor.

It is *flat* if the last third does not move, or neither the medians nor the
fitted line do; *uneven* if it moves, but not steadily; and *unknown* if too little
was seen. The slope is the median of the slopes between all pairs of samples
(Theil-Sen), so spikes do not bend it. Trends and the plot use at most 256
evenly spaced samples, with the peaks between them, so a long run needs no more
memory.

The JSON is one object:

*verdict*
	*within_budget*, *over_budget* or *inconclusive*

*process*
	*pid* and *comm*; null for the machine

*command_status*
	as the shell's *$?*, if the command ended by itself

*seconds*, *warmup_seconds*, *samples*
	the run

*kernel_side*
	*flat*, *uneven*, *growing* or *unknown*, for *events*, *rings* and *fds*
	together

*parts.PART*
	*unit*, *start*, *now*, *peak*, *trend*, *per_second*, and *rise* after the
	warm-up. If it grows: *most_in*, the process that gained most where */proc*
	shows that, and *next*, the tool to try

*budgets*
	*budget*, *part*, and *result*: *kept*, *exceeded* or *unknown*

*not_covered*
	*name* (*no_module*, *unreadable*, *records_lost* or *kernel_memory*), *text*,
	and a *count* that is null

*openers*
	the stacks whose events grow, the fastest first: *function*; how many events it
	*opened* during the watch, and how many of those are *open*; *per_second*, if
	they grow steadily; and *frames*, as in *unclosed*

## metrics

*perfaudit metrics* [_OPTION_...] [_FILE_]

Prints use per user, events by kind, refusals and the verdict of *check* in
Prometheus's text format, or replaces _FILE_ with them atomically. It exits with
0 whatever the verdict. If the module cannot be read it writes *perfaudit_up 0*
and exits with 2. *perfaudit-metrics.timer* runs it every minute.

*--from* _SNAPSHOT_
	Read a saved snapshot.

*-S*, *--suppressions* _FILE_
	Leave out the findings that _FILE_ lists.

## refs

*perfaudit refs* [_OPTION_...] *--* _COMMAND_...

Balances the gets and puts of a user program; see *perfaudit-refs*(1).

# PID NAMESPACES

In options and in the output, a pid is that of the caller's namespace. Inside a
container, *--pid* refuses a number that no task has there. A task that has no
number there, or that ended before a snapshot showed it, is printed as "host" and
the host's number. In JSON and raw tables its pid is empty. Findings, their
calls and the *calls* of *why* then also have *host_pid*.

Snapshots, and the *ids* and *operations* of a finding, always have the host's
pids. A saved snapshot is translated only if it is from the running boot.

# FILTERS

All that are given must match.

*-p*, *--pid* _PID_
	Events that this process or thread opened, is the target of, or holds, even
	if only through a BPF link or map.

*-u*, *--uid* _USER_
	This user, by name or number.

*--probe* _GLOB_
	Events on a probe, tracepoint or function: *myprobe*, *kprobes/myprobe*,
	*sched:sched_switch* or *vfs_read*.

*--file* _PATH_
	Uprobes and BPF pins at or below a path; for *who*, also uprobe_multi links
	and probe definitions. On the running kernel a file
	or a mount point also matches by device and inode, under any name.

*--module* _NAME_
	Events that pin a module, or that it created.

*--cgroup* _PATH_
	Events that count a cgroup, or are held in it.

*--pmu* _GLOB_
	Events of a PMU.

*-Q*, *--filter* _TEST_
	Rows where _COLUMN_=_GLOB_ or _COLUMN_!=_GLOB_. May be repeated. Numbers
	are compared in base units, and flags as yes or no.

# TABLE OPTIONS

Default columns may change, so scripts should name theirs or use JSON.

*--from* _FILE_
	Read a saved snapshot; - is standard input.

*-o*, *--columns* _LIST_
	The columns to print. A leading + adds to the usual ones.

*--list-columns*
	Describe the columns.

*-s*, *--sort* _COLUMN_
	The order of the rows. A leading - reverses it.

*-n*, *--noheadings*
	Only the rows of the main table.

*-r*, *--raw*
	Only the main table, unaligned, in base units.

*-b*, *--bytes*
	Sizes in bytes.

*-a*, *--all*
	Do not cut tables to fit a screen.

*-J*, *--json*
	Print JSON, uncut.

# MODULE PARAMETERS

Give them to *modprobe*, or change them in
_/sys/module/perfaudit/parameters/_.

*max_objects*
	The most objects that the module tracks; 2,097,152 by default. A capture
	holds that many records of each kind, or 65,536 if that is more.

*reserve*
	Entries allocated in advance, for a burst of new objects: from 384 to
	1,048,576, plus two per CPU. The default is 1,024, and 4,096 on PREEMPT_RT,
	where the probes cannot allocate more. Fixed at load.

*sleepers*
	How many tasks may be inside one probed call at once, up to 65,536; 1,024 by
	default. Four times as many may map a ring, and half as many unmap or
	allocate one. Fixed at load.

*summary*
	If 1, log who has perf's events and pages at a panic, or when the machine
	runs out of memory.

*census*
	If 1, the default, search memory for events that are on no list, at the
	first read and after a loss.

*max_traced*
	The most allocations and references that *run --repeat* lists at once, from
	64 to 16,777,216; 131,072 by default. The pages of a ring or AUX area count
	as one, and there is room for three times as many pages. Each takes about
	270 bytes during the run.

*openers*
	A pid makes the writer's next open of _.openers_ follow that process.

*trace*
	Any text makes the writer's next open of _.trace_ start a trace.

*trial*
	Any text makes the writer's next open of _.trial_ start listing counters.

*watch*
	What the writer's next open of _.watch_ follows:
	a count, as in *event refcount 812*, or the
	allocations of a kind of object, as in *event*.

*progress*
	Read only: the thread that is taking a capture, or 0, and how far the search
	of memory is, in percent. Only one capture runs at a time.

# COLOUR

Commands that use colour take *--color*[=_WHEN_]: *auto*, *always* or *never*.
The default is *auto*: colour on a terminal, unless *NO_COLOR* is set.

# EXIT STATUS

*0*
	Clean, no difference, or within budget.

*1*
	Findings, differences, a budget exceeded, or a mapping that would be
	refused.

*2*
	Trouble: bad usage, no module, an unreadable file.

*3*
	Inconclusive: records were lost, or too little was seen.

# FILES

The module's files are in _/sys/kernel/debug/perfaudit/_, for root alone. Opening
one takes a fresh copy of the state.

_tasks_, _events_, _holders_, _contexts_, _pmu_contexts_, _buffers_, _users_, _journal_
	Tables for *grep* and *awk*. The columns are the keys of that record in
	*perfaudit-snapshot*(5), in upper case, and new ones are only added at the
	end; _journal_ has the *operation* records. No cell is empty or has a space:
	what is unknown is *-*, and a space or an unprintable byte is *\\xNN*.

_brief_
	Seven columns of _events_, for a narrow console.

_status_
	The snapshot's header; then features, losses, global counts, references on
	modules, tasks and cgroups, and the self-test. A loss stays *pending* until
	_snapshot_ or _counts_ has reported it.

_snapshot_, _counts_
	Every record, as JSON Lines. _counts_ has at most four descriptors of each
	event, which is enough for a verdict.

_.openers_
	Serves *run --track-events* and *watch*. If its opener has written to the
	parameter *openers*, it gives binary records of the opens and exits of that
	process and its descendants, with a descriptor for each file that they execute.

_.trace_
	Serves *run --repeat*. If its opener has written to the parameter *trace*,
	calls into perf are traced while it is open; a second such open fails with
	EBUSY. A read at offset 0 ends a run, and one at 4096 resumes the trace. A
	read at any other offset pauses it, and _snapshot_ then has what is left.

_.trial_
	Serves *run*. If its opener has written to the parameter *trial*, the module
	lists the counters that new events leave. Each read from the start tries
	whether a copy of the event can still get them, and has a line for each that
	none got.

_.watch_
	Serves *run --blame*. While it is open, it follows what its opener wrote to
	the parameter *watch*. It has a line for each write or allocation: the thread,
	the count's value and the stack.

Other files:

_/etc/default/perfaudit_
	*PERFAUDIT_METRICS_FILE* and *PERFAUDIT_METRICS_OPTIONS* for
	*perfaudit-metrics.service*.

_share/perfaudit/alerts.yml_
	Alert rules for Prometheus, under the installation's prefix.

# EXAMPLES

Why did "perf record" say "Permission error mapping pages"?

	perfaudit why

What keeps a module from unloading?

	perfaudit who --module kvm

Does a test leak anything in the kernel?

	perfaudit run -- ./my-test

Where does a PMU driver leak?

	perfaudit run --repeat 3 --blame -- ./driver-test

Which part of an agent grows?

	perfaudit watch --pid 812 --duration 10min --svg growth.svg

# SEE ALSO

*perfaudit-diff*(1), *perfaudit-refs*(1), *perfaudit-snapshot*(5), *perf*(1),
*perf_event_open*(2), *lsfd*(1)
