// SPDX-License-Identifier: GPL-2.0
/* Says what the profile cannot show, going by /proc/nmiprof/status. */
#include <inttypes.h>
#include <string.h>

#include "lib/base/util.h"
#include "readprof/readprof.h"

#define LATE_PERCENT_WORTH_TELLING 10
#define LOST_PERCENT_WORTH_TELLING 1

static double percent_of_samples(const char *status, const char *key)
{
	double samples = strtod(status_value(status, "samples"), NULL);

	if (samples <= 0)
		return 0;
	return 100 * strtod(status_value(status, key), NULL) / samples;
}

static void advise_on_late(const char *status)
{
	double late = percent_of_samples(status, "late");

	if (late < LATE_PERCENT_WORTH_TELLING)
		return;
	if (status_is(status, "source", "timer"))
		warnx("%.0f%% of the samples came late: time with interrupts off is hidden, and charged to the code that turns them on again.\n"
		      "To see it, with two CPUs or more: echo source=nmi > /proc/nmiprof/control",
		      late);
	else
		warnx("%.0f%% of the samples came late: time is hidden when every CPU has interrupts off at once, or a hypervisor takes it.\n"
		      "Only a source that uses the CPU's counters sees the former.",
		      late);
}

void advise(const struct table *table, const struct input *input)
{
	const char *status = input->status;
	double lost;

	if (!status)
		return;

	advise_on_late(status);
	lost = percent_of_samples(status, "lost");
	if (lost >= LOST_PERCENT_WORTH_TELLING)
		warnx("%.0f%% of the samples were lost", lost);
	if (table->unknown && !input->top)
		warnx("*unknown* holds the samples in modules and BPF programs, which only root can name");
	if (!table->in_text && !table->in_modules && !table->unknown &&
	    status_is(status, "state", "stopped"))
		warnx("sampling is stopped; to start it: echo start > /proc/nmiprof/control");
}
