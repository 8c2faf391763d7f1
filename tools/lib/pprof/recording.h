/* SPDX-License-Identifier: GPL-2.0 */
/* A profile as an append-only pprof file; see Documentation/recording.rst. */
#ifndef NMIPROF_LIB_PPROF_RECORDING_H
#define NMIPROF_LIB_PPROF_RECORDING_H

#include "lib/profile/profile.h"
#include "lib/profile/stretch.h"

#define RECORDING_DEFAULT_PATH "nmiprof.pb.gz"
#define RECORDING_FORMAT 1

struct recording_writer;

/* @fd may be a pipe, and stays the caller's.  Writes nothing yet. */
struct recording_writer *recording_writer_new(int fd, struct profile *profile);

/*
 * Unless @fd is a regular file, @wait is called before each write, and returns
 * true once there is room.  If it returns false, the flush fails with ETIMEDOUT.
 */
void recording_writer_wait_by(struct recording_writer *writer,
			      bool (*wait)(void *arg), void *arg);

/*
 * Appends what is new in the profile, and syncs a regular file: after the first
 * call, in the background.  Name the new locations first.
 * All events must be there at the first call, which writes
 * the header; info, tallies and the events' periods may change at any time.
 *
 * So that memory levels off, the samples are then forgotten, and at times the
 * locations too: keep no context, location or function across this call.
 * Mappings and events stay, and so do locations while profile->holds is set.
 *
 * Returns 0, or -1 with errno set.  After a failure a regular file ends with
 * its last whole member, and every further call fails.
 */
int recording_flush(struct recording_writer *writer);

/* A last flush, which marks the recording as finished.  Frees @writer. */
int recording_finish(struct recording_writer *writer);

/* Writes a whole profile, whose samples are gone afterwards. */
int recording_write(int fd, struct profile *profile);

/* What a reader may leave out, to sum samples that differ only in that. */
enum {
	OMIT_PID = 1 << 0,
	OMIT_TID = 1 << 1,
	OMIT_CPU = 1 << 2,
	OMIT_COMM = 1 << 3,
	OMIT_EXE = 1 << 4,
	OMIT_CALLERS = 1 << 5,
	OMIT_CGROUP = 1 << 6,
	OMIT_CONTAINER = 1 << 7,
	OMIT_STATE = 1 << 8,
	OMIT_STACK_END = 1 << 9,
	OMIT_CONTEXT = OMIT_PID | OMIT_TID | OMIT_CPU | OMIT_COMM | OMIT_EXE |
		       OMIT_CGROUP | OMIT_CONTAINER | OMIT_STATE |
		       OMIT_STACK_END,
};

struct recording_filter {
	unsigned int omit;
	/* Keeps the samples' times, which else are left out. */
	bool timed;
	/* If set, only the samples in this, and none of unknown time. */
	const struct stretch *stretch;
	bool no_idle; /* see location_is_idle() */
	/* If set, sees each context, less its time, before more is left out. */
	bool (*wanted)(const struct context *context, void *arg);
	void *arg;
	/* The recorder is known to be at work, so that is worth no warning. */
	bool growing;
};

/*
 * Adds the recording on @fd to @profile, so reading several sums them.  Events
 * are matched by name, and its time begins where the profile's ended.  @name is
 * for messages; @filter may be NULL.  Any other pprof file will do as well.
 *
 * A torn or damaged end is no error: what comes before it is read, and a
 * warning says where the file ends.  Otherwise returns false and a message in
 * *@error, for the caller to print and free.
 */
bool recording_read(struct profile *profile, int fd, const char *name,
		    const struct recording_filter *filter, char **error);

/* The same for a file that is in memory, and gunzipped. */
bool recording_read_unpacked(struct profile *profile, const void *data,
			     size_t size, const char *name,
			     const struct recording_filter *filter,
			     char **error);

/* The same for another profile, whose samples are gone afterwards. */
bool recording_add(struct profile *profile, struct profile *part,
		   const char *name, const struct recording_filter *filter,
		   char **error);

/* The same by path, "-" being standard input.  Dies on an error. */
void recording_load(struct profile *profile, const char *path,
		    const struct recording_filter *filter);

#endif
