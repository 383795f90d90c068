// SPDX-License-Identifier: GPL-2.0-only
#include "capture/capture.h"
#include "ledger/buffers.h"
#include "ledger/churn.h"

static bool exists(const struct pa_entry *entry, struct pa_buffer_view *view)
{
	if (!pa_knows_buffers())
		return entry->reached ||
		       (entry->born_ns && entry->area.mappings > 0);
	return pa_buffer_view(entry, view) &&
	       (entry->reached || pa_buffer_survives(entry->address));
}

/*
 * Copies the next buffer and its AUX area, whose kind is PA_AUX if it has one.
 * Clears @data's address if the buffer is gone.
 */
static bool next_buffer(struct pa_entry *data, struct pa_entry *aux,
			struct pa_buffer_view *view)
{
	struct pa_entry *entry, *area;
	unsigned long flags;

	pa_lock(flags);
	entry = pa_ledger_next();
	if (entry) {
		*data = *entry;
		area = pa_ledger_find(PA_AUX, entry->address);
		*aux = area ? *area : (struct pa_entry){};
		if (!exists(data, view)) {
			data->address = NULL;
			if (!entry->area.unmapping &&
			    (entry->state != PA_AREA_PAYING ||
			     pa_is_stale(entry)))
				pa_buffer_remove(entry);
		}
	}
	pa_unlock(flags);
	return entry;
}

static void describe_view(const struct pa_buffer_view *view,
			  struct pa_buffer_record *row)
{
	row->aux_pages = view->aux_nr_pages;
	row->refcount = view->refcount;
	row->aux_refcount = view->aux_refcount;
	row->aux_active = !!view->aux_nest;
	row->mmap_count = view->mmap_count;
	row->aux_mmap_count = view->aux_mmap_count;
	row->mmap_locked = view->mmap_locked;
	if (view->aux_nr_pages)
		row->aux_mmap_locked = view->aux_mmap_locked;
}

static void add_share(struct pa_capture *capture, const struct pa_entry *area,
		      struct pa_payer *payer)
{
	struct pa_user_record *user;

	pa_area_payer(area, payer);
	user = pa_user_row(capture, area->area.user);
	if (user && area->state == PA_AREA_UNPRICED)
		user->unpriced = true;
	else if (user)
		user->in_buffers += payer->user_pages;
	else if (area->state == PA_AREA_UNPRICED)
		capture->has_unknown_payer = true;
}

static void add_shares(struct pa_capture *capture, const struct pa_entry *data,
		       const struct pa_entry *aux, struct pa_buffer_record *row)
{
	struct pa_payer payer;

	add_share(capture, data, &payer);
	row->uid = payer.uid;
	row->user_pages = payer.user_pages;
	row->pinned_pages = payer.pinned_pages;
	row->pid = payer.pid;
	memcpy(row->comm, payer.comm, TASK_COMM_LEN);
	row->mm = payer.mm;
	if (aux->kind != PA_AUX)
		return;

	add_share(capture, aux, &payer);
	row->aux_uid = payer.uid;
	row->aux_user_pages = payer.user_pages;
	row->aux_pinned_pages = payer.pinned_pages;
	row->aux_pid = payer.pid;
	memcpy(row->aux_comm, payer.comm, TASK_COMM_LEN);
	row->aux_mm = payer.mm;
}

void pa_capture_buffers(struct pa_capture *capture)
{
	struct pa_buffer_record *row;
	struct pa_buffer_view view;
	struct pa_entry data, aux;

	pa_ledger_rewind(PA_BUFFER);
	while (pa_breathe(capture->pool) && next_buffer(&data, &aux, &view)) {
		if (!data.address)
			continue;
		row = pa_row_add(capture->pool, PA_RECORD_BUFFER);
		row->id = data.id;
		row->age_ms = pa_age_ms(capture, data.born_ns);
		if (data.area.pages)
			row->data_pages = data.area.pages - 1;
		if (data.born_ns) {
			row->aux_pages = aux.area.pages;
			row->mapped = data.area.mappings;
			row->aux_mapped = aux.area.mappings;
		}
		if (pa_knows_buffers())
			describe_view(&view, row);
		add_shares(capture, &data, &aux, row);
		row->churn =
			pa_churn_of(data.address) +
			(data.state == PA_AREA_PAYING && !pa_is_stale(&data));
	}
}
