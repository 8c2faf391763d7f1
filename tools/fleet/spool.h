/* SPDX-License-Identifier: GPL-2.0 */
/* Profiles on disk, oldest first, and a count of what became of each sample. */
#ifndef NMIPROF_FLEET_SPOOL_H
#define NMIPROF_FLEET_SPOOL_H

#include <stddef.h>

#include "fleet/parcel.h"
#include "fleet/privilege.h"

enum fate {
	FATE_SENT,
	FATE_LOST, /* in recording */
	FATE_SPOOL_FULL,
	FATE_DISK_ERROR,
	FATE_TOO_OLD,
	FATE_REFUSED,
	FATE_IN_DOUBT, /* sent with no answer; each has one of the above too */
	NR_FATES
};

struct spool_entry {
	uint64_t serial, samples, bytes;
};

struct spool {
	uint64_t limit; /* in bytes; set it before spool_load() */
	uint64_t counts[NR_FATES];

	/* private: */
	int directory, counts_fd;
	struct spool_entry *entries;
	size_t first, end;
	uint64_t bytes, next_serial;
	struct spool_entry taken; /* its serial is 0 if there is none */
	bool drop_told[NR_FATES];
};

/* Makes the directory, gives it to @account and locks it.  Dies on an error. */
void spool_open(struct spool *spool, const char *path,
		const struct account *account);

/* For the process that opened it, once it has forked the one to use it. */
void spool_leave(struct spool *spool);

/* As that account: finds what an earlier run has left. */
void spool_load(struct spool *spool);

/* Drops the oldest to make room, but for one that is taken. */
void spool_add(struct spool *spool, const struct parcel *parcel);

/* Reads the oldest, which stays on disk until it is settled. */
bool spool_take(struct spool *spool, struct parcel *parcel);
void spool_settle(struct spool *spool, enum fate fate);

void spool_count(struct spool *spool, enum fate fate, uint64_t samples);

/* Prints the counts, and what is left. */
void spool_report(const struct spool *spool);

#endif
