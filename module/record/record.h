/* SPDX-License-Identifier: GPL-2.0 */
/* A sample as it lies in a ring. */
#ifndef _NMIPROF_RECORD_H
#define _NMIPROF_RECORD_H

#include <linux/sched.h>

#include "task/numbers.h"
#include "uapi/stream.h"

/* Beside the cookies of files, which count from 1. */
#define NP_COOKIE_ANON 0UL
#define NP_COOKIE_UNMAPPED (~0UL)
#define NP_COOKIE_NO_MEMORY (~1UL)
#define NP_COOKIE_UNRESOLVED (~2UL)
/* No frame has this one. */
#define NP_COOKIE_NONE (~3UL)

static inline bool np_cookie_is_valid(unsigned long cookie)
{
	return cookie < NP_COOKIE_NONE;
}

/* @value is an offset into the cookie's file, or else an address. */
struct np_frame {
	unsigned long value;
	unsigned long cookie;
};

/* @exe and @cgroup are cookies, and @flags are NP_THREAD_*. */
struct np_task {
	u64 flags;
	unsigned long exe;
	unsigned long cgroup;
	struct np_task_numbers numbers;
	char comm[TASK_COMM_LEN];
};

/* @size bytes from @header on are the payload of NP_CODE_STACK. */
struct np_user_stack {
	u64 size;
	struct np_stream_stack header;
	u64 regs[];
};

/**
 * struct np_record - a sample
 * @units: of NP_RECORD_UNIT bytes, up to the next record
 * @nr_kernel: kernel addresses
 * @nr_user: user frames, which follow them
 * @counter: the number that the stream gives to the event
 * @flags: NP_RECORD_*
 * @kernel: the addresses.  Here and in the user frames, the innermost is first
 */
struct np_record {
	u16 units;
	u16 nr_kernel;
	u16 nr_user;
	u8 counter;
	u8 flags;
	unsigned long kernel[];
};

#define NP_RECORD_UNIT sizeof(u64)

/* What follows the frames, in this order.  The first two hold from here on. */
#define NP_RECORD_TASK BIT(0) /* struct np_task */
#define NP_RECORD_TIME BIT(1) /* nanoseconds since the start, in a u64 */
#define NP_RECORD_WALL BIT(2) /* struct np_stream_wall */
#define NP_RECORD_STACK BIT(3) /* struct np_user_stack */
/* The resolver owns the record, and the drain must wait for it. */
#define NP_RECORD_PENDING BIT(4)
/* It is no sample, but a list of branches of the one before. */
#define NP_RECORD_BRANCHES BIT(5)

/* Holds all that may follow the frames, but for a stack's registers and bytes. */
#define NP_RECORD_EXTRAS_SIZE 160

#define NP_RECORD_MAX_SIZE(depth)                                             \
	(sizeof(struct np_record) + ((depth) + 2) * sizeof(struct np_frame) + \
	 NP_RECORD_EXTRAS_SIZE)

static inline struct np_frame *np_record_user(const struct np_record *record)
{
	const unsigned int in_unit = NP_RECORD_UNIT / sizeof(long);

	return (struct np_frame *)&record
		->kernel[DIV_ROUND_UP(record->nr_kernel, in_unit) * in_unit];
}

static inline struct np_task *np_record_task(const struct np_record *record)
{
	return (struct np_task *)&np_record_user(record)[record->nr_user];
}

static inline u64 *np_record_time(const struct np_record *record)
{
	return (u64 *)(np_record_task(record) +
		       !!(record->flags & NP_RECORD_TASK));
}

static inline struct np_stream_wall *
np_record_wall(const struct np_record *record)
{
	return (struct np_stream_wall *)(np_record_time(record) +
					 !!(record->flags & NP_RECORD_TIME));
}

static inline struct np_user_stack *
np_record_stack(const struct np_record *record)
{
	return (struct np_user_stack *)(np_record_wall(record) +
					!!(record->flags & NP_RECORD_WALL));
}

/* How many samples it stands for. */
static inline unsigned int np_record_weight(const struct np_record *record)
{
	return record->flags & NP_RECORD_WALL ?
		       np_record_wall(record)->periods :
		       !(record->flags & NP_RECORD_BRANCHES);
}

#endif
