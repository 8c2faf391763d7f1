// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <asm/msr.h>

int probe(void)
{
	return wrmsrq_safe(0, 0);
}
