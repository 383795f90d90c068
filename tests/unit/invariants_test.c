// SPDX-License-Identifier: GPL-2.0-only
/* Each detector fires on a fault, and is silent on the fault's healthy twins. */
#include <string.h>

#include "harness.h"
#include "lib/text.h"
#include "report/explain.h"
#include "verdict/verdict.h"

#define CONTEXT "context id=1 pid=5 tid=5 comm=app task_state=live "
#define GONE "context id=2 pid=5 tid=6 comm=app task_state=gone "
#define CPU "context id=3 cpu=0 "
#define ROOT "event id=7 origin=open state=active creator_pid=5 "
#define COPY "event id=8 origin=inherit parent=7 state=inactive "
#define FRESH "event id=9 state=uninstalled creator_pid=5 creator_tid=5 "
#define TASK "task pid=5 tid=5 comm=app "
#define MAPPED(count)                                     \
	ROOT "refcount=1 buffer=4 mmap_count=" #count ";" \
	     "holder event=7 via=mapping area=data pid=5;"
#define BUFFER                                                            \
	"buffer id=4 data_pages=8 aux_pages=0 refcount=1 aux_refcount=0 " \
	"mmap_count=1 aux_mmap_count=0 mapped=1 aux_mapped=0 mmap_locked=0 "
#define OLD_BUFFER BUFFER "mapped=null aux_mapped=null "
#define ON_CPU(n)                                                         \
	"context cpu=" #n " id=" #n "; event origin=kernel state=active " \
	"pmu_context=1 id=" #n " context=" #n ";"                         \
	"pmu_context type=1 nr_events=1 embedded context=" #n " "
#define CLOCKS                                                          \
	CONTEXT ";" ROOT "context=1 pmu_context=-1;" ROOT               \
		"id=8 context=1 pmu_context=-1;"                        \
		"pmu_context context=1 type=-1 nr_events=1 refcount=1;" \
		"pmu_context context=1 type=-1 nr_events=1 "
#define CALIBRATED "calibration name=event.refcount by=process "
#define UNREFUNDED(n) UNMAP "area=data user_due=-9 user_shift=9 seq=" #n " "
#define KGDB BREAKPOINT "origin=kernel cpu=0 flags=disabled "
#define SHARED "header user_counter=locked_vm;"
#define USER "user uid=1000 in_buffers=9 "
#define MAP "operation seq=1 op=map area=data pages=9 uid=1000 pid=5 mm=1 "
#define UNMAP "operation seq=2 op=unmap area=aux pages=16 uid=1000 pid=5 mm=1 "
#define WRONG_USER UNMAP "paid_uid=1001 paid_user=16 user_due=0 "
#define WRONG_MM UNMAP "paid_pid=6 paid_mm=2 paid_pinned=16 pinned_due=0 "
#define PAYER "buffer id=4 pid=5 mm=1 pinned_pages=9;"
#define COUNTER "counter name=nr_mmap_events events=2 in_flight=0 "
#define MEMBER "event id=9 origin=open state=active refcount=1 leader=7 "
#define FAMILY(name) "counter name=n in_flight=0 family=" #name " "
#define BREAKPOINT "event id=7 pmu=breakpoint state=off "
#define MODULE "event id=7 module=m; borrowed what=module name=m event_refs=0 "
#define REAPED "borrowed what=task id=6 name=app stray_refs=1 sure_refs=1 "
#define CGROUP "event id=7 cgroup_id=3; borrowed what=cgroup id=3 name=/a "
#define HELPER \
	"event id=8 origin=kernel state=active refcount=1 cpu=0; helper event=8 pmu=toy "
#define VCPU                                                                    \
	"event id=8 origin=kernel state=exit detached refcount=1 target_pid=5 " \
	"target_tid=6 target_state=reaped creator_pid=5 "
#define TOY "pmu name=toy type=9;" ROOT "refcount=1 pmu=toy "
#define TRACED(frames)               \
	"trace rounds=4 start_ns=1;" \
	"stack id=1 space=kernel frames=" frames ";"
#define LEFT(n, what) \
	"leftover round=" #n " call=" #n " count=1 hook=open pid=5 " what ";"
#define EACH_RUN(what) LEFT(1, what) LEFT(2, what) LEFT(3, what)
#define MEMORY "taken=kmalloc bytes=8 stack=1 "
#define FILE_REF "taken=file object=1 stack=1 "
#define CHAINS(n, then) \
	LEFT(n, "taken=callchain_buffers object=1 refs=4 refs_then=" #then)
#define FALLS(n, refs) \
	LEFT(n, "taken=user object=1 change=-1 alone refs=6 refs_then=" #refs)
#define DEAD(n, what) \
	LEFT(n, what " reaped refs=1 refs_then=1 object=" #n " tid=" #n)

/* @findings has "CLASS/CAUSE EXCESS," for each; "" is a healthy twin. */
static const struct sample {
	const char *name, *findings, *sketch;
} samples[] = {
	/* clang-format off */
	{ "a root and its copy", "",
	  CONTEXT "refcount=3;" ROOT "context=1 refcount=2;"
	  COPY "context=1 refcount=1" },
	{ "a copy outlives its task", "leaked-event/task-exited 1,",
	  GONE "refcount=1;" ROOT "refcount=2;" COPY "context=2 refcount=1" },
	{ "its task is still exiting", "",
	  GONE "refcount=2 locked;" ROOT "refcount=2;"
	  COPY "context=2 refcount=1" },
	{ "a root outlives its task", "",
	  GONE "refcount=1;" ROOT "state=exit detached context=2 refcount=1" },
	{ "a copy stays on a closed root", "leaked-event/root-closed 1,",
	  ROOT "state=dead detached refcount=1;" COPY "refcount=1" },
	{ "the close is reaping", "",
	  ROOT "state=dead detached refcount=2 churn=1;" COPY "refcount=1" },
	{ "the close waits for a copy's context", "",
	  CONTEXT "locked refcount=3;" ROOT "state=dead detached refcount=2;"
	  COPY "context=1 refcount=1" },
	{ "a copy's root was freed", "leaked-event/root-closed 1,",
	  COPY "refcount=1" },
	{ "its root may be unseen", "", "header census=false;" COPY "refcount=1" },
	{ "a detached copy stays", "leaked-event/detached 1,",
	  ROOT "state=dead detached refcount=1;" COPY "detached refcount=1" },
	{ "task work holds it", "",
	  ROOT "state=dead detached refcount=1;"
	  COPY "detached refcount=1 pending_work" },
	{ "a closed root stays", "leaked-event/closed 1,",
	  ROOT "state=dead detached refcount=1" },
	{ "its last put frees nothing", "leaked-event/closed 1,",
	  ROOT "state=dead detached refcount=0 age_ms=5" },
	{ "it is about to be freed", "", ROOT "state=dead detached refcount=0 age_ms=5 churn=1" },
	{ "an AUX user holds it", "",
	  ROOT "state=dead detached refcount=1;"
	  "event id=8 origin=open state=off aux_event=7 refcount=1" },
	{ "an event on no list", "leaked-event/never-installed 1,", TASK ";" FRESH },
	{ "it is being opened", "", TASK ";" FRESH "opening" },
	{ "its opener has moved on", "leaked-event/never-installed 1,",
	  TASK ";" FRESH "opening;" FRESH "id=10 opening" },
	{ "another thread has moved on", "",
	  TASK ";" FRESH "opening;" FRESH "id=10 creator_tid=6 opening" },
	{ "its opener is gone", "leaked-event/never-installed 1,",
	  FRESH "opening" },
	{ "an event vanished", "vanished-event 1,", "event id=7 state=vanished" },
	{ "a file dangles", "dangling-file 2,",
	  "holder event=7 via=fd pid=5 fd=3 dangling;"
	  "holder event=7 via=fd pid=5 fd=4 dangling" },
	{ "its event came during the capture", "", "holder event=7 via=fd fd=3" },

	{ "a member and its leader", "", ROOT "nr_siblings=1;" MEMBER },
	{ "a leader counts a member that has gone", "list-count/nr_siblings 1,",
	  ROOT "nr_siblings=2;" MEMBER },
	{ "a dissolved group kept its count", "", ROOT "nr_siblings=2 ungrouped" },
	{ "a member's leader was freed", "dangling-pointer/leader 1,",
	  MEMBER "leader_freed" },
	{ "the member had left", "", MEMBER "leader_freed ungrouped" },
	{ "its context was changing", "",
	  CONTEXT "churn=1;" MEMBER "context=1 leader_freed" },
	{ "a member of a dissolved group", "dangling-pointer/dissolved-group 1,",
	  ROOT "ungrouped;" MEMBER },
	{ "a copy's root is freed memory",
	  "leaked-event/root-closed 1,dangling-pointer/parent 1,",
	  COPY "refcount=1 parent_freed" },
	{ "an AUX event was freed", "dangling-pointer/aux_event 1,",
	  ROOT "aux_event_freed" },
	{ "an event's context was freed",
	  "context-refcount -1,dangling-pointer/context 1,",
	  GONE "refcount=0;" ROOT "state=exit detached context=2" },
	{ "an event's buffer was freed",
	  "buffer-refcount/refcount -1,dangling-pointer/buffer 1,",
	  MAPPED(1) BUFFER "refcount=0" },
	{ "an unmap is freeing it", "", MAPPED(1) BUFFER "refcount=0 churn=1" },

	{ "an event with freq runs", "",
	  CPU "nr_freq=1 nr_active=1;" ROOT "context=3 flags=freq" },
	{ "none has freq", "list-count/nr_freq 1,", CPU "nr_freq=1;" ROOT "context=3" },
	{ "fewer than none run", "list-count/nr_active -1,", CPU "nr_active=-1" },
	{ "an event of a cgroup is enabled", "",
	  CPU "nr_cgroups=1;" ROOT "context=3 cgroup_id=3" },
	{ "user space reads a counter", "",
	  CONTEXT "nr_user=1;" ROOT "context=1 user_read" },
	{ "it is not counted", "list-count/nr_user -1,",
	  CONTEXT "nr_user=0;" ROOT "context=1 user_read" },
	{ "its driver allowed that only at mmap()", "",
	  CONTEXT "nr_user=0 late_user_reads=1;" ROOT "context=1 user_read" },
	{ "the count is short of more than that", "list-count/nr_user -1,",
	  CONTEXT "nr_user=-1 late_user_reads=1;" ROOT "context=1 user_read" },
	{ "a SIGTRAP is on its way", "",
	  CONTEXT "nr_no_switch_fast=1;" ROOT "context=1 flags=sigtrap" },
	{ "an inherited event samples counts", "",
	  CONTEXT "nr_no_switch_fast=1;" ROOT "context=1 flags=inherit sample_read" },
	{ "neither is so", "list-count/nr_no_switch_fast 1,",
	  CONTEXT "nr_no_switch_fast=1;" ROOT "context=1 sample_read" },

	{ "the last decrement is queued", "",
	  COUNTER "name=perf_sched_count value=3 postponed=1" },
	{ "it was never made", "global-count 1,",
	  COUNTER "name=perf_sched_count value=3 postponed=0" },
	{ "a trigger holds a trace event", "", FAMILY(dynamic) "value=3 events=1" },
	{ "an event does not", "global-count -1,", FAMILY(dynamic) "value=0 events=1" },
	{ "hardware events run", "", FAMILY(scheduled) "value=1 events=2" },
	{ "more than there are", "global-count 3,", FAMILY(scheduled) "value=3 events=2" },
	{ "an event wants callbacks", "", FAMILY(callbacks) "value=4 events=1" },
	{ "an AUX mapping stays counted", "mapping-count/aux_mmap_count 1,",
	  FAMILY(unmapped) "value=1 events=0" },
	{ "a later module's family", "", FAMILY(new) "value=4 events=1" },

	{ "an event's surplus", "event-refcount 2,", ROOT "refcount=3" },
	{ "an event's deficit", "event-refcount -1,",
	  ROOT "refcount=1;" COPY "refcount=1" },
	{ "a fork has not counted its copy", "",
	  ROOT "refcount=1;" COPY "refcount=1 opening" },
	{ "task work holds a reference", "", ROOT "refcount=2 pending_work" },
	{ "task work holds none", "", ROOT "refcount=1 pending_work" },
	{ "a surplus beside task work", "event-refcount 1,",
	  ROOT "refcount=3 pending_work" },
	{ "a deficit beside task work", "event-refcount -1,",
	  ROOT "refcount=1 pending_work;" COPY "refcount=1" },
	{ "a close has put for a copy that it has yet to free", "",
	  ROOT "state=dead detached refcount=1;"
	  COPY "detached refcount=1 pending_work;"
	  COPY "id=9 detached refcount=1 pending_work" },
	{ "copies came and went", "", ROOT "refcount=3 churn=2" },
	{ "more than came and went", "event-refcount 3,",
	  ROOT "refcount=4 churn=2" },
	{ "its child list is locked", "", ROOT "refcount=9 locked" },

	{ "a context's surplus", "context-refcount 1,", CONTEXT "refcount=2" },
	{ "an open has pinned it", "",
	  CONTEXT "refcount=2 pins=1;" TASK ";" FRESH "opening" },
	{ "nobody has", "context-refcount/pin_count 1,", CONTEXT "pins=1" },
	{ "a CPU's is unpinned too often", "context-refcount/pin_count -1,", CPU "pins=-1" },
	{ "no running call excuses that", "context-refcount/pin_count -1,",
	  CPU "pins=-1 locked churn=9" },
	{ "nor a list shorter than empty", "list-count -1,", CPU "nr_events=-1 churn=9" },
	{ "it is locked", "", CONTEXT "refcount=40 locked" },
	{ "an unseen event may hold it", "",
	  "header census=false;" CONTEXT "refcount=2" },
	{ "its task is too young for that", "context-refcount 1,",
	  "header census=false; feature name=births available;"
	  TASK "start_ns=2000000000;" CONTEXT "refcount=2" },
	{ "a context's deficit", "context-refcount -1,",
	  "header census=false;" CPU "refcount=1;" ROOT "context=3 refcount=1" },
	{ "an offline CPU's event counts", "",
	  CPU "refcount=2 nr_events=0;" ROOT "context=3 refcount=1 detached" },
	{ "an exit has not put the original", "",
	  CONTEXT "refcount=3;" GONE "refcount=2 locked;"
	  ROOT "context=1 refcount=2;" COPY "context=2 refcount=1" },
	{ "a dead context stays", "leaked-context/unreferenced 1,",
	  GONE "refcount=2" },
	{ "a clone holds it", "", GONE "refcount=1;" CONTEXT "parent=2 refcount=1" },
	{ "a reaped task keeps its context", "leaked-context/task-exited 1,",
	  CONTEXT "task_state=reaped refcount=1" },
	{ "the task is exiting", "", CONTEXT "task_state=exiting refcount=1" },
	{ "a list's length", "list-count 1,", CPU "refcount=1 nr_events=1" },
	{ "events with inherit_stat", "",
	  CPU "nr_stat=1;" ROOT "context=3 flags=inherit_stat;"
	  ROOT "id=8 context=3 flags=inherit;"
	  ROOT "id=9 context=3 flags=inherit_stat detached" },
	{ "one of them is not counted", "list-count/nr_stat -1,",
	  CPU "nr_stat=0;" ROOT "context=3 flags=inherit_stat" },
	{ "a PMU context's surplus", "pmu-context-refcount 1,",
	  CPU "refcount=2;" ROOT "context=3 pmu_context=1 refcount=1;"
	  "pmu_context context=3 type=1 refcount=2 nr_events=1" },
	{ "it is embedded", "",
	  CPU "refcount=2;" ROOT "context=3 pmu_context=1 refcount=1;"
	  "pmu_context context=3 type=1 refcount=2 nr_events=1 embedded" },
	{ "a PMU context's deficit", "pmu-context-refcount -1,",
	  "header cpu_pmu_refs=1;" ON_CPU(3) "refcount=1" },
	{ "this kernel's CPUs hold none", "",
	  "header cpu_pmu_refs=0;" ON_CPU(3) "refcount=1" },
	{ "a surplus on such a kernel", "pmu-context-refcount 1,",
	  "header cpu_pmu_refs=0;" ON_CPU(3) "refcount=2" },
	{ "an older module does not say", "",
	  ON_CPU(3) "refcount=1;" ON_CPU(4) "refcount=1" },
	{ "one CPU is above the others", "pmu-context-refcount 1,",
	  ON_CPU(3) "refcount=1;" ON_CPU(4) "refcount=2;" ON_CPU(5) "refcount=1" },
	{ "one CPU is below the others", "pmu-context-refcount -1,",
	  ON_CPU(3) "refcount=2;" ON_CPU(4) "refcount=1;" ON_CPU(5) "refcount=2" },
	{ "both clocks have one type", "", CLOCKS "refcount=1" },
	{ "one of them has a surplus", "pmu-context-refcount 1,",
	  CLOCKS "refcount=2" },

	{ "known objects have the same offset", "",
	  ROOT "refcount=2;" CALIBRATED "offset=1" },
	{ "they also stay behind", "event-refcount 1,",
	  ROOT "refcount=2;" CALIBRATED "offset=1 growth=3" },
	{ "they follow the formula", "event-refcount 1,",
	  ROOT "refcount=2;" CALIBRATED "offset=0" },
	{ "their offsets differ", "event-refcount 1,",
	  ROOT "refcount=2;" CALIBRATED },
	{ "only kernel counters have it", "event-refcount 1,",
	  ROOT "refcount=2;" CALIBRATED "name=kernel_event.refcount offset=1" },
	{ "it grows for a process alone", "global-count 1,",
	  COUNTER "value=3;" CALIBRATED "name=nr_mmap_events by=module offset=1;"
	  CALIBRATED "name=nr_mmap_events growth=1" },

	{ "a mapped buffer", "", MAPPED(1) BUFFER },
	{ "a buffer's surplus", "buffer-refcount/refcount 1,",
	  MAPPED(1) BUFFER "refcount=2" },
	{ "a buffer's deficit", "buffer-refcount/refcount -1,",
	  MAPPED(1) BUFFER "; event id=8 state=off buffer=4" },
	{ "an AUX area's surplus", "buffer-refcount/aux_refcount 1,",
	  MAPPED(1) BUFFER "aux_pages=4 aux_refcount=2" },
	{ "an AUX handle is open", "",
	  MAPPED(1) BUFFER "aux_pages=4 aux_refcount=2 refcount=2 aux_active" },
	{ "an unmapped buffer stays", "leaked-buffer/unmapped 1,",
	  BUFFER "mmap_count=0 mapped=0" },
	{ "it is being unmapped", "", BUFFER "mmap_count=0 mapped=0 churn=1" },
	{ "AUX pages stay", "leaked-buffer/aux-left 4,",
	  UNMAP "buffer=4 aux_left=4" },
	{ "a mapping too many", "mapping-count/mmap_count 1,",
	  MAPPED(1) BUFFER "mmap_count=2" },
	{ "an event's mapping too many", "mapping-count/mmap_count 1,",
	  MAPPED(2) BUFFER },
	{ "an event's mapping too few", "mapping-count/mmap_count -1,",
	  MAPPED(0) BUFFER },
	{ "an exiting process maps it", "",
	  MAPPED(2) BUFFER "mmap_count=2 mapped=2" },
	{ "an old buffer's counts agree", "", MAPPED(2) OLD_BUFFER "mmap_count=2" },
	{ "an old buffer's counts differ", "mapping-count/mmap_count 1,",
	  MAPPED(1) OLD_BUFFER "mmap_count=2" },
	{ "an AUX mapping with no area", "mapping-count/aux_mmap_count 1,",
	  MAPPED(1) BUFFER "aux_mmap_count=1" },
	{ "a share beyond the size", "bad-charge/mmap_locked 1,",
	  MAPPED(1) BUFFER "mmap_locked=10" },
	{ "a share of the whole size", "", MAPPED(1) BUFFER "mmap_locked=9" },
	{ "a negative share", "bad-charge/aux_mmap_locked -2,",
	  MAPPED(1) BUFFER "aux_pages=4 aux_refcount=1 aux_mmap_locked=-2" },
	{ "the share of an AUX area that is gone", "",
	  MAPPED(1) BUFFER "aux_mmap_locked=4" },

	{ "a user in balance", "", USER "charged=9;" MAP "user_due=9" },
	{ "a user's surplus", "user-drift 3,", USER "charged=12" },
	{ "others share the counter", "", SHARED USER "charged=12" },
	{ "a buffer is unpriced", "", USER "charged=12 unpriced" },
	{ "a mapping is in flight", "", USER "charged=12 churn=3" },
	{ "a shared counter's deficit", "user-drift -1,", SHARED USER "charged=8" },
	{ "a negative counter under load", "user-drift -10,",
	  USER "charged=-1 churn=500" },
	{ "a shift under load", "user-drift 4,",
	  USER "charged=20 churn=500;" MAP "user_shift=4" },
	{ "one shift, two candidates", "user-drift 4,",
	  USER "charged=20 churn=500;" MAP "user_shift=4 window=1 candidates=2;"
	  UNMAP "user_shift=4 window=1 candidates=2" },
	{ "a shift that healed", "user-drift 4,",
	  USER "charged=9;" MAP "user_shift=4;" UNMAP "user_shift=-4" },
	{ "its user is gone", "user-drift 8,",
	  MAP "user_shift=4;" UNMAP "user_shift=4" },
	{ "io_uring moved a shared counter", "",
	  SHARED USER "charged=13;" MAP "user_shift=4" },
	{ "a shared counter is not refunded", "user-drift 9,",
	  SHARED USER "charged=50;" UNREFUNDED(2) "user_after=50" },
	{ "others have moved it since", "",
	  SHARED USER "charged=60;" UNREFUNDED(2) "user_after=50" },
	{ "but it happens every time", "user-drift 27,",
	  SHARED USER "charged=60;" UNREFUNDED(2) ";" UNREFUNDED(3) ";" UNREFUNDED(4) },
	{ "a later unmap is refunded", "",
	  SHARED USER "charged=50;" UNREFUNDED(2) ";"
	  UNREFUNDED(3) "user_shift=0 user_after=50" },
	{ "others write during perf's calls", "",
	  SHARED USER "charged=50;" MAP "user_due=9 user_shift=4;"
	  UNREFUNDED(2) "user_after=50" },
	{ "the pages were given back", "",
	  SHARED USER "charged=9;" UNREFUNDED(2) ";" UNREFUNDED(3) ";" UNREFUNDED(4) },
	{ "a shared counter pays for a second mapping", "user-drift/second-map 9,",
	  SHARED USER "charged=18;"
	  MAP "user_due=0 pinned_due=0 user_shift=9 user_after=18" },
	{ "io_uring released pages", "", SHARED USER "charged=9;" MAP "user_shift=-4" },
	{ "a second mapping is charged", "user-drift/second-map 9,",
	  USER "charged=18;" MAP "user_due=0 pinned_due=0 user_shift=9" },
	{ "the wrong user is refunded",
	  "user-drift/wrong-user -16,user-drift/wrong-user 16,",
	  SHARED USER "charged=99; user uid=1001 in_buffers=0 charged=50;"
	  WRONG_USER "user_shift=-16" },
	{ "the right user is refunded", "", USER "charged=9;" WRONG_USER },
	{ "a split AUX area", "leaked-buffer/aux-left 4,user-drift/split-aux 4,",
	  SHARED USER "charged=13;" UNMAP "buffer=4 aux_left=4 user_shift=4" },

	{ "pinned_vm covers perf's share", "", PAYER TASK "mm=1 pinned_vm=70" },
	{ "pinned_vm falls short", "pinned-drift -1,", PAYER TASK "mm=1 pinned_vm=8" },
	{ "the payer's mm is gone, and its id reused", "",
	  PAYER "task pid=6 tid=6 mm=1 pinned_vm=0" },
	{ "pinned_vm is negative", "pinned-drift -9,",
	  TASK "mm=1 pinned_vm=-9 churn=500; task pid=5 tid=6 mm=1 pinned_vm=-9" },
	{ "a refund is missing", "pinned-drift 16,",
	  TASK "mm=1 pinned_vm=80;" UNMAP "pinned_shift=16" },
	{ "another thread pinned pages", "",
	  TASK "mm=1 pinned_vm=16;" UNMAP "pinned_shift=16 threads" },
	{ "a worker released pages", "",
	  TASK "mm=1 pinned_vm=0;" UNMAP "pinned_shift=-16" },
	{ "the wrong mm is refunded",
	  "pinned-drift/wrong-mm -16,pinned-drift/wrong-mm 16,",
	  "task pid=6 tid=6 mm=2 pinned_vm=16;" WRONG_MM "pinned_shift=-16" },
	{ "the right mm is refunded", "", TASK "mm=1 pinned_vm=0;" WRONG_MM },

	{ "a counter's surplus", "global-count 1,", COUNTER "value=3" },
	{ "a counter's deficit", "global-count -1,", COUNTER "value=1" },
	{ "an event is in flight", "", COUNTER "value=3 in_flight=1" },
	{ "an unseen event may count", "", "header census=false;" COUNTER "value=3" },
	{ "the last decrement waits", "", COUNTER "name=perf_sched_count value=3" },
	{ "more than the last decrement", "global-count 2,",
	  COUNTER "name=perf_sched_count value=4" },
	{ "BPF takes call chains", "", COUNTER "name=nr_callchain_events value=9" },
	{ "a CPU's slot stays", "breakpoint-slots/cpu_pinned 1,",
	  BREAKPOINT "cpu=1; slots cpu=0 cpu_pinned=1; slots cpu=1 cpu_pinned=1" },
	{ "a task's slot is missing", "breakpoint-slots/task_pinned -1,",
	  BREAKPOINT "target_tid=5; slots cpu=0 cpu_pinned=0 task_pinned=0" },
	{ "a debugger keeps a breakpoint", "", KGDB "slots=0; slots cpu=0" },
	{ "it has set it", "", KGDB "slots=0; slots cpu=0 cpu_pinned=1" },
	{ "an enabled one lacks its slot", "breakpoint-slots/cpu_pinned -1,",
	  KGDB "slots=0 flags=pinned; slots cpu=0" },
	{ "more slots than it can have set", "breakpoint-slots/cpu_pinned 2,",
	  KGDB "slots=0; slots cpu=0 cpu_pinned=2" },
	{ "another kernel breakpoint lacks its slot", "breakpoint-slots/cpu_pinned -1,",
	  KGDB "slots=1; slots cpu=0" },
	{ "an older module does not say whose it is", "", KGDB "; slots cpu=0" },
	{ "a task's breakpoint on one CPU", "",
	  BREAKPOINT "target_tid=5 cpu=1; slots cpu=0 cpu_pinned=0 task_pinned=0;"
	  "slots cpu=1 cpu_pinned=0 task_pinned=1" },

	{ "a module's surplus", "module-refcount 3,", MODULE "refs=6 stray_refs=3" },
	{ "its only surplus", "module-refcount 1,", MODULE "refs=2 stray_refs=1" },
	{ "another holder came during a call", "", MODULE "refs=6 stray_refs=1" },
	{ "others hold the module", "", MODULE "refs=6 stray_refs=0" },
	{ "others moved its count", "", MODULE "refs=6 stray_refs=3 foreign_refs=2" },
	{ "the stray references were returned", "", MODULE "refs=2 stray_refs=3" },
	{ "a module's deficit", "module-refcount -1,", MODULE "refs=0 stray_refs=-1" },
	{ "a driver holds its module for a live event", "",
	  MODULE "refs=3 stray_refs=2 event_refs=2" },
	{ "and for events that are gone", "module-refcount 2,",
	  MODULE "refs=4 stray_refs=3 event_refs=1" },
	{ "a live event cannot hold a failed one's", "module-refcount 1,",
	  MODULE "refs=2 stray_refs=1 event_refs=1 failed_refs=1" },
	{ "an older module does not say how often", "",
	  MODULE "refs=2 stray_refs=1 event_refs=null" },
	{ "modules are not counted", "",
	  "feature name=module_references;" MODULE "refs=0" },
	{ "others had time to take the task", "",
	  REAPED "released refs=1 sure_refs=0" },
	{ "a ring may have taken the task", "",
	  REAPED "released refs=1 io_uring" },
	{ "an older module saw another thread's call", "",
	  REAPED "released refs=1 sure_refs=null pid=5" },
	{ "an older module saw the task's own call", "leaked-task 1,",
	  REAPED "released refs=1 sure_refs=null pid=6" },
	{ "a reaped task stays", "leaked-task 1,", REAPED "released refs=1" },
	{ "it lives", "", REAPED "refs=1" },
	{ "it has other holders", "", REAPED "released refs=2" },
	{ "an event pins it", "",
	  REAPED "released refs=1; event id=7 target_tid=6 target_state=reaped" },
	{ "a removed cgroup stays", "leaked-cgroup 1,", CGROUP "released refs=2" },
	{ "an event pins the cgroup", "", CGROUP "released refs=1" },
	{ "it has zombies", "", CGROUP "refs=2" },

	{ "an event outlives its PMU", "unregistered-pmu 1,", TOY "pmu_gone" },
	{ "its PMU is there", "", TOY },
	{ "a dead VM's counter stays", "leaked-event/no-owner 1,", VCPU "creator_exited" },
	{ "only its vCPU's thread has ended", "", VCPU },
	{ "another process has its vCPU", "", VCPU "creator_exited file_open" },
	{ "it counts a task that lives", "",
	  VCPU "creator_exited state=inactive target_state=null" },
	{ "it is being released", "", VCPU "creator_exited state=dead refcount=0" },
	{ "its creator is unknown", "", VCPU "creator_pid=null" },
	{ "a breakpoint outlives its tracee", "leaked-event/no-owner 1,",
	  VCPU "handler=ptrace_triggered" },
	{ "a helper outlives its maker", "leaked-helper/event-freed 1,", HELPER "maker=7" },
	{ "its maker lives", "", HELPER "maker=7;" TOY },
	{ "another event may share it", "", HELPER "maker=6;" TOY },
	{ "a helper of a failed creation", "leaked-helper/init-failed 1,", HELPER },
	{ "a handle stays open", "open-aux-handle 1,",
	  ROOT "state=off refcount=1 buffer=4 mmap_count=1;"
	  "holder event=7 via=mapping area=data pid=5;"
	  BUFFER "aux_active refcount=2 aux_refcount=1" },
	{ "a driver has lost two counters", "starved-event 2,",
	  "lost_counters pmu=arm cpu=1 mask=9" },
	{ "an event waits on an idle PMU", "",
	  TOY "state=inactive; waiter event=7 due" },

	{ "each run leaves memory", "leaked-memory/kmalloc 3,",
	  TRACED("perf_x+0x1") EACH_RUN(MEMORY) },
	{ "each run keeps a file", "leaked-reference/file 3,",
	  TRACED("perf_x+0x1") EACH_RUN(FILE_REF "refs=9 refs_then=7") },
	{ "each run pins its task", "leaked-reference/task 3,",
	  TRACED("x") DEAD(1, "taken=task") DEAD(2, "taken=task") DEAD(3, "taken=task") },
	{ "a task that lives on is noted", "",
	  TRACED("x") EACH_RUN("taken=task object=1 refs=2 refs_then=2") },
	{ "a shared count climbs", "leaked-reference/callchain_buffers 3,", TRACED("x")
	  CHAINS(0, 1) CHAINS(1, 2) CHAINS(2, 3) CHAINS(3, 4) },
	{ "it rose once", "", TRACED("x") CHAINS(0, 1) CHAINS(1, 4) CHAINS(2, 4) CHAINS(3, 4) },
	{ "each run puts a user too often", "extra-put/user -3,", TRACED("x")
	  FALLS(0, 9) FALLS(1, 8) FALLS(2, 7) FALLS(3, 6) },
	{ "each run pins its mm_struct", "leaked-reference/mm_struct 3,", TRACED("x")
	  DEAD(1, "taken=mm_struct") DEAD(2, "taken=mm_struct") DEAD(3, "taken=mm_struct") },
	/* clang-format on */
};

static const char *text_of(struct json_object *finding, const char *key)
{
	return json_object_get_string(json_object_object_get(finding, key));
}

static void judges_the_sample(void **state)
{
	const struct sample *sample = *state;
	const struct snapshot *passes[] = {
		sketch_snapshot(scratch("%s;header time_ns=5", sample->sketch)),
		sketch_snapshot(sample->sketch),
	};
	struct verdict verdict;
	const char *found = "";

	judge_saved(&verdict, passes, ARRAY_SIZE(passes), NULL);
	for (size_t i = 0; i < verdict.findings.count; i++) {
		struct json_object *finding =
			json_object_array_get_idx(reported(&verdict,
							   "findings"),
						  i);
		const char *cause = text_of(finding, "cause");

		found = scratch("%s%s%s%s %s,", found,
				text_of(finding, "class"), cause ? "/" : "",
				cause ?: "", text_of(finding, "excess"));
		assert_non_null(text_of(finding, "summary"));
		assert_contains(text_of(finding, "details"), "look at");
		assert_lacks(text_of(finding, "details"), "-2147483648");
	}
	assert_string_equal(found, sample->findings);
	assert_int_equal(verdict_status(&verdict),
			 *found ? STATUS_FOUND : STATUS_CLEAN);
	verdict_free(&verdict);
}

static void every_class_has_a_sample_and_a_section(void **state)
{
	const char *manual = file_content(UNIT_SOURCE_DIR "/docs/findings.md");

	for (int class = 0; class < NR_FINDING_CLASSES; class ++) {
		const char *name = class_names[class];
		bool fires = false;

		for (size_t i = 0; i < ARRAY_SIZE(samples); i++)
			fires |= !strncmp(samples[i].findings, name,
					  strlen(name));
		if (!fires)
			fail_msg("no sample gives %s\n", name);
		assert_contains(manual, scratch("`%s`", name));
	}
}

static void every_rule_has_a_name_of_its_own_and_words(void **state)
{
	int count = 0;

	for (const struct rule *rule = NULL; (rule = next_rule(rule));
	     count++) {
		assert_ptr_equal(rule_named(rule->name), rule);
		if (!wording_of(rule) && rule->class != MAPS_UNREAD)
			fail_msg("%s has no wording\n", rule->name);
		if (rule->same_as)
			assert_null(rule_named(rule->same_as)->same_as);
	}
	assert_true(count > NR_FINDING_CLASSES);
}

int main(void)
{
	struct CMUnitTest tests[ARRAY_SIZE(samples) + 2] = {
		cmocka_unit_test(every_class_has_a_sample_and_a_section),
		cmocka_unit_test(every_rule_has_a_name_of_its_own_and_words),
	};

	for (size_t i = 0; i < ARRAY_SIZE(samples); i++)
		tests[i + 2] = (struct CMUnitTest){
			.name = samples[i].name,
			.test_func = judges_the_sample,
			.initial_state = (void *)&samples[i],
		};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
