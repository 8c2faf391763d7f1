/* SPDX-License-Identifier: GPL-2.0 */
/* The reader of our own format, for recording_read(), which takes others too. */
#ifndef NMIPROF_LIB_PPROF_RECORDING_MEMBERS_H
#define NMIPROF_LIB_PPROF_RECORDING_MEMBERS_H

#include "lib/pprof/foreign.h"
#include "lib/pprof/gzip_reader.h"
#include "lib/pprof/recording.h"

/* As recording_read().  A file with no header of ours adds nothing. */
enum read_result recording_read_members(struct profile *profile,
					struct gzip_reader *members,
					const char *name,
					const struct recording_filter *filter,
					char **error);

#endif
