// SPDX-License-Identifier: GPL-2.0
/* Samples the threads whose waits go on, and that no switch will bring in. */
#include "record/wait_clock.h"
#include "record/waits.h"

/* The sweep leaves younger waits alone, and takes so many stacks at a time. */
#define SWEPT_WAIT_NS (200 * NSEC_PER_MSEC)
#define STACKS_IN_A_SWEEP 128

static enum np_thread_state waiting_state(const struct np_thread *thread)
{
	/* Pairs with end_run() and on_wakeup(): its times are as new. */
	return smp_load_acquire(&thread->state);
}

static bool wants_sweeping(const struct np_waits *waits,
			   const struct np_thread *thread, u64 now)
{
	if (!READ_ONCE(thread->task) ||
	    waiting_state(thread) == NP_STATE_RUNNING)
		return false;
	if (!waits->stopped && time_from(max(thread->since, thread->counted_to),
					 now) < SWEPT_WAIT_NS)
		return false;
	/* Only that a sleep is light is looked at, so its task need not be held. */
	return is_owed(thread) ||
	       (is_due(thread, now) &&
		(waits->with_idle || thread->state != NP_STATE_BLOCKED ||
		 !thread->is_light_sleep));
}

/* Whether what was read of the thread is what it waits in.  Its lock is held. */
static bool has_stayed(const struct np_thread *thread, unsigned int runs)
{
	smp_rmb(); /* Pairs with begin_run(). */
	return thread->task && READ_ONCE(thread->runs) == runs &&
	       waiting_state(thread) != NP_STATE_RUNNING;
}

/* Takes what is owed for one state.  The thread's lock is held. */
static struct np_wall_sample collect_owed(struct np_waits *waits,
					  struct np_thread *thread)
{
	enum np_thread_state state = waiting_state(thread);
	struct np_wall_sample sample;

	if (state != NP_STATE_RUNNING)
		np_count_wait(waits, thread, state, read_clock(waits));
	state = owed_in(thread->owed, NP_STATE_BLOCKED)->periods ?
			NP_STATE_BLOCKED :
			NP_STATE_RUNNABLE;
	sample = np_owed_sample(owed_in(thread->owed, state), state);
	WRITE_ONCE(owed_in(thread->owed, state)->periods, 0);
	return sample;
}

/* Holding the lock keeps the task from its last switch, and so keeps its stack. */
static void sweep_thread(struct np_waits *waits, struct np_thread *thread)
{
	struct np_sleeper *sleeper = &waits->sleeper;
	struct np_wall_sample sample = {};
	unsigned int runs = READ_ONCE(thread->runs);
	bool begun, wanted;

	raw_spin_lock_irq(&thread->lock);
	begun = has_stayed(thread, runs);
	if (begun)
		np_sleeper_begin(sleeper, waits->event, thread->task);
	raw_spin_unlock_irq(&thread->lock);
	if (!begun)
		return;
	np_sleeper_copy(sleeper);
	wanted = np_other_is_target(&waits->event->capture->targets,
				    sleeper->task);

	raw_spin_lock_irq(&thread->lock);
	if (has_stayed(thread, runs))
		sample = collect_owed(waits, thread);
	raw_spin_unlock_irq(&thread->lock);
	if (wanted && sample.wall.periods)
		np_sleeper_commit(sleeper, &sample);
	else
		np_sleeper_discard(sleeper);
}

bool np_waits_sweep(struct np_waits *waits)
{
	struct np_threads *threads = waits->threads;
	/* Pairs with take_entry(). */
	unsigned int nr = smp_load_acquire(&threads->nr_used), taken = 0;
	u64 now = read_clock(waits);

	for (unsigned int i = 0; i < nr; i++) {
		struct np_thread *thread = &threads->array[waits->next_swept];

		if (wants_sweeping(waits, thread, now)) {
			if (taken++ == STACKS_IN_A_SWEEP ||
			    !np_sleepers_have_room(waits->event->capture))
				return false;
			sweep_thread(waits, thread);
			cond_resched();
		}
		if (++waits->next_swept == nr)
			waits->next_swept = 0;
	}
	if (taken || !waits->stopped)
		return false;
	np_waits_finish_interrupts(waits);
	return true;
}
