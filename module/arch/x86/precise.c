// SPDX-License-Identifier: GPL-2.0
/* A stack can be unwound only from registers that all belong to one moment. */
#include <linux/hardirq.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <asm/cpufeature.h>
#include <asm/nmi.h>

#include "arch/precise.h"
#include "core/error.h"

#define HANDLER_NAME "nmiprof-precise"

static DEFINE_MUTEX(users_lock);
static unsigned int nr_users;
static DEFINE_PER_CPU(struct pt_regs *, nmi_regs);

bool np_precise_is_ibs(void)
{
	return boot_cpu_has(X86_FEATURE_IBS);
}

/* NMI context, ahead of the kernel's driver. */
static int note_regs(unsigned int type, struct pt_regs *regs)
{
	__this_cpu_write(nmi_regs, regs);
	return NMI_DONE;
}

struct pt_regs *np_precise_interrupted(void)
{
	return in_nmi() ? __this_cpu_read(nmi_regs) : NULL;
}

int np_precise_get(struct np_error *why)
{
	int err = 0;

	mutex_lock(&users_lock);
	if (!nr_users)
		err = register_nmi_handler(NMI_LOCAL, note_regs, NMI_FLAG_FIRST,
					   HANDLER_NAME);
	nr_users += !err;
	mutex_unlock(&users_lock);
	return err ? np_fail(why, err, "cannot register an NMI handler") : 0;
}

void np_precise_put(void)
{
	mutex_lock(&users_lock);
	if (!--nr_users)
		unregister_nmi_handler(NMI_LOCAL, HANDLER_NAME);
	mutex_unlock(&users_lock);
}
