// SPDX-License-Identifier: GPL-2.0-only
/*
 * A trace is armed while this file is open, so it ends with its owner, however
 * that ends. It is driven by reads, since lockdown refuses writable files.
 */
#include <linux/module.h>

#include "publish/lockdown.h"
#include "publish/trace.h"
#include "trace/trace.h"

static int open_trace(struct inode *inode, struct file *file)
{
	return pa_locked_down() ?: pa_trace_arm();
}

/* A read from the start ends a round, and any other finishes the trace. */
static ssize_t read_trace(struct file *file, char __user *to, size_t size,
			  loff_t *position)
{
	char text[32];
	int length;

	if (*position) {
		pa_trace_finish();
		return 0;
	}
	length = scnprintf(text, sizeof(text), "rounds %u\n",
			   pa_trace_end_round());
	return simple_read_from_buffer(to, size, position, text, length);
}

static int release_trace(struct inode *inode, struct file *file)
{
	pa_trace_disarm();
	return 0;
}

const struct file_operations pa_trace_operations = {
	.owner = THIS_MODULE,
	.open = open_trace,
	.read = read_trace,
	.llseek = default_llseek,
	.release = release_trace,
};
