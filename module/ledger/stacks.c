// SPDX-License-Identifier: GPL-2.0-only
/*
 * The stacks that created events. Each distinct one is turned into text when it
 * is first seen: later, the module or process that it names may be gone.
 */
#include <linux/jhash.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/uaccess.h>

#include "compat/arch.h"
#include "compat/symbols.h"
#include "ledger/ledger.h"
#include "ledger/losses.h"
#include "ledger/stacks.h"

#define MAX_STACKS 512
#define MAX_KERNEL_FRAMES 16
#define MAX_USER_FRAMES 8
#define USER_WORDS_SEARCHED 1024
#define MAX_TEXT 768

static unsigned int user_frames;
module_param(user_frames, uint, 0644);
MODULE_PARM_DESC(user_frames,
		 "User-space frames to keep of each open, up to 8");

/* Only added to, under the common lock; nr_stacks publishes what is whole. */
static struct {
	u32 hash;
	u32 start : 31;
	u32 is_user : 1;
} stacks[MAX_STACKS];
static unsigned int nr_stacks;
static char texts[SZ_128K];
static size_t texts_used;

typedef int print_frame_t(char *to, size_t size, const void *frames, int i);

static u16 find(u32 hash)
{
	/* Pairs with the release in store(). */
	unsigned int i = smp_load_acquire(&nr_stacks);

	while (i && stacks[i - 1].hash != hash)
		i--;
	return i;
}

static bool has_room(size_t size)
{
	return READ_ONCE(nr_stacks) < MAX_STACKS &&
	       READ_ONCE(texts_used) + size <= sizeof(texts);
}

static u16 store(u32 hash, bool is_user, const char *text, size_t size)
{
	u16 id;

	pa_lock();
	id = find(hash);
	if (!id && has_room(size)) {
		stacks[nr_stacks].hash = hash;
		stacks[nr_stacks].start = texts_used;
		stacks[nr_stacks].is_user = is_user;
		memcpy(texts + texts_used, text, size);
		WRITE_ONCE(texts_used, texts_used + size);
		id = nr_stacks + 1;
		/* Readers take no lock. */
		smp_store_release(&nr_stacks, id);
	}
	pa_unlock();
	return id;
}

/*
 * Prints outside our lock, since file_path() waits for a rename that a hook can
 * interrupt. Not inlined, to keep the text off the callers' stack frames.
 */
static noinline u16 remember(u32 hash, bool is_user, const void *frames,
			     int nr_frames, print_frame_t *print_frame)
{
	u16 id = nr_frames ? find(hash) : 0;
	char text[MAX_TEXT];
	size_t length = 0;
	int i;

	if (id || !nr_frames)
		return id;
	if (has_room(MAX_TEXT)) {
		for (i = 0; i < nr_frames; i++) {
			if (i)
				length += scnprintf(text + length,
						    MAX_TEXT - length, ";");
			length += print_frame(text + length, MAX_TEXT - length,
					      frames, i);
		}
		id = store(hash, is_user, text, length + 1);
	}
	if (!id)
		pa_lose(PA_LOSS_STACKS_DROPPED);
	return id;
}

static int print_kernel_frame(char *to, size_t size, const void *frames, int i)
{
	scnprintf(to, size, "%pS", ((void *const *)frames)[i]);
	/* What has no symbol would be printed as an address. */
	return pa_trim_symbol(to, '/') ? strlen(to) : scnprintf(to, size, "?");
}

u16 pa_stack_of_kernel(struct pt_regs *regs)
{
	unsigned long caller = (unsigned long)perf_event_create_kernel_counter;
	unsigned long hooked = instruction_pointer(regs);
	unsigned long frames[MAX_KERNEL_FRAMES + 12];
	int count = pa_save_stack(regs, frames, ARRAY_SIZE(frames));
	int first = 0, i;

	/* Our frames end with the hooked function, or else at its caller. */
	for (i = 0; i < min(count, 12); i++) {
		if (frames[i] - (hooked - 8) <= 16)
			first = i + 1;
		else if (frames[i] - caller < SZ_1K)
			first = i;
	}
	count = min(count - first, MAX_KERNEL_FRAMES);
	return remember(jhash(frames + first, count * sizeof(*frames), 0),
			false, frames + first, count, print_kernel_frame);
}

struct user_stack {
	struct {
		struct file *file;
		unsigned long offset;
	} frames[MAX_USER_FRAMES];
	int count;
	u32 hash;
};

static int print_user_frame(char *to, size_t size, const void *frames, int i)
{
	const struct user_stack *stack = frames;
	const char *path;
	char name[256];

	path = file_path(stack->frames[i].file, name, sizeof(name));
	return scnprintf(to, size, "%s+%#lx", IS_ERR(path) ? "?" : path,
			 stack->frames[i].offset);
}

static const struct vm_area_struct *code_at(unsigned long address)
{
	const struct vm_area_struct *vma;

	if (address < PAGE_SIZE || address >= TASK_SIZE)
		return NULL;
	vma = find_vma(current->mm, address);
	if (!vma || vma->vm_start > address || !vma->vm_file ||
	    !(vma->vm_flags & VM_EXEC))
		return NULL;
	return vma;
}

static void add_user_frame(struct user_stack *stack, unsigned long address,
			   bool certain)
{
	const struct vm_area_struct *vma = code_at(address);
	const struct inode *inode;
	unsigned long offset;

	if (!vma || !(certain || pa_follows_user_call(address)))
		return;
	inode = file_inode(vma->vm_file);
	offset = address - vma->vm_start + (vma->vm_pgoff << PAGE_SHIFT);
	stack->frames[stack->count].file = vma->vm_file;
	stack->frames[stack->count++].offset = offset;
	stack->hash = jhash_3words(inode->i_ino, inode->i_sb->s_dev, offset,
				   stack->hash);
}

/*
 * Distributions build without frame pointers, so this searches the stack for
 * return addresses. One left over from an earlier call can slip in.
 */
static noinline u16 search_user_stack(int wanted)
{
	struct pt_regs *regs = task_pt_regs(current);
	const unsigned long __user *words;
	struct user_stack stack;
	unsigned long word;
	u16 id;
	int i;

	/* On PREEMPT_RT not even a trylock of mmap_lock is allowed here. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT) || !current->mm ||
	    !mmap_read_trylock(current->mm))
		return 0;
	stack.count = 0;
	stack.hash = 1;
	words = (const unsigned long __user *)user_stack_pointer(regs);
	add_user_frame(&stack, instruction_pointer(regs), true);
	if (stack.count < wanted)
		add_user_frame(&stack, pa_user_link_register(regs), true);
	for (i = 0; i < USER_WORDS_SEARCHED && stack.count < wanted; i++) {
		if (copy_from_user_nofault(&word, words + i, sizeof(word)))
			break;
		add_user_frame(&stack, word, false);
	}
	id = remember(stack.hash, true, &stack, stack.count, print_user_frame);
	mmap_read_unlock(current->mm);
	return id;
}

/* The search is not inlined: setting up its frame would slow every open. */
u16 pa_stack_of_opener(void)
{
	int wanted = min_t(u32, READ_ONCE(user_frames), MAX_USER_FRAMES);

	return wanted ? search_user_stack(wanted) : 0;
}

bool pa_stack_read(u16 id, struct pa_stack_record *record)
{
	/* Pairs with the release in store(). */
	if (!id || id > smp_load_acquire(&nr_stacks))
		return false;
	record->id = id;
	record->space = stacks[id - 1].is_user ? PA_SPACE_USER :
						 PA_SPACE_KERNEL;
	record->frames = texts + stacks[id - 1].start;
	return true;
}
