/* SPDX-License-Identifier: GPL-2.0 */
/*
 * While recording: the files behind a profile's mappings, as workers read them.
 * The recorder itself only hands on O_PATH descriptors, which ask nothing of the
 * filesystem, and holds each no longer than its job.
 */
#ifndef NMIPROF_LIB_SYMBOLS_LIVE_FILES_H
#define NMIPROF_LIB_SYMBOLS_LIVE_FILES_H

#include "lib/base/workers.h"
#include "lib/symbols/image.h"

struct live_file;

/* Set the members above "private", and zero the rest. */
struct live_files {
	struct profile *profile;
	struct workers *workers;
	const char *sysroot; /* absolute, or NULL */
	/* Optional.  A new O_PATH descriptor, or -1 to go by the path. */
	int (*open_cookie)(uint64_t cookie, void *arg);
	void *arg;

	/* private: */
	struct live_file *by_mapping;
	uint32_t nr_mappings;
};

void live_files_free(struct live_files *files);

/*
 * For a @mapping with no build ID that is about to be added.  Two files may have
 * one path and time, as in two containers; the second is given another time.
 */
void live_files_tell_apart(struct live_files *files, struct mapping *mapping,
			   const struct file_version *version);

/* A later version replaces an earlier one. */
void live_files_note(struct live_files *files, uint32_t mapping,
		     const struct file_version *version);

/*
 * As workers_submit(), for a job that opens the mapping @id.  @inner->file is
 * ignored.  If @inner->pid is 0, the profile's samples supply it.
 */
void live_files_submit(struct live_files *files, uint32_t id,
		       const struct job *inner);

/*
 * For such a job: the very file that was sampled.  Or NULL, and in *@error a
 * clause such as "it has changed since it was sampled".
 */
struct image *job_open_image(char **error);

/* Closes it.  Returns NULL, or such a clause if what was read may be wrong. */
char *job_close_image(struct image *image);

#endif
