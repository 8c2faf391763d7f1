/* SPDX-License-Identifier: GPL-2.0 */
/* Probes on the kernel's tracepoints, which it does not export. */
#ifndef _NMIPROF_TASK_HOOKS_H
#define _NMIPROF_TASK_HOOKS_H

struct np_error;
struct tracepoint;

/**
 * struct np_hook - one probe
 * @name: of the tracepoint, such as "sched_switch"
 * @probe: takes @data, and then the tracepoint's own parameters
 * @data: optional
 * @tracepoint: private
 */
struct np_hook {
	const char *name;
	void *probe;
	void *data;
	struct tracepoint *tracepoint;
};

/* Registers all or none.  On failure no probe is still running.  Sleeps. */
int np_hooks_register(struct np_hook *hooks, unsigned int nr,
		      struct np_error *why);

/* Probes may run on until tracepoint_synchronize_unregister().  Sleeps. */
void np_hooks_unregister(struct np_hook *hooks, unsigned int nr);

#endif
