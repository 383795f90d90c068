/* SPDX-License-Identifier: GPL-2.0-only */
/* What attr.config asks of the PMUs of recall_driver.ko. */
#ifndef RECALL_DRIVER_H
#define RECALL_DRIVER_H

enum {
	RECALL_REJECT = 1 << 0,
	RECALL_TASK_DATA = 1 << 1,
	RECALL_SCHED_CALLBACK = 1 << 2,
	RECALL_USER_READ = 1 << 3,
	RECALL_FILL_AUX = 1 << 4,
	RECALL_REJECT_AUX = 1 << 5,
};

/* An address filter at this offset is rejected. */
#define RECALL_BAD_OFFSET 13

#endif
