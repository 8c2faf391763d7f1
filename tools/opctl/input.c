// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "lib/analysis/aggregate.h"
#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/symbols/symbolizer.h"
#include "opctl/input.h"
#include "opctl/terminal.h"

#define SUGGESTIONS 8

struct selection {
	const struct input *input;
	bool matched;
	struct strtab passed_over; /* the first few, to list if none matches */
};

bool in_number_list(const char *list, uint32_t number)
{
	const char *rest = list;
	bool found = false;
	char *end;

	while (*rest >= '0' && *rest <= '9') {
		unsigned long long low = strtoull(rest, &end, 10), high = low;

		if (end[0] == '-' && end[1] >= '0' && end[1] <= '9')
			high = strtoull(end + 1, &end, 10);
		if (low > high || high >= PROFILE_NONE)
			break;
		found |= low <= number && number <= high;
		if (!*end)
			return found;
		if (*end != ',')
			break;
		rest = end + 1;
	}
	die("'%s' is not a list of numbers such as 0,2-3", escape(list));
}

static bool in_name_list(const char *list, const char *name)
{
	size_t length = strlen(name);

	for (; list; list = strchr(list, ',') ? strchr(list, ',') + 1 : NULL)
		if (!strncmp(list, name, length) &&
		    (!list[length] || list[length] == ','))
			return true;
	return false;
}

static const char *number_list(const char *list)
{
	in_number_list(list, 0);
	return list;
}

bool input_option(struct input *input, int option, const char *argument)
{
	switch (option) {
	case 'i':
		input->path = argument;
		break;
	case 'e':
		input->event = argument;
		break;
	case 'm':
		input->paths.system_map = argument;
		break;
	case OPTION_VMLINUX:
		input->paths.vmlinux = argument;
		break;
	case OPTION_SYSROOT:
		input->paths.sysroot = argument;
		break;
	case OPTION_COMM:
		input->comms = argument;
		break;
	case OPTION_PID:
		input->pids = number_list(argument);
		break;
	case OPTION_TID:
		input->tids = number_list(argument);
		break;
	case OPTION_CPU:
		input->cpus = number_list(argument);
		break;
	default:
		return false;
	}
	return true;
}

bool input_is_filtered(const struct input *input)
{
	return input->comms || input->pids || input->tids || input->cpus;
}

static bool is_selected(const struct context *context, void *arg)
{
	struct selection *selection = arg;
	const struct input *input = selection->input;
	char *task;

	if ((!input->comms || in_name_list(input->comms, context->comm)) &&
	    (!input->pids || in_number_list(input->pids, context->pid)) &&
	    (!input->tids || in_number_list(input->tids, context->tid)) &&
	    (!input->cpus || in_number_list(input->cpus, context->cpu))) {
		selection->matched = true;
		return true;
	}
	if (selection->passed_over.nr_strings == SUGGESTIONS)
		return false;
	if (context->pid == PROFILE_NONE)
		task = xstrdup("samples of no known task");
	else
		task = xasprintf("%s, pid %u, tid %u, on CPU %u", context->comm,
				 context->pid, context->tid, context->cpu);
	strtab_add(&selection->passed_over, task);
	free(task);
	return false;
}

static __attribute__((noreturn)) void die_listing(const struct strtab *list)
{
	for (uint32_t i = 0; i < list->nr_strings; i++)
		fprintf(stderr, "  %s\n", escape(list->strings[i]));
	exit(EXIT_FAILURE);
}

void input_name(const struct image_paths *paths, struct profile *profile)
{
	struct symbolizer_options options = {
		.paths = *paths,
		.kernel_only = !paths->sysroot && !paths->search,
	};
	struct symbolizer *symbolizer;

	profile_apply_late_names(profile);
	if (options.kernel_only && !paths->vmlinux && !paths->system_map)
		return;
	progress_begin("Reading symbols");
	symbolizer = symbolizer_new(profile, &options);
	symbolizer_run(symbolizer);
	symbolizer_free(symbolizer);
	progress_end();
}

void input_load(const struct input *input, struct profile *profile)
{
	struct selection selection = { .input = input };
	struct recording_filter filter = { .omit = input->omit,
					   .arg = &selection };

	if (input_is_filtered(input))
		filter.wanted = is_selected;
	progress_begin("Reading the recording");
	recording_load(profile,
		       input->path ? input->path : RECORDING_DEFAULT_PATH,
		       &filter);
	progress_end();
	if (!selection.matched && selection.passed_over.nr_strings) {
		warnx("no sample matches the filter; among those recorded are:");
		die_listing(&selection.passed_over);
	}
	strtab_free(&selection.passed_over);
	profile_seal(profile);
	input_name(&input->paths, profile);
}

uint32_t input_event(const struct input *input, const struct profile *profile)
{
	struct strtab names = {};

	if (!profile->nr_events)
		die("the recording has no events");
	if (!input->event)
		return 0;
	for (uint32_t i = 0; i < profile->nr_events; i++)
		if (!strcmp(profile->events[i].name, input->event))
			return i;
	for (uint32_t i = 0; i < profile->nr_events; i++)
		strtab_add(&names, profile->events[i].name);
	warnx("'%s' was not recorded; the events are:", escape(input->event));
	die_listing(&names);
}

bool *input_symbol(const struct profile *profile, const char *symbol)
{
	bool *set = select_symbol(profile, symbol);
	struct strtab similar = {};

	if (set)
		return set;
	for (uint32_t i = 0;
	     i < profile->nr_functions && similar.nr_strings < SUGGESTIONS; i++)
		if (strcasestr(profile->functions[i].name, symbol))
			strtab_add(&similar, profile->functions[i].name);
	warnx("no sample has a function called '%s'; %s", escape(symbol),
	      similar.nr_strings ? "these are similar:" :
				   "'opctl report' lists the functions");
	die_listing(&similar);
}
