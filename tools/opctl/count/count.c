// SPDX-License-Identifier: GPL-2.0
/* opctl count: its options, and its repeats and intervals. */
#include <fcntl.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/create.h"
#include "lib/base/escape.h"
#include "lib/client/module.h"
#include "libperfctr/files.h"
#include "opctl/child.h"
#include "opctl/commands.h"
#include "opctl/count/print.h"
#include "opctl/event_name.h"

#define MAX_RUNS 100000
#define MIN_INTERVAL_MS 10

static const char help[] =
	"Usage: opctl count [OPTION]... COMMAND [ARGUMENT]...\n"
	"       opctl count [OPTION]... (-a | -p PID,...) [COMMAND [ARGUMENT]...]\n"
	"Count events for a command, for running processes or for the machine.\n\n"
	"  -e, --event EVENT,...  what to count; see 'opctl events'\n"
	"  -a, --all              count on all CPUs, until COMMAND ends or Ctrl-C\n"
	"  -p, --pid PID,...      count these processes and their descendants\n"
	"  -r, --repeat RUNS      run COMMAND so often; print mean and spread\n"
	"  -I, --interval MS      print the counts of each interval\n"
	"      --function SYM     count only inside SYM, or SYM@FILE\n"
	"      --sort KEY         rank by the first event: pid, tid, comm, cgroup, cpu\n"
	"      --source SOURCE    pmu or perf, not the first that works\n"
	"      --tsv              print COUNT, EVENT and COVERAGE between tabs\n"
	"  -o, --output FILE      write to FILE, not to standard output\n"
	"  -h, --help             show this text\n\n"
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

struct job {
	struct count_request request;
	struct count_layout layout;
	unsigned int runs;
	const char *output;
};

static void add_event(struct job *job, const char *name)
{
	struct count_request *request = &job->request;

	if (request->nr_events == NMIPROF_MAX_EVENTS)
		die("cannot count more than %d events", NMIPROF_MAX_EVENTS);
	job->layout.labels[request->nr_events] = xstrdup(name);
	request->events[request->nr_events++] = event_translate(name);
}

static void add_pid(struct job *job, const char *text)
{
	*ARRAY_APPEND(job->request.pids, job->request.nr_pids) =
		(pid_t)parse_option_number("-p", text, 1, INT_MAX);
}

static void add_each(struct job *job, char *list,
		     void (*add)(struct job *job, const char *item))
{
	const char *item;

	while ((item = strsep(&list, ",")))
		add(job, item);
}

static bool is_privileged(void)
{
	int fd = nmiprof_open(0, 0, "info", O_RDONLY);

	return fd >= 0 && !close(fd);
}

static void add_default_events(struct job *job)
{
	static const char *const hardware[] = { "cycles", "instructions",
						"branches", "branch-misses" };
	char software[] =
		"task-clock,context-switches,cpu-migrations,page-faults";
	bool privileged, user_only;

	module_load();
	add_each(job, software, add_event);

	/* In kernel mode, a function's counts would include its probes. */
	privileged = is_privileged();
	user_only = !privileged || job->request.function;
	if (!event_is_countable("instructions")) {
		if (!privileged)
			return;
		user_only = false;
	}

	for (size_t i = 0; i < ARRAY_SIZE(hardware); i++) {
		char *name =
			xasprintf("%s%s", hardware[i], user_only ? ":u" : "");

		if (event_is_countable(name)) {
			add_event(job, name);
			job->request.nr_optional++;
		}
		free(name);
	}
}

static void set_sort(struct job *job, const char *key)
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

static void check_job(const struct job *job)
{
	const struct count_request *request = &job->request;
	const char *source = request->source;

	if (request->machine && request->nr_pids)
		usage_error("-a and -p exclude each other");
	if (!request->machine && !request->nr_pids && !request->argv)
		usage_error("give a command, -p or -a");
	if (request->machine && request->function)
		usage_error("--function is for a command or -p, not for -a");
	if (job->runs && !request->argv)
		usage_error("-r needs a command to repeat");
	if (job->runs && (request->interval_ms || job->layout.sort))
		usage_error("-r cannot be used with -I or --sort");
	if (source && strcmp(source, "auto") != 0 &&
	    strcmp(source, "pmu") != 0 && strcmp(source, "perf") != 0)
		usage_error("--source takes auto, pmu or perf, not '%s'",
			    escape(source));
}

static void parse_options(struct job *job, int argc, char **argv)
{
	enum {
		OPTION_FUNCTION = 256,
		OPTION_SORT,
		OPTION_SOURCE,
		OPTION_TSV
	};
	static const struct option options[] = {
		{ "event", required_argument, NULL, 'e' },
		{ "all", no_argument, NULL, 'a' },
		{ "pid", required_argument, NULL, 'p' },
		{ "repeat", required_argument, NULL, 'r' },
		{ "interval", required_argument, NULL, 'I' },
		{ "function", required_argument, NULL, OPTION_FUNCTION },
		{ "sort", required_argument, NULL, OPTION_SORT },
		{ "source", required_argument, NULL, OPTION_SOURCE },
		{ "tsv", no_argument, NULL, OPTION_TSV },
		{ "output", required_argument, NULL, 'o' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	struct count_request *request = &job->request;
	int option;

	while ((option = getopt_long(argc, argv, "+e:ap:r:I:o:h", options,
				     NULL)) != -1) {
		switch (option) {
		case 'e':
			add_each(job, optarg, add_event);
			break;
		case 'a':
			request->machine = true;
			break;
		case 'p':
			add_each(job, optarg, add_pid);
			break;
		case 'r':
			job->runs =
				parse_option_number("-r", optarg, 1, MAX_RUNS);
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
		case OPTION_SOURCE:
			request->source = optarg;
			break;
		case OPTION_TSV:
			job->layout.tsv = true;
			break;
		case 'o':
			job->output = optarg;
			break;
		case 'h':
			fputs(help, stdout);
			exit(EXIT_SUCCESS);
		default:
			usage_error(NULL);
		}
	}
	if (optind < argc)
		request->argv = argv + optind;
	check_job(job);
}

static bool print_interval(const struct count_result *result, void *data)
{
	struct count_layout *layout = data;

	layout->elapsed_ns += result->nanoseconds;
	count_print(layout, result);
	return !fflush(layout->out);
}

/* A mean and variance that are updated run by run, by Welford's method. */
struct moments {
	long double mean;
	long double squares;
};

static uint64_t add_run(struct moments *moments, uint64_t value,
			unsigned int nr)
{
	long double deviation = (long double)value - moments->mean;

	moments->mean += deviation / nr;
	moments->squares += deviation * ((long double)value - moments->mean);
	return (uint64_t)(moments->mean + 0.5);
}

static double spread(const struct moments *moments, unsigned int nr)
{
	if (nr < 2 || moments->mean <= 0)
		return 0;
	return (double)(100 * sqrtl(moments->squares / (nr - 1)) /
			moments->mean);
}

/* Stops at a run that fails.  The coverage is that of the worst run. */
static struct count_outcome repeat(struct job *job, struct count_result *mean)
{
	struct moments counts[NMIPROF_MAX_EVENTS] = {}, time = {}, calls = {};
	struct count_outcome outcome;
	unsigned int nr = 0;

	do {
		struct count_result run;

		outcome = count_run(&job->request, &run);
		if (!nr++)
			*mean = run;
		job->request.nr_events = run.nr_events;
		job->request.nr_optional = 0;

		mean->nanoseconds = add_run(&time, run.nanoseconds, nr);
		mean->calls = add_run(&calls, run.calls, nr);
		for (size_t i = 0; i < run.nr_events; i++) {
			struct count_value *value = &mean->total[i];

			value->count =
				add_run(&counts[i], run.total[i].count, nr);
			value->coverage =
				fmin(value->coverage, run.total[i].coverage);
			job->layout.spread[i] = spread(&counts[i], nr);
		}
	} while (nr < job->runs && !outcome.status && !outcome.interrupted);

	if (nr < job->runs)
		warnx("stopped after run %u of %u", nr, job->runs);
	job->layout.runs = nr;
	return outcome;
}

/* Returns whether every event was counted. */
static bool explain(const struct job *job, const struct count_result *result)
{
	bool complete = true;

	for (size_t i = 0; i < result->nr_events; i++) {
		if (result->from_tsc[i] && job->layout.tsv)
			warnx("there are no counters, so cycles are ticks of the TSC");
		if (result->total[i].coverage > 0)
			continue;
		warnx("%s was not counted: samplers or older sets had every counter",
		      escape(job->layout.labels[i]));
		complete = false;
	}
	if (job->request.function && !result->calls)
		warnx("%s was never called; it may have been inlined",
		      escape(job->request.function));
	return complete;
}

static void free_job(struct job *job)
{
	for (size_t i = 0; i < NMIPROF_MAX_EVENTS; i++) {
		free(job->request.events[i]);
		free(job->layout.labels[i]);
	}
	free(job->request.pids);
}

int cmd_count(int argc, char **argv)
{
	struct job job = { .layout = { .out = stdout,
				       .request = &job.request } };
	struct count_outcome outcome;
	struct count_result result;
	int status;

	parse_options(&job, argc, argv);
	if (!job.request.nr_events)
		add_default_events(&job);
	if (job.request.argv)
		child_check(job.request.argv[0]);
	if (job.output && strcmp(job.output, "-") != 0)
		job.layout.out = create_text(job.output);
	job.request.on_interval = print_interval;
	job.request.data = &job.layout;

	outcome = job.runs ? repeat(&job, &result) :
			     count_run(&job.request, &result);
	if (!job.request.interval_ms)
		count_print(&job.layout, &result);
	if (job.layout.out != stdout &&
	    (ferror(job.layout.out) || fclose(job.layout.out)))
		die_errno("cannot write %s", escape(job.output));

	status = child_exit_status(outcome.status);
	if (!explain(&job, &result) && !status)
		status = EXIT_FAILURE;
	free(result.rows);
	free_job(&job);
	return status;
}
