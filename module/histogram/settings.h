/* SPDX-License-Identifier: GPL-2.0 */
/* The histogram's settings, and the words that /proc/nmiprof/control takes. */
#ifndef _NMIPROF_SETTINGS_H
#define _NMIPROF_SETTINGS_H

#include <linux/cpumask.h>

#include "pmu/request.h"

/**
 * struct np_settings - what the histogram is told to do
 * @request: the source, the event and the rate
 * @multiplier: scales that rate; from readprofile -M
 * @shift: the width of a bin
 * @cpus: where to sample
 * @run: whether to sample
 * @reset: whether to zero the counts, once
 */
struct np_settings {
	struct np_request request;
	unsigned int multiplier;
	unsigned int shift;
	struct cpumask cpus;
	bool run;
	bool reset;
};

/* Applies the words in @text, which it cuts up.  Fails part-way. */
int np_settings_parse(struct np_settings *settings, char *text,
		      struct np_error *why);

/* The request, with the multiplier applied. */
int np_settings_request(const struct np_settings *settings,
			struct np_request *request, struct np_error *why);

#endif
