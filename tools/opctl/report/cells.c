// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "lib/base/util.h"
#include "opctl/report/cells.h"

static const char *number_cell(uint32_t number, char buffer[CELL_SIZE])
{
	if (number == PROFILE_NONE)
		return "-";
	snprintf(buffer, CELL_SIZE, "%u", number);
	return buffer;
}

static const char *text_cell(const char *text)
{
	return *text ? text : "-";
}

/* With as many decimals as the step needs, and at least two. */
static const char *time_cell(uint64_t time_ns, uint64_t step_ns,
			     char buffer[CELL_SIZE])
{
	int decimals = 9;

	if (time_ns == TIME_UNKNOWN)
		return "-";
	for (; decimals > 2 && !(step_ns % 10); step_ns /= 10)
		decimals--;
	snprintf(buffer, CELL_SIZE, "%.*f", decimals, time_ns / 1e9);
	return buffer;
}

static const char *line_cell(const struct report *report, uint32_t location)
{
	const char *line = report->lines.names[location];

	if (!line)
		return "-";
	return report->full_paths ? line : basename(line);
}

static const char *location_cell(const struct report *report, uint32_t location,
				 enum column column, char buffer[CELL_SIZE])
{
	const struct profile *profile = report->profile;
	const struct mapping *image;

	if (location == ROW_CUT)
		return report->columns >> column == 1 ? CUT_NAME : "-";
	switch (column) {
	case COLUMN_IMAGE:
		image = location_mapping(profile, location);
		return report->full_paths ? image->path : mapping_name(image);
	case COLUMN_OFFSET:
		snprintf(buffer, CELL_SIZE, "0x%" PRIx64,
			 profile->locations[location].offset);
		return buffer;
	case COLUMN_LINE:
		return line_cell(report, location);
	default:
		return location_name(profile, location, buffer);
	}
}

const char *cell(const struct report *report, const struct row *row,
		 enum column column, char buffer[CELL_SIZE])
{
	const struct context *context =
		&report->profile->contexts[row->context];

	switch (column) {
	case COLUMN_TIME:
		return time_cell(row->time_ns, report->query.step_ns, buffer);
	case COLUMN_STATE:
		return text_cell(state_names[context->state]);
	case COLUMN_CONTAINER:
		return text_cell(context->container);
	case COLUMN_CGROUP:
		return text_cell(context->cgroup);
	case COLUMN_CPU:
		return number_cell(context->cpu, buffer);
	case COLUMN_PID:
		return number_cell(context->pid, buffer);
	case COLUMN_TID:
		return number_cell(context->tid, buffer);
	case COLUMN_COMM:
		return text_cell(context->comm);
	case COLUMN_COMMAND:
		return text_cell(profile_command(report->profile, context));
	case COLUMN_EXE:
		return text_cell(context->exe);
	default:
		return location_cell(report, row->location, column, buffer);
	}
}

bool is_undercount(uint64_t samples, uint64_t hidden, uint64_t all)
{
	return hidden && percent_of(hidden, all) > share_margin(samples, all);
}

struct share_text share_text(double share, bool at_least)
{
	struct share_text result;

	snprintf(result.text, sizeof(result.text), "%s%.2f%%",
		 at_least ? ">=" : "", share);
	return result;
}
