/* SPDX-License-Identifier: GPL-2.0-only */
/* The records of buffers and users. */
#ifndef PERFAUDIT_CAPTURE_BUFFER_H
#define PERFAUDIT_CAPTURE_BUFFER_H

#include "capture/walk.h"

struct pa_user_record *pa_user_row(struct pa_capture *capture,
				   const struct user_struct *user);
void pa_capture_buffers(struct pa_capture *capture);
void pa_capture_users(struct pa_capture *capture);

#endif
