// SPDX-License-Identifier: GPL-2.0
/* The machine-wide choice between the pmu and perf sources. */
#include <linux/mutex.h>
#include <linux/seq_file.h>

#include "sampler/source.h"

/* The hardware mutex.  It covers everything below. */
static DEFINE_MUTEX(hardware_lock);
static LIST_HEAD(holders);
static enum np_source_id held;
static struct np_trial held_trial;
/* Whether the last trial of any counters found them dead. */
static bool counters_dead;

enum np_source_id np_hardware_source(void)
{
	return READ_ONCE(held);
}

const struct np_trial *np_hardware_trial(void)
{
	return &held_trial;
}

static int check_event(enum np_source_id source, const struct np_event *event,
		       struct np_error *why)
{
	struct np_pmu_code code;
	int err = np_pmu_encode(&code, event, why);

	/* The kernel's driver would accept it, and count nothing. */
	if (err == -ENOENT)
		return -EOPNOTSUPP;
	return source == NP_SOURCE_PMU ? err : np_perf_check(event, why);
}

static int take_unheld(enum np_source_id source, struct np_error *why)
{
	int err = source == NP_SOURCE_PMU ? np_pmu_reserve(why) : 0;

	if (err)
		return err;
	err = np_trial_run(&held_trial, source, why);
	counters_dead = err == -ENODEV;
	if (err && source == NP_SOURCE_PMU)
		np_pmu_release();
	return err;
}

static int take(enum np_source_id source, bool chosen_for_user,
		const struct np_event *events, unsigned int nr,
		struct np_error *why)
{
	unsigned int i;
	int err;

	if (held && held != source)
		return np_fail(
			why, -EBUSY, "%s holds the counters with source=%s",
			list_first_entry(&holders, struct np_hold, node)->owner,
			np_source_name(held));
	if (!held && chosen_for_user && source == NP_SOURCE_PMU &&
	    np_pmu_doubt())
		return np_fail(why, -EOPNOTSUPP, "%s", np_pmu_doubt());

	for (i = 0; i < nr; i++) {
		err = check_event(source, &events[i], why);
		if (err)
			return err;
	}
	return held ? 0 : take_unheld(source, why);
}

int np_hardware_get(struct np_hold *hold, enum np_source_id asked,
		    const struct np_event *events, unsigned int nr,
		    struct np_error *why)
{
	bool any = asked == NP_SOURCE_AUTO;
	enum np_source_id source;
	struct np_error refusal;
	int result = 0, err;

	why->text[0] = '\0';
	mutex_lock(&hardware_lock);
	for (source = NP_SOURCE_PMU; source <= NP_SOURCE_PERF; source++) {
		if (!any && source != asked)
			continue;

		err = take(source, any, events, nr, &refusal);
		if (!err) {
			WRITE_ONCE(held, source);
			hold->source = source;
			list_add_tail(&hold->node, &holders);
			result = 0;
			break;
		}
		np_error_append(why, "not %s: %s", np_source_name(source),
				refusal.text);
		/* What the held source says matters more than that it is held. */
		if (!result || source == held || !held)
			result = err;
		if (err == -ENOMEM)
			break;
	}
	mutex_unlock(&hardware_lock);
	return result;
}

void np_hardware_put(struct np_hold *hold)
{
	mutex_lock(&hardware_lock);
	list_del(&hold->node);
	if (list_empty(&holders)) {
		if (held == NP_SOURCE_PMU)
			np_pmu_release();
		WRITE_ONCE(held, NP_SOURCE_AUTO);
	}
	mutex_unlock(&hardware_lock);
}

/* Anyone may ask, so the kernel's driver is asked only once an event. */
static bool perf_can_count(const struct np_event *event, unsigned int index)
{
	static u64 asked, accepted;
	struct np_error why;
	int err;

	if (!(asked & BIT_ULL(index))) {
		err = check_event(NP_SOURCE_PERF, event, &why);
		if (err != -EBUSY && err != -ENOMEM)
			asked |= BIT_ULL(index);
		if (!err)
			accepted |= BIT_ULL(index);
	}
	return accepted & BIT_ULL(index);
}

static bool can_count(const struct np_event *event, unsigned int index)
{
	struct np_error why;

	if (np_event_is_cycles(event))
		return true;
	if (counters_dead)
		return false;
	if (held != NP_SOURCE_PERF && !check_event(NP_SOURCE_PMU, event, &why))
		return true;
	return held != NP_SOURCE_PMU && perf_can_count(event, index);
}

void np_hardware_show_events(struct seq_file *m)
{
	struct np_event event;
	unsigned int i;

	mutex_lock(&hardware_lock);
	for (i = 0; np_event_nth(&event, i); i++)
		if (can_count(&event, i))
			seq_printf(m, "%s\n", event.name);
	mutex_unlock(&hardware_lock);
}
