/* SPDX-License-Identifier: GPL-2.0 */
/* The second stage: from the rings into the event buffer. */
#ifndef _NMIPROF_DRAIN_H
#define _NMIPROF_DRAIN_H

#include <linux/mutex.h>
#include <linux/wait.h>

#include "record/encode.h"
#include "record/settings.h"

/* Words kept free before the unread ones, for a reader to put context back. */
#define NP_HEADROOM 24

/**
 * struct np_event_buffer - encoded samples that wait for the reader
 * @start: where words are written when it is empty; NULL outside a session
 * @end: where they must stop
 * @unread: the first byte that the reader has not had
 * @encoder: has the end of the unread words
 * @eof: in a stream, where sampling stopped, until a read has returned 0 there
 * @ended: in a stream, sampling has stopped and all of it has been encoded
 * @backlog: in a stream, the rings hold samples that did not fit
 * @ready: a read would not block.  May be read without the mutex
 */
struct np_event_buffer {
	unsigned long *start;
	unsigned long *end;
	char *unread;
	struct np_encoder encoder;
	char *eof;
	bool ended;
	bool backlog;
	bool ready;
};

/* Guards np_event_buffer and np_drain_stats. */
extern struct mutex np_drain_mutex;
extern struct np_event_buffer np_event_buffer;
extern struct wait_queue_head np_reader_wait;

/* All of these are under np_session_mutex.  Open also makes the rings. */
int np_drain_open(const struct np_session_settings *settings, bool stream,
		  struct np_error *why);
void np_drain_close(void);
/* Just before the samplers start.  @description goes into a stream. */
int np_drain_start(bool traces, const char *description, struct np_error *why);
/* Just after they stop. */
void np_drain_stop(void);
/* Drains every CPU and wakes the reader. */
void np_drain_dump(void);

/* For a reader that has made room and holds np_drain_mutex. */
void np_drain_backlog(void);

#endif
