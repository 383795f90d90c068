// SPDX-License-Identifier: GPL-2.0-only
/*
 * BPF links and perf event arrays hold events. They are found through the
 * kernel's id tables, descriptors and pins, and only ever peeked at.
 */
#include <linux/fs.h>
#include <linux/idr.h>
#include <linux/magic.h>
#include <linux/sizes.h>

#include "compat/layout.h"
#include "walk/walk.h"

#define INODES_PER_STEP 64

static bool holds_perf(const struct file *file)
{
	return file && pa_is_perf_file(file) && pa_file_refs(file) > 0;
}

/* A file that was released meanwhile is no dangling one: it is left out. */
static struct pa_holder_record *add_holder(struct pa_capture *capture,
					   const struct file *file,
					   enum pa_word_via via, u32 id)
{
	struct pa_holder_record *row;
	struct pa_holding holding;

	if (!holds_perf(file))
		return NULL;
	pa_read_holding(file, 0, &holding);
	if (!holding.event)
		return NULL;
	row = pa_add_holder(capture, NULL, via, &holding);
	row->bpf_id = id;
	return row;
}

static bool is_event_array(const struct bpf_map *map)
{
	const struct bpf_map_ops *ops = pa_peek(map->ops);

	return pa_peek(map->map_type) == BPF_MAP_TYPE_PERF_EVENT_ARRAY &&
	       pa_function_ends_with(pa_peek(ops->map_fd_get_ptr),
				     "perf_event_fd_array_get_ptr");
}

/* Returns the last holder, if any. */
static struct pa_holder_record *walk_map(struct pa_capture *capture,
					 const struct bpf_map *map)
{
	const struct bpf_array *array =
		container_of(map, struct bpf_array, map);
	u32 id = pa_peek(map->id), slots = pa_peek(map->max_entries), slot;
	struct pa_holder_record *row, *last = NULL;
	const struct bpf_event_entry *entry;

	for (slot = 0; slot < slots && pa_breathe(capture->pool); slot++) {
		entry = pa_peek(array->ptrs[slot]);
		if (!entry)
			continue;
		if (pa_peek(map->id) != id)
			break;
		row = add_holder(capture, pa_peek(entry->perf_file),
				 PA_VIA_BPF_MAP, id);
		if (!row)
			continue;
		row->slot = slot;
		row->bpf_name = pa_text_at(capture->pool, map->name);
		row->preserved =
			!!(pa_peek(map->map_flags) & BPF_F_PRESERVE_ELEMS);
		last = row;
	}
	return last;
}

/* @object may be a link, a map or neither. Returns a holder, or the spare. */
static const struct pa_holder_record *visit(struct pa_capture *capture,
					    const void *object)
{
	const struct pa_holder_record *row;
	const struct bpf_link *link = object;

	row = pa_recall(capture->pool, PA_MEMO_BPF, object);
	if (row)
		return row;
	/* An empty array is noted too, or each reference would search it anew. */
	if (is_event_array(object))
		row = walk_map(capture, object) ?:
						  (void *)&capture->pool->spare;
	else
		row = add_holder(capture, pa_link_perf_file(link),
				 PA_VIA_BPF_LINK, pa_peek(link->id));
	if (row)
		pa_note(capture->pool, PA_MEMO_BPF, object, row);
	return row;
}

/* Returns NULL unless @object holds an event. */
struct pa_bpf_reference_record *pa_add_bpf_reference(struct pa_capture *capture,
						     const void *object)
{
	const struct pa_holder_record *holder = visit(capture, object);
	struct pa_bpf_reference_record *row;

	/* The spare is everybody's, and no longer says what it said. */
	if (!holder || holder == (const void *)&capture->pool->spare)
		return NULL;
	row = pa_row_add(capture->pool, PA_RECORD_BPF_REFERENCE);
	row->via = holder->via;
	row->bpf_id = holder->bpf_id;
	return row;
}

/* The caller pins @file. An anonymous file is never renamed. */
bool pa_is_bpf_file(const struct file *file)
{
	const struct dentry *dentry = file->f_path.dentry;

	return dentry->d_sb->s_magic == ANON_INODE_FS_MAGIC &&
	       (!strcmp(dentry->d_name.name, "bpf-map") ||
		!strcmp(dentry->d_name.name, "bpf_link"));
}

static void walk_ids(struct pa_capture *capture, enum pa_symbol table)
{
	struct idr *idr = (struct idr *)pa_symbols[table];
	const void *object;
	int id;

	for (id = 0; idr && id < INT_MAX && pa_breathe(capture->pool); id++) {
		rcu_read_lock();
		object = idr_get_next(idr, &id);
		rcu_read_unlock();
		if (!object)
			return;
		visit(capture, object);
	}
}

static bool may_hold_events(const void *object)
{
	const struct bpf_map *map = object;

	return pa_peek(map->map_type) == BPF_MAP_TYPE_PERF_EVENT_ARRAY ||
	       pa_link_perf_file(object);
}

static void add_pin(struct pa_capture *capture, struct inode *inode)
{
	struct pa_bpf_reference_record *row;
	struct dentry *dentry = d_find_alias(inode);
	const char *path;

	if (!dentry)
		return;
	row = pa_add_bpf_reference(capture, inode->i_private);
	path = dentry_path_raw(dentry, capture->scratch, SZ_1K);
	if (row)
		row->pin = IS_ERR(path) ? "?" : pa_text(capture->pool, path);
	dput(dentry);
}

/* A held inode stays on the list, so the walk can drop the lock and go on. */
static void walk_pins(struct super_block *sb, void *data)
{
	struct inode *inode, *held = NULL;
	struct pa_capture *capture = data;
	int searched = 0;

	spin_lock(&sb->s_inode_list_lock);
	list_for_each_entry(inode, &sb->s_inodes, i_sb_list) {
		bool wanted = S_ISREG(inode->i_mode) &&
			      may_hold_events(inode->i_private);

		if ((!wanted && ++searched % INODES_PER_STEP) || !igrab(inode))
			continue;
		spin_unlock(&sb->s_inode_list_lock);
		iput(held);
		held = inode;
		if (!pa_breathe(capture->pool))
			goto out;
		if (wanted)
			add_pin(capture, inode);
		spin_lock(&sb->s_inode_list_lock);
	}
	spin_unlock(&sb->s_inode_list_lock);
out:
	iput(held);
}

void pa_walk_bpf(struct pa_capture *capture)
{
	struct file_system_type *bpffs;

	if (!IS_ENABLED(CONFIG_BPF_SYSCALL))
		return;
	walk_ids(capture, PA_SYMBOL_BPF_MAPS);
	walk_ids(capture, PA_SYMBOL_BPF_LINKS);
	/* It is built in, so there is no module reference to drop. */
	bpffs = get_fs_type("bpf");
	if (bpffs)
		iterate_supers_type(bpffs, walk_pins, capture);
}
