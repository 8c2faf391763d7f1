/* SPDX-License-Identifier: GPL-2.0 */
/* Differences between kernels, and their configurations, for module/perfctr/. */
#ifndef _NMIPROF_COMPAT_PERFCTR_H
#define _NMIPROF_COMPAT_PERFCTR_H

#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/uprobes.h>

#include "compat/perf.h"
#include "compat/task.h"
#include "features.h"

/* 6.3 made vm_flags read-only. */
static inline void np_vm_flags_mod(struct vm_area_struct *vma,
				   unsigned long set, unsigned long clear)
{
#ifdef HAVE_VM_FLAGS_MOD
	vm_flags_mod(vma, set, clear);
#else
	vma->vm_flags = (vma->vm_flags | set) & ~clear;
#endif
}

/* 6.7 put an inode's times behind accessors. */
static inline void np_inode_init_times(struct inode *inode)
{
#ifdef HAVE_SIMPLE_INODE_INIT_TS
	simple_inode_init_ts(inode);
#else
	inode->i_ctime = current_time(inode);
	inode->i_mtime = inode->i_ctime;
	inode->i_atime = inode->i_ctime;
#endif
}

/* 6.14 gave d_revalidate the parent and the name. */
#ifdef HAVE_D_REVALIDATE_PARENT
#define NP_REVALIDATE_PARAMETERS(entry, flags)                               \
	struct inode *parent, const struct qstr *name, struct dentry *entry, \
		unsigned int flags
#else
#define NP_REVALIDATE_PARAMETERS(entry, flags) \
	struct dentry *entry, unsigned int flags
#endif

/* 6.12 gave a uprobe a handle and its filter fewer arguments. */
struct np_uprobe {
	struct uprobe_consumer consumer;
	struct inode *inode;
	loff_t offset;
	struct uprobe *handle;
};

#ifdef HAVE_UPROBE_HANDLE
#define NP_UPROBE_FILTER_PARAMETERS(self, mm) \
	struct uprobe_consumer *self, struct mm_struct *mm

static inline int np_uprobe_register(struct np_uprobe *probe)
{
	probe->handle = uprobe_register(probe->inode, probe->offset, 0,
					&probe->consumer);
	return PTR_ERR_OR_ZERO(probe->handle);
}

static inline void np_uprobe_unregister(struct np_uprobe *probe)
{
	uprobe_unregister_nosync(probe->handle, &probe->consumer);
	uprobe_unregister_sync();
}
#else
#define NP_UPROBE_FILTER_PARAMETERS(self, mm)                         \
	struct uprobe_consumer *self, enum uprobe_filter_ctx context, \
		struct mm_struct *mm

static inline int np_uprobe_register(struct np_uprobe *probe)
{
	return uprobe_register(probe->inode, probe->offset, &probe->consumer);
}

static inline void np_uprobe_unregister(struct np_uprobe *probe)
{
	uprobe_unregister(probe->inode, probe->offset, &probe->consumer);
}
#endif

/* 6.13 gave its handlers a cookie. */
#ifdef HAVE_UPROBE_COOKIE
#define NP_UPROBE_LAST_PARAMETERS(regs) struct pt_regs *regs, u64 *cookie
#else
#define NP_UPROBE_LAST_PARAMETERS(regs) struct pt_regs *regs
#endif

/* The times are in nanoseconds, as of the event's last change of state. */
struct np_perf_reading {
	u64 count;
	u64 enabled;
	u64 running;
	bool active;
};

#ifdef CONFIG_PERF_EVENTS
static inline bool np_perf_has_counter(struct perf_event *event)
{
	return READ_ONCE(event->state) == PERF_EVENT_STATE_ACTIVE;
}

/* The driver of a package's PMU moves an event to a CPU of its own choice. */
static inline bool np_perf_is_counter_of(struct perf_event *event, int cpu)
{
	return event->cpu == cpu;
}

/*
 * For an event that is bound to this CPU, with interrupts off.
 * perf_event_read_local() is not exported.
 */
static inline struct np_perf_reading np_perf_read_here(struct perf_event *event)
{
	bool active = np_perf_has_counter(event);

	if (active)
		event->pmu->read(event);
	return (struct np_perf_reading){
		.count = local64_read(&event->count),
		.enabled = event->total_time_enabled,
		.running = event->total_time_running,
		.active = active,
	};
}
#else
static inline bool np_perf_has_counter(struct perf_event *event)
{
	return false;
}

static inline bool np_perf_is_counter_of(struct perf_event *event, int cpu)
{
	return false;
}

static inline struct np_perf_reading np_perf_read_here(struct perf_event *event)
{
	return (struct np_perf_reading){};
}
#endif

#endif
