// SPDX-License-Identifier: GPL-2.0-only
/* zlib's reader as a stream. */
#include <errno.h>
#include <unistd.h>
#include <zlib.h>

#include "lib/memory.h"
#include "snapshot/unpack.h"

static ssize_t read_packed(void *file, char *to, size_t size)
{
	int length = gzread(file, to, size), error;

	gzerror(file, &error);
	if (gztell(file) > ((z_off_t)MAX_UNPACKED_GIB << 30))
		errno = EFBIG;
	else if (length > 0 || error == Z_OK)
		return length;
	else if (error != Z_ERRNO)
		errno = EBADMSG;
	return -1;
}

static int close_packed(void *file)
{
	return gzclose(file) ? EOF : 0;
}

FILE *unpacked(FILE *in)
{
	off_t start = lseek(fileno(in), 0, SEEK_CUR);
	gzFile file = must(gzdopen(dup(fileno(in)), "r"));

	/* The reader can count a plain file's lines in advance. */
	if (start >= 0 && gzdirect(file)) {
		gzclose(file);
		lseek(fileno(in), start, SEEK_SET);
		return in;
	}
	if (in != stdin)
		fclose(in);
	return must(fopencookie(file, "r",
				(cookie_io_functions_t){
					.read = read_packed,
					.close = close_packed }));
}
