// SPDX-License-Identifier: GPL-2.0-only
#include <linux/delay.h>
#include <linux/mm.h>

#include "ledger/losses.h"
#include "walk/walk.h"

#define MAPPINGS_PER_STEP 256
#define MIN_WAIT_MS 3
#define MAX_WAIT_MS 100

/* The lock has no timeout, and a stuck task may never let go of it. */
static bool lock_mappings(struct pa_capture *capture, struct mm_struct *mm)
{
	int waited;

	for (waited = 0; !mmap_read_trylock(mm); waited++) {
		if (waited >=
		    (capture->patience_ms > 0 ? MAX_WAIT_MS : MIN_WAIT_MS))
			return false;
		capture->patience_ms--;
		usleep_range(USEC_PER_MSEC, 2 * USEC_PER_MSEC);
	}
	return true;
}

/* Advances *@address, and returns whether any mapping is left. */
static bool read_mappings(struct pa_capture *capture, struct pa_owner *owner,
			  unsigned long *address)
{
	struct vm_area_struct *vma;
	struct pa_holder_record *holder;
	struct pa_holding holding;
	int i;

	for (i = 0; i < MAPPINGS_PER_STEP; i++) {
		vma = find_vma(owner->mm, *address);
		if (!vma)
			return false;
		*address = vma->vm_end;
		if (!vma->vm_file || !pa_is_perf_file(vma->vm_file))
			continue;
		pa_read_holding(vma->vm_file, owner->mark, &holding);
		holder =
			pa_add_holder(capture, owner, PA_VIA_MAPPING, &holding);
		holder->area = vma->vm_pgoff ? PA_AREA_AUX : PA_AREA_DATA;
		holder->pages = vma_pages(vma);
	}
	return true;
}

void pa_walk_mappings(struct pa_capture *capture, struct pa_owner *owner)
{
	unsigned long address = 0;
	bool more = true;

	while (more && pa_breathe(capture->pool)) {
		if (!lock_mappings(capture, owner->mm)) {
			pa_owner_row(capture, owner)->maps_unread = true;
			pa_lose(PA_LOSS_TASKS_SKIPPED);
			return;
		}
		more = read_mappings(capture, owner, &address);
		mmap_read_unlock(owner->mm);
	}
}
