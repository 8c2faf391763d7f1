// SPDX-License-Identifier: GPL-2.0
/* Does, on loading, one of the things that the harness must not overlook. */

#include <linux/module.h>
#include <linux/slab.h>
#include <linux/string.h>

#ifdef CONFIG_X86_LOCAL_APIC
#include <asm/apic.h>
#endif

static char *how = "";
module_param(how, charp, 0);
MODULE_PARM_DESC(how, "warn, oops, nmi, stay or leak");

static int __init misbehave_init(void)
{
	WARN_ON(!strcmp(how, "warn"));
	if (!strcmp(how, "oops"))
		WRITE_ONCE(*(int *)ZERO_SIZE_PTR, 0);
	if (!strcmp(how, "stay"))
		__module_get(THIS_MODULE);
	/* Several, as a stale pointer on some stack may hide one. */
	for (int i = 0; i < 16 && !strcmp(how, "leak"); i++)
		if (!kstrdup(how, GFP_KERNEL))
			return -ENOMEM;
#ifdef CONFIG_X86_LOCAL_APIC
	if (!strcmp(how, "nmi"))
		native_apic_mem_write(APIC_ICR, APIC_DEST_ALLINC | APIC_DM_NMI);
#endif
	return 0;
}
module_init(misbehave_init);

static void __exit misbehave_exit(void)
{
}
module_exit(misbehave_exit);

MODULE_DESCRIPTION("Misbehaves, to test the test harness");
MODULE_LICENSE("GPL");
