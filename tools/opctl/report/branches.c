// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <sys/param.h>

#include "lib/analysis/branches.h"
#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/profile/naming.h"
#include "opctl/heading.h"
#include "opctl/report/branches.h"
#include "opctl/report/cells.h"
#include "opctl/terminal.h"

#define WIDEST_PLACE 56

/* One table: the branches by how often they were taken, or else mispredicted. */
struct ranking {
	const struct report *report;
	struct branches *branches;
	bool of_mispredicted;
};

static uint64_t weight(const struct ranking *ranking,
		       const struct branch *branch)
{
	const bool *only = ranking->report->query.only;

	if (only && !only[branch->from])
		return 0;
	return ranking->of_mispredicted ? branch->mispredicted : branch->taken;
}

static double share(const struct ranking *ranking, const struct branch *branch)
{
	return percent_of(weight(ranking, branch),
			  ranking->of_mispredicted ?
				  ranking->branches->mispredicted :
				  ranking->branches->taken);
}

static int compare_places(const struct profile *profile, uint32_t a, uint32_t b)
{
	return strcmp(location_mapping(profile, a)->path,
		      location_mapping(profile, b)->path) ?:
		       COMPARE(profile->locations[a].offset,
			       profile->locations[b].offset);
}

static int compare_branches(const void *left, const void *right, void *arg)
{
	const struct branch *a = left, *b = right;
	const struct ranking *ranking = arg;
	const struct profile *profile = ranking->report->profile;

	return COMPARE(weight(ranking, b), weight(ranking, a))	 ?:
		       compare_places(profile, a->from, b->from) ?:
		       compare_places(profile, a->to, b->to);
}

/* "main+0x1c (prog)", with its line if those were asked for.  To be freed. */
static char *describe(const struct report *report, uint32_t id)
{
	const struct profile *profile = report->profile;
	const struct location *location = &profile->locations[id];
	const struct row row = { .location = id };
	char buffer[CELL_SIZE], *text;
	size_t size;
	FILE *out = xopen_memstream(&text, &size);

	if (location_has_name(profile, id))
		fprintf(out, "%s+0x%" PRIx64,
			escape(profile->functions[location->function].name),
			location->offset -
				profile->functions[location->function].start);
	else
		fputs(cell(report, &row, COLUMN_OFFSET, buffer), out);
	if (report->columns & SHOW(LINE))
		fprintf(out, " %s",
			escape(cell(report, &row, COLUMN_LINE, buffer)));
	fprintf(out, " (%s)", escape(cell(report, &row, COLUMN_IMAGE, buffer)));
	xclose_memstream(out);
	return text;
}

static void print_cells(const struct report *report, uint32_t location)
{
	const struct row row = { .location = location };
	char buffer[CELL_SIZE];

	for (int column = COLUMN_IMAGE; column < NR_COLUMNS; column++)
		if (report->columns & 1U << column)
			printf("\t%s",
			       escape(cell(report, &row, column, buffer)));
}

static void print_tsv(const struct ranking *ranking, size_t nr_rows)
{
	for (const struct branch *row = ranking->branches->list; nr_rows--;
	     row++) {
		printf("%" PRIu64 "\t%.2f\t%" PRIu64, row->taken,
		       share(ranking, row), row->mispredicted);
		print_cells(ranking->report, row->from);
		print_cells(ranking->report, row->to);
		putchar('\n');
	}
}

static void print_table(const struct ranking *ranking, size_t nr_rows)
{
	const struct branch *rows = ranking->branches->list;
	char **sources = xcalloc(nr_rows, sizeof(*sources));
	int width = strlen("FROM");

	for (size_t i = 0; i < nr_rows; i++) {
		sources[i] = describe(ranking->report, rows[i].from);
		width = MAX(width, (int)MIN(strlen(sources[i]), WIDEST_PLACE));
	}
	printf("\nThe branches that were most often %s:\n",
	       ranking->of_mispredicted ? "mispredicted" : "taken");
	printf("%8s %10s %12s %8s  %-*s  TO\n", "PERCENT", "TAKEN",
	       "MISPREDICTED", "RATE", width, "FROM");
	for (size_t i = 0; i < nr_rows; i++) {
		char *target = describe(ranking->report, rows[i].to);
		double percent = share(ranking, &rows[i]);

		printf("%s%7.2f%%%s %10" PRIu64 " %12" PRIu64
		       " %7.2f%%  %-*s  %s\n",
		       colour(colour_of_share(percent)), percent,
		       colour(COLOUR_PLAIN), rows[i].taken,
		       rows[i].mispredicted,
		       percent_of(rows[i].mispredicted, rows[i].taken), width,
		       sources[i], target);
		free(sources[i]);
		free(target);
	}
	free(sources);
}

static void print_ranking(struct ranking *ranking, size_t limit)
{
	const struct report *report = ranking->report;
	struct branches *all = ranking->branches;
	size_t count = 0, shown;

	qsort_r(all->list, all->count, sizeof(*all->list), compare_branches,
		ranking);
	while (count < all->count && weight(ranking, &all->list[count]) &&
	       share(ranking, &all->list[count]) >= report->percent_limit)
		count++;
	shown = limit ? MIN(count, limit) : count;
	if (report->tsv)
		return print_tsv(ranking, shown);
	if (shown)
		print_table(ranking, shown);
	if (shown < count)
		printf("%zu more rows; --limit 0 shows all.\n", count - shown);
}

void branches_print(const struct report *report)
{
	const char *event = report->input.event;
	bool misses_alone = event && !strcmp(event, EVENT_MISPREDICTED);
	bool both = !event && !report->tsv;
	/* Two tables share the screen. */
	size_t limit = both && !report->has_limit ? report->limit / 2 :
						    report->limit;
	struct branches branches;

	branches_sum(&branches, report->profile);
	if (!report->tsv)
		heading_print_branches(report->profile, "");
	if (!branches.count) {
		warnx("no sample had a branch");
	} else if (!report->heading_only) {
		print_ranking(&(struct ranking){ report, &branches,
						 misses_alone },
			      limit);
		if (both)
			print_ranking(&(struct ranking){ report, &branches,
							 true },
				      limit);
	}
	free(branches.list);
}
