// SPDX-License-Identifier: GPL-2.0
/* Hardware events, by perf's generic names or by raw code. */
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <linux/string.h>

#include "core/error.h"
#include "pmu/event.h"

static const struct {
	const char *name;
	const char *alias;
	unsigned int cycles_apart;
} generic[] = {
	[PERF_COUNT_HW_CPU_CYCLES] = { "cycles", "cpu-cycles", 1 },
	[PERF_COUNT_HW_INSTRUCTIONS] = { "instructions", NULL, 1 },
	[PERF_COUNT_HW_CACHE_REFERENCES] = { "cache-references", NULL, 100 },
	[PERF_COUNT_HW_CACHE_MISSES] = { "cache-misses", NULL, 1000 },
	[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = { "branches",
						"branch-instructions", 5 },
	[PERF_COUNT_HW_BRANCH_MISSES] = { "branch-misses", NULL, 200 },
	[PERF_COUNT_HW_BUS_CYCLES] = { "bus-cycles", NULL, 30 },
	[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = { "stalled-cycles-frontend",
						    "idle-cycles-frontend", 4 },
	[PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = { "stalled-cycles-backend",
						   "idle-cycles-backend", 4 },
	[PERF_COUNT_HW_REF_CPU_CYCLES] = { "ref-cycles", NULL, 1 },
};

/* What np_event_cycles_apart() assumes of cache events and raw codes. */
#define OTHER_CYCLES_APART 20

static const char *const caches[] = {
	[PERF_COUNT_HW_CACHE_L1D] = "L1-dcache",
	[PERF_COUNT_HW_CACHE_L1I] = "L1-icache",
	[PERF_COUNT_HW_CACHE_LL] = "LLC",
	[PERF_COUNT_HW_CACHE_DTLB] = "dTLB",
	[PERF_COUNT_HW_CACHE_ITLB] = "iTLB",
	[PERF_COUNT_HW_CACHE_BPU] = "branch",
	[PERF_COUNT_HW_CACHE_NODE] = "node",
};

/* Indexed by twice the operation, plus the result. */
static const char *const cache_accesses[] = {
	"loads",	"load-misses", "stores",
	"store-misses", "prefetches",  "prefetch-misses",
};

const struct np_event np_event_cycles = {
	.name = "cycles",
	.type = PERF_TYPE_HARDWARE,
	.config = PERF_COUNT_HW_CPU_CYCLES,
	.user = true,
	.kernel = true,
};

bool np_event_nth(struct np_event *event, unsigned int index)
{
	unsigned int cache, access;

	*event = np_event_cycles;
	if (index < ARRAY_SIZE(generic)) {
		strscpy_pad(event->name, generic[index].name,
			    sizeof(event->name));
		event->config = index;
		return true;
	}

	index -= ARRAY_SIZE(generic);
	cache = index / ARRAY_SIZE(cache_accesses);
	access = index % ARRAY_SIZE(cache_accesses);
	if (cache >= ARRAY_SIZE(caches))
		return false;
	scnprintf(event->name, sizeof(event->name), "%s-%s", caches[cache],
		  cache_accesses[access]);
	event->type = PERF_TYPE_HW_CACHE;
	event->config = cache | (access / 2) << 8 | (access % 2) << 16;
	return true;
}

static void set_modes(struct np_event *event, bool user, bool kernel)
{
	event->user = user;
	event->kernel = kernel;
	if (user != kernel)
		strlcat(event->name, user ? ":u" : ":k", sizeof(event->name));
}

void np_event_raw(struct np_event *event, u64 config, bool user, bool kernel)
{
	*event = (struct np_event){ .type = PERF_TYPE_RAW, .config = config };
	scnprintf(event->name, sizeof(event->name), "r%llx", config);
	set_modes(event, user, kernel);
}

static bool find_event(struct np_event *event, const char *name)
{
	unsigned int i;
	u64 config;

	for (i = 0; np_event_nth(event, i); i++) {
		const char *alias = i < ARRAY_SIZE(generic) ? generic[i].alias :
							      NULL;

		if (!strcmp(name, event->name) ||
		    (alias && !strcmp(name, alias)))
			return true;
	}
	if (name[0] != 'r' || !isxdigit(name[1]) ||
	    kstrtou64(name + 1, 16, &config))
		return false;
	np_event_raw(event, config, true, true);
	return true;
}

int np_event_parse(struct np_event *event, const char *text,
		   struct np_error *why)
{
	char copy[NP_EVENT_NAME_SIZE];
	struct np_event found;
	char *modes = copy;

	if (strstarts(text, "uncore") || strstarts(text, "offcore"))
		return np_fail(
			why, -EOPNOTSUPP,
			"'%.64s': uncore and offcore events are not supported",
			text);
	if (strscpy(copy, text, sizeof(copy)) < 0 ||
	    !find_event(&found, strsep(&modes, ":")))
		return np_fail(
			why, -EINVAL,
			"unknown event '%.64s'; see /proc/nmiprof/events",
			text);
	if (modes) {
		if (!modes[0] || modes[strspn(modes, "uk")])
			return np_fail(why, -EINVAL,
				       "'%s': the only modifiers are :u and :k",
				       text);
		set_modes(&found, strchr(modes, 'u'), strchr(modes, 'k'));
	}
	*event = found;
	return 0;
}

bool np_event_same(const struct np_event *a, const struct np_event *b)
{
	return a->type == b->type && a->config == b->config &&
	       a->user == b->user && a->kernel == b->kernel;
}

bool np_event_is_cycles(const struct np_event *event)
{
	return event->type == PERF_TYPE_HARDWARE &&
	       event->config == PERF_COUNT_HW_CPU_CYCLES;
}

unsigned int np_event_cycles_apart(const struct np_event *event)
{
	if (event->type == PERF_TYPE_HARDWARE)
		return generic[event->config].cycles_apart;
	return OTHER_CYCLES_APART;
}
