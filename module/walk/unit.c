// SPDX-License-Identifier: GPL-2.0-only
/* This directory as one unit; Kbuild says why. */
#include "walk/bpf.c"
#include "walk/census.c"
#include "walk/descriptors.c"
#include "walk/holders.c"
#include "walk/lists.c"
#include "walk/mappings.c"
#include "walk/tasks.c"
