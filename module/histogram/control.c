// SPDX-License-Identifier: GPL-2.0
/* Starting, stopping and changing the histogram. */
#include <linux/moduleparam.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "arch/pmu.h"
#include "core/text.h"
#include "histogram/bins.h"
#include "histogram/control.h"
#include "sampler/defaults.h"

#define DEFAULT_SHIFT 2

static char *profile = __stringify(DEFAULT_SHIFT);
module_param(profile, charp, 0444);
MODULE_PARM_DESC(profile,
		 "log2 of a bin's bytes (default 2), or off to load idle");

/* np_histogram_lock covers all of these. */
static struct np_settings settings;
static struct np_error last_error;
static struct np_sampler sampler = {
	.ops = &np_bins_ops,
	.hold.owner = "the histogram in /proc/nmiprof",
	.hold.impersonal = true,
	.cpus = &settings.cpus,
};

/* What the sampler looked like before a change that may be refused. */
static struct np_sampler unchanged;

static bool same_request(const struct np_request *a, const struct np_request *b)
{
	return a->source == b->source && a->period == b->period &&
	       (a->period || a->hz == b->hz) &&
	       !strcmp(a->event.name, b->event.name);
}

static struct np_request current_request(void)
{
	struct np_request request;
	struct np_error unused;

	/* It passed when it was set. */
	np_settings_request(&settings, &request, &unused);
	return request;
}

static void stop(void)
{
	np_sampler_close(&sampler);
	settings.run = false;
}

/* Puts the sampler back as it was, after a new request was refused. */
static void reopen(void)
{
	struct np_request request = current_request();
	struct np_error why;

	sampler = unchanged;
	if (settings.run && (np_sampler_open(&sampler, &request, &why) ||
			     np_sampler_start(&sampler, &why))) {
		np_error_append(&last_error, "and it could not go on: %s",
				why.text);
		stop();
	}
}

/*
 * Leaves the sampler open for @request, but stopped.  The old one must close
 * first, because it may hold the very counters that the new one needs.
 */
static int switch_sampler(const struct np_request *request,
			  const struct cpumask *cpus)
{
	int err;

	np_sampler_close(&sampler);
	unchanged = sampler;
	sampler.cpus = cpus;
	err = np_sampler_open(&sampler, request, &last_error);
	if (err)
		reopen();
	return err;
}

/* The perf source takes a counter on each CPU that it samples. */
static bool claims_other_cpus(const struct np_settings *wanted)
{
	return wanted->run && sampler.source == NP_SOURCE_PERF &&
	       !cpumask_equal(&wanted->cpus, &settings.cpus);
}

static int apply(const struct np_settings *new)
{
	struct np_request request, old = current_request();
	bool new_bins = new->shift != np_bins.shift || !np_bins.counts;
	struct np_bins bins = {};
	int err;

	err = np_settings_request(new, &request, &last_error);
	if (!err && new_bins)
		err = np_bins_prepare(&bins, new->shift, new->run, &last_error);
	/* Open it even to stay stopped, so that the right write is refused. */
	if (!err && (!same_request(&request, &old) || new->run > settings.run ||
		     claims_other_cpus(new)))
		err = switch_sampler(&request, &new->cpus);
	if (err) {
		vfree(bins.counts);
		return err;
	}

	np_sampler_stop(&sampler);
	if (new_bins)
		np_bins_replace(&bins);
	else if (new->reset || strcmp(request.event.name, old.event.name))
		np_bins_reset();
	settings = *new;
	settings.reset = false;
	sampler.cpus = &settings.cpus;

	err = settings.run ? np_sampler_start(&sampler, &last_error) : 0;
	if (err || !settings.run)
		stop();
	return err;
}

int np_control_change(int (*edit)(struct np_settings *settings, void *data,
				  struct np_error *why),
		      void *data)
{
	static struct np_settings new;
	int err;

	mutex_lock(&np_histogram_lock);
	new = settings;
	last_error.text[0] = '\0';
	err = edit(&new, data, &last_error) ?: apply(&new);
	np_bins_keep_drained(settings.run);
	mutex_unlock(&np_histogram_lock);
	return err;
}

int np_control_show(struct seq_file *m, void *unused)
{
	struct np_request request;

	mutex_lock(&np_histogram_lock);
	request = current_request();
	seq_printf(m, "source=%s event=%s ", np_source_name(request.source),
		   request.event.name);
	if (request.period)
		seq_printf(m, "period=%llu", request.period);
	else
		seq_printf(m, "hz=%u", request.hz);
	seq_printf(m, " shift=%u cpus=%*pbl\n", settings.shift,
		   cpumask_pr_args(&settings.cpus));
	mutex_unlock(&np_histogram_lock);
	return 0;
}

/* Before the first start, only what was asked for is known. */
static void show_request(struct seq_file *m, const struct np_request *request)
{
	seq_printf(m, "source %s\n", np_source_name(request->source));
	seq_printf(
		m, "reason %s\n",
		np_etext ?
			"loaded with profile=off, since a running pmu source keeps the counters from perf and KVM guests; write start to control" :
			NP_NO_KALLSYMS);
	seq_printf(m, "event %s\nperiod -\nhz %u\n", request->event.name,
		   request->hz);
}

static void show_sampler(struct seq_file *m)
{
	seq_printf(m, "source %s\nreason %s\n", np_source_name(sampler.source),
		   sampler.reason.text);
	seq_printf(m, "event %s\nperiod %llu\nhz %u\n", sampler.event.name,
		   sampler.event_period, sampler.hz);
}

static void show_totals(struct seq_file *m)
{
	struct np_totals totals;
	u64 lost;

	np_bins_totals(&totals);
	lost = totals.lost[NP_MISS_OVERRUN] + totals.lost[NP_MISS_THROTTLED];
	seq_printf(m, "samples %llu\n", totals.samples);
	seq_printf(m, "kernel %llu\nmodules %llu\nuser %llu\nlost %llu\n",
		   totals.kernel, totals.modules, totals.user, lost);
	seq_printf(m, "idle %llu\nlate %llu\n", totals.idle, totals.late);
	seq_printf(m, "lost_overrun %llu\nlost_throttled %llu\n",
		   totals.lost[NP_MISS_OVERRUN],
		   totals.lost[NP_MISS_THROTTLED]);
	seq_printf(m, "guest %llu\n", totals.guest);
}

static void show_lacks(struct seq_file *m)
{
	static const struct {
		bool present;
		const char *text;
	} options[] = {
		{ IS_ENABLED(CONFIG_SMP), "SMP, for source=nmi" },
		{ IS_ENABLED(CONFIG_PERF_EVENTS),
		  "perf events, for source=perf" },
		{ IS_ENABLED(CONFIG_KALLSYMS),
		  "kallsyms, for names without a System.map" },
		{ IS_ENABLED(CONFIG_KPROBES),
		  "kprobes, for /proc/PID/perfctr" },
		{ IS_ENABLED(CONFIG_TRACEPOINTS),
		  "tracepoints, for counting tasks" },
	};
	unsigned int i, nr = 0;

	seq_puts(m, "lacks ");
	for (i = 0; i < ARRAY_SIZE(options); i++)
		if (!options[i].present)
			seq_printf(m, "%s%s", nr++ ? "; " : "",
				   options[i].text);
	seq_puts(m, nr ? "\n" : "none\n");
}

int np_status_show(struct seq_file *m, void *unused)
{
	struct np_request request;

	mutex_lock(&np_histogram_lock);
	request = current_request();
	seq_printf(m, "state %s\n", settings.run ? "running" : "stopped");
	if (sampler.period)
		show_sampler(m);
	else
		show_request(m, &request);
	show_totals(m);
	seq_printf(m, "shift %u\npmu %s\n", np_bins.shift, np_pmu_info.name);
	show_lacks(m);
	seq_printf(m, "error %s\n",
		   last_error.text[0] ? last_error.text : "none");
	mutex_unlock(&np_histogram_lock);
	return 0;
}

static int __init edit_from_parameters(struct np_settings *new, void *unused,
				       struct np_error *why)
{
	new->shift = DEFAULT_SHIFT;
	if (!strcmp(profile, "off"))
		return 0;
	if (kstrtouint(profile, 10, &new->shift))
		return np_fail(why, -EINVAL,
			       "profile= takes a shift or off, not '%.64s'",
			       profile);
	/* Without the text's bounds, the other consumers still work. */
	new->run = np_etext != 0;
	return 0;
}

int __init np_control_init(struct np_error *why)
{
	int err;

	settings.request = np_default_request;
	settings.multiplier = 1;
	cpumask_copy(&settings.cpus, cpu_possible_mask);

	err = np_control_change(edit_from_parameters, NULL);
	if (err)
		*why = last_error;
	return err;
}

void np_control_exit(void)
{
	mutex_lock(&np_histogram_lock);
	stop();
	np_bins_keep_drained(false);
	mutex_unlock(&np_histogram_lock);
}
