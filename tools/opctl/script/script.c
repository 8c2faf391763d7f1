// SPDX-License-Identifier: GPL-2.0
/*
 * opctl script.  The form is the one of perf script's that the Firefox Profiler,
 * speedscope, Perfetto and stackcollapse-perf all read; see opctl-script(1).
 */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "lib/base/clock.h"
#include "lib/base/escape.h"
#include "opctl/commands.h"
#include "opctl/heading.h"
#include "opctl/input.h"
#include "opctl/output.h"
#include "opctl/script/timeline.h"

static const char help[] =
	"Usage: opctl script [OPTION]...\n"
	"Print each sample, with its time and stack, as 'perf script' does.\n"
	"The Firefox Profiler, speedscope, Perfetto and stackcollapse-perf read it.\n"
	"\n"
	"  -o, --output FILE    write to FILE\n" INPUT_HELP "\n"
	"Examples:\n"
	"  opctl record -g -T ./prog && opctl script -o prog.perf\n"
	"  opctl script --comm nginx --time 2,2.5 | less\n";

static const struct option long_options[] = {
	INPUT_OPTIONS,
	{ "help", no_argument, NULL, 'h' },
	{ "output", required_argument, NULL, 'o' },
	{},
};

struct options {
	struct input input;
	const char *output;
};

/* Each text is made at its first use. */
struct printer {
	const struct profile *profile;
	char *event;
	char **tasks; /* by context */
	char **frames; /* by location */
};

static void parse_options(struct options *options, int argc, char **argv)
{
	int option;

	while ((option = getopt_long(argc, argv, INPUT_LETTERS "ho:",
				     long_options, NULL)) != -1) {
		switch (option) {
		case 'o':
			options->output = optarg;
			break;
		default:
			input_other_option(&options->input, option, help);
		}
	}
	input_refuse_operand(argv[optind]);
}

/* Would a reader take the name for a frame or a comment, or find a PID in it? */
static bool is_misread(const char *comm)
{
	if (*comm == ' ' || *comm == '#')
		return true;
	for (; (comm = strchr(comm, ' ')); comm++)
		if (isdigit((unsigned char)comm[1]) || comm[1] == '[')
			return true;
	return false;
}

static char *format_task(const struct context *context)
{
	char *comm = escape_dup(*context->comm ? context->comm : "[unknown]",
				is_misread(context->comm) ? " #" : "");
	char cpu[16] = "", *text;

	if (context->cpu != PROFILE_NONE)
		snprintf(cpu, sizeof(cpu), " [%03u]", context->cpu);
	/* Readers want two characters of a name, and no sign on a number. */
	text = xasprintf("%-2s %u/%u%s", comm, context->pid, context->tid, cpu);
	free(comm);
	return text;
}

static char *format_event(const struct event *event)
{
	char *name = escape_dup(event->name, " "), *text;

	if (event->period)
		text = xasprintf("%" PRIu64 " %s", event->period, name);
	else
		text = xstrdup(name);
	free(name);
	return text;
}

static char *format_symbol(const struct profile *profile,
			   const struct location *location)
{
	const struct function *function;

	if (location->function == PROFILE_NONE)
		return xstrdup("[unknown]");
	function = &profile->functions[location->function];
	return xasprintf("%s+0x%" PRIx64, escape(function->name),
			 location->offset > function->start ?
				 location->offset - function->start :
				 0);
}

static char *format_frame(const struct profile *profile, uint32_t id)
{
	const struct location *location = &profile->locations[id];
	const struct mapping *mapping = location_mapping(profile, id);
	char *symbol = format_symbol(profile, location);
	/* Readers know kernel code by perf's name for it. */
	char *image = escape_dup(mapping->kind == MAPPING_KERNEL ?
					 "[kernel.kallsyms]" :
					 mapping->path,
				 " ()");
	char *text = xasprintf("\t%16" PRIx64 " %s (%s)\n",
			       mapping->base + location->offset, symbol, image);

	free(symbol);
	free(image);
	return text;
}

static void print_sample(struct printer *printer, const struct sample *sample,
			 uint64_t time_ns)
{
	const struct profile *profile = printer->profile;
	const uint32_t *frames = profile_frames(profile, sample);
	char **task = &printer->tasks[sample->context];

	if (!*task)
		*task = format_task(&profile->contexts[sample->context]);
	printf("%s %llu.%06llu: %s:\n", *task, time_ns / NS_PER_SECOND,
	       time_ns % NS_PER_SECOND / 1000, printer->event);
	for (unsigned int i = 0; i < sample->depth; i++) {
		char **frame = &printer->frames[frames[i]];

		if (!*frame)
			*frame = format_frame(profile, frames[i]);
		fputs(*frame, stdout);
	}
	putchar('\n');
}

static void free_texts(char **texts, size_t count)
{
	while (count)
		free(texts[--count]);
	free(texts);
}

static void print_samples(const struct profile *profile, uint32_t event,
			  struct timeline *timeline)
{
	struct printer printer = {
		.profile = profile,
		.event = format_event(&profile->events[event]),
		.tasks = xcalloc(profile->nr_contexts, sizeof(char *)),
		.frames = xcalloc(profile->nr_locations, sizeof(char *)),
	};
	const struct sample *sample;
	uint64_t time_ns;

	while (!ferror(stdout) && (sample = timeline_next(timeline, &time_ns)))
		print_sample(&printer, sample, time_ns);
	free(printer.event);
	free_texts(printer.tasks, profile->nr_contexts);
	free_texts(printer.frames, profile->nr_locations);
}

/* On standard error, since Perfetto refuses a comment. */
static void explain(const struct options *options,
		    const struct profile *profile,
		    const struct timeline *timeline)
{
	if (!timeline->samples && timeline->undated)
		die("the recording has no times; 'opctl export --format folded' writes its stacks");
	if (!timeline->samples)
		die("there are no samples to print");
	if (timeline->undated)
		warnx("%" PRIu64 " samples have no time, and are left out",
		      timeline->undated);
	if (timeline->resolution_ns)
		warnx("times are known only to %.2f s, and within that the samples are spread evenly, in no true order; record with -T for exact times",
		      timeline->resolution_ns / 1e9);
	if (profile->nr_events > 1 && !options->input.event)
		warnx("these are the samples of %s; -e chooses another event",
		      escape(profile->events[0].name));
	heading_warn_losses(profile);
	heading_warn_left_out(profile);
}

int cmd_script(int argc, char **argv)
{
	struct options options = {
		.input.omit = OMIT_EXE | OMIT_CGROUP | OMIT_CONTAINER |
			      OMIT_STACK_END,
		.input.timed = true,
	};
	const struct filter *filter = &options.input.filter;
	struct profile profile = {};
	struct timeline timeline;
	uint32_t event;

	parse_options(&options, argc, argv);
	input_load(&options.input, &profile);
	event = input_event(&options.input, &profile);
	timeline_init(&timeline, &profile, event,
		      filter->has_time ? &filter->time : NULL);
	explain(&options, &profile, &timeline);
	output_redirect(options.output);
	print_samples(&profile, event, &timeline);
	timeline_free(&timeline);
	profile_free(&profile);
	return EXIT_SUCCESS;
}
