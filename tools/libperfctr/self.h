/* SPDX-License-Identifier: GPL-2.0 */
/* A thread's reading of its own counters, with no system call. */
#ifndef NMIPROF_LIBPERFCTR_SELF_H
#define NMIPROF_LIBPERFCTR_SELF_H

#include "libperfctr/files.h"

#if defined(__x86_64__) || defined(__i386__)
#define read_pmc(counter) __builtin_ia32_rdpmc((int)(counter))
#define read_tsc() __builtin_ia32_rdtsc()
#else
/* Elsewhere the page never says that anything is readable. */
#define read_pmc(counter) ((void)(counter), 0)
#define read_tsc() 0
#endif

/* In place of an event's index. */
#define SELF_TSC 31U

/* A set's descriptor and page, and the one thread for which the page is true. */
struct self {
	int fd;
	pid_t owner;
	const volatile struct nmiprof_page *page;
};

/* Set once a thread has mapped a page, and cleared in the child of a fork. */
extern __thread pid_t nmiprof_thread __attribute__((tls_model("initial-exec")));

/* Takes @fd over, also on failure. */
int nmiprof_self_map(struct self *self, int fd);
void nmiprof_self_close(struct self *self);

/* False if the count must be read from the descriptor. */
static inline bool self_read(const struct self *self, unsigned int index,
			     uint64_t *value)
{
	const volatile struct nmiprof_page *page = self->page;
	const volatile struct nmiprof_page_count *count;
	uint32_t sequence;

	if (self->owner != nmiprof_thread)
		return false;
	do {
		sequence = page->sequence;
		if (!(page->readable >> index & 1))
			return false;
		if (index == SELF_TSC) {
			*value = page->tsc_offset + read_tsc();
			continue;
		}
		count = &page->counts[index];
		*value = count->sum +
			 ((read_pmc(count->rdpmc) - count->start) & page->mask);
	} while (page->sequence != sequence);
	return true;
}

#endif
