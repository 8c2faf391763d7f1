/* SPDX-License-Identifier: GPL-2.0 */
/* Samples the machine or a cgroup, in stretches with no gap between them. */
#ifndef NMIPROF_FLEET_RECORDER_H
#define NMIPROF_FLEET_RECORDER_H

#include <poll.h>

#include "lib/profile/profile.h"

#define CGROUP_PATH_SIZE 1024

struct recorder_options {
	unsigned int hz;
	const char *source;
	const char *cgroup; /* NULL for the machine */
	bool frame_pointers;
	bool wall;
};

/* Is it short enough, and free of "..", white space and control characters? */
bool is_cgroup_path(const char *path);

/* One session of the module, and the profile that it fills. */
struct shift {
	struct session *session;
	struct profile *profile;
	int64_t start_ms;
};

/* All of it is private. */
struct recorder {
	const struct recorder_options *options;
	struct shift current;
	struct profile *retired; /* that of a shift which the last cut ended */
	/* When the stretch began, on the calendar and by now_ms(). */
	uint64_t start_ns;
	int64_t start_ms;
};

/* All of these die on an error.  @options must last. */
void recorder_start(struct recorder *recorder,
		    const struct recorder_options *options);

/* False as soon as either of @stop has an event.  A descriptor may be -1. */
bool recorder_run(struct recorder *recorder, int64_t until_ms,
		  const struct pollfd stop[2]);

/*
 * Each ends the stretch, and returns its profile, which has one event.
 * After a cut the next stretch has begun: use the profile, and then go on.
 */
const struct profile *recorder_cut(struct recorder *recorder);
const struct profile *recorder_finish(struct recorder *recorder);
void recorder_go_on(struct recorder *recorder);

#endif
