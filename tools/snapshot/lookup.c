// SPDX-License-Identifier: GPL-2.0-only
/* Finds records in the sorted arrays. */
#include <string.h>

#include "output/text.h"
#include "snapshot/fields.h"

/* The first record that is not below @key in its leading @nr_keys fields. */
static const void *find(const struct snapshot *snap, const char *kind_name,
			const void *key, size_t nr_keys)
{
	const struct record_kind *kind = record_kind_named(kind_name);
	const struct array *array = snapshot_array(snap, kind);
	size_t low = 0, high = array->count;
	const void *found = NULL;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const void *record = array->at + middle * kind->size;
		int order = record_compare(kind, nr_keys, record, key);

		if (!order)
			found = record;
		if (order < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return found;
}

/* The same for records that begin with their id, where speed matters. */
static const void *find_id(const void *base, size_t count, size_t size,
			   int64_t id)
{
	while (known(id) && count) {
		const void *record = base + count / 2 * size;
		int64_t here = *(const int64_t *)record;

		if (here == id)
			return record;
		if (here < id) {
			base = record + size;
			count--;
		}
		count /= 2;
	}
	return NULL;
}

const struct event *snapshot_event(const struct snapshot *snap, int64_t id)
{
	return find_id(snap->events.at, snap->events.count,
		       sizeof(struct event), id);
}

const struct stack *snapshot_stack(const struct snapshot *snap, int64_t id)
{
	return find_id(snap->stacks.at, snap->stacks.count,
		       sizeof(struct stack), id);
}

const struct context *snapshot_context(const struct snapshot *snap, int64_t id)
{
	return find_id(snap->contexts.at, snap->contexts.count,
		       sizeof(struct context), id);
}

const struct buffer *snapshot_buffer(const struct snapshot *snap, int64_t id)
{
	return find_id(snap->buffers.at, snap->buffers.count,
		       sizeof(struct buffer), id);
}

const struct user *snapshot_user(const struct snapshot *snap, int64_t uid)
{
	return find_id(snap->users.at, snap->users.count, sizeof(struct user),
		       uid);
}

const struct task *snapshot_task(const struct snapshot *snap, int64_t tid)
{
	const struct task key = { .tid = (int)tid };

	return known(tid) && key.tid == tid ? find(snap, "task", &key, 1) :
					      NULL;
}

const struct pmu_context *snapshot_pmu_context(const struct snapshot *snap,
					       int64_t context, int type)
{
	const struct pmu_context key = { .context = context, .type = type };

	return known(context) ? find(snap, "pmu_context", &key, 2) : NULL;
}

const struct feature *snapshot_feature(const struct snapshot *snap,
				       const char *name)
{
	const struct feature key = { .name = name };

	return find(snap, "feature", &key, 1);
}

const struct bpf_reference *snapshot_bpf_references(const struct snapshot *snap,
						    const struct holder *holder,
						    size_t *count)
{
	const struct bpf_reference key = { .via = holder->via,
					   .bpf_id = holder->bpf_id };
	const struct bpf_reference *first, *end;

	*count = 0;
	first = find(snap, "bpf_reference", &key, 2);
	if (!first)
		return NULL;
	end = snap->bpf_references.at + snap->bpf_references.count;
	while (first + *count < end && first[*count].via == key.via &&
	       first[*count].bpf_id == key.bpf_id)
		++*count;
	return first;
}
