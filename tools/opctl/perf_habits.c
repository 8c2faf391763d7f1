// SPDX-License-Identifier: GPL-2.0
/* Documentation/from-perf.rst tells the same at more length. */
#include <getopt.h>
#include <limits.h>

#include "lib/base/util.h"
#include "opctl/perf_habits.h"

/* In both tables, a list is words with one space between them. */
static const struct {
	const char *commands, *advice;
} commands[] = {
	{ "archive buildid-cache",
	  "a recording holds its own names, so copy the file alone" },
	{ "buildid-list",
	  "'go tool pprof -raw FILE' lists a recording's build IDs" },
	{ "evlist", "the heading of 'opctl report' names the events" },
	{ "data", "use 'opctl export' or 'opctl script'" },
	{ "inject", "'opctl record' reads JIT maps and build IDs by itself" },
	{ "sched lock",
	  "use 'opctl record --wall', and 'opctl report --sort state,symbol'" },
	{ "timechart",
	  "use 'opctl record --wall', and 'opctl report --sort time,state'" },
	{ "probe", "'opctl count --function' counts inside one function" },
	{ "daemon", "use 'opctl push' or 'opctl serve'" },
	{ "kallsyms", "look in /proc/kallsyms" },
	{ "config", "there are no settings but the options" },
	{ "c2c mem",
	  "data addresses are not sampled; try 'opctl record -e cache-misses'" },
	{ "test", "'opctl selftest' checks this machine" },
	{ "bench ftrace iostat kmem kvm kwork trace",
	  "there is no equivalent, so use perf" },
};

static const struct {
	const char *commands, *options, *advice;
} options[] = {
	{ "record top count stat", "--all-user",
	  "put :u after each event, as in -e cycles:u" },
	{ "record top count stat", "--all-kernel",
	  "put :k after each event, as in -e cycles:k" },
	{ "record count stat", "-D --delay --control",
	  "start the program first, and then attach with -p" },
	{ "record top", "-b --branch-any -j --branch-filter",
	  "'opctl record -b' keeps every kind of branch, in the modes of its event" },
	{ "top report", "--branch-history --stitch-lbr --total-cycles",
	  "branches are kept without their order or cycles; use --sort branch" },
	{ "record report", "-d --data -W --weight --phys-data --mem-mode",
	  "data addresses are not sampled, so use perf" },
	{ "record",
	  "-I --intr-regs --user-regs -R --raw-samples --filter --aux-sample",
	  "a sample has its task, time and stack, and no more; use perf" },
	{ "record", "-m", "use --cpu-buffer-size" },
	{ "record top", "--mmap-pages", "use --cpu-buffer-size" },
	{ "record top", "-r --realtime",
	  "leave it out: the recorder raises its own priority" },
	{ "record top", "--all-cgroups --namespaces --sample-cpu -P --period",
	  "leave it out: every sample has its cgroup, CPU and period" },
	{ "record top",
	  "-B --no-buildid -N --no-buildid-cache --buildid-all --buildid-mmap --no-bpf-event --synth --kcore",
	  "leave it out: names and build IDs are stored as they are met" },
	{ "record top report script annotate diff", "-v --verbose",
	  "leave it out; 'opctl status' tells what the module is doing" },
	{ "record top report annotate", "--group",
	  "leave it out: each event is sampled alone, and shown with -e" },
	{ "record", "-z --compression-level",
	  "leave it out: a recording is always compressed" },
	{ "record", "--off-cpu --switch-events", "use --wall" },
	{ "record", "-i --no-inherit -s --stat --per-thread",
	  "record all, and choose with 'opctl report --pid' or --sort tid" },
	{ "record",
	  "--switch-output --switch-max-files --overwrite --max-size -S --snapshot --timestamp-filename",
	  "use 'opctl report --time' for a part, or 'opctl push' to record for good" },
	{ "record", "--user-callchains --kernel-callchains",
	  "stacks have both parts; -e cycles:u samples user mode alone" },
	{ "record top report script", "--max-stack",
	  "use --depth when recording" },
	{ "top script annotate diff", "--symfs", "use --sysroot" },
	{ "top script annotate diff", "--kallsyms", "use --map" },
	{ "top script annotate", "-k", "use --vmlinux" },
	{ "script annotate diff", "-f --force",
	  "leave it out: any file that you can read is read" },
	{ "report annotate diff", "-q --quiet",
	  "leave it out; --tsv has no heading" },
	{ "script annotate diff", "-c -C --comms",
	  "choose samples with --comm or --cpu" },
	{ "script annotate diff", "-S --symbols -d --dsos",
	  "only 'opctl report' takes it" },
	{ "report", "--symbol-filter -p --parent",
	  "use --symbols, or --focus for what is in or under a function" },
	{ "report diff", "-t --field-separator -w --column-widths",
	  "use --tsv" },
	{ "top report", "-F --fields --hierarchy",
	  "choose the columns with --sort" },
	{ "report",
	  "-M --disassembler-style --asm-raw --source --objdump --prefix --prefix-strip --percent-type",
	  "'opctl annotate' shows instructions and source" },
	{ "report", "-x --exclude-other --ignore-callees",
	  "use --focus, or --tree with --callers or --callees" },
	{ "report", "--switch-on --switch-off --show-on-off-events",
	  "choose a stretch with --time" },
	{ "report", "--ns --samples",
	  "'opctl script' prints each sample with its time" },
	{ "report", "--socket-filter", "give the socket's CPUs to --cpu" },
	{ "report", "--show-cpu-utilization",
	  "--sort image gives the kernel's share" },
	{ "report", "--group-sort-idx --skip-empty --show-ref-call-graph",
	  "each event has a table of its own; choose one with -e" },
	{ "report", "--percentage",
	  "shares are of the samples that --comm, --cpu and the like choose" },
	{ "report", "--stdio-color",
	  "there is colour on a terminal, unless NO_COLOR is set" },
	{ "report", "--no-demangle",
	  "names are always demangled, and a mangled one finds its function" },
	{ "report",
	  "--demangle-kernel --disable-order --ignore-vmlinux --pretty",
	  "leave it out: there is nothing of the kind to tune" },
	{ "report", "--itrace --raw-trace",
	  "traces are not recorded, so use perf" },
	{ "report", "--tasks", "use --sort tid" },
	{ "report script", "-D --dump-raw-trace --stats --mmaps",
	  "'opctl script' prints each sample, and 'go tool pprof -raw' all else" },
	{ "report annotate", "--tui --gtk",
	  "browse a recording with 'opctl top -i FILE'" },
	{ "script", "-F --fields --ns --header -G --hide-call-graph",
	  "leave it out: there is one layout, which the usual viewers read" },
	{ "script", "-s --script -g --gen-script",
	  "pipe the text into your script" },
	{ "top annotate", "--stdio --stdio2",
	  "leave it out: in a pipe, the output is plain text" },
	{ "top", "-E --entries --percent-limit", "use --limit" },
	{ "top", "--comms --dsos --symbols", "use --filter" },
	{ "top", "--children --no-children",
	  "use --order total or --order self" },
	{ "top", "-K --hide_kernel_symbols", "use -e cycles:u" },
	{ "top", "-U --hide_user_symbols", "use -e cycles:k" },
	{ "annotate", "--objdump", "set OBJDUMP in the environment" },
	{ "top", "--tui --show-nr-samples",
	  "leave it out: that is the default" },
	{ "top", "--sym-annotate",
	  "use 'opctl record', and then 'opctl annotate'" },
	{ "record", "--vmlinux",
	  "give it to the command that reads the recording" },
	{ "record top",
	  "-k --clockid --strict-freq --aio --threads --affinity --no-buffering --mmap-flush --proc-map-timeout",
	  "leave it out: there is nothing of the kind to tune" },
	{ "report annotate diff", "--modules",
	  "leave it out: modules are always named" },
	{ "top report annotate", "--show-total-period",
	  "multiply the samples by the period in the heading" },
	{ "diff", "-s --sort --compute -b --baseline-only",
	  "leave it out: there is a row for each function, with its change" },
	{ "annotate", "-n --show-nr-samples",
	  "leave it out: that is the default" },
	{ "annotate", "--symbol", "give the function as the operand" },
	{ "annotate", "-l --print-line",
	  "leave it out: lines are shown if the program has them" },
	{ "count stat", "-G --cgroup --for-each-cgroup",
	  "use -a --sort cgroup" },
	{ "count stat", "--per-core --per-die --per-node",
	  "use -a with --sort cpu or --sort package" },
	{ "count stat", "-j --json-output", "use --tsv or -x" },
	{ "count stat", "--append --log-fd",
	  "'opctl stat' writes to standard error, so redirect that" },
	{ "count stat", "--timeout --interval-count",
	  "give 'sleep SECONDS' as the command of -a or -p, or run timeout(1)" },
	{ "count stat", "--pre --post -S --sync --table",
	  "repeat it with a loop of the shell" },
	{ "count stat",
	  "-M --metrics --metric-only --topdown --td-level -T --transaction --smi-cost --iostat",
	  "name the events with -e; the usual ratios are shown beside them" },
};

static bool is_listed(const char *list, const char *word, size_t length)
{
	while (*list) {
		size_t size = strcspn(list, " ");

		if (size == length && !strncmp(list, word, length))
			return true;
		list += size + (list[size] == ' ');
	}
	return false;
}

const char *advice_on_perf_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (is_listed(commands[i].commands, name, strlen(name)))
			return commands[i].advice;
	return NULL;
}

void advise_on_perf_option(const char *command, char *const argv[])
{
	const char letter[] = { '-', (char)optopt, '\0' };
	const char *option = optopt ? letter : argv[optind - 1];
	size_t length = strcspn(option, "=");

	/* That is a long option of our own, misused. */
	if (optopt > UCHAR_MAX)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		if (is_listed(options[i].commands, command, strlen(command)) &&
		    is_listed(options[i].options, option, length)) {
			warnx("for perf's %.*s: %s", (int)length, option,
			      options[i].advice);
			return;
		}
	}
}
