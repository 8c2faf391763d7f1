/* SPDX-License-Identifier: GPL-2.0 */
/* Names for what runs on a machine, few enough to be series in a server. */
#ifndef NMIPROF_FLEET_SERVICE_H
#define NMIPROF_FLEET_SERVICE_H

#include "lib/profile/profile.h"

/* What the kubelet calls each container.  Zeroed, it is read when needed. */
struct pod_names {
	char **links;
	size_t nr_links;
	bool read;
};

void pod_names_free(struct pod_names *pods);

/* For the caller to free. */
char *service_of(const struct context *context, struct pod_names *pods);

/* A copy, cut to a few hundred bytes, with '_' for all that a name cannot hold. */
char *series_word(const char *text);

#endif
