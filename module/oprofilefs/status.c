// SPDX-License-Identifier: GPL-2.0
#include <linux/seq_file.h>

#include "oprofilefs/client.h"
#include "oprofilefs/status.h"

static void show_events(struct seq_file *m, const struct np_session *session)
{
	const struct np_sampler *first = &session->events[0].sampler;
	unsigned int i;

	seq_printf(m, "source %s\nreason %s\nevent",
		   np_source_name(first->source), first->reason.text);
	for (i = 0; i < session->nr_events; i++)
		seq_printf(m, " %s", session->events[i].sampler.event.name);
	seq_puts(m, "\nperiod");
	for (i = 0; i < session->nr_events; i++)
		seq_printf(m, " %llu", session->events[i].sampler.event_period);
	seq_puts(m, "\nhz");
	for (i = 0; i < session->nr_events; i++)
		seq_printf(m, " %u", session->events[i].sampler.hz);
	seq_putc(m, '\n');
}

static void show_counts(struct seq_file *m, struct np_session *session)
{
	static const char *const causes[NP_NR_COUNTS] = {
		[NP_COUNT_LOST_CPU_BUFFER] = "cpu_buffer",
		[NP_COUNT_LOST_EVENT_BUFFER] = "event_buffer",
		[NP_COUNT_LOST_NO_MM] = "no_mm",
		[NP_COUNT_LOST_NO_MAPPING] = "no_mapping",
		[NP_COUNT_LOST_NO_MEMORY] = "no_memory",
		[NP_COUNT_LOST_INVALID_PC] = "invalid_pc",
		[NP_COUNT_LOST_THROTTLED] = "throttled",
		[NP_COUNT_LOST_OVERRUN] = "overrun",
		[NP_COUNT_LOST_NESTED] = "nested",
	};
	struct np_session_totals totals;
	const u64 *counts = totals.counts;
	unsigned int i;

	np_session_totals(session, &totals);
	seq_printf(m, "samples %llu\nkernel %llu\nmodules %llu\nuser %llu\n",
		   counts[NP_COUNT_TAKEN], totals.drain.kernel,
		   totals.drain.modules, totals.drain.user);
	seq_printf(m, "lost %llu\nidle %llu\nlate %llu\nstored %llu\n",
		   totals.lost, totals.idle, counts[NP_COUNT_LATE],
		   counts[NP_COUNT_STORED]);
	for (i = NP_COUNT_FIRST_LOST; i < NP_NR_COUNTS; i++)
		seq_printf(m, "lost_%s %llu\n", causes[i], counts[i]);
}

static void show_owner(struct seq_file *m, const struct np_session *session)
{
	if (!np_session_is_open(session)) {
		seq_puts(m, "owner none\n");
		return;
	}
	seq_printf(m, "owner %d %s ", pid_vnr(session->pid),
		   session->file_name);
	seq_escape_str(m, session->comm, ESCAPE_OCTAL | ESCAPE_NAP, NULL);
	seq_putc(m, '\n');
}

void np_show_status(struct seq_file *m)
{
	struct np_session *session = np_registry_featured();
	const char *error = np_files.error.text;

	if (session)
		mutex_lock(&session->lock);
	seq_printf(m, "state %s\n",
		   np_session_is_running(session) ? "running" : "stopped");
	if (session && session->nr_events)
		show_events(m, session);
	else
		seq_printf(m, "source %s\nreason -\nevent -\nperiod -\nhz %u\n",
			   np_source_name(np_files.settings.source),
			   np_files.settings.hz);
	show_counts(m, session);
	show_owner(m, session);
	seq_printf(m, "error %s\n", *error ? error : "none");
	if (session)
		mutex_unlock(&session->lock);
	np_session_put(session);
}
