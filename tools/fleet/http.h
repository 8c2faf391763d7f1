/* SPDX-License-Identifier: GPL-2.0 */
/* The half of "opctl serve" that reads requests, and holds no privilege. */
#ifndef NMIPROF_FLEET_HTTP_H
#define NMIPROF_FLEET_HTTP_H

#include "fleet/recorder.h"

struct http_options {
	int listener;
	int control; /* see scrape.h */
	const struct recorder_options *sampling;
	unsigned int max_requests;
	const char *token; /* or NULL */
	const char *certificate, *key; /* PEM, or NULL */
	const char *address; /* to print */
};

/* Answers until the other half closes @control. */
void http_serve(const struct http_options *options);

#endif
