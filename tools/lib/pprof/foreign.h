/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the pprof files of other tools.  Nothing in them is trusted. */
#ifndef NMIPROF_LIB_PPROF_FOREIGN_H
#define NMIPROF_LIB_PPROF_FOREIGN_H

#include "lib/profile/profile.h"

#define FOREIGN_SIZE_LIMIT (128 << 20)

/*
 * A whole file, gunzipped if it is gzipped, of which the first *@size bytes have
 * been read from @fd to @start.  Returns NULL and a message in *@error if it is
 * damaged or too large.  The caller frees either.
 */
uint8_t *foreign_load(int fd, const char *name, const uint8_t *start,
		      size_t *size, char **error);

bool foreign_is_pprof(const void *data, size_t size);

/* If @data is perf's own file, a message that says how to convert it. */
char *foreign_refuse_perf_data(const void *data, size_t size, const char *name);

enum read_result {
	READ_DONE,
	READ_FAILED, /* *error says why */
	READ_OTHER_KIND, /* it is for the other reader: ours, or this one */
};

/* Fills an empty @profile. */
enum read_result foreign_read(struct profile *profile, const void *data,
			      size_t size, const char *name, char **error);

#endif
