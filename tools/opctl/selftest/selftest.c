// SPDX-License-Identifier: GPL-2.0
/* opctl selftest: whether this machine's counts and samples are right. */
#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/escape.h"
#include "lib/base/fields.h"
#include "lib/client/module.h"
#include "libperfctr/files.h"
#include "opctl/commands.h"
#include "opctl/selftest/checks.h"
#include "opctl/selftest/load.h"
#include "uapi/version.h"

#define TIME_LIMIT_MS 58000
#define COUNTER_INFO NMIPROF_PROC "/perfctr/info"

static const char help[] =
	"Usage: opctl selftest\n"
	"Run loads with known answers on each source, beside perf if it is installed.\n"
	"It takes under a minute, and what it prints is meant for a bug report.\n\n"
	"      --load NAME=N  only run a load: loop, shares or faults\n"
	"  -h, --help         print this\n\n"
	"Example:\n"
	"  opctl selftest | tee selftest.txt\n";

/* Frees @value, and prints nothing if it is NULL. */
static void print_fact(const char *key, char *value)
{
	if (value)
		printf("%-17s%s\n", key, escape(value));
	free(value);
}

/* Nothing here names the machine or its owner. */
static void describe_machine(void)
{
	static const char *const cpu_keys[] = {
		"model name", "cpu family",	 "model",    "stepping",
		"microcode",  "CPU implementer", "CPU part",
	};
	char *flags = read_cpuinfo("flags");
	struct utsname uts;

	uname(&uts);
	print_fact("opctl", xstrdup(NMIPROF_VERSION));
	print_fact("module", read_first_line("/sys/module/nmiprof/version"));
	print_fact("kernel", xasprintf("%s %s", uts.release, uts.machine));
	for (size_t i = 0; i < ARRAY_SIZE(cpu_keys); i++)
		print_fact(cpu_keys[i], read_cpuinfo(cpu_keys[i]));
	print_fact("CPUs", xasprintf("%ld%s", sysconf(_SC_NPROCESSORS_ONLN),
				     flags && strstr(flags, " hypervisor") ?
					     ", under a hypervisor" :
					     ""));
	print_fact("pmu", read_field(COUNTER_INFO, "pmu"));
	print_fact("counters", read_field(COUNTER_INFO, "counters"));
	print_fact("nmi_watchdog",
		   read_first_line("/proc/sys/kernel/nmi_watchdog"));
	putchar('\n');
	free(flags);
}

static void run_checks(struct selftest *test)
{
	static const struct {
		const char *subject;
		void (*run)(struct selftest *test);
	} checks[] = {
		{ "software", check_software_counts },
		{ "timer", check_clock_samples },
		{ "nmi", check_clock_samples },
		{ "perf", check_hardware_counts },
		{ "perf", check_counter_samples },
		{ "pmu", check_hardware_counts },
		{ "pmu", check_counter_samples },
	};

	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		test->subject = checks[i].subject;
		checks[i].run(test);
	}
}

static int selftest(void)
{
	struct selftest test = { .opctl = realpath("/proc/self/exe", NULL),
				 .deadline_ms = now_ms() + TIME_LIMIT_MS };
	int fd;

	if (!test.opctl)
		die_errno("cannot find this program");
	module_load();
	fd = nmiprof_open(0, 0, "info", O_RDONLY);
	if (fd < 0)
		die("the self-test needs root, or CAP_PERFMON");
	close(fd);
	/* If it came to us ignored, there would be no status to collect. */
	signal(SIGCHLD, SIG_DFL);

	describe_machine();
	run_checks(&test);
	printf("\nVerdict: %s; %u right, %u wrong, %u skipped\n",
	       test.failed ? "FAIL" : "PASS", test.passed, test.failed,
	       test.skipped);
	free(test.opctl);
	return test.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int cmd_selftest(int argc, char **argv)
{
	enum {
		OPTION_LOAD = 256
	};
	static const struct option options[] = {
		{ "load", required_argument, NULL, OPTION_LOAD },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	int option = getopt_long(argc, argv, "h", options, NULL);

	if (option == 'h') {
		fputs(help, stdout);
		return EXIT_SUCCESS;
	}
	if (option != -1 && option != OPTION_LOAD)
		usage_error(NULL);
	if (optind < argc)
		usage_error("unexpected argument '%s'", escape(argv[optind]));
	if (option != OPTION_LOAD)
		return selftest();
	load_run(optarg);
	return EXIT_SUCCESS;
}
