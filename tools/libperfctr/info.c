// SPDX-License-Identifier: GPL-2.0
/*
 * Describes the machine.  perfctr's list of CPU types ended in 2011, so a CPU is
 * given the type whose events and number of counters it is sure to have.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libperfctr/evntsel.h"
#include "libperfctr/files.h"
#include "uapi/version.h"

#define ONLINE_CPUS "/sys/devices/system/cpu/online"
#define MAX_CPUS 8192
#define BITS_PER_WORD 32
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

static const struct {
	unsigned int type;
	unsigned int nr_counters;
	const char *name;
} cpu_types[] = {
	{ PERFCTR_X86_GENERIC, 0, "Generic, with only the TSC" },
	{ PERFCTR_X86_INTEL_CORE, 2, "Intel Core" },
	{ PERFCTR_X86_INTEL_CORE2, 5, "Intel Core 2 or later" },
	{ PERFCTR_X86_INTEL_NHLM, 7, "Intel Nehalem or later" },
	{ PERFCTR_X86_AMD_FAM10H, 4, "AMD K7 or later" },
};

static const char *value_of(const char *text, const char *key)
{
	const char *found = strstr(text, key);

	return found ? found + strlen(key) : "";
}

static unsigned int choose_type(const char *text)
{
	unsigned long nr = strtoul(value_of(text, "\ncounters "), NULL, 10);

	if (!nr)
		return PERFCTR_X86_GENERIC;
	if (!strstr(text, "\npmu Intel"))
		return PERFCTR_X86_AMD_FAM10H;
	if (nr >= 7)
		return PERFCTR_X86_INTEL_NHLM;
	return nr >= 5 ? PERFCTR_X86_INTEL_CORE2 : PERFCTR_X86_INTEL_CORE;
}

int perfctr_get_info(struct perfctr_info *info)
{
	int fd = nmiprof_open(getpid(), gettid(), "info", O_RDONLY);
	char *text;

	/* Without kprobes and oprofilefs, only the machine's files exist. */
	if (fd < 0 && errno == ENOENT)
		fd = nmiprof_open(0, 0, "info", O_RDONLY);
	if (fd < 0)
		return -1;
	text = nmiprof_read_all(fd);
	close(fd);
	if (!text)
		return -1;

	*info = (struct perfctr_info){
		.abi_version = PERFCTR_ABI_VERSION,
		.driver_version = "nmiprof " NMIPROF_VERSION,
		.cpu_type = choose_type(text),
		.cpu_khz = strtoul(value_of(text, "\ntsc_khz "), NULL, 10),
		.tsc_to_cpu_mult = 1,
	};
	if (strstr(text, "\nclock tsc\n"))
		info->cpu_features |= PERFCTR_FEATURE_RDTSC;
	if (info->cpu_type != PERFCTR_X86_GENERIC)
		info->cpu_features |= PERFCTR_FEATURE_RDPMC |
				      PERFCTR_FEATURE_PCINT;
	free(text);
	return 0;
}

int perfctr_info(int fd, struct perfctr_info *info)
{
	return fcntl(fd, F_GETFD) < 0 ? -1 : perfctr_get_info(info);
}

int perfctr_abi_check_fd(int fd)
{
	struct perfctr_info info;

	return perfctr_info(fd, &info);
}

/* Fills @words from a list such as "0-3,8", and returns how many it takes. */
static unsigned int parse_cpu_list(char *list, unsigned int *words)
{
	unsigned int nr_words = 1;
	char *range;

	while ((range = strsep(&list, ","))) {
		unsigned long cpu = strtoul(range, &range, 10), last = cpu;

		if (*range == '-')
			last = strtoul(range + 1, NULL, 10);
		for (; cpu <= last && cpu < MAX_CPUS; cpu++) {
			words[cpu / BITS_PER_WORD] |= 1U << cpu % BITS_PER_WORD;
			nr_words = cpu / BITS_PER_WORD + 1;
		}
	}
	return nr_words;
}

struct perfctr_cpus_info *perfctr_cpus_info(int fd)
{
	unsigned int words[MAX_CPUS / BITS_PER_WORD] = {}, nr_words, *masks;
	struct perfctr_cpus_info *info;
	char *list;

	fd = fcntl(fd, F_GETFD) < 0 ? -1 :
				      open(ONLINE_CPUS, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	list = nmiprof_read_all(fd);
	close(fd);
	if (!list)
		return NULL;
	nr_words = parse_cpu_list(list, words);
	free(list);

	/* Each mask is its length and then its words.  No CPU is forbidden. */
	info = calloc(1, sizeof(*info) + sizeof(*masks) * 2 * (1 + nr_words));
	if (!info)
		return NULL;
	masks = (unsigned int *)(info + 1);
	masks[0] = nr_words;
	memcpy(&masks[1], words, nr_words * sizeof(*words));
	masks[1 + nr_words] = nr_words;
	info->cpus = (struct perfctr_cpu_mask *)masks;
	info->cpus_forbidden = (struct perfctr_cpu_mask *)&masks[1 + nr_words];
	return info;
}

unsigned int perfctr_info_nrctrs(const struct perfctr_info *info)
{
	for (size_t i = 0; i < LENGTH(cpu_types); i++)
		if (cpu_types[i].type == info->cpu_type)
			return cpu_types[i].nr_counters;
	return 0;
}

const char *perfctr_info_cpu_name(const struct perfctr_info *info)
{
	for (size_t i = 0; i < LENGTH(cpu_types); i++)
		if (cpu_types[i].type == info->cpu_type)
			return cpu_types[i].name;
	return "?";
}

void perfctr_info_print(const struct perfctr_info *info)
{
	static const char *const features[] = { "rdpmc", "rdtsc", "pcint" };
	const char *separator = "";

	printf("abi_version\t\t0x%08x\n", info->abi_version);
	printf("driver_version\t\t%s\n", info->driver_version);
	printf("cpu_type\t\t%u (%s)\n", info->cpu_type,
	       perfctr_info_cpu_name(info));
	printf("cpu_features\t\t%#x (", info->cpu_features);
	for (size_t i = 0; i < LENGTH(features); i++) {
		if (info->cpu_features >> i & 1) {
			printf("%s%s", separator, features[i]);
			separator = ",";
		}
	}
	printf(")\ncpu_khz\t\t\t%u\n", info->cpu_khz);
	printf("tsc_to_cpu_mult\t\t%u\n", info->tsc_to_cpu_mult);
	printf("cpu_nrctrs\t\t%u\n", perfctr_info_nrctrs(info));
}

static void print_mask(const char *title, const struct perfctr_cpu_mask *mask)
{
	const unsigned int *words = mask->mask;
	unsigned int total = 0;

	printf("%s[", title);
	for (unsigned int cpu = 0; cpu < mask->nrwords * BITS_PER_WORD; cpu++)
		if (words[cpu / BITS_PER_WORD] >> cpu % BITS_PER_WORD & 1)
			printf("%s%u", total++ ? "," : "", cpu);
	printf("], total: %u\n", total);
}

void perfctr_cpus_info_print(const struct perfctr_cpus_info *cpus_info)
{
	print_mask("cpus\t\t\t", cpus_info->cpus);
	print_mask("cpus_forbidden\t\t", cpus_info->cpus_forbidden);
}

void perfctr_cpu_control_print(const struct perfctr_cpu_control *control)
{
	printf("tsc_on\t\t\t%u\n", control->tsc_on);
	printf("nractrs\t\t\t%u\n", control->nractrs);
	if (control->nrictrs)
		printf("nrictrs\t\t\t%u\n", control->nrictrs);

	for (unsigned int i = 0;
	     i < nr_counters(control) && i < PERFCTR_MAX_COUNTERS; i++) {
		unsigned int map = control->pmc_map[i];

		printf(map < PERFCTR_MAX_COUNTERS ? "pmc_map[%u]\t\t%u\n" :
						    "pmc_map[%u]\t\t0x%08X\n",
		       i, map);
		printf("evntsel[%u]\t\t0x%08X\n", i, control->evntsel[i]);
		if (control->evntsel_high[i])
			printf("evntsel_high[%u]\t\t0x%08X\n", i,
			       control->evntsel_high[i]);
		if (i >= control->nractrs)
			printf("ireset[%u]\t\t%d\n", i, control->ireset[i]);
	}
}
