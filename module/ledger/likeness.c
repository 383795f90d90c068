// SPDX-License-Identifier: GPL-2.0-only
/* Tells whether two events measure the same thing. */
#include <linux/jhash.h>

#include "compat/layout.h"
#include "ledger/ledger.h"
#include "ledger/likeness.h"

static u32 hash_of(struct perf_event_attr attr,
		   const struct trace_event_call *call, const void *filter)
{
	struct pa_probe_view probe = {};
	static u32 plain_seed;

	/* A probe's config1 points to a name in the opener's memory. */
	if (call && attr.type != PERF_TYPE_TRACEPOINT &&
	    pa_read_probe(call, &probe))
		attr.config1 = pa_opaque_id(probe.path.dentry ?
						    pa_peek(probe.path.dentry
								    ->d_inode) :
						    probe.address);
	/*
	 * perf keeps no text of a filter, so each counts as different. The seed is
	 * secret, since a breakpoint's attributes may have a kernel address.
	 */
	if (!READ_ONCE(plain_seed))
		WRITE_ONCE(plain_seed, pa_opaque_id(&plain_seed));
	return jhash(&attr, sizeof(attr),
		     filter ? pa_opaque_id(filter) : READ_ONCE(plain_seed));
}

u32 pa_attr_hash(const struct perf_event *copy)
{
	return hash_of(copy->attr, pa_event_trace_call(copy),
		       pa_event_filter(copy));
}

u32 pa_peek_attr_hash(const struct perf_event *event)
{
	struct perf_event_attr attr;

	pa_copy(&attr, &event->attr);
	return hash_of(attr, pa_peek_trace_call(event), pa_peek_filter(event));
}
