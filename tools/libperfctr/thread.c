// SPDX-License-Identifier: GPL-2.0
/*
 * perfctr's state belongs to the thread: it outlasts close and exec, and any
 * descriptor can read the control back.  So it is the directory's own set, not a
 * private one, and the control is kept in the set's note as numbers in hex.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libperfctr/thread.h"

#define NOTE_SIZE ((5 + 4 * PERFCTR_MAX_COUNTERS) * sizeof("ffffffff."))

static void write_note(char note[NOTE_SIZE],
		       const struct vperfctr_control *control)
{
	const struct perfctr_cpu_control *cpu = &control->cpu_control;

	note += sprintf(note, "%x.%x.%x.%x.%x", cpu->tsc_on & 1, cpu->nractrs,
			cpu->nrictrs, control->si_signo, control->flags);
	for (unsigned int i = 0; i < nr_counters(cpu); i++)
		note += sprintf(note, ".%x.%x.%x.%x", cpu->pmc_map[i],
				cpu->evntsel[i], cpu->evntsel_high[i],
				cpu->ireset[i]);
}

static unsigned int next_number(const char **note)
{
	char *end;
	unsigned int number = strtoul(*note, &end, 16);

	*note = end + (*end == '.');
	return number;
}

static void read_note(const char *note, struct vperfctr_control *control)
{
	struct perfctr_cpu_control *cpu = &control->cpu_control;

	memset(control, 0, sizeof(*control));
	cpu->tsc_on = next_number(&note);
	cpu->nractrs = next_number(&note);
	cpu->nrictrs = next_number(&note);
	control->si_signo = (int)next_number(&note);
	control->flags = next_number(&note);
	for (unsigned int i = 0;
	     i < nr_counters(cpu) && i < PERFCTR_MAX_COUNTERS; i++) {
		cpu->pmc_map[i] = next_number(&note);
		cpu->evntsel[i] = next_number(&note);
		cpu->evntsel_high[i] = next_number(&note);
		cpu->ireset[i] = (int)next_number(&note);
	}
}

/* Also gives the last control that was set, whether or not it is in force. */
static int read_state(int fd, char text[NMIPROF_STATE_SIZE],
		      struct nmiprof_state *state,
		      struct vperfctr_control *control)
{
	if (nmiprof_read_state(fd, text, state))
		return -1;
	if (!state->note) {
		errno = ENODATA;
		return -1;
	}
	read_note(state->note, control);
	return 0;
}

int nmiprof_thread_open(pid_t pid, pid_t tid, bool create)
{
	int fd = nmiprof_open(pid, tid, "control", O_RDWR), error;

	if (fd < 0)
		return -1;
	if (create ? !nmiprof_write(fd, "exclusive stopped tsc note=0") :
		     nmiprof_thread_read(fd, NULL, NULL) >= 0)
		return fd;

	error = errno;
	close(fd);
	if (error == ENODATA)
		return nmiprof_fail(error, "the thread has no counters yet");
	errno = error;
	return -1;
}

int nmiprof_thread_read(int fd, struct perfctr_sum_ctrs *sum,
			struct vperfctr_control *control)
{
	char text[NMIPROF_STATE_SIZE];
	struct vperfctr_control last;
	struct nmiprof_state state;

	if (read_state(fd, text, &state, &last))
		return -1;

	if (sum) {
		memset(sum, 0, sizeof(*sum));
		sum->tsc = last.cpu_control.tsc_on ? state.tsc : 0;
		for (unsigned int i = 0; i < nr_counters(&last.cpu_control) &&
					 i < PERFCTR_MAX_COUNTERS;
		     i++)
			sum->pmc[i] = state.rows[i].count;
	}
	if (!strcmp(state.status, "stopped"))
		memset(&last, 0, sizeof(last));
	if (control)
		*control = last;

	if (!strcmp(state.status, "overflowed"))
		return (int)last.cpu_control.tsc_on;
	return !strcmp(state.status, "running");
}

/* Fails with ESRCH if the thread has exited or been unlinked. */
static int check_status(int fd, const char *wanted,
			struct vperfctr_control *last)
{
	char text[NMIPROF_STATE_SIZE];
	struct nmiprof_state state;

	if (read_state(fd, text, &state, last))
		return -1;
	if (!strcmp(state.status, "ended"))
		return nmiprof_fail(ESRCH, "the set has ended");
	if (wanted && strcmp(state.status, wanted) != 0)
		return nmiprof_fail(EPERM, "the set is %s", state.status);
	return 0;
}

int nmiprof_thread_stop(int fd)
{
	struct vperfctr_control last;

	return check_status(fd, NULL, &last) ? -1 : nmiprof_write(fd, "stop");
}

int nmiprof_thread_iresume(int fd)
{
	struct vperfctr_control last;

	if (check_status(fd, "overflowed", &last))
		return -1;
	return nmiprof_write(fd, "resume");
}

/* Callers often leave "preserve" uninitialised, so only sums that exist count. */
static unsigned int sums_to_keep(const struct vperfctr_control *control,
				 const struct perfctr_cpu_control *last)
{
	unsigned int keep = control->preserve;

	if (nr_counters(last) <= PERFCTR_MAX_COUNTERS)
		keep &= (1U << nr_counters(last)) - 1;
	if (!nr_counters(&control->cpu_control))
		keep = 0;
	return last->tsc_on ? keep | 1U << NMIPROF_KEEP_TSC : keep;
}

int _vperfctr_control(int fd, const struct vperfctr_control *control)
{
	const struct perfctr_cpu_control *cpu = &control->cpu_control;
	char events[EVENT_LIST_SIZE], note[NOTE_SIZE], signal[24] = "";
	char text[sizeof(events) + sizeof(note) + 128];
	struct vperfctr_control last;

	/* A control that is refused leaves counting off. */
	if (check_status(fd, NULL, &last) || nmiprof_write(fd, "stop") ||
	    nmiprof_event_list(cpu, events))
		return -1;
	if (!*events && !(cpu->tsc_on & 1))
		return 0;

	if (cpu->nrictrs)
		snprintf(signal, sizeof(signal), "signal=%d",
			 control->si_signo);
	write_note(note, control);
	snprintf(text, sizeof(text), "%s %s %s keep=%#x note=%s",
		 *events ? events : "tsc", signal,
		 control->flags & VPERFCTR_CONTROL_CLOEXEC ? "until=exec" : "",
		 sums_to_keep(control, &last.cpu_control), note);
	if (!nmiprof_write(fd, text))
		return 0;

	/* perfctr's words for too many counters, and for a forbidden one. */
	if (errno == ENOSPC)
		errno = EINVAL;
	else if (errno == EACCES)
		errno = EPERM;
	return -1;
}

int _vperfctr_open(int creat)
{
	return nmiprof_thread_open(getpid(), gettid(), creat);
}

int _vperfctr_read_control(int fd, struct vperfctr_control *control)
{
	return nmiprof_thread_read(fd, NULL, control) < 0 ? -1 : 0;
}

int _vperfctr_read_sum(int fd, struct perfctr_sum_ctrs *sum)
{
	return nmiprof_thread_read(fd, sum, NULL) < 0 ? -1 : 0;
}
