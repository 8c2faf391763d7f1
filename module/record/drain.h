/* SPDX-License-Identifier: GPL-2.0 */
/* The second stage: from a session's rings into its event buffer. */
#ifndef _NMIPROF_DRAIN_H
#define _NMIPROF_DRAIN_H

#include <linux/mutex.h>
#include <linux/notifier.h>
#include <linux/wait.h>

#include "record/event_buffer.h"
#include "record/waits.h"

/**
 * struct np_drain - one session's
 * @lock: guards all of this, and the cookies' sleeping calls
 * @out: the event buffer; its start is NULL unless the drain is open
 * @reader_wait: is woken when @ready is set
 * @ready: a read would not block.  May be read without the lock
 * @ended: in a stream, sampling has stopped and all of it has been encoded
 * @backlog: in a stream, there is more than has been encoded
 * @capture: has the rings
 * @waits: is swept by @periodic_work and at the end; NULL without a wall clock
 * @phase: of the run
 * @watershed: the free words at which a reader of "buffer" is woken
 * @brief_pins: pins are dropped in time, which needs passes while stopped too
 * @first_writer: the one that found the buffer full goes last the next time
 * @interval: to the next periodic pass but one
 * @periodic_work: a pass several times a second
 * @early_work: one for a ring that is half full, or a new cookie
 * @tardy_work: one that was left to the reader, which has not come for it
 * @module_notifier: one before a module's text is freed
 */
struct np_drain {
	struct mutex lock;
	struct np_event_buffer out;
	struct wait_queue_head reader_wait;
	bool ready;
	bool ended;
	bool backlog;

	struct np_capture *capture;
	struct np_waits *waits;
	enum {
		NP_DRAIN_STOPPED,
		NP_DRAIN_RUNNING,
		NP_DRAIN_STOPPING
	} phase;
	unsigned long watershed;
	bool brief_pins;
	unsigned int first_writer;
	unsigned long interval;
	struct delayed_work periodic_work;
	struct work_struct early_work;
	struct delayed_work tardy_work;
	struct notifier_block module_notifier;
};

/* @drain starts zeroed. */
void np_drain_init(struct np_drain *drain, struct np_capture *capture);

/* The caller serialises these.  Open also makes the cookies and the rings. */
int np_drain_open(struct np_drain *drain,
		  const struct np_session_settings *settings, bool stream,
		  bool with_kernel, struct np_error *why);
void np_drain_close(struct np_drain *drain);
/* Just before the samplers start.  @description goes into a stream. */
int np_drain_start(struct np_drain *drain, bool traces, const char *description,
		   struct np_error *why);
/* Just after they stop. */
void np_drain_stop(struct np_drain *drain);
/* Drains every CPU and wakes the reader. */
void np_drain_dump(struct np_drain *drain);

/* For a reader that has made room and holds the lock.  It may add to @read. */
void np_drain_backlog(struct np_drain *drain, struct np_read *read);

#endif
