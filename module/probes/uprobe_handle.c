// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/uprobes.h>

void probe(void)
{
	uprobe_unregister_sync();
}
