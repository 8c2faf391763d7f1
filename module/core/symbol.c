// SPDX-License-Identifier: GPL-2.0
/* The kernel's symbol table, as far as a module can ask it. */
#include <linux/kernel.h>
#include <linux/string.h>

#include "core/symbol.h"

bool np_symbol_find(struct np_symbol *symbol, unsigned long address)
{
	unsigned long offset, size;
	char *suffix, *module;

	/* It gives "name+0x1/0x20 [module]", or else a bare number. */
	sprint_symbol(symbol->name, address);
	suffix = strrchr(symbol->name, '+');
	if (!suffix || sscanf(suffix, "+%lx/%lx", &offset, &size) != 2)
		return false;
	if (offset >= size)
		return false;

	module = strchr(suffix, '[');
	*suffix = '\0';
	symbol->module = module ?: "";
	symbol->start = address - offset;
	symbol->end = symbol->start + size;
	return true;
}
