// SPDX-License-Identifier: GPL-2.0
#include "lib/base/util.h"
#include "opctl/count/ratio.h"

/* A figure shown beside @event: @scale times its count over that of @base. */
static const struct ratio {
	const char *event;
	const char *base;
	double scale;
	const char *unit;
} ratios[] = {
	{ "instructions", "cycles", 1, " instructions a cycle" },
	{ "cycles", "task-clock", 1, " GHz" },
	{ "branch-misses", "branches", 100, "% of branches" },
	{ "cache-misses", "cache-references", 100, "% of cache references" },
	{ "cache-misses", "instructions", 1000, " in 1000 instructions" },
	{ "L1-dcache-load-misses", "L1-dcache-loads", 100, "% of loads" },
	{ "LLC-load-misses", "LLC-loads", 100, "% of loads" },
	{ "dTLB-load-misses", "dTLB-loads", 100, "% of loads" },
	{ "L1-icache-load-misses", "L1-icache-loads", 100, "% of loads" },
	{ "iTLB-load-misses", "iTLB-loads", 100, "% of loads" },
	{ "stalled-cycles-frontend", "cycles", 100, "% of cycles" },
	{ "stalled-cycles-backend", "cycles", 100, "% of cycles" },
	{ "branches", "instructions", 100, "% of instructions" },
};

/* The index of the base of @event, in the same modes; or -1. */
static int find_base(const struct count_request *request, size_t nr_events,
		     const struct ratio *ratio, size_t event)
{
	const char *name = request->events[event];
	const char *modes = name + strcspn(name, ":");
	size_t length = strlen(ratio->base);

	if (name + strlen(ratio->event) != modes ||
	    strncmp(name, ratio->event, modes - name) != 0)
		return -1;
	for (size_t i = 0; i < nr_events; i++)
		if (!strncmp(request->events[i], ratio->base, length) &&
		    !strcmp(request->events[i] + length, modes))
			return (int)i;
	return -1;
}

/* Longer chains, as from branch-misses to cycles, would not fit in one turn. */
void ratio_pair_events(struct count_request *request)
{
	uint32_t grouped = 0;

	for (size_t i = 0; i < request->nr_groups; i++)
		grouped |= request->groups[i];

	for (const struct ratio *r = ratios; r < ratios + ARRAY_SIZE(ratios);
	     r++) {
		/* It needs no counter, and so has every turn. */
		if (!strcmp(r->base, "task-clock"))
			continue;
		for (size_t event = 0; event < request->nr_events; event++) {
			int base = find_base(request, request->nr_events, r,
					     event);
			uint32_t pair = base < 0 ? 0 : 1U << event | 1U << base;

			if (!pair || pair & grouped)
				continue;
			request->groups[request->nr_groups++] = pair;
			grouped |= pair;
		}
	}
}

static bool stands_for_all_the_time(struct count_value value)
{
	return value.coverage == FULL_COVERAGE || value_is_estimated(value);
}

char *ratio_describe(const struct count_request *request,
		     const struct count_result *result, size_t event)
{
	struct count_value value = result->total[event];

	for (const struct ratio *r = ratios; r < ratios + ARRAY_SIZE(ratios);
	     r++) {
		int index = find_base(request, result->nr_events, r, event);
		struct count_value base;

		if (index < 0)
			continue;
		base = result->total[index];
		if (base.count && stands_for_all_the_time(value) &&
		    stands_for_all_the_time(base))
			return xasprintf(
				"%s%.2f%s",
				value.covered == base.covered ? "" : "about ",
				r->scale * value_estimate(value) /
					value_estimate(base),
				r->unit);
	}
	return NULL;
}
