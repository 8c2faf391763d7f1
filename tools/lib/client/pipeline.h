/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From the module's stream to a profile with names.  What a profiled process
 * controls is read by workers, so no call here waits longer than it says.
 *
 *	pipeline = pipeline_new(profile, &options);
 *	for what the module has:
 *		size = read(fd, pipeline_space(pipeline, &room), room);
 *		pipeline_decode(pipeline, size);
 *	after that, and whenever pipeline_fd() is readable:
 *		pipeline_pump(pipeline);
 *	before each flush of the profile:
 *		pipeline_collect(pipeline), or pipeline_collect_all(pipeline);
 *
 * Between calls the caller may forget samples, and locations too unless
 * profile->holds is set.  It is not, after pipeline_collect_all().
 */
#ifndef NMIPROF_LIB_CLIENT_PIPELINE_H
#define NMIPROF_LIB_CLIENT_PIPELINE_H

#include "lib/symbols/image.h"

#define PIPELINE_BRIEF_MS 100
#define PIPELINE_FINAL_MS 1000

struct pipeline;

struct pipeline_options {
	struct image_paths paths;
	unsigned int max_depth; /* of unwound stacks; 0 for PROFILE_MAX_DEPTH */
	bool command_lines; /* keep those of the sampled processes */
	/* Optional.  A new O_PATH descriptor, or -1 to go by the path. */
	int (*open_cookie)(uint64_t cookie, void *arg);
	void *arg;
};

/* Dies if a file or directory in the paths is unusable. */
struct pipeline *pipeline_new(struct profile *profile,
			      const struct pipeline_options *options);
void pipeline_free(struct pipeline *pipeline);

/* As stream_space() and stream_decode().  Returns NULL, or what is wrong. */
void *pipeline_space(struct pipeline *pipeline, size_t *size);
const char *pipeline_decode(struct pipeline *pipeline, size_t size);

int pipeline_fd(const struct pipeline *pipeline);
void pipeline_pump(struct pipeline *pipeline);

/*
 * Waits for names for PIPELINE_BRIEF_MS at most.  Samples whose names or unwind
 * tables are still on their way are left out of the profile, until a later call.
 */
void pipeline_collect(struct pipeline *pipeline);

/* Waits for PIPELINE_FINAL_MS at most, and leaves no sample out. */
void pipeline_collect_all(struct pipeline *pipeline);

#endif
