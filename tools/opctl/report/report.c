// SPDX-License-Identifier: GPL-2.0
/* opctl report: a table of where the samples fell. */
#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/analysis/walks.h"
#include "lib/base/clock.h"
#include "lib/base/escape.h"
#include "opctl/choose.h"
#include "opctl/commands.h"
#include "opctl/cuts.h"
#include "opctl/heading.h"
#include "opctl/output.h"
#include "opctl/report/branches.h"
#include "opctl/report/cells.h"
#include "opctl/report/only.h"
#include "opctl/report/options.h"
#include "opctl/report/table.h"
#include "opctl/report/tree.h"
#include "opctl/terminal.h"
#include "opctl/unnamed.h"

#define TERMINAL_ROWS 40
#define MOST_STEPS 1000000

static void print_scope(const struct report *report, const struct table *table)
{
	const struct query *query = &report->query;
	uint64_t all = report->profile->events[query->event].samples;

	heading_print_event(report->profile, query->event);
	cuts_print(report->profile, query->event);
	unnamed_print(report->profile, query->event);
	if (!all || (!report->focus && !report->subject))
		return;
	printf("Showing:  ");
	if (report->subject)
		printf("%s of %s%s",
		       query->view == VIEW_CALLERS ? "callers" : "callees",
		       escape(report->subject), report->focus ? ", " : "");
	if (report->focus)
		printf("in or under %s", escape(report->focus));
	printf(": %" PRIu64 " samples, %.2f%% of all", table->samples,
	       100.0 * table->samples / all);
	if (is_undercount(table->samples, table->hidden, all))
		printf(" at least; cut stacks may hide %.2f%% more",
		       percent_of(table->hidden, all));
	putchar('\n');
}

static bool wants_stacks(const struct report *report)
{
	return report->focus || report->tree || report->query.view != VIEW_SELF;
}

static void report_event(struct report *report, uint32_t event)
{
	const struct profile *profile = report->profile;
	struct table table;

	report->query.event = event;
	/* Scripts get no new row from a recording that they could read before. */
	report->query.cut_row = !report->tsv ||
				event_marked_stacks(&profile->events[event]);
	aggregate(&table, profile, &report->query);
	if (!report->tsv)
		print_scope(report, &table);
	else if (wants_stacks(report))
		cuts_warn(profile, event, NULL);
	if (!report->heading_only && !report->tree)
		table_print(report, &table);
	else if (!report->heading_only && table.samples)
		tree_print(report);
	heading_warn_few(profile, event, table.samples);
	table_free(&table);
}

static void find_lines(struct report *report)
{
	progress_begin("Reading line numbers");
	line_names_find(&report->lines, report->profile, &report->input.paths);
	progress_end();
	if (!(report->columns & SHOW(OFFSET)))
		report->query.stand_ins = report->lines.stand_ins;
}

static void choose_step(struct report *report)
{
	const struct profile *profile = report->profile;
	uint64_t *step = &report->query.step_ns;
	uint64_t longest = 0;

	/* A recording whose samples have no times of their own has seconds. */
	if (!*step)
		*step = profile->resolution_ns > TIME_QUANTUM_NS ?
				NS_PER_SECOND :
				TIME_QUANTUM_NS;
	else if (*step < MIN(profile->resolution_ns, NS_PER_SECOND))
		warnx("times are known only to %.2f s, and samples are spread evenly over that; record with -T to keep each one's own",
		      profile->resolution_ns / 1e9);
	for (uint32_t i = 0; i < profile->nr_contexts; i++)
		longest = MAX(longest, profile->contexts[i].span_ns);
	if (longest / *step > MOST_STEPS)
		die("that would make over %d rows; raise --time-quantum, or cut the recording with --time",
		    MOST_STEPS);
}

static void load(struct report *report)
{
	const struct profile *profile = report->profile;

	if (!wants_stacks(report) && !report->by_branch)
		report->input.omit |= OMIT_CALLERS;
	report->input.sought[0] = report->focus;
	report->input.sought[1] = report->subject;
	input_load(&report->input, report->profile);
	if (report->by_branch &&
	    profile_find_event(profile, EVENT_TAKEN) == PROFILE_NONE)
		die("the recording has no branches; record with -b");
	if (wants_stacks(report) && profile->nr_samples &&
	    !profile_has_stacks(profile)) {
		if (report->subject || report->tree)
			die("the recording has no call stacks; record with -g");
		warnx("the recording has no call stacks; record with -g to count what functions call");
	}
	if (report->query.by & BY_PID && profile->nr_commands)
		report->columns |= SHOW(COMMAND);
	mark_short_walks(report->profile);
	if (report->query.by & BY_TIME)
		choose_step(report);
	if (report->columns & SHOW(LINE))
		find_lines(report);
	if (report->focus)
		report->query.focus = choose_symbol(profile, report->focus);
	if (report->subject)
		report->query.subject = choose_symbol(profile, report->subject);
	report->query.only = only_locations(report);
}

static void print_heading(const struct report *report)
{
	const struct filter *filter = &report->input.filter;
	struct stretch stretch = filter_stretch(filter, report->profile);

	if (report->tsv) {
		heading_warn_losses(report->profile);
		heading_warn_left_out(report->profile);
		return;
	}
	heading_print(report->profile);
	if (!report->by_branch)
		heading_print_branches(report->profile,
				       "; --sort branch lists them");
	if (filter->has_time)
		printf(HEADING_KEY "from %g s to %g s\n",
		       "Stretch:", stretch.start_ns / 1e9,
		       stretch.end_ns / 1e9);
}

static void report_events(struct report *report, uint32_t event)
{
	const struct profile *profile = report->profile;

	report_event(report, event);
	while (!report->input.event && ++event < profile->nr_events) {
		if (event_is_branches(&profile->events[event]))
			continue;
		if (report->tsv) {
			warnx("this is %s alone; -e %s shows that event",
			      escape(profile->events[0].name),
			      escape(profile->events[event].name));
			continue;
		}
		putchar('\n');
		report_event(report, event);
	}
}

int cmd_report(int argc, char **argv)
{
	struct profile *profile = &(struct profile){};
	struct report report = { .input.omit = OMIT_CONTEXT,
				 .profile = profile };
	uint32_t event;

	if (!report_parse_options(&report, argc, argv))
		return EXIT_SUCCESS;
	load(&report);
	event = input_event(&report.input, profile);
	output_redirect(report.output);
	if (!report.has_limit && !report.tsv && !report.tree &&
	    isatty(STDOUT_FILENO))
		report.limit = TERMINAL_ROWS;

	print_heading(&report);
	if (report.by_branch)
		branches_print(&report);
	else
		report_events(&report, event);
	free((void *)report.query.focus);
	free((void *)report.query.subject);
	free((void *)report.query.only);
	line_names_free(&report.lines);
	profile_free(profile);
	return EXIT_SUCCESS;
}
