// SPDX-License-Identifier: GPL-2.0
/* The machine-wide choice between the pmu and perf sources. */
#include <linux/mutex.h>
#include <linux/seq_file.h>
#include <linux/workqueue.h>

#include "arch/pmu.h"
#include "core/access.h"
#include "pmu/hardware.h"
#include "pmu/perf_event.h"

#define HOLDERS_SIZE 150
#define ROOM_FOR_UNNAMED sizeof(",  and 99999 other recorders")

/* The hardware mutex.  It covers everything below. */
static DEFINE_MUTEX(hardware_lock);
static LIST_HEAD(holders);
static enum np_source_id held;
static int (*run_trial)(enum np_source_id source, struct np_error *why);
/* Whether the last trial of any counters found them dead. */
static bool counters_dead;
static bool pmu_barred;
static struct work_struct *waits_for_pmu;

enum np_source_id np_hardware_source(void)
{
	return READ_ONCE(held);
}

void __init np_hardware_init(int (*trial)(enum np_source_id source,
					  struct np_error *why))
{
	run_trial = trial;
}

/* A consumer has a hold for each event or set, and is named for the first. */
static bool is_new_name(const struct np_hold *hold, const struct np_hold *asker)
{
	const struct np_hold *earlier;

	list_for_each_entry(earlier, &holders, node) {
		if (earlier == hold)
			break;
		if (earlier != asker && !strcmp(earlier->owner, hold->owner))
			return false;
	}
	return hold != asker;
}

/* Returns false if nobody but @asker has a hold. */
static bool list_holders(char *list, size_t size, const struct np_hold *asker)
{
	unsigned int used = 0, unnamed = 0;
	const struct np_hold *hold;

	list_for_each_entry(hold, &holders, node) {
		if (!is_new_name(hold, asker))
			continue;
		if ((asker->discreet && !hold->impersonal) ||
		    used + strlen(hold->owner) + ROOM_FOR_UNNAMED > size)
			unnamed++;
		else
			used += scnprintf(list + used, size - used, "%s%s",
					  used ? ", " : "", hold->owner);
	}
	if (unnamed)
		scnprintf(list + used, size - used, "%s%u other recorder%s",
			  used ? " and " : "", unnamed, unnamed > 1 ? "s" : "");
	return used || unnamed;
}

void np_hardware_name_holders(const struct np_hold *asker, struct np_error *why)
{
	char list[HOLDERS_SIZE];

	mutex_lock(&hardware_lock);
	if (list_holders(list, sizeof(list), asker))
		np_error_append(why, "counters are held by %s", list);
	mutex_unlock(&hardware_lock);
}

static int check_event(enum np_source_id source, const struct np_event *event,
		       struct np_error *why)
{
	struct np_pmu_code code;
	int err;

	if (source == NP_SOURCE_PMU && (event->precise || event->numbered))
		return np_fail(why, -EOPNOTSUPP, "%s needs the kernel's driver",
			       event->name);

	err = event->numbered ? 0 : np_pmu_encode(&code, event, why);
	/* The kernel's driver would accept it, and count nothing. */
	if (err == -ENOENT)
		return -EOPNOTSUPP;
	return source == NP_SOURCE_PMU ? err : np_perf_check(event, why);
}

static int take_unheld(enum np_source_id source, struct np_error *why)
{
	int err;

	if (source == NP_SOURCE_PMU && pmu_barred)
		return np_fail(why, -EBUSY,
			       "the NMI watchdog is being turned on");
	err = source == NP_SOURCE_PMU ? np_pmu_reserve(why) : 0;
	if (err)
		return err;
	err = run_trial(source, why);
	counters_dead = err == -ENODEV;
	if (err && source == NP_SOURCE_PMU)
		np_pmu_release();
	return err;
}

static int take(const struct np_hold *hold, enum np_source_id source,
		bool chosen_for_user, const struct np_event *events,
		unsigned int nr, struct np_error *why)
{
	char list[HOLDERS_SIZE];
	unsigned int i;
	int err;

	if (held && held != source && list_holders(list, sizeof(list), hold))
		return np_fail(why, -EBUSY,
			       "%s holds the counters with source=%s", list,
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

/* The kernel would check this, but np_perf_create() shows it other credentials. */
static int check_reach(const struct np_event *events, unsigned int nr,
		       struct np_error *why)
{
	for (unsigned int i = 0; i < nr; i++)
		if (events[i].type == PERF_TYPE_RAW &&
		    np_pmu_raw_sees_others(events[i].config))
			return np_fail(
				why, -EACCES,
				"%s can count what other threads do, which needs CAP_PERFMON",
				events[i].name);
	return 0;
}

int np_event_permit(const struct np_event *event, bool is_user,
		    struct np_error *why)
{
	int err;

	if (!event->numbered)
		return event->kernel ? np_check_lockdown(why) : 0;

	/* Whatever its mode, nothing here knows what it would give away. */
	if (is_user)
		return np_fail(why, -EACCES, "%s needs CAP_PERFMON",
			       event->name);
	err = np_check_lockdown(why);
	if (err)
		np_fail(why, err, "the kernel is locked down, which forbids %s",
			event->name);
	return err;
}

int np_hardware_get(struct np_hold *hold, enum np_source_id asked,
		    const struct np_event *events, unsigned int nr,
		    struct np_error *why)
{
	bool any = asked == NP_SOURCE_AUTO;
	enum np_source_id source;
	struct np_error refusal;
	int result = 0, err;

	err = hold->discreet ? check_reach(events, nr, why) : 0;
	if (err)
		return err;

	why->text[0] = '\0';
	mutex_lock(&hardware_lock);
	for (source = NP_SOURCE_PMU; source <= NP_SOURCE_PERF; source++) {
		if (!any && source != asked)
			continue;

		err = take(hold, source, any, events, nr, &refusal);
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
		if (waits_for_pmu)
			schedule_work(waits_for_pmu);
		waits_for_pmu = NULL;
	}
	mutex_unlock(&hardware_lock);
}

bool np_hardware_bar_pmu(struct work_struct *retry)
{
	bool is_free;

	mutex_lock(&hardware_lock);
	is_free = held != NP_SOURCE_PMU;
	pmu_barred = is_free;
	waits_for_pmu = is_free ? NULL : retry;
	mutex_unlock(&hardware_lock);
	return is_free;
}

void np_hardware_unbar_pmu(void)
{
	mutex_lock(&hardware_lock);
	pmu_barred = false;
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
