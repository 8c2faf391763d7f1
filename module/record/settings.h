/* SPDX-License-Identifier: GPL-2.0 */
/* What a session is asked to sample. */
#ifndef _NMIPROF_OPROFILE_SETTINGS_H
#define _NMIPROF_OPROFILE_SETTINGS_H

#include "sampler/sampler.h"
#include "uapi/stream.h"

#define NP_DEFAULT_BUFFER_SIZE 131072
#define NP_DEFAULT_WATERSHED 32768
#define NP_DEFAULT_CPU_BUFFER_SIZE 8192

/* An event, and the number that its samples carry.  A period of 0 goes by hz. */
struct np_sampled_event {
	struct np_event event;
	u64 period;
	unsigned int counter;
};

struct np_event_list {
	unsigned int nr;
	struct np_sampled_event events[NP_STREAM_MAX_EVENTS];
};

/* Process numbers in the namespace of whoever wrote them. */
struct np_pid_list {
	unsigned int nr;
	pid_t pids[NP_STREAM_MAX_TARGETS];
};

/**
 * struct np_session_settings - all that a session is set up from
 * @source: as the file of that name, like the next six
 * @hz: the rate of events that have no period
 * @backtrace_depth: callers in a sample
 * @buffer_size: words
 * @buffer_watershed: words
 * @cpu_buffer_size: entries of two words
 * @events: if empty, cycles
 * @processes: sample these.  With this and @parents empty, sample everything
 * @parents: and what descends from the children that these have from now on
 */
struct np_session_settings {
	enum np_source_id source;
	unsigned int hz;
	unsigned long backtrace_depth;
	unsigned long buffer_size;
	unsigned long buffer_watershed;
	unsigned long cpu_buffer_size;
	struct np_event_list events;
	struct np_pid_list processes;
	struct np_pid_list parents;
};

/* These may cut up @text, and may have changed their result when they fail. */
int np_parse_hz(unsigned int *hz, const char *text, struct np_error *why);
int np_parse_event_list(struct np_event_list *list, char *text,
			struct np_error *why);
/* The words that may be written to "stream". */
int np_parse_session_settings(struct np_session_settings *settings, char *text,
			      struct np_error *why);

int np_check_depth(unsigned long depth, struct np_error *why);

#endif
