// SPDX-License-Identifier: GPL-2.0-only
/*
 * Unwinding costs more than an open and close. So a place is told by its hook,
 * its caller and its depth on the stack, and is unwound only when it is new. It
 * is turned into text at once, since a driver may be gone by the end.
 */
#include <linux/jhash.h>
#include <linux/module.h>
#include <linux/vmalloc.h>

#include "compat/kernel.h"
#include "compat/probed.h"
#include "trace/sites.h"

#define MAX_TRIES 64
#define MAX_FRAMES 20
/* Ours, and those of the probe's or the allocator's own functions. */
#define MAX_INNER_FRAMES 16
/* How far from a function's start its probe may sit. */
#define PROLOGUE 16

/* No lock: whoever sets a key fills its text, whose last byte stays 0. */
static struct {
	u32 keys[PA_MAX_SITES];
	char frames[PA_MAX_SITES][1024];
} * sites;

int pa_sites_create(void)
{
	sites = vzalloc(sizeof(*sites));
	return sites ? 0 : -ENOMEM;
}

void pa_sites_destroy(void)
{
	vfree(xchg(&sites, NULL));
}

/* The first frame after @caller; failing that, after the probe or after ours. */
static int first_outer(const unsigned long *frames, int count,
		       unsigned long caller, struct pt_regs *regs)
{
	unsigned long probed = regs ? instruction_pointer(regs) : 0;
	int first = 0, i;

	for (i = 0; i < min(count, MAX_INNER_FRAMES); i++) {
		if (frames[i] == caller)
			return i + 1;
		if (pa_is_our_code(frames[i]) ||
		    frames[i] - probed + PROLOGUE <= 2 * PROLOGUE)
			first = i + 1;
	}
	return first;
}

static size_t print_frame(char *text, size_t length, unsigned long frame)
{
	size_t added = scnprintf(text + length, sizeof(*sites->frames) - length,
				 "%s%pS", length ? ";" : "", (void *)frame);

	/* What has no symbol was printed as an address, and the last may be cut. */
	if (strchr(text + length, '+') &&
	    length + added < sizeof(*sites->frames) - 1)
		return length + added;
	memset(text + length, 0, added);
	return length;
}

static noinline void print_stack(char *text, unsigned long caller,
				 struct pt_regs *regs)
{
	unsigned long frames[MAX_INNER_FRAMES + MAX_FRAMES];
	int count = regs ? pa_save_stack(regs, frames, ARRAY_SIZE(frames)) :
			   pa_save_own_stack(frames, ARRAY_SIZE(frames));
	int i = first_outer(frames, count, caller, regs);
	size_t length = print_frame(text, 0, caller);

	for (count = min(count, i + MAX_FRAMES); i < count; i++)
		length = print_frame(text, length, frames[i]);
}

u16 pa_site(const struct pa_call *call, unsigned long caller,
	    struct pt_regs *regs)
{
	unsigned long here = regs ? kernel_stack_pointer(regs) :
				    (unsigned long)__builtin_frame_address(0);
	u32 key =
		jhash_3words((unsigned long)call->hook, caller, call->stack_pointer - here, 0) ?:
			1;
	u32 tries, slot, found;

	for (tries = 0; tries < MAX_TRIES; tries++) {
		slot = (key + tries) % PA_MAX_SITES;
		found = READ_ONCE(sites->keys[slot]) ?:
				cmpxchg(&sites->keys[slot], 0, key);
		if (!found)
			print_stack(sites->frames[slot], caller, regs);
		if (!found || found == key)
			return slot + 1;
	}
	pa_table_lose("trace_sites");
	return 0;
}

const char *pa_site_frames(u16 site)
{
	return sites->frames[site - 1];
}
