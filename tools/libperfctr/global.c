// SPDX-License-Identifier: GPL-2.0
/*
 * gperfctr: the counters of whole CPUs.  Each CPU has a control of its own, and
 * those with the same events share one private set of the machine.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libperfctr/evntsel.h"
#include "libperfctr/files.h"

#define MIN_INTERVAL_USEC 10000
#define BITS_PER_WORD 32

/**
 * struct cpu - one CPU's part
 * @fd: its set, or -1 if it is not counting
 * @owns_fd: it is the first CPU of that set
 */
struct cpu {
	struct perfctr_cpu_control control;
	char events[EVENT_LIST_SIZE];
	struct perfctr_sum_ctrs sum;
	int fd;
	bool owns_fd;
};

struct gperfctr {
	int info_fd;
	struct perfctr_cpus_info *online;
	unsigned int nr_cpus;
	struct cpu *cpus;
};

struct gperfctr *gperfctr_open(void)
{
	struct gperfctr *global = calloc(1, sizeof(*global));

	if (!global)
		return NULL;
	global->info_fd = nmiprof_open(0, 0, "info", O_RDONLY);
	if (global->info_fd >= 0)
		global->online = perfctr_cpus_info(global->info_fd);
	if (global->online) {
		global->nr_cpus = global->online->cpus->nrwords * BITS_PER_WORD;
		global->cpus = calloc(global->nr_cpus, sizeof(*global->cpus));
	}
	if (!global->cpus) {
		if (global->info_fd >= 0)
			close(global->info_fd);
		free(global->online);
		free(global);
		return NULL;
	}

	for (unsigned int i = 0; i < global->nr_cpus; i++)
		global->cpus[i].fd = -1;
	return global;
}

static void close_sets(const struct gperfctr *global)
{
	for (unsigned int i = 0; i < global->nr_cpus; i++) {
		struct cpu *cpu = &global->cpus[i];

		if (cpu->owns_fd)
			close(cpu->fd);
		cpu->owns_fd = false;
		cpu->fd = -1;
	}
}

void gperfctr_close(struct gperfctr *global)
{
	close_sets(global);
	close(global->info_fd);
	free(global->online);
	free(global->cpus);
	free(global);
}

int gperfctr_info(const struct gperfctr *global, struct perfctr_info *info)
{
	return perfctr_info(global->info_fd, info);
}

struct perfctr_cpus_info *gperfctr_cpus_info(const struct gperfctr *global)
{
	return perfctr_cpus_info(global->info_fd);
}

static struct cpu *find_cpu(const struct gperfctr *global, unsigned int number)
{
	const unsigned int *words = global->online->cpus->mask;

	if (number < global->nr_cpus &&
	    words[number / BITS_PER_WORD] >> number % BITS_PER_WORD & 1)
		return &global->cpus[number];
	nmiprof_fail(EINVAL, "CPU %u is not online", number);
	return NULL;
}

static bool is_active(const struct cpu *cpu)
{
	return cpu->control.tsc_on & 1 || cpu->control.nractrs;
}

static int count_active(const struct gperfctr *global)
{
	int nr = 0;

	for (unsigned int i = 0; i < global->nr_cpus; i++)
		nr += is_active(&global->cpus[i]);
	return nr;
}

static int check_stopped(const struct gperfctr *global)
{
	for (unsigned int i = 0; i < global->nr_cpus; i++)
		if (global->cpus[i].owns_fd)
			return nmiprof_fail(EBUSY, "counting has been started");
	return 0;
}

int gperfctr_control(const struct gperfctr *global,
		     const struct gperfctr_cpu_control *control)
{
	struct cpu *cpu = find_cpu(global, control->cpu);
	struct cpu fresh = { .control = control->cpu_control, .fd = -1 };

	if (!cpu)
		return -1;
	if (fresh.control.nrictrs)
		return nmiprof_fail(EPERM, "a CPU's counters cannot interrupt");
	if (check_stopped(global) ||
	    nmiprof_event_list(&fresh.control, fresh.events))
		return -1;
	*cpu = fresh;
	return count_active(global);
}

/* Starts one set for CPU @first and all later ones with the same events. */
static int start_set(const struct gperfctr *global, unsigned int first)
{
	struct cpu *leader = &global->cpus[first];
	char *text = NULL;
	int result = -1;
	size_t size;
	FILE *words;

	leader->fd = nmiprof_open(0, 0, "control", O_RDWR);
	leader->owns_fd = leader->fd >= 0;
	words = leader->owns_fd ? open_memstream(&text, &size) : NULL;
	if (!words)
		return -1;

	fprintf(words, "private by=cpu %s tsc cpus=%u", leader->events, first);
	for (unsigned int i = first + 1; i < global->nr_cpus; i++) {
		struct cpu *cpu = &global->cpus[i];

		if (is_active(cpu) && !strcmp(cpu->events, leader->events)) {
			cpu->fd = leader->fd;
			fprintf(words, ",%u", i);
		}
	}
	if (!fclose(words))
		result = nmiprof_write(leader->fd, text);
	free(text);
	return result;
}

int gperfctr_start(const struct gperfctr *global, unsigned int interval_usec)
{
	if (interval_usec && interval_usec < MIN_INTERVAL_USEC)
		return nmiprof_fail(EINVAL, "the interval is under %d us",
				    MIN_INTERVAL_USEC);
	if (check_stopped(global))
		return -1;

	for (unsigned int i = 0; i < global->nr_cpus; i++) {
		const struct cpu *cpu = &global->cpus[i];

		if (is_active(cpu) && cpu->fd < 0 && start_set(global, i)) {
			int error = errno;

			close_sets(global);
			errno = error;
			return -1;
		}
	}
	return count_active(global);
}

/* Each CPU has a row for each event, and then one for the TSC. */
static int update_sums(struct cpu *cpu, unsigned int number)
{
	char *text = nmiprof_read_all(cpu->fd), *line;
	struct nmiprof_state state;
	struct nmiprof_row row;
	unsigned int index = 0;

	if (!text)
		return -1;
	nmiprof_parse_state(text, &state);
	while ((line = strsep(&state.rest, "\n")) && *line) {
		if (strtoul(line + strlen("cpu "), &line, 10) != number ||
		    !nmiprof_parse_row(line + 1, &row))
			continue;
		if (index < cpu->control.nractrs)
			cpu->sum.pmc[index++] = row.count;
		else if (cpu->control.tsc_on & 1)
			cpu->sum.tsc = row.count;
	}
	free(text);
	return 0;
}

int gperfctr_read(const struct gperfctr *global,
		  struct gperfctr_cpu_state *state)
{
	struct cpu *cpu = find_cpu(global, state->cpu);

	if (!cpu || (cpu->fd >= 0 && update_sums(cpu, state->cpu)))
		return -1;
	state->cpu_control = cpu->control;
	state->sum = cpu->sum;
	return 0;
}

int gperfctr_stop(const struct gperfctr *global)
{
	int result = 0;

	for (unsigned int i = 0; i < global->nr_cpus; i++) {
		struct cpu *cpu = &global->cpus[i];

		if (cpu->fd >= 0 && update_sums(cpu, i))
			result = -1;
		memset(&cpu->control, 0, sizeof(cpu->control));
	}
	close_sets(global);
	return result;
}
