// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>

#include "lib/analysis/diff.h"
#include "lib/base/escape.h"
#include "lib/base/util.h"

/*
 * If nothing changed, the chance that any row is marked is at most the first of
 * these, and the chance for a given row at most the second.
 */
#define RISK_OF_ANY 0.05
#define RISK_OF_EACH 0.01

/* Fewer samples than this can never be marked, so they add no risk. */
#define FEWEST_THAT_COUNT 7

char *diff_scale_init(struct diff_scale *scale, const struct event *before,
		      const struct event *after)
{
	if (strcmp(before->name, after->name) != 0)
		return xasprintf(
			"one recording sampled %s and the other %s; -e chooses an event that both have",
			escape(before->name), escape(after->name));
	if (!before->period != !after->period)
		return xstrdup(
			"only one of the recordings says what a sample stands for");

	scale->period[BEFORE] = before->period ?: 1;
	scale->period[AFTER] = after->period ?: 1;
	return NULL;
}

void diff_scale_fit(struct diff_scale *scale, const struct calltree *tree)
{
	double rows = 0, risk;

	for (uint32_t i = 0; i < tree->nr_nodes; i++)
		rows += tree->nodes[i].total[BEFORE] +
				tree->nodes[i].total[AFTER] >=
			FEWEST_THAT_COUNT;
	risk = fmin(RISK_OF_EACH, RISK_OF_ANY / fmax(rows, 1));

	scale->sigmas = 2;
	while (erfc(scale->sigmas / M_SQRT2) > risk)
		scale->sigmas += 1.0 / 128;
}

/*
 * Counts of samples are taken to be Poisson.  With unequal periods, each of the
 * two usual estimates of the variance can be far too low, so take the larger.
 */
static double variance_of(const double period[2], const uint64_t samples[2])
{
	double p = period[BEFORE], q = period[AFTER];
	double before = samples[BEFORE], after = samples[AFTER];

	return fmax(before * p * p + after * q * q, (before + after) * p * q);
}

struct change diff_change(const struct diff_scale *scale,
			  const uint64_t samples[2])
{
	struct change change;

	change.value[BEFORE] = samples[BEFORE] * scale->period[BEFORE];
	change.value[AFTER] = samples[AFTER] * scale->period[AFTER];
	change.delta = change.value[AFTER] - change.value[BEFORE];
	change.noise =
		scale->sigmas * sqrt(variance_of(scale->period, samples));
	change.significant = fabs(change.delta) > change.noise;
	return change;
}
