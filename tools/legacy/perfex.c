// SPDX-License-Identifier: GPL-2.0
/* perfex: perfctr's tool, which counts a command by raw register values. */
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <perfctr-region.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "lib/base/create.h"
#include "lib/base/escape.h"
#include "lib/client/module.h"
#include "libperfctr/evntsel.h"
#include "opctl/commands.h"
#include "opctl/count/engine.h"

static const char help[] =
	"Usage: perfex [OPTION]... COMMAND [ARGUMENT]...\n"
	"Count events for a command.  'opctl count' does so by name.\n\n"
	"  -e, --event SELECT[/HIGH][@COUNTER]\n"
	"                       count this event select, such as 0x004100C0\n"
	"  -d, --decimal        read later numbers as C does\n"
	"  -x, --hex            read later numbers as hex, without a warning\n"
	"  -o, --output FILE    write to FILE, not to standard error\n"
	"  -i, --info           describe the machine\n"
	"  -l, --list           list the events that every such CPU has\n"
	"  -L, --long-list      the same, with code, counters and unit mask\n"
	"  -h, --help           show this text\n";

enum notation {
	HEX_BY_DEFAULT,
	HEX,
	C_STYLE
};

enum {
	OPTION_PEBS = 256,
	OPTION_OFFCORE
};

static const struct option options[] = {
	{ "event", required_argument, NULL, 'e' },
	{ "decimal", no_argument, NULL, 'd' },
	{ "hex", no_argument, NULL, 'x' },
	{ "output", required_argument, NULL, 'o' },
	{ "info", no_argument, NULL, 'i' },
	{ "list", no_argument, NULL, 'l' },
	{ "long-list", no_argument, NULL, 'L' },
	{ "help", no_argument, NULL, 'h' },
	{ "p4pe", required_argument, NULL, OPTION_PEBS },
	{ "p4_pebs_enable", required_argument, NULL, OPTION_PEBS },
	{ "p4pmv", required_argument, NULL, OPTION_PEBS },
	{ "p4_pebs_matrix_vert", required_argument, NULL, OPTION_PEBS },
	{ "nhlm_offcore_rsp_0", required_argument, NULL, OPTION_OFFCORE },
	{ "nhlm_offcore_rsp_1", required_argument, NULL, OPTION_OFFCORE },
	{},
};

static unsigned int parse_number(const char *text, enum notation notation)
{
	uint64_t value, decimal;

	if (!parse_u64(text, notation == C_STYLE ? 0 : 16, &value) ||
	    value > UINT_MAX)
		die("'%s' is not a number of 32 bits", escape(text));
	if (notation == HEX_BY_DEFAULT && parse_u64(text, 10, &decimal) &&
	    decimal != value)
		warnx("taking %s as hex; -x or -d says which is meant", text);
	return value;
}

static void add_event(struct perfctr_cpu_control *control, char *text,
		      enum notation notation)
{
	unsigned int index = control->nractrs++;
	char *high = strsep(&text, "@");
	const char *select = strsep(&high, "/");

	if (index == PERFCTR_MAX_COUNTERS)
		die("cannot count more than %d events", PERFCTR_MAX_COUNTERS);
	control->evntsel[index] = parse_number(select, notation);
	control->evntsel_high[index] = high ? parse_number(high, notation) : 0;
	control->pmc_map[index] = text ? parse_number(text, notation) : index;
}

static struct perfctr_info get_info(void)
{
	struct perfctr_info info;

	module_load();
	if (perfctr_get_info(&info))
		die("%s", perfctr_error());
	return info;
}

static int print_info(void)
{
	struct perfctr_info info = get_info();
	struct perfctr_cpus_info *cpus = perfctr_cpus_info(fileno(stdout));

	if (!cpus)
		die_errno("cannot list the CPUs");
	puts("PerfCtr Info:");
	perfctr_info_print(&info);
	perfctr_cpus_info_print(cpus);
	free(cpus);
	return EXIT_SUCCESS;
}

static int print_events(bool in_full)
{
	struct perfctr_info info = get_info();
	const struct perfctr_event_set *set =
		perfctr_cpu_event_set(info.cpu_type);

	printf("CPU type %s\n", perfctr_info_cpu_name(&info));
	printf("%u performance counters available\n",
	       perfctr_info_nrctrs(&info));
	for (unsigned int i = 0; i < set->nevents; i++) {
		const struct perfctr_event *event = &set->events[i];

		fputs(event->name, stdout);
		if (in_full)
			printf(":0x%02X:0x%X:0x%X", event->evntsel,
			       event->counters_set,
			       event->unit_mask ?
				       event->unit_mask->default_value :
				       0);
		putchar('\n');
	}
	return EXIT_SUCCESS;
}

static void print_counts(FILE *out, const struct perfctr_cpu_control *control,
			 const struct count_result *result)
{
	fprintf(out, "tsc\t\t\t\t%19" PRIu64 "\n", result->tsc);
	for (unsigned int i = 0; i < control->nractrs; i++) {
		unsigned int counter = control->pmc_map[i];
		struct count_value value = result->total[i];

		if (value.coverage <= 0)
			die("event 0x%08X was not counted: others had every counter",
			    control->evntsel[i]);
		if (value.coverage < 100)
			warnx("event 0x%08X was counted for %.2f%% of the time",
			      control->evntsel[i], value.coverage);

		fprintf(out, "event 0x%08X", control->evntsel[i]);
		if (control->evntsel_high[i])
			fprintf(out, "/0x%08X", control->evntsel_high[i]);
		fprintf(out,
			counter < PERFCTR_MAX_COUNTERS ? "@%u\t\t" :
							 "@0x%08x\t",
			counter);
		fprintf(out, "%19" PRIu64 "\n", value.count);
	}
}

static int run(const struct perfctr_cpu_control *control, char **argv,
	       const char *output)
{
	struct count_request request = { .argv = argv };
	char list[EVENT_LIST_SIZE], *rest = list;
	struct count_result result;
	FILE *out = stderr;
	int status;

	if (nmiprof_event_list(control, list))
		die("%s", perfctr_error());
	while (request.nr_events < control->nractrs)
		request.events[request.nr_events++] = strsep(&rest, " ");
	request.events[request.nr_events++] = "tsc";
	if (output)
		out = create_text(output);

	status = count_run(&request, &result).status;
	if (WIFSIGNALED(status))
		die("%s was killed by signal %d", escape(argv[0]),
		    WTERMSIG(status));
	print_counts(out, control, &result);
	if (output && fclose(out))
		die_errno("cannot write %s", escape(output));
	return WEXITSTATUS(status);
}

int cmd_perfex(int argc, char **argv)
{
	struct perfctr_cpu_control control = { .tsc_on = 1 };
	enum notation notation = HEX_BY_DEFAULT;
	const char *output = NULL;
	int option, index;

	while ((option = getopt_long(argc, argv, "+e:dxo:ilLh", options,
				     &index)) != -1) {
		switch (option) {
		case 'e':
			add_event(&control, optarg, notation);
			break;
		case 'd':
			notation = C_STYLE;
			break;
		case 'x':
			notation = HEX;
			break;
		case 'o':
			output = optarg;
			break;
		case 'i':
			return print_info();
		case 'l':
		case 'L':
			return print_events(option == 'L');
		case 'h':
			fputs(help, stdout);
			return EXIT_SUCCESS;
		case OPTION_PEBS:
		case OPTION_OFFCORE:
			if (parse_number(optarg, notation))
				die("--%s: %s events are not supported",
				    options[index].name,
				    option == OPTION_PEBS ? "Pentium 4 replay" :
							    "offcore");
			break;
		default:
			usage_error(NULL);
		}
	}
	if (optind == argc)
		usage_error("give a command to count");
	return run(&control, argv + optind, output);
}
