// SPDX-License-Identifier: GPL-2.0-only
/* Reads any address without a fault, and without touching a device. */
#include <linux/jiffies.h>
#include <linux/mm.h>
#include <linux/percpu.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "compat/peek.h"
#include "have.h"

#if defined(CONFIG_X86)
#include <asm/e820/types.h>

/*
 * Drivers map their registers uncached, or outside of RAM. The direct map is no
 * exception: memremap_pages() puts device memory there.
 */
static bool is_ram(const void *address)
{
	const pte_t *entry;
	unsigned int level;
	unsigned long pfn;
	pte_t pte;

	/* The lookup has no fault handler, and Xen keeps its own tables here. */
	if ((unsigned long)address < GUARD_HOLE_END_ADDR)
		return false;
	entry = lookup_address((unsigned long)address, &level);
	pte = entry ? READ_ONCE(*entry) : __pte(0);
	pfn = pte_pfn(pte);
	if (!(pte_flags(pte) & _PAGE_PRESENT) ||
	    (pte_flags(pte) & (_PAGE_PCD | _PAGE_PWT)))
		return false;
	/* The legacy video and ROM window is mapped like RAM. */
	if (pfn >= PHYS_PFN(ISA_START_ADDRESS) &&
	    pfn < PHYS_PFN(ISA_END_ADDRESS))
		return false;
	return pfn_valid(pfn) && !is_zone_device_page(pfn_to_page(pfn));
}
#elif defined(CONFIG_ARM64)
/* Asks the MMU. The top four bits of its answer are 0 for device memory. */
static bool is_ram(const void *address)
{
	unsigned long flags;
	u64 guests, answer;

	/* What a process has there differs from one to the next. */
	if (!((unsigned long)address & BIT(55)))
		return false;
	raw_local_irq_save(flags);
	/* KVM creates events while its guest's value is in the register. */
	guests = read_sysreg_par();
	asm volatile("at s1e1r, %0" : : "r"(address));
	isb();
	answer = read_sysreg_par();
	write_sysreg(guests, par_el1);
	raw_local_irq_restore(flags);
	return !(answer & SYS_PAR_EL1_F) && answer >> 60;
}
#else
/* ioremap() takes its addresses from the vmalloc area, or on POWER from above it. */
static bool is_ram(const void *address)
{
	if (IS_ENABLED(CONFIG_PPC64) && (unsigned long)address >= VMALLOC_END)
		return false;
	return !is_vmalloc_addr(address) || pfn_valid(vmalloc_to_pfn(address));
}
#endif

/* The kernel's own copy routine reports uninitialised bytes to KMSAN. */
#ifdef HAVE_KMSAN_DEPTH
#include <linux/kmsan.h>
#define pa_kmsan_pause() kmsan_disable_current()
#define pa_kmsan_resume() kmsan_enable_current()
#else
#define pa_kmsan_pause() ((void)0)
#define pa_kmsan_resume() ((void)0)
#endif

#ifdef CONFIG_KMSAN
#define pa_kmsan_accept(bytes, size) kmsan_unpoison_memory(bytes, size)
#else
#define pa_kmsan_accept(bytes, size) ((void)0)
#endif

/* An interrupt may replace one, so @page is written first and read last. */
struct answer {
	unsigned long page, jiffies;
};

static DEFINE_PER_CPU(struct answer[16], answers);

/*
 * An object is read many times in a row, so a yes holds until the next tick. Only
 * in the vmalloc area can a device take the place of RAM as fast as that.
 */
static bool was_just_ram(const void *address)
{
	unsigned long page = (unsigned long)address >> PAGE_SHIFT;
	unsigned long now = jiffies;
	struct answer *answer;
	bool ram;

	preempt_disable_notrace();
	answer = raw_cpu_ptr(&answers[page % ARRAY_SIZE(answers)]);
	ram = READ_ONCE(answer->jiffies) == now &&
	      READ_ONCE(answer->page) == page;
	if (!ram && is_ram(address)) {
		ram = true;
		WRITE_ONCE(answer->page, is_vmalloc_addr(address) ? 0 : page);
		WRITE_ONCE(answer->jiffies, now);
	}
	preempt_enable_notrace();
	return ram;
}

/* A stale pointer may lead to a device, for which a read is a command. */
static bool is_readable(const void *from, size_t size)
{
	size_t at;

	/* A member of NULL or of the tombstone is readable on s390. */
	if ((unsigned long)from < SZ_64K)
		return false;
	for (at = 0; at < size; at += PAGE_SIZE - offset_in_page(from + at))
		if (!was_just_ram(from + at))
			return false;
	return true;
}

/* Racy, freed and uninitialised bytes are all expected here. */
bool pa_peek_bytes(void *to, const void *from, size_t size)
{
	bool copied;

	pa_kmsan_pause();
	copied = is_readable(from, size) &&
		 /* The object may be changing; callers allow for that. */
		 !data_race(copy_from_kernel_nofault(to, from, size));
	pa_kmsan_resume();
	if (!copied)
		memset(to, 0, size);
	pa_kmsan_accept(to, size);
	return copied;
}

/* Reads the current task's memory, if that is there. */
bool pa_peek_user(void *to, const void __user *from, size_t size)
{
	return !copy_from_user_nofault(to, from, size);
}

u64 pa_peek_scalar(const void *from, size_t size)
{
	union {
		u8 byte;
		u16 half;
		u32 word;
		u64 whole;
	} value;

	pa_peek_bytes(&value, from, size);
	switch (size) {
	case sizeof(u8):
		return value.byte;
	case sizeof(u16):
		return value.half;
	case sizeof(u32):
		return value.word;
	default:
		return value.whole;
	}
}

/* Copies in steps that stop at a page's end: the next one may be unmapped. */
char *pa_peek_string(char *to, size_t size, const char *from)
{
	size_t done, step;

	for (done = 0; done < size - 1; done += step) {
		step = min3(size - 1 - done, (size_t)16,
			    (size_t)(PAGE_SIZE - offset_in_page(from + done)));
		pa_peek_bytes(to + done, from + done, step);
		if (strnlen(to + done, step) < step)
			return to;
	}
	to[done] = '\0';
	return to;
}

/*
 * Whether a 32-bit reference count is above zero, in an object that may have
 * been freed. The slab and KASAN keep a link in those, at times just where the
 * count was. In a live object, padding or a flag shares the count's word.
 */
bool pa_is_counted(const void *counter)
{
	const void *neighbour = (void *)((uintptr_t)counter ^ sizeof(int));
	int count = pa_peek_int(counter);

	return count > 0 && count < SZ_16M &&
	       (unsigned int)pa_peek_int(neighbour) <= 1;
}

/* Whether the neighbours of @head point back at it, as in any list at rest. */
bool pa_list_is_sound(const struct list_head *head)
{
	struct list_head ends;

	return pa_copy(&ends, head) && pa_peek(ends.next->prev) == head &&
	       pa_peek(ends.prev->next) == head;
}
