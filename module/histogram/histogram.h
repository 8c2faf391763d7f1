/* SPDX-License-Identifier: GPL-2.0 */
/* The histogram of kernel addresses behind /proc/profile and /proc/nmiprof. */
#ifndef _NMIPROF_HISTOGRAM_H
#define _NMIPROF_HISTOGRAM_H

struct np_error;

int np_histogram_init(struct np_error *why);
void np_histogram_exit(void);

#endif
