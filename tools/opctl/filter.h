/* SPDX-License-Identifier: GPL-2.0 */
/* Which of a recording's samples a reader's options pick out. */
#ifndef NMIPROF_OPCTL_FILTER_H
#define NMIPROF_OPCTL_FILTER_H

#include "lib/pprof/recording.h"

/* Zeroed, it picks all.  The strings are lists with commas, but for @cgroup. */
struct filter {
	const char *comms, *pids, *tids, *cpus;
	const char *cgroup, *containers;
	unsigned int states; /* a bit for each enum thread_state */
	bool no_idle;
	bool has_time;
	struct stretch time;
};

/* These read an option's argument, and die if it is not of its form. */
const char *parse_number_list(const char *list);
const char *parse_cgroup(const char *path);
unsigned int parse_states(const char *list);
struct stretch parse_stretch(const char *text);
/* Seconds, or a number that ends in s, ms, us or ns. */
uint64_t parse_duration(const char *option, const char *text);

/* Dies if @list is not of the form "N,N-M,...". */
bool in_number_list(const char *list, uint32_t number);

/*
 * As recording_load(), for the samples that are picked.  If the filter can
 * match nothing there, dies with what would.
 */
void filter_load(const struct filter *filter, struct profile *profile,
		 const char *path, struct recording_filter reading);

/* The stretch that was picked, as far as the recording goes. */
struct stretch filter_stretch(const struct filter *filter,
			      const struct profile *profile);

/* Prints the lines of @list to standard error, and exits. */
void die_listing(const struct strtab *list) __attribute__((noreturn));

#endif
