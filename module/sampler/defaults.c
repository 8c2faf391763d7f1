// SPDX-License-Identifier: GPL-2.0
/* The module parameters that both samplers start from. */
#include <linux/moduleparam.h>

#include "sampler/defaults.h"

static char *source = "auto";
module_param(source, charp, 0444);
MODULE_PARM_DESC(source, "auto (default), pmu, perf, nmi or timer");

static bool timer;
module_param(timer, bool, 0444);
MODULE_PARM_DESC(timer, "OProfile's spelling of source=timer");

static unsigned int hz = NP_DEFAULT_HZ;
module_param(hz, uint, 0444);
MODULE_PARM_DESC(hz, "samples a second on each CPU (default 1000)");

struct np_request np_default_request;

int __init np_defaults_init(struct np_error *why)
{
	struct np_request *request = &np_default_request;
	int err;

	err = np_source_parse(&request->source, source, why);
	if (err)
		return err;
	if (timer && request->source == NP_SOURCE_AUTO)
		request->source = NP_SOURCE_TIMER;
	if (timer && request->source != NP_SOURCE_TIMER)
		return np_fail(why, -EINVAL, "timer=1 contradicts source=%s",
			       source);

	request->event = np_event_cycles;
	request->hz = hz;
	return np_request_check(request, why);
}
