// SPDX-License-Identifier: GPL-2.0
/* Probes on the kernel's tracepoints, which it does not export. */
#include <linux/string.h>
#include <linux/tracepoint.h>

#include "core/error.h"
#include "task/hooks.h"

static void match_tracepoint(struct tracepoint *tracepoint, void *data)
{
	struct np_hook *hook = data;

	if (!strcmp(tracepoint->name, hook->name))
		hook->tracepoint = tracepoint;
}

static int register_hook(struct np_hook *hook)
{
	if (!hook->tracepoint)
		for_each_kernel_tracepoint(match_tracepoint, hook);
	if (!hook->tracepoint)
		return -EOPNOTSUPP;
	return tracepoint_probe_register(hook->tracepoint, hook->probe,
					 hook->data);
}

int np_hooks_register(struct np_hook *hooks, unsigned int nr,
		      struct np_error *why)
{
	if (!IS_ENABLED(CONFIG_TRACEPOINTS))
		return np_fail(
			why, -EOPNOTSUPP,
			"following tasks needs a kernel with CONFIG_TRACEPOINTS");

	for (unsigned int i = 0; i < nr; i++) {
		int err = register_hook(&hooks[i]);

		if (err) {
			np_hooks_unregister(hooks, i);
			tracepoint_synchronize_unregister();
			return np_fail(why, err,
				       "cannot hook the tracepoint %s",
				       hooks[i].name);
		}
	}
	return 0;
}

void np_hooks_unregister(struct np_hook *hooks, unsigned int nr)
{
	while (IS_ENABLED(CONFIG_TRACEPOINTS) && nr--)
		tracepoint_probe_unregister(hooks[nr].tracepoint,
					    hooks[nr].probe, hooks[nr].data);
}
