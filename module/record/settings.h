/* SPDX-License-Identifier: GPL-2.0 */
/* What a session is asked to sample. */
#ifndef _NMIPROF_RECORD_SETTINGS_H
#define _NMIPROF_RECORD_SETTINGS_H

#include "pmu/request.h"
#include "task/target.h"

#define NP_DEFAULT_BUFFER_SIZE 131072
#define NP_DEFAULT_WATERSHED 32768
#define NP_DEFAULT_CPU_BUFFER_SIZE 8192

/* For a user without privilege. */
#define NP_USER_MAX_HZ 4000

/* An event, and the number that its samples carry.  A period of 0 goes by hz. */
struct np_event_request {
	struct np_event event;
	u64 period;
	unsigned int counter;
};

struct np_event_list {
	unsigned int nr;
	struct np_event_request events[NP_STREAM_MAX_EVENTS];
};

/**
 * struct np_session_settings - all that a session is set up from
 * @source: as the file of that name, like the next seven
 * @hz: the rate of events that have no period
 * @backtrace_depth: callers in a sample
 * @stack_bytes: of a user stack, to copy in place of walking it; or 0
 * @buffer_size: words
 * @buffer_watershed: words
 * @cpu_buffer_size: entries of two words
 * @events: if empty, cycles
 * @timestamps: give each sample its own time
 * @branches: the first event that takes a counter is to have branch stacks
 * @wall: sample the wall clock, not an event
 * @idle: even of the whole machine, sample idle threads too
 * @brief_pins: let go of files by ourselves
 * @targets: whom to sample.  Its strings lie in the text that was parsed
 */
struct np_session_settings {
	enum np_source_id source;
	unsigned int hz;
	unsigned long backtrace_depth;
	unsigned long stack_bytes;
	unsigned long buffer_size;
	unsigned long buffer_watershed;
	unsigned long cpu_buffer_size;
	struct np_event_list events;
	bool timestamps;
	bool branches;
	bool wall;
	bool idle;
	bool brief_pins;
	struct np_target_request targets;
};

void np_default_settings(struct np_session_settings *settings);

/* These may cut up @text, and may have changed their result when they fail. */
int np_parse_hz(unsigned int *hz, const char *text, struct np_error *why);
int np_parse_event_list(struct np_event_list *list, char *text,
			struct np_error *why);
/* The words that may be written to "stream". */
int np_parse_session_settings(struct np_session_settings *settings, char *text,
			      struct np_error *why);

int np_check_depth(unsigned long depth, struct np_error *why);
int np_check_stack_bytes(unsigned long bytes, struct np_error *why);

/* Makes them such as a user without privilege may have, or refuses them. */
int np_restrict_settings(struct np_session_settings *settings,
			 struct np_error *why);

#endif
