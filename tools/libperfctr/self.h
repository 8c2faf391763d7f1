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

/* A set's descriptor and page, and the one thread for which the page is true. */
struct self {
	int fd;
	pid_t owner;
	const struct nmiprof_page *page;
};

/* Set once a thread has mapped a page, and cleared in the child of a fork. */
extern __thread pid_t nmiprof_thread __attribute__((tls_model("initial-exec")));

/* Takes @fd over, also on failure. */
int nmiprof_self_map(struct self *self, int fd);
void nmiprof_self_close(struct self *self);

/* The kernel changes the page on this CPU, so only the compiler needs holding. */
#define compiler_barrier() __atomic_signal_fence(__ATOMIC_SEQ_CST)

/*
 * These two return false if the count must be read from the descriptor.  So they
 * do if the thread was switched out in their midst, which is too rare to retry.
 */
static inline bool self_read(const struct self *self, unsigned int index,
			     uint64_t *value)
{
	const struct nmiprof_page *page = self->page;
	const struct nmiprof_page_count *count = &page->counts[index];
	uint32_t sequence = page->sequence;

	compiler_barrier();
	if (self->owner != nmiprof_thread || !(page->readable >> index & 1))
		return false;
	*value = count->sum +
		 ((read_pmc(count->rdpmc) - count->start) & page->mask);
	compiler_barrier();
	return page->sequence == sequence;
}

static inline bool self_read_tsc(const struct self *self, uint64_t *value)
{
	const struct nmiprof_page *page = self->page;
	uint32_t sequence = page->sequence;

	compiler_barrier();
	if (self->owner != nmiprof_thread ||
	    !(page->readable & NMIPROF_PAGE_TSC))
		return false;
	*value = page->tsc_offset + read_tsc();
	compiler_barrier();
	return page->sequence == sequence;
}

#endif
