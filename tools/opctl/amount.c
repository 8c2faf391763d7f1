// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdio.h>

#include "lib/base/util.h"
#include "opctl/amount.h"

struct amount amount_of(const struct event *event, double value, bool sign)
{
	static const char *const times[] = { " ns", " us", " ms", " s" };
	static const char *const counts[] = { "", " k", " M", " G", " T" };
	bool timed = event->clock && event->period;
	size_t last = (timed ? ARRAY_SIZE(times) : ARRAY_SIZE(counts)) - 1;
	struct amount amount = { "0" };
	size_t unit = 0;
	int decimals;

	if (!value)
		return amount;
	for (; unit < last && fabs(value) >= 999.5; unit++)
		value /= 1000;

	/* Three figures. */
	decimals = unit ? (fabs(value) < 99.95) + (fabs(value) < 9.995) : 0;
	snprintf(amount.text, sizeof(amount.text), "%s%.*f%s",
		 sign && value > 0 ? "+" : "", decimals, value,
		 timed ? times[unit] : counts[unit]);
	return amount;
}
