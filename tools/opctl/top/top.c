// SPDX-License-Identifier: GPL-2.0
/* opctl top: the options, and the loop that waits for samples and keys. */
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "lib/analysis/precise.h"
#include "lib/base/escape.h"
#include "lib/symbols/debuginfod.h"
#include "opctl/commands.h"
#include "opctl/input.h"
#include "opctl/record/options.h"
#include "opctl/top/screen.h"
#include "opctl/top/window.h"

#define DEFAULT_DELAY 2
#define DEFAULT_LIMIT 20

static const char help[] =
	"Usage: opctl top [OPTION]...\n"
	"Show the hottest functions, live.  Press ? for the keys.  Piped, it prints\n"
	"plain snapshots.\n"
	"\n"
	"  -a, --all                  the whole machine (the default)\n" SAMPLING_HELP
	"      --no-stacks            cheaper than the default, --call-graph fp\n"
	"  -i, --input FILE           browse a recording instead\n"
	"  -d, --delay SECONDS        between refreshes (2)\n"
	"  -n, --iterations N         end after N refreshes\n"
	"  -s, --sort KEY             a row for each symbol, image, comm, pid, tid or cpu\n"
	"      --order ORDER          by self, total or name\n"
	"      --filter TEXT          only the rows that hold TEXT\n"
	"      --limit N              rows in a plain snapshot (20), or all for 0\n" NAMING_HELP
	"\n"
	"Examples:\n"
	"  opctl top -p 1234\n"
	"  opctl top --sort comm -d 10 -n 6 > minute.txt\n";

enum {
	OPTION_FILTER = 256,
	OPTION_LIMIT,
	OPTION_NO_STACKS,
	OPTION_ORDER,
};

static const struct option long_options[] = {
	SAMPLING_OPTIONS,
	NAMING_OPTIONS,
	{ "all", no_argument, NULL, 'a' },
	{ "all-cpus", no_argument, NULL, 'a' },
	{ "delay", required_argument, NULL, 'd' },
	{ "filter", required_argument, NULL, OPTION_FILTER },
	{ "help", no_argument, NULL, 'h' },
	{ "input", required_argument, NULL, 'i' },
	{ "iterations", required_argument, NULL, 'n' },
	{ "limit", required_argument, NULL, OPTION_LIMIT },
	{ "no-stacks", no_argument, NULL, OPTION_NO_STACKS },
	{ "order", required_argument, NULL, OPTION_ORDER },
	{ "sort", required_argument, NULL, 's' },
	{},
};

struct top {
	struct input input;
	struct sampling sampling;
	const char **events; /* what they mean depends on -i */
	size_t nr_events;
	double delay;
	uint64_t iterations; /* 0 for no end */
	size_t limit;
	bool all, no_stacks, interactive;

	struct session *session; /* NULL for a recording, or after the end */
	struct profile incoming, shown;
	struct top_view view;
	struct screen screen;
	uint64_t refreshes;
};

static int parse_choice(const char *what, const char *text,
			const char *const *names, int count)
{
	for (int i = 0; i < count; i++)
		if (!strcmp(names[i], text))
			return i;
	usage_error("cannot %s by '%s'", what, escape(text));
}

static void take_option(struct top *top, int option, char **argv)
{
	struct top_view *view = &top->view;

	switch (option) {
	case 'a':
		top->all = true;
		break;
	case 'd':
		top->delay = parse_option_real("--delay", optarg, 0.1, 3600);
		break;
	case 'e':
		*ARRAY_APPEND(top->events, top->nr_events) = optarg;
		break;
	case 'n':
		top->iterations = parse_option_number("-n", optarg, 1, INT_MAX);
		break;
	case 's':
		view->grouping = parse_choice("sort", optarg, grouping_names,
					      NR_GROUPINGS);
		break;
	case OPTION_ORDER:
		view->order =
			parse_choice("order", optarg, order_names, NR_ORDERS);
		break;
	case OPTION_FILTER:
		if (strlen(optarg) >= sizeof(view->filter))
			die("a filter may have %zu bytes",
			    sizeof(view->filter) - 1);
		strcpy(view->filter, optarg);
		break;
	case OPTION_LIMIT:
		top->limit = parse_option_number("--limit", optarg, 0, INT_MAX);
		break;
	case OPTION_NO_STACKS:
		top->no_stacks = true;
		break;
	case 'h':
		fputs(help, stdout);
		exit(EXIT_SUCCESS);
	default:
		if (!sampling_option(&top->sampling, option, optarg, argv) &&
		    !input_option(&top->input, option, optarg))
			usage_error(NULL);
	}
}

static void parse_options(struct top *top, int argc, char **argv)
{
	const struct targets *targets = &top->sampling.session.targets;
	int option;

	while ((option = getopt_long(argc, argv,
				     SAMPLING_LETTERS NAMING_LETTERS
				     "ad:hi:n:s:",
				     long_options, NULL)) != -1)
		take_option(top, option, argv);
	if (optind < argc)
		usage_error("unexpected '%s': name a process with -p",
			    escape(argv[optind]));
	if ((top->all && targets_list_tasks(targets)) ||
	    (top->input.path && (top->all || targets_are_given(targets))))
		usage_error("give only one of -a, -p and -i");

	for (size_t i = 0; i < top->nr_events; i++) {
		if (top->input.path)
			top->input.event = top->events[i];
		else
			sampling_option(&top->sampling, 'e', top->events[i],
					argv);
	}
	free(top->events);
}

static void print_snapshot(struct top *top)
{
	struct page page = {};

	for (uint32_t i = 0; i < (top->input.event ? 1 : top->shown.nr_events);
	     i++) {
		size_t end;

		if (!top->input.event)
			top->view.event = i;
		view_render(&top->view, &page);
		end = MIN(page.nr_lines,
			  top->limit ? page.nr_fixed + top->limit : SIZE_MAX);
		for (size_t line = 0; line < end; line++)
			puts(page.lines[line].text);
		putchar('\n');
	}
	page_free(&page);
	if (fflush(stdout))
		die_errno("cannot write the output");
}

static void show(struct top *top)
{
	if (top->interactive)
		screen_update(&top->screen);
	else
		print_snapshot(top);
}

/* At the @end, a short last interval is added to the one before it. */
static void refresh_view(struct top *top, bool end)
{
	/* A snapshot cannot be put right later. */
	if (end || !top->interactive)
		session_collect_all(top->session);
	else
		session_collect(top->session);
	if (!top->screen.paused) {
		if (!top->screen.accumulate && !(end && top->interactive))
			profile_free(&top->shown);
		join_precise_stacks(&top->incoming);
		window_add(&top->shown, &top->incoming,
			   top->sampling.session.idle);
		top->refreshes++;
	}
	window_restart(&top->incoming);
	top->screen.live = !end;
	show(top);
}

static void close_session(struct top *top)
{
	if (top->session)
		session_close(top->session);
	top->session = NULL;
}

static void take_samples(struct top *top, int timer)
{
	uint64_t ticks;

	if (session_targets_are_gone(top->session) ||
	    !session_is_running(top->session)) {
		refresh_view(top, true);
		close_session(top);
	} else if (read(timer, &ticks, sizeof(ticks)) > 0) {
		refresh_view(top, false);
	}
}

static int start_timer(double seconds)
{
	int timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
	struct itimerspec times;

	times.it_value.tv_sec = (time_t)seconds;
	times.it_value.tv_nsec =
		(long)((seconds - times.it_value.tv_sec) * 1e9);
	times.it_interval = times.it_value;
	if (timer < 0 || timerfd_settime(timer, 0, &times, NULL))
		die_errno("cannot make a timer");
	return timer;
}

static bool is_done(const struct top *top)
{
	return top->screen.quit || (!top->session && !top->interactive) ||
	       (top->iterations && top->refreshes >= top->iterations);
}

static void run(struct top *top)
{
	int timer = start_timer(top->delay);

	while (!is_done(top)) {
		struct session *session = top->session;
		struct pollfd fds[] = {
			{ top->interactive ? STDIN_FILENO : -1, POLLIN, 0 },
			{ session ? timer : -1, POLLIN, 0 },
		};
		bool signalled =
			!session_poll(session, fds, ARRAY_SIZE(fds), -1);

		if (fds[0].revents & ~POLLIN)
			break;
		/* A change of the window's size comes as a signal. */
		if (top->interactive && (fds[0].revents || signalled))
			screen_read_keys(&top->screen);
		if (session)
			take_samples(top, timer);
	}
	close(timer);
}

static void start_sampling(struct top *top)
{
	struct session_options *options = &top->sampling.session;
	char *target = targets_describe(&options->targets);

	top->sampling.frame_pointers |= !top->sampling.stacks && !options->wall;
	sampling_finish(&top->sampling);
	if (top->no_stacks) {
		options->depth = 0;
		options->stack_bytes = 0;
	}
	options->paths = top->input.paths;
	profile_set_info(&top->incoming, INFO_TARGET,
			 *target ? target : "all CPUs");
	free(target);
	targets_warn_of_children(&options->targets);
	top->session = session_open(options, &top->incoming);
	session_start(top->session);
}

int cmd_top(int argc, char **argv)
{
	struct top top = { .delay = DEFAULT_DELAY, .limit = DEFAULT_LIMIT };

	parse_options(&top, argc, argv);
	top.view.profile = &top.shown;
	top.view.paths = &top.input.paths;
	top.screen.view = &top.view;
	if (top.input.path) {
		top.input.filter.no_idle = !top.sampling.session.idle;
		fetching_refuse();
		input_load(&top.input, &top.shown);
		top.view.event = input_event(&top.input, &top.shown);
	} else {
		start_sampling(&top);
		top.screen.live = true;
	}

	top.interactive = screen_open();
	if (top.interactive || top.input.path)
		show(&top);
	run(&top);

	screen_close(&top.screen);
	close_session(&top);
	view_free(&top.view);
	profile_free(&top.incoming);
	profile_free(&top.shown);
	return EXIT_SUCCESS;
}
