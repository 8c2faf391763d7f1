// SPDX-License-Identifier: GPL-2.0
/* From a sample to its bin, by way of a staging table on each CPU. */
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/ptrace.h>
#include <linux/vmalloc.h>
#include <linux/workqueue.h>

#include "core/text.h"
#include "histogram/bins.h"
#include "histogram/names.h"
#include "histogram/staging.h"

/* Short, so that a BPF program is named before another takes its place. */
#define DRAIN_INTERVAL (HZ / 10)

DEFINE_MUTEX(np_histogram_lock);
struct np_bins np_bins __read_mostly;

static DEFINE_PER_CPU(struct np_totals, cpu_totals);
/* Keyed by bin, and by address. */
static struct np_staging __percpu *text_hits __read_mostly;
static struct np_staging __percpu *outside_hits __read_mostly;
static bool keep_drained;

/* NMI context. */
static void count_kernel_sample(unsigned long pc)
{
	unsigned long bin;

	if (np_found_idle())
		__this_cpu_inc(cpu_totals.idle);

	if (pc < np_stext || pc >= np_etext) {
		__this_cpu_inc(cpu_totals.modules);
		if (!np_staging_add(this_cpu_ptr(outside_hits), pc))
			__this_cpu_inc(cpu_totals.unnamed);
		return;
	}

	__this_cpu_inc(cpu_totals.kernel);
	bin = min((pc - np_stext) >> np_bins.shift, np_bins.nr - 1);
	if (!np_staging_add(this_cpu_ptr(text_hits), bin))
		atomic_inc(&np_bins.counts[bin]);
}

/* NMI context. */
static void count_sample(struct np_sampler *sampler, struct pt_regs *regs,
			 bool late)
{
	__this_cpu_inc(cpu_totals.samples);
	if (unlikely(late))
		__this_cpu_inc(cpu_totals.late);

	/* The interrupt of a user-mode event may skid into the kernel. */
	if (user_mode(regs) || unlikely(!sampler->event.kernel)) {
		__this_cpu_inc(cpu_totals.user);
	} else if (unlikely(np_found_guest())) {
		__this_cpu_inc(cpu_totals.user);
		__this_cpu_inc(cpu_totals.guest);
	} else {
		count_kernel_sample(instruction_pointer(regs));
	}
}

/* NMI context. */
static void count_missed(struct np_sampler *sampler, enum np_miss cause,
			 unsigned int count)
{
	__this_cpu_add(cpu_totals.samples, count);
	__this_cpu_add(cpu_totals.lost[cause], count);
	if (cause == NP_MISS_OVERRUN)
		__this_cpu_add(cpu_totals.late, count);
}

const struct np_sampler_ops np_bins_ops = {
	.sample = count_sample,
	.missed = count_missed,
};

void np_bins_totals(struct np_totals *totals)
{
	unsigned int cpu, i;

	memset(totals, 0, sizeof(*totals));
	for_each_possible_cpu(cpu) {
		/* Exact once stopped, and until then only a little behind. */
		struct np_totals part = data_race(per_cpu(cpu_totals, cpu));

		totals->samples += part.samples;
		totals->kernel += part.kernel;
		totals->modules += part.modules;
		totals->user += part.user;
		for (i = 0; i < ARRAY_SIZE(part.lost); i++)
			totals->lost[i] += part.lost[i];
		totals->idle += part.idle;
		totals->guest += part.guest;
		totals->late += part.late;
		totals->unnamed += part.unnamed;
	}
}

static void add_to_bin(unsigned long bin, unsigned int count)
{
	atomic_add(count, &np_bins.counts[bin]);
}

void np_bins_drain(void)
{
	unsigned int cpu;

	lockdep_assert_held(&np_histogram_lock);
	for_each_possible_cpu(cpu) {
		np_staging_drain(per_cpu_ptr(text_hits, cpu), add_to_bin);
		np_staging_drain(per_cpu_ptr(outside_hits, cpu), np_names_add);
		cond_resched();
	}
	np_names_forget_transient();
}

static void drain_again(struct work_struct *work);
static DECLARE_DEFERRABLE_WORK(drain_work, drain_again);

static void drain_again(struct work_struct *work)
{
	mutex_lock(&np_histogram_lock);
	np_bins_keep_drained(keep_drained);
	mutex_unlock(&np_histogram_lock);
}

void np_bins_keep_drained(bool on)
{
	np_bins_drain();
	keep_drained = on;
	if (on)
		queue_delayed_work(system_power_efficient_wq, &drain_work,
				   DRAIN_INTERVAL);
}

/* A module's code, or its init code, is about to go: name its samples now. */
static int module_changes(struct notifier_block *block, unsigned long state,
			  void *module)
{
	mutex_lock(&np_histogram_lock);
	np_bins_drain();
	np_names_forget_addresses();
	mutex_unlock(&np_histogram_lock);
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = {
	.notifier_call = module_changes,
};

int np_bins_prepare(struct np_bins *bins, unsigned int shift, bool allocate,
		    struct np_error *why)
{
	unsigned long text_size = np_etext - np_stext;

	if (shift >= BITS_PER_TYPE(u32) || (text_size && !(text_size >> shift)))
		return np_fail(why, -EINVAL,
			       "shift %u leaves no bin for the kernel's text",
			       shift);
	*bins = (struct np_bins){ .nr = text_size >> shift, .shift = shift };
	if (!allocate)
		return 0;

	if (!text_size)
		return np_fail(why, -ENODEV, NP_NO_KALLSYMS);
	bins->counts = __vcalloc(bins->nr, sizeof(*bins->counts),
				 GFP_KERNEL | __GFP_NOWARN);
	if (!bins->counts)
		return np_fail(why, -ENOMEM,
			       "no memory for %lu bins; try a larger shift",
			       bins->nr);
	return 0;
}

void np_bins_reset(void)
{
	unsigned int cpu;

	np_bins_drain();
	np_names_clear();
	if (np_bins.counts)
		memset(np_bins.counts, 0, np_bins.nr * sizeof(*np_bins.counts));
	for_each_possible_cpu(cpu)
		per_cpu(cpu_totals, cpu) = (struct np_totals){};
}

void np_bins_replace(const struct np_bins *bins)
{
	np_bins_reset();
	vfree(np_bins.counts);
	np_bins = *bins;
}

int __init np_bins_init(void)
{
	int err = -ENOMEM;

	text_hits = alloc_percpu(struct np_staging);
	outside_hits = alloc_percpu(struct np_staging);
	if (text_hits && outside_hits)
		err = register_module_notifier(&module_notifier);
	if (err) {
		free_percpu(outside_hits);
		free_percpu(text_hits);
	}
	return err;
}

void np_bins_exit(void)
{
	unregister_module_notifier(&module_notifier);
	cancel_delayed_work_sync(&drain_work);
	np_names_clear();
	vfree(np_bins.counts);
	free_percpu(outside_hits);
	free_percpu(text_hits);
}
