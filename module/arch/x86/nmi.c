// SPDX-License-Identifier: GPL-2.0
/* NMIs from one CPU to another. */
#include <linux/percpu.h>

#include "arch/nmi.h"
#include "arch/x86/late_nmi.h"
#include "compat/x86.h"

static int (*serve_requests)(struct pt_regs *regs);
static DEFINE_PER_CPU(struct np_late_nmis, late_nmis);

/* NMI context. */
static int requested_nmi(unsigned int type, struct pt_regs *regs)
{
	int handled = serve_requests(regs);

	if (!handled)
		return np_late_nmi_claim(this_cpu_ptr(&late_nmis));
	np_late_nmis_expect(this_cpu_ptr(&late_nmis), handled);
	return handled;
}

int np_nmi_register(int (*handler)(struct pt_regs *regs))
{
	serve_requests = handler;
	return register_nmi_handler(NMI_LOCAL, requested_nmi, 0, "nmiprof-nmi");
}

void np_nmi_unregister(void)
{
	unregister_nmi_handler(NMI_LOCAL, "nmiprof-nmi");
}

void np_nmi_send(unsigned int cpu)
{
#ifdef CONFIG_SMP
	apic->send_IPI_mask(cpumask_of(cpu), NMI_VECTOR);
#endif
}

void np_nmi_withdraw(void)
{
	np_late_nmis_expect(this_cpu_ptr(&late_nmis), 1);
	barrier(); /* Our own NMI sees this before it loses its work. */
}
