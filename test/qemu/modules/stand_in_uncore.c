// SPDX-License-Identifier: GPL-2.0
/*
 * Two memory controllers in each package, and an energy meter, with the sysfs files
 * and the refusals of Intel's uncore and RAPL drivers.  In package N, counting from
 * 1, each controller reads N GB and writes N / 4 GB a second, and the meter shows
 * 10 N watts.
 */
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/topology.h>

#if defined(CONFIG_X86) && defined(CONFIG_PERF_EVENTS)
#define COUNTERS_IN_BOX 2
#define CAS_READ 0x0304
#define CAS_WRITE 0x0c04
#define ENERGY 0x02
#define LINE_BYTES 64
#define WATTS 10ULL

static struct pmu boxes[3];
static const char *const names[] = { "uncore_imc_0", "uncore_imc_1", "power" };
static DEFINE_PER_CPU(unsigned int[ARRAY_SIZE(boxes)], counters_taken);
static struct cpumask readers;

static ssize_t cpumask_show(struct device *dev, struct device_attribute *attr,
			    char *page)
{
	return sysfs_emit(page, "%*pbl\n", cpumask_pr_args(&readers));
}
static DEVICE_ATTR_RO(cpumask);

PMU_FORMAT_ATTR(event, "config:0-7");
PMU_FORMAT_ATTR(umask, "config:8-15");
PMU_EVENT_ATTR_STRING(cas_count_read, reads, "event=0x04,umask=0x03");
PMU_EVENT_ATTR_STRING(cas_count_read.scale, reads_scale, "6.103515625e-5");
PMU_EVENT_ATTR_STRING(cas_count_read.unit, reads_unit, "MiB");
PMU_EVENT_ATTR_STRING(cas_count_write, writes, "event=0x04,umask=0x0c");
PMU_EVENT_ATTR_STRING(cas_count_write.scale, writes_scale, "6.103515625e-5");
PMU_EVENT_ATTR_STRING(cas_count_write.unit, writes_unit, "MiB");

/* The format would take a hyphen in a macro's argument for a minus. */
/* clang-format off */
PMU_EVENT_ATTR_STRING(energy-pkg, energy, "event=0x02");
PMU_EVENT_ATTR_STRING(energy-pkg.scale, energy_scale, "2.3283064365386962890625e-10");
PMU_EVENT_ATTR_STRING(energy-pkg.unit, energy_unit, "Joules");
/* clang-format on */

static struct attribute *top_files[] = { &dev_attr_cpumask.attr, NULL };
static struct attribute *format_files[] = { &format_attr_event.attr,
					    &format_attr_umask.attr, NULL };
static struct attribute *imc_files[] = { &reads.attr.attr,
					 &reads_scale.attr.attr,
					 &reads_unit.attr.attr,
					 &writes.attr.attr,
					 &writes_scale.attr.attr,
					 &writes_unit.attr.attr,
					 NULL };
static struct attribute *power_files[] = { &energy.attr.attr,
					   &energy_scale.attr.attr,
					   &energy_unit.attr.attr, NULL };

static const struct attribute_group top = { .attrs = top_files };
static const struct attribute_group format = { .name = "format",
					       .attrs = format_files };
static const struct attribute_group imc = { .name = "events",
					    .attrs = imc_files };
static const struct attribute_group power = { .name = "events",
					      .attrs = power_files };
static const struct attribute_group *imc_groups[] = { &top, &format, &imc,
						      NULL };
static const struct attribute_group *power_groups[] = { &top, &format, &power,
							NULL };

static u64 events_since_boot(const struct perf_event *event)
{
	u64 ns =
		ktime_get_ns() * (topology_physical_package_id(event->cpu) + 1);

	if (event->attr.config == ENERGY)
		return mul_u64_u32_div(ns * WATTS, U32_MAX, NSEC_PER_SEC);
	return div_u64(ns, event->attr.config == CAS_READ ? LINE_BYTES :
							    4 * LINE_BYTES);
}

static void read_counter(struct perf_event *event)
{
	u64 now = events_since_boot(event);

	local64_add(now - local64_xchg(&event->hw.prev_count, now),
		    &event->count);
}

static int init_event(struct perf_event *event)
{
	u64 config = event->attr.config;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (is_sampling_event(event) || event->cpu < 0 ||
	    (config != CAS_READ && config != CAS_WRITE && config != ENERGY))
		return -EINVAL;
	event->cpu =
		cpumask_first_and(&readers, topology_core_cpumask(event->cpu));
	return event->cpu < nr_cpu_ids ? 0 : -ENODEV;
}

static void start(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, events_since_boot(event));
}

static void stop(struct perf_event *event, int flags)
{
	read_counter(event);
}

static int add(struct perf_event *event, int flags)
{
	unsigned int *taken = this_cpu_ptr(&counters_taken[event->pmu - boxes]);

	if (*taken == COUNTERS_IN_BOX)
		return -EAGAIN;
	++*taken;
	start(event, flags);
	return 0;
}

static void del(struct perf_event *event, int flags)
{
	stop(event, flags);
	this_cpu_dec(counters_taken[event->pmu - boxes]);
}

static void unregister_boxes(unsigned int nr)
{
	while (nr--)
		perf_pmu_unregister(&boxes[nr]);
}

static int __init stand_in_init(void)
{
	int cpu, err;

	for_each_online_cpu(cpu)
		cpumask_set_cpu(cpumask_first(topology_core_cpumask(cpu)),
				&readers);

	for (unsigned int i = 0; i < ARRAY_SIZE(boxes); i++) {
		boxes[i] = (struct pmu){
			.module = THIS_MODULE,
			.attr_groups = strcmp(names[i], "power") ? imc_groups :
								   power_groups,
			.task_ctx_nr = perf_invalid_context,
			.capabilities = PERF_PMU_CAP_NO_EXCLUDE,
			.event_init = init_event,
			.add = add,
			.del = del,
			.start = start,
			.stop = stop,
			.read = read_counter,
		};
		err = perf_pmu_register(&boxes[i], names[i], -1);
		if (err) {
			unregister_boxes(i);
			return err;
		}
	}
	return 0;
}
module_init(stand_in_init);

static void __exit stand_in_exit(void)
{
	unregister_boxes(ARRAY_SIZE(boxes));
}
module_exit(stand_in_exit);
#endif

MODULE_DESCRIPTION("Stands in for memory controllers and an energy meter");
MODULE_LICENSE("GPL");
