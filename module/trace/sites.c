// SPDX-License-Identifier: GPL-2.0-only
/*
 * A place is told by its whole stack: any part of that may be all that differs
 * between a caller who gives back and one who does not.
 */
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "compat/probed.h"
#include "trace/sites.h"

#define MAX_SITES 8192
#define MAX_FRAMES 20

static struct pa_stacks *stacks;
/* By site: a frame in the function that its first frame called, or 0. */
static unsigned long *allocators;
/* The sites that pa_site_of_call() has made. */
static DECLARE_BITMAP(inline_sites, MAX_SITES + 1);
/* Stacks end here, so that --blame's warm-up has the sites of the other runs. */
static unsigned long syscall_frame;

/* pa_sites_destroy() also undoes a failure. */
int pa_sites_create(void)
{
	syscall_frame = pa_last_syscall_frame();
	bitmap_zero(inline_sites, MAX_SITES + 1);
	stacks = pa_stacks_create(MAX_SITES, MAX_SITES * PA_STACK_BYTES, true);
	allocators = vzalloc((MAX_SITES + 1) * sizeof(*allocators));
	return stacks && allocators ? 0 : -ENOMEM;
}

void pa_sites_destroy(void)
{
	vfree(xchg(&stacks, NULL));
	vfree(xchg(&allocators, NULL));
}

u16 pa_site(const struct pa_call *call, unsigned long caller,
	    struct pt_regs *regs)
{
	/* The first is spare, so that there is room for @caller. */
	unsigned long room[1 + PA_INNER_FRAMES + MAX_FRAMES];
	unsigned long *all = room + 1, *frames, allocator = 0;
	int count, first, kept = 1;
	u16 site;

	if (call->party == PA_OTHER_PROGRAM)
		return 0;
	count = regs ? pa_save_stack(regs, all, ARRAY_SIZE(room) - 1) :
		       pa_save_own_stack(all, ARRAY_SIZE(room) - 1);
	first = pa_first_outer_frame(all, count, caller, regs);
	if (!regs && first >= 2 && all[first - 1] == caller)
		allocator = all[first - 2];
	frames = room + first;
	frames[0] = caller;
	while (kept < min(1 + count - first, MAX_FRAMES) &&
	       frames[kept - 1] != call->last_frame &&
	       frames[kept - 1] != syscall_frame)
		kept++;
	site = pa_stack_add_kernel(stacks, frames, kept);
	if (!site)
		pa_table_lose("trace_sites");
	else if (!READ_ONCE(allocators[site]))
		WRITE_ONCE(allocators[site], allocator);
	return site;
}

u16 pa_site_of_call(const struct pa_call *call)
{
	unsigned long frames[MAX_FRAMES];
	int count = 0;
	u16 site;

	/* A frame is the address after an instruction of its function. */
	for (; call && count < MAX_FRAMES; call = call->outer)
		frames[count++] = call->function + 1;
	site = pa_stack_add_kernel(stacks, frames, count);
	if (!site)
		pa_table_lose("trace_sites");
	else if (!pa_site_is_inline(site))
		set_bit(site, inline_sites);
	return site;
}

bool pa_site_is_inline(u16 site)
{
	return test_bit(site, inline_sites);
}

const struct pa_stack *pa_site_stack(u16 site)
{
	return pa_stack(stacks, site);
}

static bool same_function(unsigned long a, unsigned long b)
{
	char first[64], second[64];

	snprintf(first, sizeof(first), "%ps", (void *)a);
	snprintf(second, sizeof(second), "%ps", (void *)b);
	return !strcmp(first, second);
}

static bool is_inside(const struct pa_stack *stack, const void *function)
{
	char frame[64];

	snprintf(frame, sizeof(frame), ";%ps+", function);
	return str_has_prefix(stack->text, frame + 1) ||
	       strstr(stack->text, frame);
}

/*
 * Whether the stack passes through a free, or the allocation of another site. Then
 * it is the allocator that took the memory, for its slabs, sheaves, chunks or accounts.
 */
bool pa_site_is_allocators(u16 site)
{
	const struct pa_stack *stack = pa_site_stack(site);
	const unsigned long *frames = stack->addresses;
	unsigned long allocator;
	u16 outer;
	int i;

	if (is_inside(stack, kfree) || is_inside(stack, kmem_cache_free) ||
	    is_inside(stack, kvfree_call_rcu))
		return true;
	pa_for_each_stack(outer, stacks) {
		allocator = READ_ONCE(allocators[outer]);
		for (i = 1; allocator && i < stack->nr_addresses; i++)
			/* The function tells it from one that ends in a tail call. */
			if (frames[i] == pa_site_stack(outer)->addresses[0] &&
			    same_function(frames[i - 1], allocator))
				return true;
	}
	return false;
}
