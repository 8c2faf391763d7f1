/* SPDX-License-Identifier: GPL-2.0 */
/* Encoded samples that wait for the reader, with all that names them. */
#ifndef _NMIPROF_EVENT_BUFFER_H
#define _NMIPROF_EVENT_BUFFER_H

#include "core/pages.h"
#include "record/encode.h"
#include "record/maps.h"
#include "record/settings.h"
#include "record/stats.h"

/* Words kept free before the unread ones, for a reader to put context back. */
#define NP_HEADROOM 24

/* A read that is under way.  Of its @room bytes, the first @filled are. */
struct np_read {
	char __user *to;
	size_t room;
	size_t filled;
};

/**
 * struct np_event_buffer - a session's; its drain's lock guards it
 * @pages: its memory
 * @start: where words are written when it is empty
 * @end: where they must stop
 * @unread: the first byte that the reader has not had
 * @eof: in a stream, where sampling stopped, until a read has returned 0 there
 * @read: takes copies of stacks straight from the rings; else it has no room
 * @encoder: has the end of the unread words
 * @cookies: the session's
 * @announced: the reader has been told of the cookies up to this one
 * @with_vdsos: and is given the vDSOs' images too
 * @symbols: the kernel's that it has been told of; NULL if it is told of none
 * @stats: what became of the samples that got here
 */
struct np_event_buffer {
	struct np_pages pages;
	unsigned long *start;
	unsigned long *end;
	char *unread;
	char *eof;
	struct np_read read;
	struct np_encoder encoder;
	struct np_cookies *cookies;
	unsigned long announced;
	bool with_vdsos;
	struct np_symbols *symbols;
	struct np_drain_stats stats;
};

/* Set its cookies and encoder.stream first. */
int np_event_buffer_open(struct np_event_buffer *out,
			 const struct np_session_settings *settings,
			 bool with_kernel, struct np_error *why);
/* Its stats stay. */
void np_event_buffer_close(struct np_event_buffer *out);

static inline bool np_has_room(const struct np_event_buffer *out, size_t words)
{
	return words <= out->end - out->encoder.next;
}

static inline size_t np_unread_bytes(const struct np_event_buffer *out)
{
	return (out->eof ?: (char *)out->encoder.next) - out->unread;
}

/*
 * Adds @size bytes to @read, or is false.  The reader's memory may be slow to fault
 * in, so that never happens here, under the drain's lock.
 */
bool np_read_add(struct np_read *read, const void *bytes, size_t size);

/* Moves the unread words to the start. */
void np_event_buffer_compact(struct np_event_buffer *out);

/* Each of these is false if there was no room for all of it. */

bool np_put_bytes(struct np_event_buffer *out, enum np_code code,
		  const void *payload, size_t size);
/* Tells of the cookies up to @cookie, or up to the last that there is. */
bool np_put_cookies(struct np_event_buffer *out, unsigned long cookie);
/* Passes on the lists up to @serial, or all for 0. */
bool np_put_maps(struct np_event_buffer *out, struct np_maps *maps, u32 serial);
/* Encodes the sample, or counts it as lost for a cause of its own. */
bool np_put_sample(struct np_event_buffer *out, const struct np_record *record,
		   const struct np_task *task, unsigned long cpu);

#endif
