// SPDX-License-Identifier: GPL-2.0-only
/* Buffers: lifetime, references, mapping counts and stored shares. */
#include "checks/drift.h"

/* What tells apart the readings of one class on one buffer. */
enum part {
	PART_DATA,
	PART_AUX
};

static struct reading reading_of(const struct buffer *buffer,
				 enum finding_class class, enum part part,
				 const char *field)
{
	return (struct reading){
		.class = class,
		.object = OBJECT_BUFFER,
		.id = buffer->id,
		.part = part,
		.cause = field,
		.record = buffer,
		.above = buffer->churn,
		.below = buffer->churn,
	};
}

static void add_count(struct pass *pass, struct reading reading,
		      int64_t expected, int64_t observed)
{
	reading.expected = expected;
	reading.observed = observed;
	pass_add(pass, &reading);
}

static void check_references(struct pass *pass, const struct buffer *buffer)
{
	const struct tally *tally = TALLY(pass, buffers, buffer);
	struct reading data =
		reading_of(buffer, BUFFER_REFCOUNT, PART_DATA, "refcount");
	struct reading aux =
		reading_of(buffer, BUFFER_REFCOUNT, PART_AUX, "aux_refcount");

	/* The handle shows as open just before and after it has its counts. */
	data.below += buffer->aux_active;
	aux.below += buffer->aux_active;
	data.unseen = !pass->snap->header.census && !known(buffer->mapped);
	add_count(pass, data, tally->events + buffer->aux_active,
		  buffer->refcount);
	add_count(pass, aux, (buffer->aux_pages > 0) + buffer->aux_active,
		  buffer->aux_refcount);
}

static void check_mappings(struct pass *pass, const struct buffer *buffer)
{
	const struct tally *tally = TALLY(pass, buffers, buffer);
	int64_t hidden = hidden_mappings(pass, buffer);
	struct reading all =
		reading_of(buffer, MAPPING_COUNT, PART_DATA, "mmap_count");
	struct reading aux =
		reading_of(buffer, MAPPING_COUNT, PART_AUX, "aux_mmap_count");

	all.unseen = !pass->snap->header.census && !known(buffer->mapped);
	add_count(pass, all, tally->mappings + hidden, buffer->mmap_count);
	if (known(buffer->aux_mapped)) {
		add_count(pass, aux, buffer->aux_mapped,
			  buffer->aux_mmap_count);
	} else {
		aux.tolerance = hidden;
		add_count(pass, aux, tally->aux_mappings,
			  buffer->aux_mmap_count);
	}
}

static void check_share(struct pass *pass, struct reading reading,
			int64_t share, int64_t size)
{
	if (reading.above) {
		reading.above = UNBOUNDED;
		reading.below = UNBOUNDED;
	}
	if (share < 0 || share > size)
		add_count(pass, reading, share < 0 ? 0 : size, share);
}

static void check_buffer(struct pass *pass, const struct buffer *buffer)
{
	/* The last unmap takes every event off it, which frees it. */
	if (!buffer->mmap_count && buffer->refcount > 0 &&
	    !or_zero(buffer->mapped) &&
	    !TALLY(pass, buffers, buffer)->mappings) {
		add_count(pass,
			  reading_of(buffer, LEAKED_BUFFER, PART_DATA,
				     "unmapped"),
			  0, 1);
		return;
	}
	check_references(pass, buffer);
	check_mappings(pass, buffer);
	if (known(buffer->data_pages))
		check_share(pass,
			    reading_of(buffer, BAD_CHARGE, PART_DATA,
				       "mmap_locked"),
			    buffer->mmap_locked, 1 + buffer->data_pages);
	/* The share of an AUX area that is gone stays behind, unused. */
	if (buffer->aux_pages > 0)
		check_share(pass,
			    reading_of(buffer, BAD_CHARGE, PART_AUX,
				       "aux_mmap_locked"),
			    buffer->aux_mmap_locked, buffer->aux_pages);
}

static void check_event_mappings(struct pass *pass, const struct event *event)
{
	const struct buffer *buffer =
		snapshot_buffer(pass->snap, event->buffer);
	struct reading reading = {
		.class = MAPPING_COUNT,
		.object = OBJECT_EVENT,
		.id = event->id,
		.cause = "mmap_count",
		.record = event,
		.tolerance = buffer ? hidden_mappings(pass, buffer) : 0,
	};

	/* Its buffer is not listed, so nothing tells of hidden mappings. */
	if (!buffer && known(event->buffer))
		reading.tolerance = UNBOUNDED;
	reading.above = event->churn + (event->locked ? UNBOUNDED : 0);
	reading.below = reading.above;
	add_count(pass, reading, TALLY(pass, events, event)->mappings,
		  event->mmap_count);
}

void check_buffers(struct pass *pass)
{
	for_each(buffer, pass->snap->buffers)
		check_buffer(pass, buffer);
	for_each(event, pass->snap->events) {
		if (event_is_installed(event))
			check_event_mappings(pass, event);
	}
	for_each(op, pass->snap->operations) {
		const struct reading reading = {
			.class = LEAKED_BUFFER,
			.object = OBJECT_BUFFER,
			.id = op->buffer,
			.part = PART_AUX,
			.cause = "aux-left",
			.witnessed = op->aux_left,
			.culprit = op,
		};

		if (op->seq > pass->old_seq)
			pass_add(pass, &reading);
	}
}

static void detail_buffer(struct finding *finding, const struct buffer *buffer)
{
	detail(finding, "buffer",
	       "%" PRId64 ": 1+%" PRId64 " pages%s, mapped by %s%s", buffer->id,
	       or_zero(buffer->data_pages),
	       buffer->aux_pages > 0 ?
		       scratch(" and %" PRId64 " of AUX", buffer->aux_pages) :
		       "",
	       task_words(buffer->comm, buffer->pid),
	       age_words(buffer->age_ms));
}

static void headline_buffer(struct finding *finding, const char *noun)
{
	const struct reading *reading = finding->reading;

	headline_miscount(finding,
			  scratch("the %s of %s %" PRId64, reading->cause,
				  object_names[reading->object], reading->id),
			  noun);
	if (reading->object == OBJECT_EVENT)
		detail_origin(finding, reading->record);
	else
		detail_buffer(finding, reading->record);
}

void explain_leaked_buffer(struct finding *finding)
{
	const struct buffer *buffer = finding->reading->record;

	if (!buffer) {
		headline(finding, "%s stayed after the buffer's last unmap",
			 counted(finding->excess, "AUX page"));
		detail_culprits(finding, false);
		detail_holds(finding);
		detail(finding, "look at",
		       "aux_mmap_count in perf_mmap_open() and perf_mmap_close()");
		return;
	}
	headline(finding, "%s stayed after the last unmap",
		 counted(finding->excess, "buffer"));
	detail_buffer(finding, buffer);
	detail(finding, "holders",
	       "refcount %" PRId64 "; %" PRId64 " for events", buffer->refcount,
	       TALLY(finding->pass, buffers, buffer)->events);
	detail_holds(finding);
	detail(finding, "look at",
	       "a get without its ring_buffer_put(), and perf_mmap_close()");
}

void explain_buffer_refcount(struct finding *finding)
{
	headline_buffer(finding, "reference");
	detail(finding, "look at", "%s",
	       finding->reading->part == PART_AUX ?
		       "perf_aux_output_begin(), perf_aux_output_end() and rb_free_aux()" :
		       "ring_buffer_get(), ring_buffer_put() and ring_buffer_attach()");
}

void explain_mapping_count(struct finding *finding)
{
	headline_buffer(finding, "mapping");
	detail(finding, "look at",
	       "perf_mmap() and its error paths, perf_mmap_open() and perf_mmap_close()");
}

void explain_bad_charge(struct finding *finding)
{
	const struct reading *reading = finding->reading;

	headline(finding,
		 "buffer %" PRId64
		 " stores a share of %s for pinned_vm (%s), %s",
		 reading->id, counted(reading->observed, "page"),
		 reading->cause,
		 reading->observed < 0 ? "which is negative" :
					 scratch("though the area has %" PRId64,
						 reading->expected));
	detail_buffer(finding, reading->record);
	detail(finding, "look at",
	       "how perf_mmap() splits a charge between the user and the mm");
}
