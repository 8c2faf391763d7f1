/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/* The binary side of /proc/<pid>/perfctr; see Documentation/perfctr.rst. */
#ifndef _UAPI_NMIPROF_PERFCTR_H
#define _UAPI_NMIPROF_PERFCTR_H

#include <linux/types.h>

/* Events in one set. */
#define NMIPROF_MAX_EVENTS 24

/* The bit in "keep=" that stands for the TSC. */
#define NMIPROF_KEEP_TSC 31

/* si_code of an overflow signal.  si_pid has a bit for each event that is due. */
#define NMIPROF_SI_OVERFLOW 'P'

#define NMIPROF_PAGE_VERSION 1

/* Bits of nmiprof_page.readable.  Without its bit, read a count from "state". */
#define NMIPROF_PAGE_EVENT(index) (1U << (index))
#define NMIPROF_PAGE_TSC (1U << 31)

/**
 * struct nmiprof_page_count - one event of the set
 * @sum: the count when the hardware counter read @start
 * @start: see @sum
 * @rdpmc: the operand with which RDPMC reads that counter
 * @reserved: zero
 *
 * The count is now sum + ((RDPMC(rdpmc) - start) & nmiprof_page.mask).
 */
struct nmiprof_page_count {
	__u64 sum;
	__u64 start;
	__u32 rdpmc;
	__u32 reserved;
};

/**
 * struct nmiprof_page - what mapping "page" shows
 * @version: NMIPROF_PAGE_VERSION.  Later versions only add fields at the end
 * @sequence: read it before and after the rest, and retry if it has changed
 * @readable: which counts can be worked out from this page just now
 * @nr_events: in the set, while @readable is not 0
 * @mask: the bits that a hardware counter holds
 * @tsc_offset: add RDTSC to this for the count of "tsc"
 * @counts: in the order of the set's events
 *
 * The page is true only for the counted thread itself.  The kernel rewrites it
 * on that thread's CPU, so the reader needs compiler barriers and no others.
 */
struct nmiprof_page {
	__u32 version;
	__u32 sequence;
	__u32 readable;
	__u32 nr_events;
	__u64 mask;
	__u64 tsc_offset;
	struct nmiprof_page_count counts[NMIPROF_MAX_EVENTS];
};

#endif
