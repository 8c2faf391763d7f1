// SPDX-License-Identifier: GPL-2.0
/*
 * Takes a sample.  Everything above np_capture_ops runs in NMI context, and
 * writes to this CPU's memory alone unless an address misses the cache.
 */
#include <linux/cpuhotplug.h>
#include <linux/mm.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>

#include "arch/unwind.h"
#include "record/capture.h"
#include "record/cookie.h"
#include "record/stats.h"
#include "task/target.h"

#define ENTRY_SIZE (2 * sizeof(long))
#define MIN_ENTRIES 512UL
#define MAX_ENTRIES (1UL << 22)

static DEFINE_PER_CPU(struct np_cpu_buffer *, cpu_buffers);
static unsigned long ring_size;
static int hotplug_state;
static void (*kick_drain)(void);

static noinline void meet_task(struct np_cpu_buffer *buffer)
{
	struct np_task_identity *last = &buffer->last;

	/* A dead task's ancestors are out of reach, so keep the verdict. */
	if (last->pid != current->pid ||
	    last->start_time != current->start_time || pid_alive(current))
		buffer->last_is_target = np_current_is_target();
	buffer->last_is_written = false;
	last->pid = current->pid;
	last->start_time = current->start_time;
	last->exec_id = current->self_exec_id;
	memcpy(last->comm, current->comm, sizeof(last->comm));
}

static bool is_last_task(const struct np_task_identity *last)
{
	u64 comm[ARRAY_SIZE(last->comm)];

	static_assert(sizeof(comm) == 2 * sizeof(u64));
	memcpy(comm, current->comm, sizeof(comm));
	return last->pid == current->pid &&
	       last->start_time == current->start_time &&
	       last->exec_id == current->self_exec_id &&
	       last->comm[0] == comm[0] && last->comm[1] == comm[1];
}

/* Where current entered the kernel, or NULL if that is not in current->mm. */
static struct pt_regs *entry_regs(void)
{
	struct pt_regs *regs;

	if (!current->mm || current->flags & PF_KTHREAD || current->in_execve)
		return NULL;
	regs = task_pt_regs(current);
	/* The workers of io_uring and vhost never were in user mode. */
	return user_mode(regs) && instruction_pointer(regs) ? regs : NULL;
}

/* Adds @regs' own frame and up to @callers more.  False on a cache miss. */
static __always_inline bool add_user_frames(struct np_cpu_buffer *buffer,
					    struct np_record *record,
					    struct pt_regs *regs,
					    unsigned int callers)
{
	const struct np_space *space =
		np_resolver_space(&buffer->resolver, current->mm);
	struct np_frame *frames = np_record_user(record);
	bool resolved =
		np_space_lookup(space, instruction_pointer(regs), frames);
	unsigned int i;

	if (callers)
		callers = np_unwind_user(regs, buffer->callers, callers);
	for (i = 0; i < callers; i++)
		resolved &= np_space_lookup(space, buffer->callers[i],
					    &frames[i + 1]);
	record->nr_user = callers + 1;
	return resolved;
}

static bool add_kernel_callers(struct np_cpu_buffer *buffer,
			       struct np_record *record, struct pt_regs *regs,
			       unsigned int depth)
{
	unsigned int callers =
		np_unwind_kernel(regs, &record->kernel[1], depth);

	record->nr_kernel += callers;
	regs = entry_regs();
	return !regs || callers == depth ||
	       add_user_frames(buffer, record, regs, depth - callers - 1);
}

/* False if the task's program has no cookie yet. */
static noinline bool add_task(struct np_cpu_buffer *buffer,
			      struct np_record *record)
{
	struct np_task *task = np_record_task(record);

	record->flags = NP_RECORD_TASK;
	np_describe_current(task);
	task->exe = NP_COOKIE_ANON;
	if (current->mm && !(current->flags & PF_KTHREAD))
		task->exe = np_cookie_of_exe(current->mm);

	/* In exec the program may not be mapped yet: ask again next time. */
	buffer->last_is_written = task->exe != NP_COOKIE_UNRESOLVED;
	return buffer->last_is_written || current->in_execve;
}

static void write_record(struct np_cpu_buffer *buffer,
			 const struct np_channel *channel, struct pt_regs *regs)
{
	struct np_record *record = np_ring_at(&buffer->ring, buffer->ring.head);
	unsigned int depth = channel->depth;
	bool resolved = true;
	void *end;

	*record = (struct np_record){ .counter = channel->counter };
	if (user_mode(regs)) {
		resolved = add_user_frames(buffer, record, regs, depth);
	} else {
		if (np_found_idle())
			this_cpu_inc(np_cpu_stats.idle);
		record->nr_kernel = 1;
		record->kernel[0] = instruction_pointer(regs);
		if (depth)
			resolved =
				add_kernel_callers(buffer, record, regs, depth);
	}
	if (depth && record->nr_kernel + record->nr_user > depth)
		this_cpu_inc(np_cpu_stats.backtrace_aborted);

	end = np_record_task(record);
	if (!buffer->last_is_written) {
		resolved &= add_task(buffer, record);
		end += sizeof(struct np_task);
	}
	record->size = end - (void *)record;
	if (unlikely(!resolved)) {
		record->size += sizeof(struct np_pending);
		record->flags |= NP_RECORD_PENDING;
		np_resolver_submit(&buffer->resolver, record, end);
	}
	np_ring_commit(&buffer->ring, record->size);
}

static void capture(struct np_cpu_buffer *buffer,
		    const struct np_channel *channel, struct pt_regs *regs,
		    bool late)
{
	unsigned long room;

	if (!is_last_task(&buffer->last))
		meet_task(buffer);
	if (!buffer->last_is_target)
		return;
	this_cpu_inc(np_cpu_stats.received);
	if (late)
		this_cpu_inc(np_cpu_stats.late);

	/* The interrupt of a user-mode event may skid into the kernel. */
	if (unlikely(!channel->sampler.event.kernel) && !user_mode(regs))
		regs = entry_regs();
	if (unlikely(!regs || (user_mode(regs) && !current->mm))) {
		this_cpu_inc(np_cpu_stats.no_mm);
		return;
	}
	if (unlikely(instruction_pointer(regs) == ULONG_MAX)) {
		this_cpu_inc(np_cpu_stats.invalid_eip);
		return;
	}

	room = np_ring_room(&buffer->ring);
	if (likely(room >= NP_RECORD_MAX_SIZE(channel->depth)))
		write_record(buffer, channel, regs);
	else
		this_cpu_inc(np_cpu_stats.lost_overflow);

	if (unlikely(room < buffer->ring.size / 2 + ENTRY_SIZE) &&
	    !READ_ONCE(buffer->kicked)) {
		WRITE_ONCE(buffer->kicked, true);
		irq_work_queue(&buffer->kick);
	}
}

static void take_sample(struct np_sampler *sampler, struct pt_regs *regs,
			bool late)
{
	struct np_cpu_buffer *buffer = __this_cpu_read(cpu_buffers);

	if (unlikely(READ_ONCE(buffer->writing))) {
		if (np_current_is_target()) {
			this_cpu_inc(np_cpu_stats.received);
			this_cpu_inc(np_cpu_stats.lost_overflow);
		}
		return;
	}
	WRITE_ONCE(buffer->writing, true);
	barrier(); /* An NMI from here on leaves the buffer alone. */
	capture(buffer, container_of(sampler, struct np_channel, sampler), regs,
		late);
	barrier();
	WRITE_ONCE(buffer->writing, false);
}

static void count_missed(struct np_sampler *sampler, enum np_miss cause,
			 unsigned int count)
{
	if (!np_current_is_target())
		return;
	if (cause == NP_MISS_THROTTLED)
		this_cpu_add(np_cpu_stats.throttled, count);
	else
		this_cpu_add(np_cpu_stats.overrun, count);
}

const struct np_sampler_ops np_capture_ops = {
	.sample = take_sample,
	.missed = count_missed,
};

static void run_kick(struct irq_work *work)
{
	kick_drain();
}

struct np_cpu_buffer *np_cpu_buffer(unsigned int cpu)
{
	/* Pairs with prepare_cpu(). */
	return smp_load_acquire(per_cpu_ptr(&cpu_buffers, cpu));
}

/* Runs before @cpu does.  The buffer stays if the CPU goes offline again. */
static int prepare_cpu(unsigned int cpu)
{
	const size_t slack = NP_RECORD_MAX_SIZE(NP_STREAM_MAX_DEPTH);
	const gfp_t gfp = GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN;
	struct np_cpu_buffer *buffer;

	if (np_cpu_buffer(cpu))
		return 0;
	buffer = kvzalloc_node(sizeof(*buffer), gfp, cpu_to_node(cpu));
	if (!buffer)
		return -ENOMEM;
	buffer->ring.size = ring_size;
	buffer->ring.data =
		kvmalloc_node(ring_size + slack, gfp, cpu_to_node(cpu));
	if (!buffer->ring.data) {
		kvfree(buffer);
		return -ENOMEM;
	}
	buffer->last.pid = -1;
	buffer->kick = IRQ_WORK_INIT_HARD(run_kick);
	np_resolver_init(&buffer->resolver, cpu);
	/* Pairs with np_cpu_buffer(). */
	smp_store_release(per_cpu_ptr(&cpu_buffers, cpu), buffer);
	return 0;
}

void np_capture_flush(void)
{
	/* Where irq_work_sync() sleeps, it has room for one waiter. */
	static DEFINE_MUTEX(flush_mutex);
	unsigned int cpu;

	mutex_lock(&flush_mutex);
	for_each_possible_cpu(cpu) {
		struct np_cpu_buffer *buffer = np_cpu_buffer(cpu);

		if (buffer) {
			irq_work_sync(&buffer->kick);
			np_resolver_flush(&buffer->resolver);
		}
	}
	mutex_unlock(&flush_mutex);
}

static void free_buffers(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct np_cpu_buffer *buffer = np_cpu_buffer(cpu);

		if (buffer)
			kvfree(buffer->ring.data);
		kvfree(buffer);
		per_cpu(cpu_buffers, cpu) = NULL;
	}
}

int np_capture_open(unsigned long entries, void (*kick)(void),
		    struct np_error *why)
{
	if (entries > MAX_ENTRIES)
		return np_fail(why, -EINVAL,
			       "cpu_buffer_size must be %lu at most, not %lu",
			       MAX_ENTRIES, entries);
	ring_size = roundup_pow_of_two(max(entries, MIN_ENTRIES)) * ENTRY_SIZE;
	if (ring_size / PAGE_SIZE > totalram_pages() / 4 / num_online_cpus())
		return np_fail(
			why, -ENOMEM,
			"a cpu_buffer_size of %lu would take over a quarter of memory",
			entries);

	kick_drain = kick;
	hotplug_state = cpuhp_setup_state(CPUHP_BP_PREPARE_DYN,
					  "nmiprof/oprofile:prepare",
					  prepare_cpu, NULL);
	if (hotplug_state < 0) {
		free_buffers();
		return np_fail(why, hotplug_state,
			       "no memory for a cpu_buffer_size of %lu",
			       entries);
	}
	return 0;
}

void np_capture_close(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
	free_buffers();
}
