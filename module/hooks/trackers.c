// SPDX-License-Identifier: GPL-2.0-only
/* Copies what the tools need to unwind an opener: its stack, and its code's files. */
#include <linux/file.h>
#include <linux/jhash.h>
#include <linux/magic.h>
#include <linux/mm.h>
#include <linux/rculist.h>
#include <linux/sched/signal.h>
#include <linux/vmalloc.h>

#include "compat/arch.h"
#include "compat/peek.h"
#include "hooks/trackers.h"

#define MAX_GENERATIONS 1024
#define WAKE_AT (PA_QUEUE_FACTS / 64)
/* Up to so many mappings, each open looks for a library that took another's place. */
#define FEW_MAPPINGS 256

static LIST_HEAD(trackers);
static DEFINE_MUTEX(trackers_mutex);

static void wake_readers(struct irq_work *alarm)
{
	wake_up(&container_of(alarm, struct pa_tracker, alarm)->readers);
}

struct pa_tracker *pa_tracker_start(struct pid *root)
{
	struct pa_tracker *tracker = vzalloc(sizeof(*tracker));

	if (!tracker) {
		put_pid(root);
		return NULL;
	}
	tracker->root = root;
	tracker->level = task_pid(current)->level;
	init_irq_work(&tracker->alarm, wake_readers);
	init_waitqueue_head(&tracker->readers);
	mutex_init(&tracker->reading);
	raw_spin_lock_init(&tracker->lock);
	mutex_lock(&trackers_mutex);
	list_add_rcu(&tracker->node, &trackers);
	mutex_unlock(&trackers_mutex);
	return tracker;
}

void pa_tracker_stop(struct pa_tracker *tracker)
{
	mutex_lock(&trackers_mutex);
	list_del_rcu(&tracker->node);
	mutex_unlock(&trackers_mutex);
	synchronize_rcu();
	irq_work_sync(&tracker->alarm);
	while (pa_tracker_peek(tracker))
		pa_tracker_pop(tracker);
	put_pid(tracker->root);
	vfree(tracker);
}

const struct pa_fact *pa_tracker_peek(struct pa_tracker *tracker)
{
	/* Pairs with pa_tracker_add(). */
	if (smp_load_acquire(&tracker->head) == tracker->tail)
		return NULL;
	return &tracker->facts[tracker->tail % PA_QUEUE_FACTS];
}

void pa_tracker_pop(struct pa_tracker *tracker)
{
	const struct pa_fact *fact = pa_tracker_peek(tracker);

	if (fact->kind == PA_FACT_CODE)
		fput(pa_fact_file(fact));
	/* Pairs with queued(). */
	smp_store_release(&tracker->tail, tracker->tail + 1);
}

static unsigned long queued(struct pa_tracker *tracker)
{
	/* Pairs with pa_tracker_pop(). */
	return tracker->head - smp_load_acquire(&tracker->tail);
}

/* Half of the queue is kept for the facts on which a verdict rests. */
static bool has_room_for_names(struct pa_tracker *tracker)
{
	return queued(tracker) < PA_QUEUE_FACTS / 2;
}

bool pa_tracker_add(struct pa_tracker *tracker, struct pa_fact *fact)
{
	unsigned long count = queued(tracker);

	if (count == PA_QUEUE_FACTS) {
		WRITE_ONCE(tracker->lost, true);
		return false;
	}
	fact->pid = current->tgid;
	tracker->facts[tracker->head % PA_QUEUE_FACTS] = *fact;
	/* Pairs with pa_tracker_peek(). */
	smp_store_release(&tracker->head, tracker->head + 1);
	/* A file keeps its mount busy until the reader has taken it. */
	if (count == WAKE_AT || fact->kind == PA_FACT_CODE_END)
		irq_work_queue(&tracker->alarm);
	return true;
}

bool pa_tracker_follows(const struct pa_tracker *tracker)
{
	struct task_struct *task = current;
	bool found = false;
	int i;

	rcu_read_lock();
	for (i = 0; i < MAX_GENERATIONS && task->pid && !found; i++) {
		found = task_tgid(task) == tracker->root;
		task = rcu_dereference(task->real_parent);
	}
	rcu_read_unlock();
	return found;
}

static struct pa_known_code *known_code(struct pa_tracker *tracker)
{
	return &tracker->known[current->tgid % ARRAY_SIZE(tracker->known)];
}

static bool code_seems_known(struct pa_tracker *tracker)
{
	const struct pa_known_code *known = known_code(tracker);

	return known->pid == current->tgid &&
	       known->execs == current->self_exec_id &&
	       known->pages == READ_ONCE(current->mm->exec_vm);
}

void pa_tracker_forget_code(struct pa_tracker *tracker)
{
	if (known_code(tracker)->pid != current->tgid)
		return;
	known_code(tracker)->pid = 0;
	/* So that the reader closes its files. */
	irq_work_queue(&tracker->alarm);
}

/* A ring can be executable too, and a reference on its file would keep the event. */
static bool is_code(const struct vm_area_struct *vma)
{
	return vma->vm_file && (vma->vm_flags & VM_EXEC) &&
	       file_inode(vma->vm_file)->i_sb->s_magic != ANON_INODE_FS_MAGIC;
}

/* The first executable mapping of a file from @address on, or NULL. */
static const struct vm_area_struct *next_code(unsigned long address)
{
	const struct vm_area_struct *vma = find_vma(current->mm, address);

	while (vma && !is_code(vma))
		vma = find_vma(current->mm, vma->vm_end);
	return vma;
}

static u32 hash_of_code(void)
{
	const struct vm_area_struct *vma;
	u32 hash = 0;

	for (vma = next_code(0); vma; vma = next_code(vma->vm_end))
		hash = jhash_3words(vma->vm_start, vma->vm_pgoff,
				    file_inode(vma->vm_file)->i_ino, hash);
	return hash;
}

/* Returns whether the reader will know the mappings as they are now. */
bool pa_tracker_add_code(struct pa_tracker *tracker)
{
	struct pa_known_code *known = known_code(tracker);
	struct pa_fact fact = { PA_FACT_CODE };
	const struct vm_area_struct *vma;
	u32 hash;

	if (code_seems_known(tracker) && current->mm->map_count > FEW_MAPPINGS)
		return true;
	hash = hash_of_code();
	if (known->pid == current->tgid && known->hash == hash &&
	    known->execs == current->self_exec_id) {
		known->pages = current->mm->exec_vm;
		return true;
	}
	known->pid = 0;
	if (!has_room_for_names(tracker))
		return false;
	for (vma = next_code(0); vma; vma = next_code(vma->vm_end)) {
		fact.key = vma->vm_start;
		fact.code.size = vma->vm_end - vma->vm_start;
		fact.code.offset = (u64)vma->vm_pgoff << PAGE_SHIFT;
		fact.code.fd = (uintptr_t)vma->vm_file;
		/* Only this lock's holder fills the queue, so the room stays. */
		if (queued(tracker) == PA_QUEUE_FACTS)
			break;
		get_file(vma->vm_file);
		pa_tracker_add(tracker, &fact);
	}
	fact = (struct pa_fact){ PA_FACT_CODE_END, 0, current->self_exec_id };
	*known = (struct pa_known_code){ current->tgid, hash,
					 current->self_exec_id,
					 current->mm->exec_vm };
	return pa_tracker_add(tracker, &fact);
}

/* What lies above a thread's stack may be a device's registers, or secret memory. */
static bool is_ordinary_page(unsigned long address)
{
	struct page *page;

	if (!get_user_page_fast_only(address, 0, &page))
		return false;
	put_page(page);
	return true;
}

/* A page that was never touched, as in a large array, reads as zeros. */
static void add_chunk(struct pa_tracker *tracker, unsigned long address,
		      size_t size)
{
	struct pa_fact fact = { PA_FACT_LINE };
	const u64 *now = tracker->chunk;
	size_t done;
	u64 *was;

	if (!is_ordinary_page(address) ||
	    !pa_peek_user(tracker->chunk, (const void __user *)address, size))
		memset(tracker->chunk, 0, size);
	for (done = 0; done < size; done += PA_LINE_BYTES) {
		fact.key = (address + done) % PA_WINDOW_BYTES;
		was = tracker->window + fact.key / sizeof(*was);
		if (memcmp(was, now, PA_LINE_BYTES)) {
			memcpy(was, now, PA_LINE_BYTES);
			memcpy(fact.line, now, PA_LINE_BYTES);
			pa_tracker_add(tracker, &fact);
		}
		now += ARRAY_SIZE(fact.line);
	}
}

/* Returns how much the window has from @sp up. */
static u32 add_stack(struct pa_tracker *tracker, unsigned long sp)
{
	unsigned long at = round_down(sp, PA_LINE_BYTES), next;
	unsigned long end = at + PA_WINDOW_BYTES;
	unsigned long arguments = current->mm->start_stack;

	if (!has_room_for_names(tracker) || end < at)
		return 0;
	if (arguments > sp && arguments < end)
		end = round_up(arguments, PA_LINE_BYTES);
	for (; at < end; at = next) {
		next = min(end, round_up(at + 1, sizeof(tracker->chunk)));
		add_chunk(tracker, at, next - at);
	}
	return end - sp;
}

static void add_open(struct pa_tracker *tracker, struct pa_fact *fact)
{
	struct pt_regs *regs = task_pt_regs(current);
	bool has_mappings = mmap_read_trylock(current->mm);

	fact->open.pc = instruction_pointer(regs);
	fact->open.sp = user_stack_pointer(regs);
	fact->open.fp = pa_user_frame_pointer(regs);
	fact->open.link = pa_user_link_register(regs);
	fact->open.execs = current->self_exec_id;

	pa_tracker_lock(tracker);
	fact->open.code_is_due = !(has_mappings ? pa_tracker_add_code(tracker) :
						  code_seems_known(tracker));
	tracker->owes_code |= fact->open.code_is_due;
	fact->open.stack_bytes = add_stack(tracker, fact->open.sp);
	pa_tracker_add(tracker, fact);
	raw_spin_unlock(&tracker->lock);
	if (has_mappings)
		mmap_read_unlock(current->mm);
}

/* Not inlined, since setting up its frame would slow every open. */
static noinline void tell(struct pa_tracker *tracker, enum pa_fact_kind kind,
			  u64 id)
{
	struct pa_fact fact;

	if (!pa_tracker_follows(tracker))
		return;
	memset(&fact, 0, sizeof(fact));
	fact.kind = kind;
	fact.key = id;
	if (kind == PA_FACT_OPEN) {
		add_open(tracker, &fact);
		return;
	}
	pa_tracker_lock(tracker);
	pa_tracker_add(tracker, &fact);
	raw_spin_unlock(&tracker->lock);
}

void pa_trackers_tell(enum pa_fact_kind kind, u64 id)
{
	struct pa_tracker *tracker;

	if (list_empty(&trackers))
		return;
	rcu_read_lock();
	list_for_each_entry_rcu(tracker, &trackers, node)
		tell(tracker, kind, id);
	rcu_read_unlock();
}
