// SPDX-License-Identifier: GPL-2.0
/* Who may profile. */
#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/security.h>
#include <linux/user_namespace.h>

#include "core/access.h"
#include "core/error.h"

bool np_privileged(const struct file *file)
{
	return file_ns_capable(file, &init_user_ns, CAP_PERFMON) ||
	       file_ns_capable(file, &init_user_ns, CAP_SYS_ADMIN);
}

int np_check_lockdown(struct np_error *why)
{
	int err = security_locked_down(LOCKDOWN_PERF);

	if (err)
		np_fail(why, err,
			"the kernel is locked down, which forbids watching kernel mode; add :u to the event");
	return err;
}
