// SPDX-License-Identifier: GPL-2.0
/* From the event names that people type to those that the module takes. */
#include <ctype.h>
#include <inttypes.h>
#include <perfmon/pfmlib_perf_event.h>
#include <string.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/client/oldevents.h"
#include "opctl/event_name.h"

#define EVENT_LIST "/proc/nmiprof/events"

/* The modes and the enable and interrupt bits, which are the module's to set. */
#define X86_CONTROL_BITS 0x530000ULL
/* Linux's name for Intel's third fixed counter, and not a code of the CPU's. */
#define X86_REF_CYCLES 0x300

#if defined(__x86_64__) || defined(__i386__)
#define IS_X86 true
#else
#define IS_X86 false
#endif

static const struct {
	const char *clue;
	const char *kind;
} unsupported[] = {
	{ "uncore", "uncore events" },
	{ "unc_", "uncore events" },
	{ "offcore_resp", "offcore events" },
	{ "ocr.", "offcore events" },
	{ "ocr:", "offcore events" },
	{ "branch-stack", "branch stacks" },
	{ "branch_stack", "branch stacks" },
};

static void refuse_unsupported(const char *name)
{
	const char *suffix = strrchr(name, ':');

	for (size_t i = 0; i < ARRAY_SIZE(unsupported); i++) {
		const char *clue = strcasestr(name, unsupported[i].clue);

		if (clue && (clue == name || !isalnum((unsigned char)clue[-1])))
			die("%s: %s are not supported", escape(name),
			    unsupported[i].kind);
	}
	if (!strcasecmp(name, "lbr"))
		die("%s: branch stacks are not supported", escape(name));
	if (suffix && strpbrk(suffix, "pP") &&
	    !suffix[1 + strspn(suffix + 1, "ukpP")])
		die("%s: precise samples are not supported", escape(name));
}

/* Where ":u", ":k" or both begin, or else the end of @name. */
static const char *find_modes(const char *name)
{
	const char *colon = strrchr(name, ':');

	if (colon && colon[1] && !colon[1 + strspn(colon + 1, "uk")])
		return colon;
	return name + strlen(name);
}

/* Starting libpfm4 takes time, so generic names and raw codes do without. */
static bool looks_native(const char *name)
{
	if (strpbrk(name, "_.:"))
		return true;
	for (; *name; name++)
		if (islower((unsigned char)*name))
			return false;
	return true;
}

static bool is_core_pmu(pfm_pmu_t pmu, pfm_pmu_info_t *info)
{
	*info = (pfm_pmu_info_t){ .size = sizeof(*info) };
	return pfm_get_pmu_info(pmu, info) == PFM_SUCCESS && info->is_present &&
	       info->type == PFM_PMU_TYPE_CORE;
}

/* Returns NULL and the raw code in *@config, or else what is wrong. */
static const char *encode_native(const char *name, uint64_t *config)
{
	struct perf_event_attr attr = {};
	pfm_perf_encode_arg_t result = { .attr = &attr,
					 .size = sizeof(result) };
	pfm_event_info_t event = { .size = sizeof(event) };
	pfm_pmu_info_t pmu;
	int error = pfm_initialize();

	if (!error)
		error = pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3,
						  PFM_OS_PERF_EVENT, &result);
	if (!error)
		error = pfm_get_event_info(result.idx, PFM_OS_NONE, &event);
	if (error == PFM_ERR_NOTFOUND ||
	    (!error && !is_core_pmu(event.pmu, &pmu)))
		return "this CPU has no such event; see 'opctl events'";
	if (error)
		return pfm_strerror(error);

	if (attr.config1 || attr.config2)
		return "events that need a second register, as offcore ones do, are not supported";
	if (attr.exclude_user || attr.exclude_kernel)
		return "give the mode last, as :u or :k";
	*config = IS_X86 ? attr.config & ~X86_CONTROL_BITS : attr.config;
	return NULL;
}

static char *translate_native(const char *name, const char *modes)
{
	uint64_t config = 0;
	const char *fault = encode_native(name, &config);

	if (fault)
		die("%s: %s", escape(name), fault);
	if (IS_X86 && config == X86_REF_CYCLES)
		return xasprintf("ref-cycles%s", modes);
	return xasprintf("r%" PRIx64 "%s", config, modes);
}

char *event_translate(const char *name)
{
	const char *modes = find_modes(name);
	char *base = xstrndup(name, modes - name), *result;
	const struct old_event *old = old_event_find(base);

	if (!*base)
		die("an event's name is empty");
	refuse_unsupported(name);
	if (strpbrk(name, " \t\r\n,/"))
		die("'%s' is not the name of one event", escape(name));

	if (old) {
		old_event_warn(old);
		result = xasprintf("%s%s", old->generic, modes);
	} else if (looks_native(base)) {
		result = translate_native(base, modes);
	} else if (strchr(name, '=')) {
		die("'%s' is not the name of an event", escape(name));
	} else {
		result = xstrdup(name);
	}
	free(base);
	return result;
}

struct visitor {
	event_visitor *visit;
	void *data;
};

static void offer(const struct visitor *visitor, const char *name,
		  const char *description)
{
	uint64_t config;

	if (!strcasestr(name, "offcore_resp") && !encode_native(name, &config))
		visitor->visit(name, description ? description : "",
			       visitor->data);
}

static void offer_event(const struct visitor *visitor, int index)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	bool has_masks = false;

	if (pfm_get_event_info(index, PFM_OS_NONE, &event))
		return;
	for (int i = 0; i < event.nattrs; i++) {
		pfm_event_attr_info_t mask = { .size = sizeof(mask) };
		char *name;

		if (pfm_get_event_attr_info(index, i, PFM_OS_NONE, &mask) ||
		    mask.type != PFM_ATTR_UMASK)
			continue;
		has_masks = true;
		name = xasprintf("%s.%s", event.name, mask.name);
		offer(visitor, name, mask.desc);
		free(name);
	}
	if (!has_masks)
		offer(visitor, event.name, event.desc);
}

void event_visit_native(event_visitor *visit, void *data)
{
	const struct visitor visitor = { .visit = visit, .data = data };
	pfm_pmu_info_t pmu;
	int first = -1;

	if (pfm_initialize())
		return;
	/* The default PMU is the model's own; any other repeats some of it. */
	for (pfm_pmu_t id = PFM_PMU_NONE; id < PFM_PMU_MAX; id++)
		if (is_core_pmu(id, &pmu) && (first < 0 || pmu.is_dfl))
			first = pmu.first_event;
	for (int i = first; i >= 0; i = pfm_get_event_next(i))
		offer_event(&visitor, i);
}

bool event_is_countable(const char *name)
{
	FILE *list = fopen(EVENT_LIST, "re");
	size_t length = find_modes(name) - name;
	bool found = false;
	char line[128];

	if (!list)
		die_errno("cannot read " EVENT_LIST);
	while (!found && fgets(line, sizeof(line), list))
		found = strcspn(line, "\n") == length &&
			!strncmp(line, name, length);
	fclose(list);
	return found;
}
