// SPDX-License-Identifier: GPL-2.0-only
/* This directory as one unit; Kbuild says why. */
#include "compat/arch.c"
#include "compat/btf.c"
#include "compat/layout.c"
#include "compat/sample.c"
#include "compat/symbols.c"
#include "compat/system.c"
