/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What cookie_make.c and cookie_settle.c share.
 *
 * Files are told apart by their attributes, not by address, so a cookie needs no
 * pin to stay valid, and a file that is rewritten in place gets a new one.
 */
#ifndef _NMIPROF_COOKIE_TABLE_H
#define _NMIPROF_COOKIE_TABLE_H

#include <linux/fs.h>
#include <linux/hashtable.h>

#include "compat/oprofile.h"
#include "record/cookie.h"

/* Past this the oldest is forgotten, and gets a new cookie if it comes back. */
#define MAX_SETTLED 16384
/* With none left, samples in new files are lost until the drain has run. */
#define NR_SPARES 1024
#define SPARES_FOR_FRAMES 256

/* A file that is being sampled is looked up again in each step of time. */
#define PIN_LIFETIME (7 * HZ / 4)
#define PIN_RENEWAL (HZ / 8)

#define LOCKED_NAME "[locked]"

enum kind {
	KIND_FILE,
	KIND_SPECIAL,
	KIND_CGROUP,
};

/* @link tells hard links apart, and @ctime_ns a copy that kept its mtime. */
struct key_of_cookie {
	u64 number;
	u64 size;
	u64 mtime_ns;
	u64 ctime_ns;
	u32 dev;
	u32 generation;
	u32 link;
	u32 kind;
};

/**
 * struct cookie - a file, a special mapping or a cgroup
 * @hash: in the table, under the lock and RCU
 * @key: which
 * @info: its cookie from the start, and the rest once it is settled
 * @queue: under the lock: among the spares, the fresh or the pinned, or in none
 * @used: the jiffies when its pin was last renewed
 * @sampled: some frame refers to it
 * @file: while it is among the fresh, as is @cgroup
 * @cgroup: see @file
 * @special: the name of a special mapping
 * @pin: its dentry is NULL if there is none
 * @rcu: NMIs search the table
 */
struct cookie {
	struct hlist_node hash;
	struct key_of_cookie key;
	struct np_cookie_info info;
	struct list_head queue;
	unsigned long used;
	bool sampled;
	struct file *file;
	struct cgroup *cgroup;
	char special[16];
	struct path pin;
	struct rcu_head rcu;
};

/**
 * struct np_cookies - those of one session
 * @table: all that may be used again
 * @flags: NP_COOKIES_*
 * @settler: calls np_cookies_settle()
 * @cgroup_root: what the paths of cgroups count from
 * @memcg: the opener's, which pays for them though a worker makes them
 * @lock: for changing the table, and for the next five
 * @spares: unused ones
 * @fresh: those that hold a reference which is to be traded
 * @pinned: the one that was used longest ago is first
 * @nr_spares: in @spares
 * @made: the last serial
 * @settled: the last of those that are in @by_serial
 * @announced: the last that the reader knows
 * @by_serial: the last MAX_SETTLED, each at its serial modulo that
 * @path: scratch space
 */
struct np_cookies {
	DECLARE_HASHTABLE(table, 10);
	unsigned int flags;
	struct work_struct *settler;
	struct cgroup *cgroup_root;
	struct mem_cgroup *memcg;

	raw_spinlock_t lock;
	struct list_head spares;
	struct list_head fresh;
	struct list_head pinned;
	unsigned int nr_spares;
	unsigned long made;

	unsigned long settled;
	unsigned long announced;
	struct cookie *by_serial[MAX_SETTLED];
	char path[PATH_MAX];
};

static inline u64 to_ns(struct timespec64 time)
{
	return (u64)time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

/* NMI context. */
static inline struct key_of_cookie key_of_file(const struct dentry *dentry,
					       struct inode *inode)
{
	return (struct key_of_cookie){
		.number = inode->i_ino,
		/* Not i_size_read(), which on 32 bits could spin under an NMI. */
		.size = data_race(inode->i_size),
		.mtime_ns = to_ns(inode_get_mtime(inode)),
		.ctime_ns = to_ns(inode_get_ctime(inode)),
		.dev = inode->i_sb->s_dev,
		.generation = inode->i_generation,
		/* A rename meanwhile only costs another cookie. */
		.link = data_race(dentry->d_name.hash),
		.kind = KIND_FILE,
	};
}

static inline unsigned long serial_of(const struct cookie *cookie,
				      unsigned long otherwise)
{
	return cookie ? cookie->info.file.cookie : otherwise;
}

#endif
