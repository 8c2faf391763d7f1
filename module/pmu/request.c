// SPDX-License-Identifier: GPL-2.0
/* What a consumer may ask of a sampler. */
#include <linux/kernel.h>
#include <linux/string.h>

#include "pmu/request.h"

static const char *const source_names[] = {
	[NP_SOURCE_AUTO] = "auto",   [NP_SOURCE_PMU] = "pmu",
	[NP_SOURCE_PERF] = "perf",   [NP_SOURCE_NMI] = "nmi",
	[NP_SOURCE_TIMER] = "timer",
};

const char *np_source_name(enum np_source_id id)
{
	return source_names[id];
}

int np_source_parse(enum np_source_id *id, const char *text,
		    struct np_error *why)
{
	int index = sysfs_match_string(source_names, text);

	if (index < 0)
		return np_fail(
			why, -EINVAL,
			"unknown source '%.64s'; use auto, pmu, perf, nmi or timer",
			text);
	*id = index;
	return 0;
}

int np_request_check(const struct np_request *request, struct np_error *why)
{
	unsigned int least =
		np_event_is_software(&request->event) ? 1 : NP_MIN_PERIOD;

	if (!request->period && (!request->hz || request->hz > NP_MAX_HZ))
		return np_fail(why, -EINVAL, "hz must be from 1 to %u",
			       NP_MAX_HZ);
	if (request->period &&
	    (request->period < least || request->period > NP_MAX_PERIOD))
		return np_fail(why, -EINVAL, "period must be from %u to %llu",
			       least, NP_MAX_PERIOD);
	if (!request->event.user && !request->event.kernel)
		return np_fail(why, -EINVAL,
			       "%s counts neither user nor kernel mode",
			       request->event.name);
	return 0;
}
