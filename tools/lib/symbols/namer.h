/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names the user locations of a profile that is being taken, and waits for no
 * file: workers read those.  Before each flush of the profile:
 *
 *	namer_ask(namer, false);
 *	while (namer_is_busy(namer, ...) && workers_wait(workers, soon))
 *		;
 *	namer_settle(namer, false);
 */
#ifndef NMIPROF_LIB_SYMBOLS_NAMER_H
#define NMIPROF_LIB_SYMBOLS_NAMER_H

#include "lib/symbols/live_files.h"

struct namer;

/* Make it before the first job is submitted, and free it after the workers. */
struct namer *namer_new(struct live_files *files);
void namer_free(struct namer *namer);

/* Who a process is, in case it has gone by the time its JIT map is read. */
void namer_note_process(struct namer *namer, uint32_t mapping, uint32_t own_pid,
			uid_t owner);

/* For use between flushes: gets at new files and processes while they last. */
void namer_ask_early(struct namer *namer);

/* Asks about all the samples.  At the @end, also once more about unnamed code. */
void namer_ask(struct namer *namer, bool end);

/* Is an answer due that was asked for at or after @since_ms? */
bool namer_is_busy(const struct namer *namer, int64_t since_ms);

/*
 * Takes the samples whose names are on their way out of the profile, and puts
 * back those whose names have come or are overdue.  At the @end it holds none.
 */
void namer_settle(struct namer *namer, bool end);

#endif
