/* SPDX-License-Identifier: GPL-2.0 */
/* What a reader must know about a recording before trusting its shares. */
#ifndef NMIPROF_OPCTL_HEADING_H
#define NMIPROF_OPCTL_HEADING_H

#include "lib/profile/profile.h"

#define HEADING_KEY "%-9s "

/* What was recorded, where, from which source, and with what losses. */
void heading_print(const struct profile *profile);

/* Its samples and rate, and for wall-clock time the threads' states. */
void heading_print_event(const struct profile *profile, uint32_t id);

/* How many branches there are, if the recording has them, and then @advice. */
void heading_print_branches(const struct profile *profile, const char *advice);

/* The losses as warnings, for output that has no heading. */
void heading_warn_losses(const struct profile *profile);

/* The same for what a recording of all threads' waits left out. */
void heading_warn_left_out(const struct profile *profile);

/* Warns if the target mostly waited, unless it left no sample at all. */
void heading_warn_waited(const struct profile *profile);

/* Warns if @samples are too few to trust, and if there are none says why. */
void heading_warn_few(const struct profile *profile, uint32_t id,
		      uint64_t samples);

#endif
