// SPDX-License-Identifier: GPL-2.0-only
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>

#include "capture/capture.h"
#include "compat/layout.h"
#include "compat/sample.h"
#include "ledger/borrowed.h"
#include "ledger/hooks.h"
#include "ledger/selftest.h"
#include "ledger/users.h"
#include "publish/debugfs.h"

/*
 * The hooks come first, so that no event falls between them and the walks. A
 * mapping that began before them is unseen, so they are doubted until the walks
 * have had every address space's lock.
 */
static void start_watching(void)
{
	struct pa_pool *pool;

	pa_doubt_begin();
	pa_layout_find();
	pa_hooks_start();
	pa_sample_take();
	pa_symbols_find();
	/* If this fails, the first reader's capture does the same. */
	pool = pa_capture(PA_FOR_LOADING);
	if (!IS_ERR(pool))
		pa_pool_free(pool);
	pa_doubt_end();
	pa_selftest_run();
}

static int __init perfaudit_init(void)
{
	int error = pa_locked_down();

	if (error) {
		pr_err("not loading under confidentiality lockdown: it would reveal kernel memory\n");
		return error;
	}
	error = pa_ledger_start();
	if (error)
		return error;
	error = pa_borrowed_start();
	if (error)
		goto stop_ledger;
	start_watching();
	error = pa_debugfs_start();
	if (!error) {
		pa_repair_start();
		return 0;
	}

	if (error != -ENOMEM)
		pr_err("cannot create its files in debugfs; was the kernel booted with debugfs=off?\n");
	pa_hooks_stop();
	pa_borrowed_stop();
stop_ledger:
	pa_ledger_stop();
	return error;
}

static void __exit perfaudit_exit(void)
{
	pa_debugfs_stop();
	pa_repair_stop();
	pa_hooks_stop();
	pa_borrowed_stop();
	pa_ledger_stop();
}

module_init(perfaudit_init);
module_exit(perfaudit_exit);

MODULE_DESCRIPTION("Audits perf's events, references and locked memory");
MODULE_LICENSE("GPL");
MODULE_VERSION(PERFAUDIT_VERSION);
