/* SPDX-License-Identifier: GPL-2.0-only */
/* Which addresses may be read, and how to keep the memory checkers calm. */
#ifndef PERFAUDIT_COMPAT_MEMORY_H
#define PERFAUDIT_COMPAT_MEMORY_H

#include <linux/mm.h>
#include <linux/string.h>

#include "have.h"

#if defined(CONFIG_X86)
#include <asm/e820/types.h>

/* Drivers map their registers uncached, or outside of RAM. */
static inline bool pa_is_ram(const void *address)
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
	/* The direct map covers the legacy video and ROM window too. */
	if (pfn >= PHYS_PFN(ISA_START_ADDRESS) &&
	    pfn < PHYS_PFN(ISA_END_ADDRESS))
		return false;
	return pfn_valid(pfn) && !is_zone_device_page(pfn_to_page(pfn));
}
#elif defined(CONFIG_ARM64)
/* Asks the MMU. The top four bits of its answer are 0 for device memory. */
static inline bool pa_is_ram(const void *address)
{
	unsigned long flags;
	u64 guests, answer;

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
/* ioremap() takes its addresses from the vmalloc area. */
static inline bool pa_is_ram(const void *address)
{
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

/* kmemleak takes a pointer that we no longer need for a reference. */
static inline void pa_wipe(void *pointers, size_t size)
{
	if (IS_ENABLED(CONFIG_DEBUG_KMEMLEAK))
		memzero_explicit(pointers, size);
}

#endif
