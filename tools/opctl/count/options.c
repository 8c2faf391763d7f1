// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <getopt.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/escape.h"
#include "lib/client/module.h"
#include "libperfctr/files.h"
#include "opctl/commands.h"
#include "opctl/count/options.h"
#include "opctl/count/package.h"
#include "opctl/count/ratio.h"
#include "opctl/event_name.h"

#define MAX_RUNS 100000
#define MIN_INTERVAL_MS 10

static const char help[] =
	"Usage: opctl count [OPTION]... COMMAND [ARGUMENT]...\n"
	"       opctl count [OPTION]... (-a | -p PID,...) [COMMAND [ARGUMENT]...]\n"
	"Count events for a command, for running processes or for the machine.\n\n"
	"  -e, --event EVENT,...  what to count; see 'opctl events'\n"
	"  -d, --detailed         add cache events; twice or three times, more\n"
	"  -a, --all              count on all CPUs, until COMMAND ends or Ctrl-C\n"
	"  -C, --cpu LIST         the same on these CPUs, such as 0,2-3\n"
	"  -p, --pid PID,...      count these processes and their descendants\n"
	"  -t, --tid TID,...      count these threads\n"
	"  -i, --no-inherit       leave descendants out\n"
	"  -r, --repeat RUNS      run COMMAND so often; print mean and spread\n"
	"  -I, --interval MS      print the counts of each interval\n"
	"      --function SYM     count only inside SYM, or SYM@FILE\n"
	"      --sort KEY         rank by the first event: pid, tid, comm, cgroup, cpu\n"
	"                         or package\n"
	"      --source SOURCE    pmu or perf, not the first that works\n"
	"      --pause-watchdog   stop the NMI watchdog meanwhile, to get its counter\n"
	"      --tsv              print COUNT, EVENT and COVERAGE between tabs\n"
	"  -x, --field-separator SEP  print the columns of perf stat -x\n"
	"  -o, --output FILE      write to FILE, not to standard output\n"
	"  -h, --help             show this text\n\n"
	"More events than counters take turns; those in {braces} have the same turns.\n"
	"'opctl stat' is the same, but writes to standard error, as perf does.\n\n"
	"Examples:\n"
	"  opctl count -r 5 -e cycles,instructions ./prog\n"
	"  opctl count -a -e cache-misses --sort pid sleep 10\n"
	"  opctl count -e uncore_imc/cas_count_read/ sleep 1\n";

static const struct {
	const char *name;
	enum count_split split;
} sorts[] = {
	[SORT_PID] = { "pid", COUNT_BY_PROCESS },
	[SORT_TID] = { "tid", COUNT_BY_THREAD },
	[SORT_COMM] = { "comm", COUNT_BY_PROCESS },
	[SORT_CGROUP] = { "cgroup", COUNT_BY_PROCESS },
	[SORT_CPU] = { "cpu", COUNT_BY_CPU },
	[SORT_PACKAGE] = { "package", COUNT_BY_PACKAGE },
};

/* Takes its label and unit.  Returns the event if it is a package's. */
static struct sysfs_event *look_up(struct count_layout *layout, size_t index,
				   const char *name)
{
	struct sysfs_event *event = xmalloc(sizeof(*event));

	sysfs_event_parse(event, name);
	layout->scales[index] = event->scale;
	if (event->unit)
		layout->units[index] = xstrdup(event->unit);
	if (event->label) {
		free(layout->labels[index]);
		layout->labels[index] = xstrdup(event->label);
	}
	if (!event->boxes->cpumask) {
		sysfs_event_free(event);
		free(event);
		return NULL;
	}
	if (strrchr(name, '/')[1])
		die("%s: an event of a whole package takes no modifier",
		    escape(name));
	return event;
}

static void add_event(struct count_job *job, const char *name)
{
	struct count_request *request = &job->request;
	size_t index = request->nr_events++;

	if (index == NMIPROF_MAX_EVENTS)
		die("cannot count more than %d events", NMIPROF_MAX_EVENTS);
	job->layout.labels[index] = xstrdup(name);
	job->layout.scales[index] = 1;
	if (strchr(name, '/'))
		request->of_package[index] = look_up(&job->layout, index, name);

	if (request->of_package[index])
		request->events[index] = xstrdup(name);
	else if (!strcmp(name,
			 "cpu-clock")) /* For counting, perf's two are one. */
		request->events[index] = xstrdup("task-clock");
	else
		request->events[index] = event_translate(name);
}

/* Braces make a group, as in perf. */
static void add_events(struct count_job *job, char *list)
{
	struct count_request *request = &job->request;
	bool in_group = false;
	uint32_t group = 0;
	char *name, *brace;

	while ((name = event_next(&list))) {
		if (*name == '{' && !in_group) {
			in_group = true;
			name++;
		}
		brace = in_group ? strchr(name, '}') : NULL;
		if (brace && brace[1])
			usage_error(
				"put '%s' after each event, not after the group",
				escape(brace + 1));
		if (brace)
			*brace = '\0';
		add_event(job, name);
		if (in_group)
			group |= 1U << (request->nr_events - 1);
		if (brace) {
			request->groups[request->nr_groups++] = group;
			in_group = false;
			group = 0;
		}
	}
	if (in_group)
		usage_error("a group lacks its '}'");
}

static void add_tasks(struct count_request *request, char *list, bool threads)
{
	const char *item;

	if (request->nr_pids && request->threads != threads)
		usage_error("-p and -t exclude each other");
	request->threads = threads;
	while ((item = strsep(&list, ",")))
		*ARRAY_APPEND(request->pids, request->nr_pids) =
			(pid_t)parse_option_number(threads ? "-t" : "-p", item,
						   1, INT_MAX);
}

static bool is_privileged(void)
{
	int fd = nmiprof_open(0, 0, "info", O_RDONLY);

	return fd >= 0 && !close(fd);
}

/* False if this machine has no such event. */
static bool add_optional(struct count_job *job, const char *event,
			 bool user_only)
{
	char *name = xasprintf("%s%s", event, user_only ? ":u" : "");
	bool countable = event_is_countable(name);

	if (countable) {
		add_event(job, name);
		job->request.nr_optional++;
	}
	free(name);
	return countable;
}

/* In kernel mode, a function's counts would include its probes. */
static bool counts_user_only(const struct count_job *job)
{
	return job->request.function || !is_privileged();
}

static void add_default_events(struct count_job *job)
{
	static const char *const hardware[] = { "cycles", "instructions",
						"branches", "branch-misses" };
	char software[] =
		"task-clock,context-switches,cpu-migrations,page-faults";
	bool has_counters, user_only;

	module_load();
	add_events(job, software);
	has_counters = event_is_countable("instructions");
	if (!has_counters && !is_privileged())
		return;
	user_only = has_counters && counts_user_only(job);
	for (size_t i = 0; i < ARRAY_SIZE(hardware); i++)
		add_optional(job, hardware[i], user_only);
}

static void add_detailed_events(struct count_job *job)
{
	static const struct {
		unsigned int detail;
		const char *name;
	} events[] = {
		{ 1, "L1-dcache-loads" },
		{ 1, "L1-dcache-load-misses" },
		{ 1, "LLC-loads" },
		{ 1, "LLC-load-misses" },
		{ 2, "L1-icache-loads" },
		{ 2, "L1-icache-load-misses" },
		{ 2, "dTLB-loads" },
		{ 2, "dTLB-load-misses" },
		{ 2, "iTLB-loads" },
		{ 2, "iTLB-load-misses" },
		{ 3, "L1-dcache-prefetches" },
		{ 3, "L1-dcache-prefetch-misses" },
	};
	char *lacking;
	size_t size;
	FILE *list = xopen_memstream(&lacking, &size);
	bool user_only;

	module_load();
	user_only = counts_user_only(job);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (events[i].detail <= job->detail &&
		    !add_optional(job, events[i].name, user_only))
			fprintf(list, "%s%s", ftell(list) ? ", " : "",
				events[i].name);
	xclose_memstream(list);
	if (size)
		warnx("this machine cannot count %s", lacking);
	free(lacking);
}

static void set_sort(struct count_job *job, const char *key)
{
	for (enum count_sort sort = SORT_PID; sort < ARRAY_SIZE(sorts);
	     sort++) {
		if (!strcmp(key, sorts[sort].name)) {
			job->layout.sort = sort;
			job->request.split = sorts[sort].split;
			return;
		}
	}
	usage_error(
		"--sort takes pid, tid, comm, cgroup, cpu or package, not '%s'",
		escape(key));
}

/* With no event but the packages', it is the machine that is counted, as in perf. */
static void suit_package_events(struct count_job *job)
{
	struct count_request *request = &job->request;
	struct count_layout *layout = &job->layout;
	size_t nr = 0;

	for (size_t i = 0; i < request->nr_events; i++) {
		if (!request->of_package[i])
			continue;
		if (request->cpus || request->function ||
		    (layout->sort && layout->sort != SORT_PACKAGE))
			usage_error(
				"%s is an event of a whole package, so it suits neither -C, --function nor any --sort but package",
				escape(layout->labels[i]));
		nr++;
	}
	if (!nr || nr < request->nr_events || job->detail || request->nr_pids)
		return;
	request->machine = true;
	if (!layout->tsv && !layout->separator && !job->runs &&
	    has_several_packages())
		set_sort(job, "package");
}

static void check_job(const struct count_job *job)
{
	const struct count_request *request = &job->request;
	const char *source = request->source;

	if (request->machine && request->nr_pids)
		usage_error("%s and %s exclude each other",
			    request->cpus ? "-C" : "-a",
			    request->threads ? "-t" : "-p");
	if (!request->machine && !request->nr_pids && !request->argv)
		usage_error("give a command, -p or -a");
	if (request->machine && request->function)
		usage_error("--function is for a command or -p, not for -a");
	if (job->runs && !request->argv)
		usage_error("-r needs a command to repeat");
	if (job->runs && (request->interval_ms || job->layout.sort))
		usage_error("-r cannot be used with -I or --sort");
	if (job->layout.separator &&
	    (job->layout.tsv ||
	     (job->layout.sort && !is_sort_by_place(job->layout.sort))))
		usage_error(
			"give -x or --tsv; only --tsv can name tasks and cgroups");
	if (source && strcmp(source, "auto") != 0 &&
	    strcmp(source, "pmu") != 0 && strcmp(source, "perf") != 0)
		usage_error("--source takes auto, pmu or perf, not '%s'",
			    escape(source));
}

enum {
	OPTION_FUNCTION = 256,
	OPTION_IGNORED,
	OPTION_PER_SOCKET,
	OPTION_PAUSE_WATCHDOG,
	OPTION_PER_THREAD,
	OPTION_SORT,
	OPTION_SOURCE,
	OPTION_TSV
};

static const struct option long_options[] = {
	{ "event", required_argument, NULL, 'e' },
	{ "detailed", no_argument, NULL, 'd' },
	{ "all", no_argument, NULL, 'a' },
	{ "cpu", required_argument, NULL, 'C' },
	{ "pid", required_argument, NULL, 'p' },
	{ "tid", required_argument, NULL, 't' },
	{ "no-inherit", no_argument, NULL, 'i' },
	{ "repeat", required_argument, NULL, 'r' },
	{ "interval", required_argument, NULL, 'I' },
	{ "function", required_argument, NULL, OPTION_FUNCTION },
	{ "sort", required_argument, NULL, OPTION_SORT },
	{ "source", required_argument, NULL, OPTION_SOURCE },
	{ "pause-watchdog", no_argument, NULL, OPTION_PAUSE_WATCHDOG },
	{ "tsv", no_argument, NULL, OPTION_TSV },
	{ "field-separator", required_argument, NULL, 'x' },
	{ "output", required_argument, NULL, 'o' },
	{ "help", no_argument, NULL, 'h' },
	/* perf's spellings */
	{ "all-cpus", no_argument, NULL, 'a' },
	{ "interval-print", required_argument, NULL, 'I' },
	{ "no-aggr", no_argument, NULL, 'A' },
	{ "null", no_argument, NULL, 'n' },
	{ "per-socket", no_argument, NULL, OPTION_PER_SOCKET },
	{ "per-thread", no_argument, NULL, OPTION_PER_THREAD },
	{ "big-num", no_argument, NULL, OPTION_IGNORED },
	{ "group", no_argument, NULL, OPTION_IGNORED },
	{ "no-big-num", no_argument, NULL, OPTION_IGNORED },
	{ "no-scale", no_argument, NULL, OPTION_IGNORED },
	{ "verbose", no_argument, NULL, OPTION_IGNORED },
	{},
};

static void take_option(struct count_job *job, int option)
{
	struct count_request *request = &job->request;

	switch (option) {
	case 'e':
		add_events(job, optarg);
		break;
	case 'n':
		add_event(job, "task-clock");
		break;
	case 'd':
		job->detail++;
		break;
	case 'C':
		if (!*optarg || optarg[strspn(optarg, "0123456789,-")])
			usage_error("-C takes a list such as 0,2-3, not '%s'",
				    escape(optarg));
		request->cpus = optarg;
		request->machine = true;
		break;
	case 'a':
		request->machine = true;
		break;
	case 'p':
	case 't':
		add_tasks(request, optarg, option == 't');
		break;
	case 'i':
		request->no_inherit = true;
		break;
	case 'r':
		job->runs = parse_option_number("-r", optarg, 1, MAX_RUNS);
		break;
	case 'I':
		request->interval_ms = parse_option_number(
			"-I", optarg, MIN_INTERVAL_MS, INT_MAX);
		break;
	case OPTION_FUNCTION:
		request->function = optarg;
		break;
	case OPTION_SORT:
		set_sort(job, optarg);
		break;
	case 'A':
		set_sort(job, "cpu");
		break;
	case OPTION_PER_SOCKET:
		set_sort(job, "package");
		break;
	case OPTION_PER_THREAD:
		set_sort(job, "tid");
		break;
	case OPTION_SOURCE:
		request->source = optarg;
		break;
	case OPTION_PAUSE_WATCHDOG:
		job->pause_watchdog = true;
		break;
	case OPTION_TSV:
		job->layout.tsv = true;
		break;
	case 'x':
		job->layout.separator = strcmp(optarg, "\\t") != 0 ? optarg :
								     "\t";
		break;
	case 'o':
		job->output = optarg;
		break;
	case 'B':
	case 'g':
	case 'v':
	case OPTION_IGNORED:
		break;
	case 'h':
		fputs(help, stdout);
		exit(EXIT_SUCCESS);
	default:
		usage_error(NULL);
	}
}

void count_parse_options(struct count_job *job, int argc, char **argv)
{
	int option;

	while ((option = getopt_long(argc, argv, "+e:daC:p:t:ir:I:x:o:hAnBgv",
				     long_options, NULL)) != -1)
		take_option(job, option);
	if (optind < argc)
		job->request.argv = argv + optind;
	suit_package_events(job);
	check_job(job);

	job->nr_named = job->request.nr_events;
	if (!job->nr_named)
		add_default_events(job);
	if (job->detail)
		add_detailed_events(job);
	/* Those who ask for nothing get what can be counted exactly. */
	job->request.turns = job->nr_named || job->detail;
	ratio_pair_events(&job->request);
}

void count_job_free(struct count_job *job)
{
	for (size_t i = 0; i < NMIPROF_MAX_EVENTS; i++) {
		if (job->request.of_package[i])
			sysfs_event_free(job->request.of_package[i]);
		free(job->request.of_package[i]);
		free(job->request.events[i]);
		free(job->layout.labels[i]);
		free(job->layout.units[i]);
	}
	free(job->request.pids);
}
