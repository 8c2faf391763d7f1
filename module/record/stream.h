/* SPDX-License-Identifier: GPL-2.0 */
/* The last stage: a session's stream, for whichever file it is behind. */
#ifndef _NMIPROF_RECORD_STREAM_H
#define _NMIPROF_RECORD_STREAM_H

#include <linux/poll.h>

#include "record/session.h"

/* The file's private data is the session. */
ssize_t np_stream_read(struct file *file, char __user *to, size_t count,
		       loff_t *pos);
__poll_t np_stream_poll(struct file *file, poll_table *table);
long np_stream_ioctl(struct file *file, unsigned int request,
		     unsigned long arg);
/* Sets the session up from the KEY=VALUE words that are written. */
ssize_t np_stream_write(struct file *file, const char __user *from,
			size_t count, struct np_error *why);

#endif
