// SPDX-License-Identifier: GPL-2.0
/* Sees the NMIs that others would: an operator's, and those after a reboot. */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/reboot.h>

#ifdef CONFIG_X86_LOCAL_APIC
#include <asm/apic.h>
#include <asm/nmi.h>

static unsigned int all, unknown;
module_param(unknown, uint, 0444);
MODULE_PARM_DESC(unknown, "the NMIs that no other handler claimed");

/* NMI context. */
static int count_nmi(unsigned int type, struct pt_regs *regs)
{
	if (type == NMI_LOCAL) {
		WRITE_ONCE(all, all + 1);
		return NMI_DONE;
	}
	unknown++;
	return NMI_HANDLED;
}

static int press_button(const char *text, const struct kernel_param *param)
{
	native_apic_mem_write(APIC_ICR, APIC_DEST_ALLINC | APIC_DM_NMI);
	return 0;
}

static const struct kernel_param_ops button_ops = { .set = press_button };
module_param_cb(button, &button_ops, NULL, 0200);

static int at_reboot(struct notifier_block *block, unsigned long action,
		     void *command)
{
	unsigned int before = READ_ONCE(all);

	mdelay(20);
	pr_warn("NMIs: %u before the reboot, %u after\n", before,
		READ_ONCE(all) - before);
	return NOTIFY_DONE;
}

static struct notifier_block last_to_hear = {
	.notifier_call = at_reboot,
	.priority = INT_MIN,
};

static int __init witness_init(void)
{
	register_nmi_handler(NMI_LOCAL, count_nmi, 0, "nmi_witness");
	register_nmi_handler(NMI_UNKNOWN, count_nmi, 0, "nmi_witness");
	return register_reboot_notifier(&last_to_hear);
}
module_init(witness_init);

static void __exit witness_exit(void)
{
	unregister_reboot_notifier(&last_to_hear);
	unregister_nmi_handler(NMI_UNKNOWN, "nmi_witness");
	unregister_nmi_handler(NMI_LOCAL, "nmi_witness");
}
module_exit(witness_exit);
#endif

MODULE_DESCRIPTION("Counts NMIs that are not nmiprof's to have");
MODULE_LICENSE("GPL");
