// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "lib/analysis/aggregate.h"
#include "lib/analysis/branches.h"
#include "lib/analysis/inlines.h"
#include "lib/analysis/precise.h"
#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/symbols/debuginfod.h"
#include "lib/symbols/symbolizer.h"
#include "opctl/choose.h"
#include "opctl/commands.h"
#include "opctl/input.h"
#include "opctl/terminal.h"

bool input_option(struct input *input, int option, const char *argument)
{
	struct filter *filter = &input->filter;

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
	case OPTION_NO_DEBUGINFOD:
		fetching_refuse();
		break;
	case OPTION_SYSROOT:
		input->paths.sysroot = argument;
		break;
	case OPTION_COMM:
		filter->comms = argument;
		break;
	case OPTION_PID:
		filter->pids = parse_number_list(argument);
		break;
	case OPTION_TID:
		filter->tids = parse_number_list(argument);
		break;
	case OPTION_CPU:
		filter->cpus = parse_number_list(argument);
		break;
	case OPTION_IN_CGROUP:
		filter->cgroup = parse_cgroup(argument);
		break;
	case OPTION_CONTAINER:
		filter->containers = argument;
		break;
	case OPTION_STATE:
		filter->states = parse_states(argument);
		break;
	case OPTION_TIME:
		filter->time = parse_stretch(argument);
		filter->has_time = true;
		break;
	case OPTION_NO_IDLE:
		filter->no_idle = true;
		break;
	case OPTION_INLINE:
		input->inlines = true;
		break;
	default:
		return false;
	}
	return true;
}

void input_other_option(struct input *input, int option, const char *help)
{
	if (option == 'h') {
		fputs(help, stdout);
		exit(EXIT_SUCCESS);
	}
	if (!input_option(input, option, optarg))
		usage_error(NULL);
}

void input_refuse_operand(const char *operand)
{
	if (operand)
		usage_error("unexpected '%s': name the recording with -i",
			    escape(operand));
}

void input_name(const struct image_paths *paths, struct profile *profile)
{
	struct symbolizer_options options = {
		.paths = *paths,
		.kernel_only = !paths->sysroot && !paths->search,
		.by_build_id = fetching_allow(),
	};
	struct symbolizer *symbolizer;

	profile_apply_late_names(profile);
	if (options.kernel_only && !options.by_build_id && !paths->vmlinux &&
	    !paths->system_map)
		return;
	progress_begin("Reading symbols");
	symbolizer = symbolizer_new(profile, &options);
	symbolizer_run(symbolizer);
	symbolizer_free(symbolizer);
	progress_end();
}

/* The first that is sought and is no function of the profile, or NULL. */
static const char *missing_function(const struct input *input,
				    const struct profile *profile)
{
	for (size_t i = 0; i < ARRAY_SIZE(input->sought); i++) {
		const char *symbol = input->sought[i];

		if (symbol && strncmp(symbol, "0x", 2) != 0 &&
		    !can_choose_function(profile, symbol))
			return symbol;
	}
	return NULL;
}

static void add_inlines(const struct input *input, struct profile *profile)
{
	const char *missing = input->inlines ? NULL :
					       missing_function(input, profile);

	if (!input->inlines && !missing)
		return;
	progress_begin("Finding inlined functions");
	inlines_expand(profile, &input->paths);
	progress_end();
	if (missing && can_choose_function(profile, missing))
		warnx("%s is inlined, so this is as with --inline",
		      escape(missing));
}

void input_load(const struct input *input, struct profile *profile)
{
	unsigned int omit = input->omit;

	/* Callers mislead unless it is known where they stop. */
	if (!(omit & OMIT_CALLERS))
		omit &= ~OMIT_STACK_END;
	filter_load(&input->filter, profile,
		    input->path ?: RECORDING_DEFAULT_PATH,
		    (struct recording_filter){ .omit = omit,
					       .timed = input->timed });
	profile_seal(profile);
	input_name(&input->paths, profile);
	join_precise_stacks(profile);
	if (input->branch_targets)
		return;
	branches_drop_targets(profile);
	add_inlines(input, profile);
}

uint32_t input_event(const struct input *input, const struct profile *profile)
{
	struct strtab names = {};
	uint32_t found;

	if (!profile->nr_events)
		die("the recording has no events");
	if (!input->event)
		return 0;
	found = profile_find_event(profile, input->event);
	if (found != PROFILE_NONE)
		return found;
	for (uint32_t i = 0; i < profile->nr_events; i++)
		strtab_add(&names, profile->events[i].name);
	warnx("'%s' was not recorded; the events are:", escape(input->event));
	die_listing(&names);
}
