/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session is one recording, and belongs to a descriptor.  A sample goes through:
 *
 *	take.c		in the interrupt, into the CPU's ring
 *	resolve.c	user addresses become cookies and file offsets
 *	drain.c		all rings, through encode.c, into the event buffer
 *	stream.c	to the reader
 *
 * Lock order: a client's own mutex, the registry's, a session's, the module
 * notifier chain, the session's drain's.  Sampling takes none of these, and
 * nothing waits for an mmap_lock.
 */
#ifndef _NMIPROF_SESSION_H
#define _NMIPROF_SESSION_H

#include <linux/kref.h>

#include "record/drain.h"
#include "record/follower.h"

enum np_session_state {
	NP_SESSION_NEW,
	NP_SESSION_SET_UP,
	NP_SESSION_RUNNING,
	NP_SESSION_CLOSED,
};

/**
 * struct np_session - all that outlasts its closing says what it was
 * @refs: its descriptor's, and those of whoever shows it
 * @node: in the registry, until it is closed
 * @is_user: its opener has no privilege
 * @uid: its opener's
 * @pid: its opener's process
 * @comm: and name
 * @file_name: what that opened
 * @label: how the counters' other users are told of it
 * @error_lock: guards @error
 * @error: why its descriptor's last request was refused
 * @lock: guards the rest
 * @state: where it stands
 * @with_idle: the wall clock counts idle threads too
 * @has_run: it has been started
 * @events: what is sampled
 * @nr_events: how many
 * @capture: the first stage
 * @drain: the second
 * @follower: gates @events; it has the waits, if the wall clock is sampled
 */
struct np_session {
	struct kref refs;
	struct list_head node;
	bool is_user;
	kuid_t uid;
	struct pid *pid;
	char comm[TASK_COMM_LEN];
	const char *file_name;
	char label[TASK_COMM_LEN + 16];

	spinlock_t error_lock;
	struct np_error error;

	struct mutex lock;
	enum np_session_state state;
	bool with_idle;
	bool has_run;
	struct np_sampled_event events[NP_STREAM_MAX_EVENTS];
	unsigned int nr_events;
	struct np_capture capture;
	struct np_drain drain;
	struct np_follower follower;
};

/* For current, which is opening @file.  NULL without memory. */
struct np_session *np_session_new(const struct file *file,
				  const char *file_name);
void np_session_put(struct np_session *session);

static inline struct np_session *np_session_get(struct np_session *session)
{
	if (session)
		kref_get(&session->refs);
	return session;
}

/* These take the session's lock. */

/* Allocates buffers and takes counters.  @file is the session's own. */
int np_session_set_up(struct np_session *session, const struct file *file,
		      struct np_session_settings *settings, bool stream,
		      struct np_error *why);
/* @settings, if set, replace the events and the depth. */
int np_session_start(struct np_session *session,
		     const struct np_session_settings *settings,
		     struct np_error *why);
void np_session_stop(struct np_session *session);
void np_session_dump(struct np_session *session);
/* Gives back all that it took. */
void np_session_close(struct np_session *session);

/* These need no lock, and @session may be NULL. */
static inline bool np_session_is_running(const struct np_session *session)
{
	return session && READ_ONCE(session->state) == NP_SESSION_RUNNING;
}

static inline bool np_session_is_open(const struct np_session *session)
{
	return session && READ_ONCE(session->state) != NP_SESSION_CLOSED;
}

/* @lost is of all causes, and @idle the samples that found their CPU so. */
struct np_session_totals {
	u64 counts[NP_NR_COUNTS];
	struct np_drain_stats drain;
	u64 lost;
	u64 idle;
};

/* All 0 for a @session of NULL. */
void np_session_totals(struct np_session *session,
		       struct np_session_totals *totals);

/* Takes a reference to the pinned file of a cookie.  False if it has none. */
bool np_session_get_path(struct np_session *session, unsigned long cookie,
			 struct path *path);

#endif
