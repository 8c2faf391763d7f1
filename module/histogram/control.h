/* SPDX-License-Identifier: GPL-2.0 */
/* Starting, stopping and changing the histogram. */
#ifndef _NMIPROF_CONTROL_H
#define _NMIPROF_CONTROL_H

#include "histogram/settings.h"

struct seq_file;

/*
 * Lets @edit change a copy of the settings, and applies all of them or none.
 * A refusal shows in the status.  These three take np_histogram_lock.
 */
int np_control_change(int (*edit)(struct np_settings *settings, void *data,
				  struct np_error *why),
		      void *data);
int np_control_show(struct seq_file *m, void *unused);
int np_status_show(struct seq_file *m, void *unused);

int np_control_init(struct np_error *why);
void np_control_exit(void);

#endif
