/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recording engine: samples go from the module into a profile.  What then
 * becomes of the profile is the caller's affair:
 *
 *	session = session_open(&options, &profile);
 *	session_start(session);
 *	in place of poll():
 *		session_poll(session, fds, nr, timeout);
 *	each second, or on demand:
 *		session_collect(session);
 *		recording_flush(writer), or show it and profile_forget_samples();
 *	session_stop(session);
 *	session_collect_all(session);
 *	session_close(session);
 *
 * Between calls the caller may forget samples and locations, zero the tallies,
 * or start another writer on the same profile.  Every call dies on an error.
 * record/run.h does all of this for a command, processes or the machine.
 */
#ifndef NMIPROF_LIB_CLIENT_SESSION_H
#define NMIPROF_LIB_CLIENT_SESSION_H

#include <poll.h>

#include "lib/client/targets.h"
#include "lib/symbols/image.h"

/* Callers that a walk of frame pointers keeps, unless told otherwise. */
#define SESSION_DEFAULT_DEPTH 127

/* The most that is copied of a stack; 0 where stacks cannot be unwound. */
#if defined(__x86_64__) || defined(__i386__) || defined(__aarch64__)
#define SESSION_DEFAULT_STACK_BYTES (128 << 10)
#else
#define SESSION_DEFAULT_STACK_BYTES 0
#endif

#define SESSION_MAX_FDS 4

struct session;

struct session_event {
	const char *name; /* as the module spells it: see event_translate() */
	uint64_t period; /* 0 to go by the rate */
};

/* Zeroed, it samples cycles on the whole machine at the module's default rate. */
struct session_options {
	struct session_event events[NP_STREAM_MAX_EVENTS];
	unsigned int nr_events;
	unsigned int hz;
	/* Callers in a sample.  0 is none, or with @stack_bytes all of them. */
	unsigned int depth;
	/* If set, user stacks are copied up to this, and unwound by their tables. */
	unsigned int stack_bytes;
	bool timestamps; /* each sample keeps its own time */
	bool branches; /* the first hardware event has branch stacks */
	bool command_lines; /* keep those of the sampled processes */
	bool wall; /* sample the wall clock, in place of events */
	bool idle; /* and, of the whole machine, its idle threads too */
	bool pause_watchdog; /* until the session is closed */
	const char *source;
	uint64_t buffer_size; /* in words */
	uint64_t cpu_buffer_size; /* in entries of two words */

	struct targets targets;
	/* Be the one session that /dev/oprofile controls. */
	bool in_oprofilefs;

	struct image_paths paths;
};

/* Whole stacks where they can be had, and else a walk of frame pointers. */
void session_ask_for_stacks(struct session_options *options);

/*
 * The slow part: loads the module, allocates and takes the counters.  It also raises
 * the priority of this process; see lib/base/priority.h.
 */
struct session *session_open(const struct session_options *options,
			     struct profile *profile);
void session_close(struct session *session);

/*
 * Both may be repeated, except for the wall clock.  After the first start the profile has its events and
 * info.  After a stop it has every sample, though not yet every name.
 */
void session_start(struct session *session);
void session_stop(struct session *session);

/* False also once someone else has written 0 to /dev/oprofile/enable. */
bool session_is_running(const struct session *session);

/*
 * As poll(), for up to SESSION_MAX_FDS, but it also decodes the samples and names
 * that come, and returns after that or after a target's exit.  @session may be NULL.
 * False if a signal came.
 */
bool session_poll(struct session *session, struct pollfd *fds, size_t nr,
		  int timeout_ms);

/* Each brings the profile up to this moment; see pipeline.h for how they differ. */
void session_collect(struct session *session);
void session_collect_all(struct session *session);

/* There were listed processes or threads, and all of them have exited. */
bool session_targets_are_gone(const struct session *session);

#endif
