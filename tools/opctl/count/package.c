// SPDX-License-Identifier: GPL-2.0
/*
 * These counters belong to no task and to no one CPU, so the module has nothing to
 * add to perf_event_open(2).  They are apart from those that the pmu source takes.
 */
#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/escape.h"
#include "lib/base/fields.h"
#include "lib/base/util.h"
#include "opctl/count/package.h"

/* One box of one package.  @event is the index of the event in a result. */
struct package_counter {
	int fd;
	int package;
	size_t event;
};

int package_of(int cpu)
{
	char *path = xasprintf(
		"/sys/devices/system/cpu/cpu%d/topology/physical_package_id",
		cpu);
	char *line = read_first_line(path);
	int package = line ? (int)strtol(line, NULL, 10) : -1;

	free(line);
	free(path);
	return package;
}

bool has_several_packages(void)
{
	int first = -1;

	for (int cpu = 0, nr = (int)sysconf(_SC_NPROCESSORS_CONF); cpu < nr;
	     cpu++) {
		int package = package_of(cpu);

		if (first < 0)
			first = package;
		else if (package >= 0 && package != first)
			return true;
	}
	return false;
}

static int open_box(const struct pmu_event *box, int cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = box->type,
		.config = box->config[0],
		.config1 = box->config[1],
		.config2 = box->config[2],
		.disabled = 1,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
			       PERF_FORMAT_TOTAL_TIME_RUNNING,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, -1,
			      PERF_FLAG_FD_CLOEXEC);

	if (fd < 0 && (errno == EACCES || errno == EPERM))
		die("counting on %s needs CAP_PERFMON", escape(box->pmu));
	if (fd < 0)
		die_errno("%s will not count config=%#llx on CPU %d",
			  escape(box->pmu), (unsigned long long)attr.config,
			  cpu);
	return fd;
}

/* The driver would move a counter of any other CPU to one of these. */
static void open_on_each_package(struct package_counters *counters,
				 const struct pmu_event *box, size_t event)
{
	char *next = box->cpumask;

	do {
		const char *range = next;
		long cpu = strtol(range, &next, 10), last = cpu;

		if (next == range)
			die("%s has no CPU online", escape(box->pmu));
		if (*next == '-')
			last = strtol(next + 1, &next, 10);
		for (; cpu <= last; cpu++)
			*ARRAY_APPEND(counters->counters, counters->nr) =
				(struct package_counter){
					open_box(box, (int)cpu),
					package_of((int)cpu), event
				};
	} while (*next++ == ',');
}

void package_counters_open(struct package_counters *counters,
			   struct sysfs_event *const *events, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		for (size_t box = 0; events[i] && box < events[i]->nr_boxes;
		     box++)
			open_on_each_package(counters, &events[i]->boxes[box],
					     i);
}

void package_counters_enable(const struct package_counters *counters, bool on)
{
	for (size_t i = 0; i < counters->nr; i++)
		if (ioctl(counters->counters[i].fd,
			  on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE,
			  0))
			die_errno("cannot %s a package's counter",
				  on ? "start" : "stop");
}

/* The kernel gives the events turns if a box has too few counters. */
static struct count_value read_counter(const struct package_counter *counter)
{
	struct {
		uint64_t count, enabled, running;
	} reading;

	if (read(counter->fd, &reading, sizeof(reading)) != sizeof(reading))
		die_errno("cannot read a package's counter");
	return value_over(reading.count, reading.running, reading.enabled);
}

static void forget_event(struct count_result *result, size_t event)
{
	result->total[event] = (struct count_value){};
	for (size_t i = 0; i < result->nr_rows; i++)
		result->rows[i].values[event] = (struct count_value){};
}

void package_counters_read(const struct package_counters *counters,
			   struct count_result *result)
{
	for (size_t i = 0; i < counters->nr; i++) {
		const struct package_counter *counter = &counters->counters[i];
		struct count_value value = read_counter(counter);

		if (!i || counter[-1].event != counter->event)
			forget_event(result, counter->event);
		value_add(&result->total[counter->event], value);
		for (size_t row = 0; row < result->nr_rows; row++)
			if (result->rows[row].id == counter->package)
				value_add(&result->rows[row]
						   .values[counter->event],
					  value);
	}
}

void package_counters_close(struct package_counters *counters)
{
	for (size_t i = 0; i < counters->nr; i++)
		close(counters->counters[i].fd);
	free(counters->counters);
}
