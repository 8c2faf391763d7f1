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
	"      --source SOURCE    pmu or perf, not the first that works\n"
	"      --tsv              print COUNT, EVENT and COVERAGE between tabs\n"
	"  -x, --field-separator SEP  print the columns of perf stat -x\n"
	"  -o, --output FILE      write to FILE, not to standard output\n"
	"  -h, --help             show this text\n\n"
	"'opctl stat' is the same, but writes to standard error, as perf does.\n\n"
	"Examples:\n"
	"  opctl count -r 5 -e cycles,instructions ./prog\n"
	"  opctl count -a -e cache-misses --sort pid sleep 10\n";

static const struct {
	const char *name;
	enum count_split split;
} sorts[] = {
	[SORT_PID] = { "pid", COUNT_BY_PROCESS },
	[SORT_TID] = { "tid", COUNT_BY_THREAD },
	[SORT_COMM] = { "comm", COUNT_BY_PROCESS },
	[SORT_CGROUP] = { "cgroup", COUNT_BY_PROCESS },
	[SORT_CPU] = { "cpu", COUNT_BY_CPU },
};

static void add_event(struct count_job *job, const char *name)
{
	struct count_request *request = &job->request;

	if (request->nr_events == NMIPROF_MAX_EVENTS)
		die("cannot count more than %d events", NMIPROF_MAX_EVENTS);
	job->layout.labels[request->nr_events] = xstrdup(name);
	/* For counting, perf's two clocks are one. */
	request->events[request->nr_events++] = event_translate(
		strcmp(name, "cpu-clock") != 0 ? name : "task-clock");
}

/* All events are counted together, so perf's braces around a group say nothing. */
static void add_group_member(struct count_job *job, const char *item)
{
	const char *start = item + (*item == '{'), *brace = strchr(start, '}');
	char *name = xstrndup(start, strcspn(start, "}"));

	if (brace && brace[1])
		usage_error("put '%s' after each event, not after the group",
			    escape(brace + 1));
	add_event(job, name);
	free(name);
}

static void add_task(struct count_job *job, const char *text)
{
	*ARRAY_APPEND(job->request.pids, job->request.nr_pids) =
		(pid_t)parse_option_number(job->request.threads ? "-t" : "-p",
					   text, 1, INT_MAX);
}

static void add_each(struct count_job *job, char *list,
		     void (*add)(struct count_job *job, const char *item))
{
	const char *item;

	while ((item = strsep(&list, ",")))
		add(job, item);
}

static void add_tasks(struct count_job *job, char *list, bool threads)
{
	if (job->request.nr_pids && job->request.threads != threads)
		usage_error("-p and -t exclude each other");
	job->request.threads = threads;
	add_each(job, list, add_task);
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
	add_each(job, software, add_event);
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
	usage_error("--sort takes pid, tid, comm, cgroup or cpu, not '%s'",
		    escape(key));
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
	     (job->layout.sort && job->layout.sort != SORT_CPU)))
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
	{ "tsv", no_argument, NULL, OPTION_TSV },
	{ "field-separator", required_argument, NULL, 'x' },
	{ "output", required_argument, NULL, 'o' },
	{ "help", no_argument, NULL, 'h' },
	/* perf's spellings */
	{ "all-cpus", no_argument, NULL, 'a' },
	{ "interval-print", required_argument, NULL, 'I' },
	{ "no-aggr", no_argument, NULL, 'A' },
	{ "null", no_argument, NULL, 'n' },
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
		add_each(job, optarg, add_group_member);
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
		add_tasks(job, optarg, option == 't');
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
	case OPTION_PER_THREAD:
		set_sort(job, "tid");
		break;
	case OPTION_SOURCE:
		request->source = optarg;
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
	check_job(job);
	if (!job->request.nr_events)
		add_default_events(job);
	if (job->detail)
		add_detailed_events(job);
}
