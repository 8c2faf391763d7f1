// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/uprobes.h>

int probe(struct uprobe_consumer *consumer, u64 *cookie)
{
	return consumer->handler(consumer, NULL, cookie);
}
