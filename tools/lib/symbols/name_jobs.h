/* SPDX-License-Identifier: GPL-2.0 */
/* For lib/symbols/namer.c: the jobs that look offsets up, in a worker. */
#ifndef NMIPROF_LIB_SYMBOLS_NAME_JOBS_H
#define NMIPROF_LIB_SYMBOLS_NAME_JOBS_H

#include "lib/symbols/jit.h"

struct name_request {
	uint32_t mapping;

	/* For JIT code: also tell the names that it has had since then. */
	uint64_t horizon_ns;
	struct jit_process process;
	const char *directory; /* is older than any worker */

	uint64_t offsets[]; /* in order */
};

/* Answers follow it. */
struct name_reply {
	bool has_names; /* there was a file to look in */
	uint64_t stamp; /* changes when it is worth asking again */
	struct jit_process process;
	char build_id[BUILD_ID_SIZE];
	char problem[256]; /* why names may be lacking, or "" */
};

/*
 * Names @count offsets from the @first on.  The name in the symbol table follows,
 * and then the demangled one or "".  A later answer for an offset replaces an
 * earlier one from @since_ns on.
 */
struct name_answer {
	uint64_t start;
	uint64_t since_ns;
	uint32_t first, count;
};

/* The first is for live_files_submit(). */
char *name_file_offsets(const void *input, size_t size, FILE *out);
char *name_jit_addresses(const void *input, size_t size, FILE *out);

#endif
