// SPDX-License-Identifier: GPL-2.0-only
/* This directory as one unit; Kbuild says why. */
#include "publish/debugfs.c"
#include "publish/fields.c"
#include "publish/format.c"
