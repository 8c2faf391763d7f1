// SPDX-License-Identifier: GPL-2.0
/* Where the kernel's text lies: _stext and _etext are not exported. */
#include <linux/ctype.h>
#include <linux/moduleparam.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <asm/sections.h>

#include "core/error.h"
#include "core/symbol.h"
#include "core/text.h"

#define MAX_TEXT_SIZE SZ_256M

unsigned long np_stext, np_etext;

/* System.map has no "0x", and people paste from it. */
static int set_address(const char *text, const struct kernel_param *param)
{
	return kstrtoul(text, 16, param->arg);
}

static const struct kernel_param_ops address_ops = { .set = set_address };

module_param_cb(stext, &address_ops, &np_stext, 0);
MODULE_PARM_DESC(stext, "address of _stext, for a kernel without kallsyms");
module_param_cb(etext, &address_ops, &np_etext, 0);
MODULE_PARM_DESC(etext, "address of _etext, for a kernel without kallsyms");

static bool __init in_image(struct np_symbol *symbol, unsigned long address)
{
	return np_symbol_find(symbol, address) && !symbol->module[0];
}

/* kallsyms names every address from _stext up, and none just below. */
static unsigned long __init find_start(struct np_symbol *symbol,
				       unsigned long inside)
{
	unsigned long step;

	for (step = MAX_TEXT_SIZE; step; step /= 2)
		if (inside > step && in_image(symbol, inside - step))
			inside -= step;
	return inside;
}

/*
 * With KALLSYMS_ALL the names go on past _etext, so look for that name.  Where
 * an alias hides it, known read-only data gives a bound that is a little high,
 * which costs only some empty bins.
 */
static unsigned long __init find_end(struct np_symbol *symbol,
				     unsigned long inside)
{
	unsigned long data = (unsigned long)_ctype;

	while (inside != data && in_image(symbol, inside)) {
		if (!strcmp(symbol->name, "_etext") ||
		    !strcmp(symbol->name, "__start_rodata"))
			break;
		inside = symbol->end;
		cond_resched();
	}
	return inside;
}

int __init np_text_init(struct np_error *why)
{
	static struct np_symbol symbol __initdata;
	/* The scheduler's section is near the end, so the walk is short. */
	unsigned long inside =
		(unsigned long)dereference_function_descriptor(schedule);

	if (np_stext || np_etext) {
		if (!np_stext || inside < np_stext || inside >= np_etext ||
		    np_etext - np_stext > MAX_TEXT_SIZE)
			return np_fail(
				why, -EINVAL,
				"stext= and etext= do not enclose the running kernel's text");
	} else if (in_image(&symbol, inside)) {
		np_stext = find_start(&symbol, inside);
		np_etext = find_end(&symbol, inside);
	}
	return 0;
}
