// SPDX-License-Identifier: GPL-2.0
/* Taking the counters from the kernel, and sharing them among our consumers. */
#include <linux/cpu.h>
#include <linux/mutex.h>
#include <linux/reboot.h>
#include <linux/smp.h>

#include "arch/x86/registers.h"
#include "compat/x86.h"
#include "core/error.h"
#include "counting.h"

/*
 * Changing these takes the hotplug lock and then this mutex.  Hotplug and
 * suspend exclude the first, so they read them without the second.
 */
static DEFINE_MUTEX(allocator_lock);
static struct cpumask cpus_up;
static bool reserved;
static unsigned long usable;
static unsigned long claimed;
static const struct np_counting_client *client;

/* The client that occupies this CPU. */
static DEFINE_PER_CPU(const struct np_counting_client *, occupant);

static void lock_allocator(void)
{
	cpus_read_lock();
	mutex_lock(&allocator_lock);
}

static void unlock_allocator(void)
{
	mutex_unlock(&allocator_lock);
	cpus_read_unlock();
}

unsigned long np_pmu_free_counters(void)
{
	return READ_ONCE(usable) & ~READ_ONCE(claimed);
}

static void vacate(void)
{
	const struct np_counting_client *old = __this_cpu_read(occupant);

	if (old)
		old->vacate();
	__this_cpu_write(occupant, NULL);
}

static void occupy(void)
{
	if (client)
		client->occupy(np_pmu_free_counters());
	__this_cpu_write(occupant, client);
}

static void reseat(void *unused)
{
	vacate();
	occupy();
}

void np_pmu_set_counting_client(const struct np_counting_client *new)
{
	lock_allocator();
	client = new;
	on_each_cpu_mask(&cpus_up, reseat, NULL, true);
	unlock_allocator();
}

static void set_claimed(unsigned long counters)
{
	WRITE_ONCE(claimed, counters);
	if (client)
		on_each_cpu_mask(&cpus_up, reseat, NULL, true);
}

int np_pmu_claim(const struct np_pmu_code *code, struct np_error *why)
{
	unsigned long choice;
	int ret;

	lock_allocator();
	choice = code->counters & np_pmu_free_counters();
	if (choice) {
		/* The fixed and the high counters take the fewest events. */
		ret = __fls(choice);
		set_claimed(claimed | BIT(ret));
	} else {
		ret = np_fail(
			why, -EBUSY,
			"all %u counters that take this event are sampling",
			(unsigned int)hweight_long(code->counters & usable));
	}
	unlock_allocator();
	return ret;
}

void np_pmu_unclaim(unsigned int counter)
{
	lock_allocator();
	set_claimed(claimed & ~BIT(counter));
	unlock_allocator();
}

void np_pmu_cpu_up(void)
{
	cpumask_set_cpu(smp_processor_id(), &cpus_up);
	if (reserved) {
		np_counters_enable();
		occupy();
	}
}

void np_pmu_cpu_down(void)
{
	cpumask_clear_cpu(smp_processor_id(), &cpus_up);
	if (reserved) {
		vacate();
		np_counters_disable(usable);
	}
}

/* The boot CPU goes to sleep without passing through hotplug. */
static int boot_cpu_suspend(NP_SYSCORE_ARGS)
{
	vacate();
	np_counters_suspend();
	return 0;
}

static void boot_cpu_resume(NP_SYSCORE_ARGS)
{
	np_counters_resume(claimed);
	occupy();
}

NP_DEFINE_SYSCORE(boot_cpu_sleep, .suspend = boot_cpu_suspend,
		  .resume = boot_cpu_resume);

static void retire_here(void *unused)
{
	np_counters_retire();
}

/* Else firmware, or the next kernel after a kexec, would get our NMIs. */
static int before_reboot(struct notifier_block *block, unsigned long action,
			 void *command)
{
	on_each_cpu(retire_here, NULL, true);
	return NOTIFY_DONE;
}

static struct notifier_block reboot_notifier = {
	.notifier_call = before_reboot,
};

/* A bit for each counter that runs on some CPU, and that does not work on some. */
struct survey {
	atomic_long_t running;
	atomic_long_t unfit;
};

static void survey_here(void *data)
{
	unsigned long running = np_counters_found_running();
	struct survey *survey = data;

	atomic_long_or(running, &survey->running);
	/* Where the reservation is in doubt, it is perf that runs them. */
	if (running && np_x86_pmu.doubt)
		running = ~0UL;
	atomic_long_or(~np_counters_working(running), &survey->unfit);
}

static void enable_here(void *unused)
{
	np_counters_enable();
}

static void disable_here(void *unused)
{
	np_counters_disable(usable);
}

static int take_over_cpus(struct np_error *why)
{
	struct survey survey = {};
	int err;

	on_each_cpu_mask(&cpus_up, survey_here, &survey, true);
	WRITE_ONCE(usable,
		   ~atomic_long_read(&survey.unfit) & ~np_x86_pmu.unusable);
	if (!usable && !atomic_long_read(&survey.running))
		return np_fail(why, -ENODEV, "no counter works on every CPU");
	if (!usable)
		return np_fail(
			why, -EBUSY,
			"the counters are running, for perf or for the firmware");

	err = np_counters_register_nmi();
	if (err)
		return np_fail(why, err, "cannot register an NMI handler");
	on_each_cpu_mask(&cpus_up, enable_here, NULL, true);
	reserved = true;
	return 0;
}

int np_pmu_reserve(struct np_error *why)
{
	int err = np_pmu_require(why);

	if (err)
		return err;
	if (!np_registers_reserve())
		return np_fail(
			why, -EBUSY,
			"the NMI watchdog, perf or a KVM guest holds the counters (opctl's --pause-watchdog or sysctl kernel.nmi_watchdog=0 frees the watchdog's)");

	np_rdpmc_scrub();
	lock_allocator();
	err = take_over_cpus(why);
	unlock_allocator();
	if (err) {
		np_registers_release();
		return err;
	}
	register_syscore(&boot_cpu_sleep);
	register_reboot_notifier(&reboot_notifier);
	return 0;
}

void np_pmu_release(void)
{
	unregister_reboot_notifier(&reboot_notifier);
	unregister_syscore(&boot_cpu_sleep);
	lock_allocator();
	on_each_cpu_mask(&cpus_up, disable_here, NULL, true);
	reserved = false;
	unlock_allocator();

	np_counters_unregister_nmi();
	np_registers_release();
}
