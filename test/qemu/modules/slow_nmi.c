// SPDX-License-Identifier: GPL-2.0
/* Makes every NMI dearer, as a change of hypervisor or of mitigations would. */

#include <linux/delay.h>
#include <linux/module.h>

#ifdef CONFIG_X86_LOCAL_APIC
#include <asm/nmi.h>

static unsigned int delay_us;
module_param(delay_us, uint, 0644);
MODULE_PARM_DESC(delay_us, "what is added to each NMI");

/* NMI context. */
static int dawdle(unsigned int type, struct pt_regs *regs)
{
	udelay(READ_ONCE(delay_us));
	return NMI_DONE;
}

static int __init slow_nmi_init(void)
{
	return register_nmi_handler(NMI_LOCAL, dawdle, 0, "slow_nmi");
}
module_init(slow_nmi_init);

static void __exit slow_nmi_exit(void)
{
	unregister_nmi_handler(NMI_LOCAL, "slow_nmi");
}
module_exit(slow_nmi_exit);
#endif

MODULE_DESCRIPTION("Slows NMIs down, to test the rate limit");
MODULE_LICENSE("GPL");
