// SPDX-License-Identifier: GPL-2.0
/*
 * Each thread has a clock that runs while it waits, and one moment in each period
 * of that clock is sampled.  A switch only reads the time.  A stack is taken when
 * such a moment has passed, so the cost follows the rate and not the switches,
 * and a wait counts by its length however short it is.
 *
 * A thread's stack does not change while it waits.  It is taken when the thread
 * is switched in, or by the sweep if the wait goes on.
 */
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "arch/unwind.h"
#include "core/random.h"
#include "record/take.h"
#include "record/wait_clock.h"
#include "record/waits.h"

/* A shorter wait is reported at its end, with no span. */
#define SPANNED_WAIT_NS (100 * NSEC_PER_MSEC)

/* At random, so that no rhythm of the thread's can fall in with the period. */
static u64 choose_moment(struct np_waits *waits, u64 cell)
{
	u32 *random = &this_cpu_ptr(waits->cpu)->random;

	return cell + np_random_below(random, waits->period);
}

/* Moves past the moments up to @now, and returns how many they were. */
static u32 pass_moments(struct np_waits *waits, struct np_thread *thread,
			u64 now)
{
	u32 periods = 0;

	while (is_due(thread, now)) {
		u32 passed =
			clamp_t(u64,
				div_u64(now - thread->ran_ns - thread->cell,
					waits->period),
				1, INT_MAX);

		periods += passed;
		thread->cell += (u64)passed * waits->period;
		WRITE_ONCE(thread->due, choose_moment(waits, thread->cell));
	}
	return periods;
}

static bool is_idle(const struct np_waits *waits,
		    const struct np_thread *thread, u64 length)
{
	return !waits->with_idle && thread->state == NP_STATE_BLOCKED &&
	       thread->is_light_sleep &&
	       (thread->task->flags & PF_KTHREAD ||
		length >= NP_IDLE_SLEEP_MS * NSEC_PER_MSEC);
}

void np_count_wait(struct np_waits *waits, struct np_thread *thread,
		   enum np_thread_state state, u64 now)
{
	struct np_owed *owed = owed_in(thread->owed, state);
	u32 periods = pass_moments(waits, thread, now);

	if (!periods || is_idle(waits, thread, time_from(thread->since, now)))
		return;
	if (!owed->periods)
		owed->from = max(thread->since, thread->counted_to);
	owed->to = now;
	WRITE_ONCE(owed->periods, owed->periods + periods);
	thread->counted_to = now;
}

struct np_wall_sample np_owed_sample(const struct np_owed *owed,
				     enum np_thread_state state)
{
	struct np_wall_sample sample = {
		.wall = { time_from(owed->from, owed->to), owed->periods,
			  state },
	};

	if (sample.wall.span_ns < SPANNED_WAIT_NS)
		sample.wall.span_ns = 0;
	sample.ago_ns =
		time_from(owed->to - sample.wall.span_ns, local_clock());
	return sample;
}

/* Hard interrupt context, as the switch ends. */
static void take_owed_stack(struct irq_work *work)
{
	struct waits_cpu *cpu = container_of(work, struct waits_cpu, work);
	const struct np_sampled_event *event = cpu->waits->event;
	struct np_cpu_stats *stats =
		&this_cpu_ptr(event->capture->buffers.cpu)->stats;

	for (int state = NP_STATE_BLOCKED; state >= NP_STATE_RUNNABLE;
	     state--) {
		struct np_owed *owed = owed_in(cpu->samples, state);
		struct np_wall_sample sample;

		if (!owed->periods)
			continue;
		sample = np_owed_sample(owed, state);
		sample.kernel = cpu->kernel;
		sample.nr_kernel = cpu->nr_kernel;
		if (cpu->debtor == current)
			np_capture_wall(event, &sample);
		else
			stats->overrun += owed->periods;
		owed->periods = 0;
	}
	cpu->debtor = NULL;
}

/* The task's memory is not in reach until it is current. */
static noinline void end_wait(struct np_waits *waits, struct waits_cpu *cpu,
			      struct np_thread *thread, u64 now)
{
	const struct np_sampled_event *event = waits->event;
	bool taken;

	raw_spin_lock(&thread->lock);
	np_count_wait(waits, thread, thread->state, now);
	/* If the last one's interrupt is still to come, this one goes on owing. */
	taken = is_owed(thread) && !cpu->debtor;
	if (taken) {
		memcpy(cpu->samples, thread->owed, sizeof(cpu->samples));
		memset(thread->owed, 0, sizeof(thread->owed));
	}
	raw_spin_unlock(&thread->lock);
	if (!taken)
		return;

	cpu->debtor = thread->task;
	cpu->nr_kernel = event->kernel ?
				 np_unwind_task(thread->task, cpu->kernel,
						event->capture->depth) :
				 0;
	irq_work_queue(&cpu->work);
}

/* In any way that does not count as load, so stopped and parked tasks too. */
static __always_inline bool sleeps_lightly(const struct task_struct *task)
{
	return (READ_ONCE(task->__state) & TASK_IDLE) != TASK_UNINTERRUPTIBLE;
}

/* NULL if it is dead, or there is no room, which counts as a loss. */
static noinline struct np_thread *track(struct np_waits *waits,
					struct task_struct *task,
					enum np_thread_state state, u64 now)
{
	const struct np_thread model = {
		.task = task,
		.state = state,
		.is_light_sleep = sleeps_lightly(task),
		.since = now,
		.cell = now,
		.due = choose_moment(waits, now),
	};
	struct np_thread *thread = np_thread_add(waits->threads, &model);
	struct np_cpu_buffer __percpu *buffer =
		waits->event->capture->buffers.cpu;

	if (!IS_ERR(thread))
		return thread;
	this_cpu_inc(buffer->stats.received);
	this_cpu_inc(buffer->stats.no_memory);
	return NULL;
}

static bool is_target(const struct np_waits *waits, struct task_struct *task)
{
	return !is_idle_task(task) &&
	       np_is_target(&waits->event->capture->targets, task);
}

/* Returns the entry that @task has from now on.  @thread is the one that it had. */
static struct np_thread *keep_if(bool wanted, struct np_waits *waits,
				 struct task_struct *task,
				 struct np_thread *thread, u64 now)
{
	if (wanted)
		return thread ?: track(waits, task, NP_STATE_RUNNABLE, now);
	if (thread)
		np_thread_remove(waits->threads, task);
	return NULL;
}

static __always_inline void begin_run(struct np_thread *thread, u64 now)
{
	WRITE_ONCE(thread->runs, thread->runs + 1);
	WRITE_ONCE(thread->state, NP_STATE_RUNNING);
	smp_wmb(); /* Pairs with has_stayed(), before the thread's stack changes. */
	thread->since = now;
}

static __always_inline void end_run(struct np_thread *thread, bool preempt,
				    u64 now)
{
	bool is_runnable = preempt || task_is_running(current);

	thread->ran_ns += time_from(thread->since, now);
	thread->since = now;
	thread->is_light_sleep = sleeps_lightly(current);
	/* Pairs with waiting_state(). */
	smp_store_release(&thread->state,
			  is_runnable ? NP_STATE_RUNNABLE : NP_STATE_BLOCKED);
}

static __always_inline void switch_in(struct np_waits *waits,
				      struct waits_cpu *cpu,
				      struct np_thread *thread, u64 now)
{
	if (unlikely(is_due(thread, now) || is_owed(thread)) &&
	    thread->state != NP_STATE_RUNNING)
		end_wait(waits, cpu, thread, now);
	begin_run(thread, now);
}

static noinline void judge_and_switch(struct np_waits *waits, bool preempt,
				      struct task_struct *next,
				      struct np_thread *thread)
{
	struct waits_cpu *cpu = this_cpu_ptr(waits->cpu);
	bool wanted = (thread && !waits->targets_may_change) ||
		      is_target(waits, next);
	/* A switch between two other tasks need not pay for the time. */
	u64 now = wanted || cpu->running ? read_clock(waits) : 0;

	if (np_task_is_dead(current))
		np_thread_remove(waits->threads, current);
	else if (cpu->running)
		end_run(cpu->running, preempt, now);

	cpu->running = keep_if(wanted, waits, next, thread, now);
	if (cpu->running)
		switch_in(waits, cpu, cpu->running, now);
	waits->verdict(waits->listener, next, wanted);
}

/* From one lasting target to another, the last verdict stands. */
static void on_switch(void *data, bool preempt, struct task_struct *prev,
		      struct task_struct *next, unsigned int prev_state)
{
	struct np_waits *waits = data;
	struct waits_cpu *cpu = this_cpu_ptr(waits->cpu);
	struct np_thread *thread = np_thread_find(waits->threads, next);
	u64 now;

	if (!thread || !cpu->running || waits->targets_may_change ||
	    np_task_is_dead(prev))
		return judge_and_switch(waits, preempt, next, thread);
	now = read_clock(waits);
	end_run(cpu->running, preempt, now);
	cpu->running = thread;
	switch_in(waits, cpu, thread, now);
}

bool np_waits_refresh(struct np_waits *waits)
{
	struct waits_cpu *cpu = this_cpu_ptr(waits->cpu);
	struct np_thread *thread = np_thread_find(waits->threads, current);
	u64 now = read_clock(waits);
	bool wanted = is_target(waits, current);

	thread = keep_if(wanted, waits, current, thread, now);
	if (thread && thread != cpu->running)
		begin_run(thread, now);
	cpu->running = thread;
	return wanted;
}

static void on_exec(void *data)
{
	struct np_waits *waits = data;

	waits->verdict(waits->listener, current, np_waits_refresh(waits));
}

static noinline void end_sleep(struct np_waits *waits, struct np_thread *thread,
			       u64 now)
{
	raw_spin_lock(&thread->lock);
	np_count_wait(waits, thread, NP_STATE_BLOCKED, now);
	raw_spin_unlock(&thread->lock);
}

static void on_birth(void *data, struct task_struct *task)
{
	struct np_waits *waits = data;

	if (is_target(waits, task))
		track(waits, task, NP_STATE_RUNNABLE, read_clock(waits));
}

static void on_wakeup(void *data, struct task_struct *task)
{
	struct np_waits *waits = data;
	struct np_thread *thread = np_thread_find(waits->threads, task);
	u64 now;

	if (!thread || thread->state != NP_STATE_BLOCKED)
		return;
	now = read_clock(waits);
	if (unlikely(is_due(thread, now)))
		end_sleep(waits, thread, now);
	thread->since = now;
	/* Pairs with waiting_state(). */
	smp_store_release(&thread->state, NP_STATE_RUNNABLE);
}

struct np_watcher np_waits_watcher(struct np_waits *waits,
				   np_verdict_fn *verdict, void *listener)
{
	waits->verdict = verdict;
	waits->listener = listener;
	return (struct np_watcher){
		.data = waits,
		.switching = on_switch,
		.changed = on_exec,
		.woken = on_wakeup,
		.born = on_birth,
	};
}

/*
 * The timer says where a thread runs, and the switches for how long.  A sample
 * counts as one period, unless the two have drifted apart.
 */
static u32 weigh_run(const struct np_waits *waits, struct np_thread *thread)
{
	s64 unsampled = thread->ran_ns - thread->sampled_ns +
			time_from(thread->since, read_clock(waits));
	u32 periods = unsampled >= -(s64)waits->period;

	if (unsampled >= 3LL * waits->period)
		periods = div_u64(unsampled, waits->period) - 1;
	thread->sampled_ns += (u64)periods * waits->period;
	return periods;
}

void np_waits_running(struct np_waits *waits, struct pt_regs *regs)
{
	struct np_thread *thread = this_cpu_ptr(waits->cpu)->running;
	const struct np_wall_sample sample = {
		.wall.periods = thread ? weigh_run(waits, thread) : 1,
		.wall.state = NP_STATE_RUNNING,
		.regs = regs,
	};

	if (sample.wall.periods && !is_idle_task(current))
		np_capture_wall(waits->event, &sample);
}

void np_waits_finish_interrupts(struct np_waits *waits)
{
	unsigned int cpu;

	kick_all_cpus_sync();
	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu_ptr(waits->cpu, cpu)->work);
}

void np_waits_start(struct np_waits *waits)
{
	struct task_struct *process, *task;
	u64 now = local_clock();

	rcu_read_lock();
	for_each_process_thread(process, task) {
		if (!np_other_is_target(&waits->event->capture->targets, task))
			continue;
		local_irq_disable();
		track(waits, task,
		      task_is_running(task) ? NP_STATE_RUNNABLE :
					      NP_STATE_BLOCKED,
		      now);
		local_irq_enable();
	}
	rcu_read_unlock();
}

void np_waits_stop(struct np_waits *waits)
{
	waits->stop_ns = local_clock();
	/* Pairs with read_clock(). */
	smp_store_release(&waits->stopped, true);
}

struct np_waits *np_waits_open(const struct np_sampled_event *event,
			       unsigned int max_threads, bool with_idle)
{
	struct np_waits *waits = kzalloc(sizeof(*waits), GFP_KERNEL_ACCOUNT);
	unsigned int number;

	if (!waits)
		return NULL;
	waits->cpu = alloc_percpu_gfp(struct waits_cpu, GFP_KERNEL_ACCOUNT);
	waits->threads = np_threads_new(max_threads);
	if (!waits->cpu || !waits->threads) {
		free_percpu(waits->cpu);
		kvfree(waits->threads);
		kfree(waits);
		return NULL;
	}
	waits->event = event;
	waits->period = event->sampler.period;
	waits->with_idle = with_idle;
	waits->targets_may_change =
		np_targets_may_change(&event->capture->targets);
	for_each_possible_cpu(number) {
		struct waits_cpu *cpu = per_cpu_ptr(waits->cpu, number);

		cpu->waits = waits;
		cpu->random = get_random_u32();
		cpu->work = IRQ_WORK_INIT_HARD(take_owed_stack);
	}
	return waits;
}

void np_waits_close(struct np_waits *waits)
{
	np_waits_finish_interrupts(waits);
	free_percpu(waits->cpu);
	kvfree(waits->threads);
	kfree(waits);
}
