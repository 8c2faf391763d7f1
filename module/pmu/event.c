// SPDX-License-Identifier: GPL-2.0
/* Events, by perf's names, by raw code or by their PMU's numbers. */
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <linux/string.h>
#include <linux/string_helpers.h>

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

static const struct {
	const char *name;
	const char *alias;
} software[] = {
	[PERF_COUNT_SW_CPU_CLOCK] = { "cpu-clock", NULL },
	[PERF_COUNT_SW_TASK_CLOCK] = { "task-clock", NULL },
	[PERF_COUNT_SW_PAGE_FAULTS] = { "page-faults", "faults" },
	[PERF_COUNT_SW_CONTEXT_SWITCHES] = { "context-switches", "cs" },
	[PERF_COUNT_SW_CPU_MIGRATIONS] = { "cpu-migrations", "migrations" },
	[PERF_COUNT_SW_PAGE_FAULTS_MIN] = { "minor-faults", NULL },
	[PERF_COUNT_SW_PAGE_FAULTS_MAJ] = { "major-faults", NULL },
	[PERF_COUNT_SW_ALIGNMENT_FAULTS] = { "alignment-faults", NULL },
	[PERF_COUNT_SW_EMULATION_FAULTS] = { "emulation-faults", NULL },
};

#define MAX_PRECISE 3
#define MAX_LABEL (NP_EVENT_NAME_SIZE - sizeof(":uppp"))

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

/* The name has no modifiers yet. */
static void set_modifiers(struct np_event *event, bool user, bool kernel,
			  unsigned int precise)
{
	size_t length = strlen(event->name);

	event->user = user;
	event->kernel = kernel;
	event->precise = precise;
	if (user != kernel || precise)
		scnprintf(event->name + length, sizeof(event->name) - length,
			  ":%s%.*s",
			  user == kernel ? "" :
			  user		 ? "u" :
					   "k",
			  (int)precise, "ppp");
}

void np_event_user_only(struct np_event *event)
{
	if (event->precise)
		*strrchr(event->name, ':') = '\0';
	set_modifiers(event, true, false, event->precise);
}

void np_event_raw(struct np_event *event, u64 config, bool user, bool kernel)
{
	*event = (struct np_event){ .type = PERF_TYPE_RAW, .config = config };
	scnprintf(event->name, sizeof(event->name), "r%llx", config);
	set_modifiers(event, user, kernel, 0);
}

static bool find_hardware(struct np_event *event, const char *name)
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

static bool find_software(struct np_event *event, const char *name)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(software); i++) {
		if (strcmp(name, software[i].name) &&
		    (!software[i].alias || strcmp(name, software[i].alias)))
			continue;
		*event = (struct np_event){ .type = PERF_TYPE_SOFTWARE,
					    .config = i };
		strscpy(event->name, software[i].name, sizeof(event->name));
		return true;
	}
	return false;
}

static bool parse_numbers(struct np_event *event, char *text)
{
	u64 numbers[4] = {};
	unsigned int nr = 0;

	while (text)
		if (nr == ARRAY_SIZE(numbers) ||
		    kstrtou64(strsep(&text, "."), 16, &numbers[nr++]))
			return false;
	*event = (struct np_event){
		.type = numbers[0],
		.config = numbers[1],
		.config1 = numbers[2],
		.config2 = numbers[3],
		.numbered = true,
	};
	return nr >= 2 && numbers[0] <= INT_MAX;
}

/* A name is one word in the files that show it. */
static bool parse_label(struct np_event *event, const char *text, size_t length)
{
	char label[MAX_LABEL * 4 + 1];

	if (length >= sizeof(label))
		return false;
	memcpy(label, text, length);
	label[length] = '\0';
	length = string_unescape_inplace(label, UNESCAPE_HEX);
	if (!length || length > MAX_LABEL)
		return false;
	for (size_t i = 0; i < length; i++)
		if (!isascii(label[i]) || !isgraph(label[i]))
			return false;
	strscpy(event->name, label, sizeof(event->name));
	return true;
}

static bool parse_modifiers(struct np_event *event, const char *text,
			    unsigned int max_precise)
{
	bool user = false, kernel = false;
	unsigned int precise = 0;

	if (text && !*text)
		return false;
	for (; text && *text; text++) {
		if (*text == 'u')
			user = true;
		else if (*text == 'k')
			kernel = true;
		else if (*text != 'p' || ++precise > max_precise)
			return false;
	}
	set_modifiers(event, user || !kernel, kernel || !user, precise);
	return true;
}

static int refuse_name(const char *text, struct np_error *why)
{
	return np_fail(why, -EINVAL,
		       "unknown event '%.64s'; see /proc/nmiprof/events", text);
}

int np_event_parse(struct np_event *event, const char *text,
		   struct np_error *why)
{
	char copy[NP_EVENT_NAME_SIZE];
	struct np_event found;
	char *modifiers = copy;

	if (strstarts(text, "uncore") || strstarts(text, "offcore"))
		return np_fail(
			why, -EOPNOTSUPP,
			"'%.64s': uncore and offcore events are for opctl count",
			text);
	if (strscpy(copy, text, sizeof(copy)) < 0 ||
	    !find_hardware(&found, strsep(&modifiers, ":")))
		return refuse_name(text, why);
	if (!parse_modifiers(&found, modifiers, 0))
		return np_fail(why, -EINVAL,
			       "'%s': the only modifiers here are :u and :k",
			       text);
	*event = found;
	return 0;
}

int np_event_parse_any(struct np_event *event, const char *text,
		       struct np_error *why)
{
	const char *at = strchr(text, '@'), *name;
	char copy[NP_EVENT_NAME_SIZE];
	struct np_event found;
	char *modifiers = copy;

	if (strscpy(copy, at ? at + 1 : text, sizeof(copy)) < 0)
		return refuse_name(text, why);
	name = strsep(&modifiers, ":");
	if (!at && !find_hardware(&found, name) && !find_software(&found, name))
		return refuse_name(text, why);
	if (at && (!parse_numbers(&found, copy) ||
		   !parse_label(&found, text, at - text)))
		return np_fail(
			why, -EINVAL,
			"'%.128s' is not LABEL@TYPE.CONFIG[.CONFIG1[.CONFIG2]]",
			text);
	if (!parse_modifiers(&found, modifiers, MAX_PRECISE))
		return np_fail(
			why, -EINVAL,
			"'%.128s': the only modifiers are :u, :k, and :p to :ppp",
			text);
	*event = found;
	return 0;
}

bool np_event_same(const struct np_event *a, const struct np_event *b)
{
	return a->type == b->type && a->config == b->config &&
	       a->config1 == b->config1 && a->config2 == b->config2 &&
	       a->user == b->user && a->kernel == b->kernel &&
	       a->precise == b->precise && a->numbered == b->numbered;
}

bool np_event_takes_counter(const struct np_event *event)
{
	return event->type == PERF_TYPE_HARDWARE ||
	       event->type == PERF_TYPE_HW_CACHE ||
	       event->type == PERF_TYPE_RAW;
}

bool np_event_is_software(const struct np_event *event)
{
	return event->type == PERF_TYPE_SOFTWARE ||
	       event->type == PERF_TYPE_TRACEPOINT;
}

bool np_event_is_cycles(const struct np_event *event)
{
	return event->type == PERF_TYPE_HARDWARE &&
	       event->config == PERF_COUNT_HW_CPU_CYCLES && !event->precise &&
	       !event->numbered;
}

unsigned int np_event_cycles_apart(const struct np_event *event)
{
	if (event->type == PERF_TYPE_HARDWARE && !event->numbered)
		return generic[event->config].cycles_apart;
	return OTHER_CYCLES_APART;
}
