/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFAUDIT_SNAPSHOT_UNPACK_H
#define PERFAUDIT_SNAPSHOT_UNPACK_H

#include <stdio.h>

#define MAX_UNPACKED_GIB 4

/*
 * Takes over @in, of which nothing has been read, and unpacks it if it is
 * gzipped. Reading fails with EBADMSG on damage, and EFBIG past the limit.
 */
FILE *unpacked(FILE *in);

#endif
