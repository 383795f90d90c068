// SPDX-License-Identifier: GPL-2.0-only
/* Reads files of /proc and /sys, and perf's sysctls. */
#include <linux/cpumask.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "compat/peek.h"
#include "compat/symbols.h"
#include "compat/system.h"

#define MAX_FILE_SIZE SZ_128M

/* For kernels that list no data symbols: the values at the last capture. */
static s64 last_mlock_kb = PA_NONE;
static s64 last_paranoid = PA_NONE;
static s64 last_sample_rate = PA_NONE;
/* These seldom change, so that will do on any kernel. */
static s64 last_max_stack = PA_NONE;
static s64 last_max_map_count = PA_NONE;

/* Returns the content of a file of known size, for kvfree(), or NULL. */
void *pa_read_whole_file(const char *path, size_t *size)
{
	struct file *file = filp_open(path, O_RDONLY, 0);
	char *content = NULL;
	loff_t done = 0;

	if (IS_ERR(file))
		return NULL;
	*size = i_size_read(file_inode(file));
	if (*size && *size <= MAX_FILE_SIZE)
		content = kvmalloc(*size, GFP_KERNEL | __GFP_NOWARN);
	while (content && done < *size) {
		if (kernel_read(file, content + done, *size - done, &done) > 0)
			continue;
		kvfree(content);
		content = NULL;
	}
	fput(file);
	return content;
}

static bool read_line(const char *path, char *line, size_t size)
{
	struct file *file = filp_open(path, O_RDONLY | O_NONBLOCK, 0);
	loff_t position = 0;
	ssize_t length;

	if (IS_ERR(file))
		return false;
	length = kernel_read(file, line, size - 1, &position);
	fput(file);
	if (length <= 0)
		return false;
	line[length] = '\0';
	*strchrnul(line, '\n') = '\0';
	return true;
}

bool pa_read_boot_id(char *id, size_t size)
{
	return read_line("/proc/sys/kernel/random/boot_id", id, size);
}

static void read_setting(const char *path, s64 *setting)
{
	char line[16];
	int value;

	if (read_line(path, line, sizeof(line)) && !kstrtoint(line, 10, &value))
		WRITE_ONCE(*setting, value);
}

void pa_settings_refresh(void)
{
	if (!pa_symbols[PA_SYMBOL_MLOCK_KB])
		read_setting("/proc/sys/kernel/perf_event_mlock_kb",
			     &last_mlock_kb);
	if (!pa_symbols[PA_SYMBOL_PARANOID])
		read_setting("/proc/sys/kernel/perf_event_paranoid",
			     &last_paranoid);
	if (!pa_symbols[PA_SYMBOL_SAMPLE_RATE])
		read_setting("/proc/sys/kernel/perf_event_max_sample_rate",
			     &last_sample_rate);
	read_setting("/proc/sys/kernel/perf_event_max_stack", &last_max_stack);
	read_setting("/proc/sys/vm/max_map_count", &last_max_map_count);
}

static s64 setting(enum pa_symbol symbol, const s64 *last)
{
	return pa_symbols[symbol] ? pa_peek_int(pa_symbols[symbol]) :
				    READ_ONCE(*last);
}

s64 pa_mlock_kb(void)
{
	return setting(PA_SYMBOL_MLOCK_KB, &last_mlock_kb);
}

s64 pa_paranoid(void)
{
	return setting(PA_SYMBOL_PARANOID, &last_paranoid);
}

s64 pa_max_sample_rate(void)
{
	return setting(PA_SYMBOL_SAMPLE_RATE, &last_sample_rate);
}

s64 pa_max_stack(void)
{
	return READ_ONCE(last_max_stack);
}

s64 pa_max_map_count(void)
{
	return READ_ONCE(last_max_map_count);
}

/* The pages that a user may map before RLIMIT_MEMLOCK applies. */
s64 pa_allowance(void)
{
	s64 kb = pa_mlock_kb();

	if (kb == PA_NONE)
		return PA_NONE;
	return (kb >> (PAGE_SHIFT - 10)) * num_online_cpus();
}
