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
#include "opctl/sysfs_event.h"
#include "opctl/tracepoint.h"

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

/* What the module has room for, beside the modifiers. */
#define MAX_LABEL 74
#define MODIFIERS "ukpP"

char *event_next(char **list)
{
	char *name = *list, *end;

	if (!name)
		return NULL;
	end = name + strcspn(name, ",/");
	/* A period is a number, and no term starts as one. */
	if (*end == '/' && !isdigit((unsigned char)end[1]))
		end = strchr(end + 1, '/') ?: end;
	*list = end;
	strsep(list, ",");
	return name;
}

char *event_cut_period(char *name)
{
	size_t slashes = 0;
	char *last;

	for (const char *c = name; *c; c++)
		slashes += *c == '/';
	if (slashes % 2 == 0)
		return NULL;
	last = strrchr(name, '/');
	*last = '\0';
	return last + 1;
}

/* Where the modifiers begin, with their colon if any; or the end of @name. */
static const char *find_modes(const char *name)
{
	const char *mark = strrchr(name, ':') ?: strrchr(name, '/');

	if (mark && mark[1] && !mark[1 + strspn(mark + 1, MODIFIERS)])
		return *mark == ':' ? mark : mark + 1;
	return name + strlen(name);
}

/* AMD's core PMU gives none, but passes precise events on to IBS. */
static int max_precise(void)
{
	char *text = sysfs_pmu_read("cpu", "caps/max_precise") ?:
			     sysfs_pmu_read("cpu_core", "caps/max_precise");
	char *ibs = sysfs_pmu_read("ibs_op", "type");
	long level = ibs ? 2 : text ? strtol(text, NULL, 10) : 0;

	free(text);
	free(ibs);
	return (int)level;
}

/* With a colon unless there are none, and with P as this CPU's highest level. */
static char *spell_modes(const char *modes)
{
	const char *highest = strchr(modes, 'P');
	char *letters, *result;

	modes += *modes == ':';
	if (highest)
		letters = xasprintf("%.*s%.*s%s", (int)(highest - modes), modes,
				    max_precise(), "ppp", highest + 1);
	else
		letters = xstrdup(modes);
	result = xasprintf("%s%s", *letters ? ":" : "", letters);
	free(letters);
	return result;
}

static char *spell_numbers(const char *name, uint32_t type,
			   const uint64_t config[NR_CONFIGS], const char *modes)
{
	char *cut = xstrndup(name, MAX_LABEL), *text;
	char *label = escape_dup(cut, "/,=@");
	int nr = config[2] ? 3 : config[1] ? 2 : 1;
	size_t size;
	FILE *out = xopen_memstream(&text, &size);

	fprintf(out, "%s@%" PRIx32, label, type);
	for (int i = 0; i < nr; i++)
		fprintf(out, ".%" PRIx64, config[i]);
	fputs(modes, out);
	xclose_memstream(out);
	free(label);
	free(cut);
	return text;
}

/* A plain raw code can be counted on either source, and by any user. */
static char *spell_core_event(const char *name,
			      const uint64_t config[NR_CONFIGS],
			      const char *modes)
{
	if (config[1] || config[2])
		return spell_numbers(name, PERF_TYPE_RAW, config, modes);
	if (IS_X86 && config[0] == X86_REF_CYCLES)
		return xasprintf("ref-cycles%s", modes);
	return xasprintf("r%" PRIx64 "%s", config[0], modes);
}

static char *translate_sysfs(const char *name, const char *modes)
{
	const struct pmu_event *box;
	struct sysfs_event event;
	char *result;

	sysfs_event_parse(&event, name);
	box = event.boxes;
	if (strrchr(name, '/')[1])
		die("%s: the only modifiers are u, k, p and P", escape(name));
	if (box->cpumask)
		die("%s is an event of a whole package, which only 'opctl count' takes",
		    escape(name));
	if (event.nr_boxes > 1)
		die("%s: name one PMU, such as %s", escape(name),
		    escape(box->pmu));
	if (!strcmp(box->pmu, "cpu") && box->type == PERF_TYPE_RAW)
		result = spell_core_event(name, box->config, modes);
	else
		result = spell_numbers(name, box->type, box->config, modes);
	sysfs_event_free(&event);
	return result;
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

/* Returns NULL and the codes in @config, or else what is wrong. */
static const char *encode_native(const char *name, uint64_t config[NR_CONFIGS])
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

	if (attr.exclude_user || attr.exclude_kernel || attr.precise_ip)
		return "give the modifiers last, as :u, :k or :p";
	config[0] = IS_X86 ? attr.config & ~X86_CONTROL_BITS : attr.config;
	config[1] = attr.config1;
	config[2] = attr.config2;
	return NULL;
}

/* libpfm4 takes such names too, so it is asked first. */
static bool looks_like_tracepoint(const char *name)
{
	const char *colon = strchr(name, ':');

	return colon && colon != name && !isupper((unsigned char)*name) &&
	       colon[1] && !strchr(colon + 1, ':') && !strpbrk(name, ".=");
}

static char *translate_native(const char *name, const char *modes)
{
	uint64_t config[NR_CONFIGS] = {};
	const char *fault = encode_native(name, config);

	if (!fault)
		return spell_core_event(name, config, modes);
	if (!strncasecmp(name, "unc_", strlen("unc_")))
		fault = "uncore events go by their names in sysfs; see 'opctl events'";
	if (!looks_like_tracepoint(name))
		die("%s: %s", escape(name), fault);
	config[0] = tracepoint_id(name);
	return spell_numbers(name, PERF_TYPE_TRACEPOINT, config, modes);
}

char *event_translate(const char *name)
{
	const char *end = find_modes(name);
	char *base = xstrndup(name, end - name), *modes, *result;
	const struct old_event *old = old_event_find(base);
	bool in_sysfs = strchr(base, '/');

	if (!*base)
		die("an event's name is empty");
	if (strpbrk(name, in_sysfs ? " \t\r\n@" : " \t\r\n@,"))
		die("'%s' is not the name of one event", escape(name));

	modes = spell_modes(end);
	if (old) {
		old_event_warn(old);
		result = xasprintf("%s%s", old->generic, modes);
	} else if (in_sysfs) {
		result = translate_sysfs(base, modes);
	} else if (looks_native(base)) {
		result = translate_native(base, modes);
	} else if (strchr(name, '=')) {
		die("'%s' is not the name of an event", escape(name));
	} else {
		result = xasprintf("%s%s", base, modes);
	}
	free(modes);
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
	uint64_t config[NR_CONFIGS];

	if (!encode_native(name, config))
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
