/* SPDX-License-Identifier: GPL-2.0 */
/* A sample as it lies in a CPU's ring. */
#ifndef _NMIPROF_RECORD_H
#define _NMIPROF_RECORD_H

#include <linux/llist.h>
#include <linux/sched.h>

#include "uapi/stream.h"

/* Beside the cookies of files, which count from 1. */
#define NP_COOKIE_ANON 0UL
#define NP_COOKIE_UNMAPPED (~0UL)
#define NP_COOKIE_NO_MEMORY (~1UL)
#define NP_COOKIE_UNRESOLVED (~2UL)

static inline bool np_cookie_is_valid(unsigned long cookie)
{
	return cookie < NP_COOKIE_UNRESOLVED;
}

/* @value is an offset into the cookie's file, or else an address. */
struct np_frame {
	unsigned long value;
	unsigned long cookie;
};

struct np_task {
	unsigned long exe;
	pid_t tid;
	pid_t tgid;
	char comm[TASK_COMM_LEN];
};

/* Ends a record that still has cookies to resolve. */
struct np_pending {
	struct llist_node node;
	struct np_record *record;
	struct mm_struct *mm;
};

/**
 * struct np_record - a sample
 * @size: bytes up to the next record
 * @nr_kernel: kernel addresses
 * @nr_user: user frames, which follow them
 * @counter: the number that the stream gives to the event
 * @flags: NP_RECORD_*
 * @kernel: the addresses.  Here and in the user frames, the innermost is first
 */
struct np_record {
	u16 size;
	u16 nr_kernel;
	u16 nr_user;
	u8 counter;
	u8 flags;
	unsigned long kernel[];
};

/* A struct np_task follows the frames.  It holds for later records too. */
#define NP_RECORD_TASK BIT(0)
/* The resolver owns the record, and the drain must wait for it. */
#define NP_RECORD_PENDING BIT(1)

#define NP_RECORD_MAX_SIZE(depth)                                             \
	(sizeof(struct np_record) + ((depth) + 1) * sizeof(struct np_frame) + \
	 sizeof(struct np_task) + sizeof(struct np_pending))

static inline struct np_frame *np_record_user(const struct np_record *record)
{
	return (struct np_frame *)&record->kernel[record->nr_kernel];
}

static inline struct np_task *np_record_task(const struct np_record *record)
{
	return (struct np_task *)&np_record_user(record)[record->nr_user];
}

#endif
