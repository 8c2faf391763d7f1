/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's symbol table, as far as a module can ask it. */
#ifndef _NMIPROF_SYMBOL_H
#define _NMIPROF_SYMBOL_H

#include <linux/kallsyms.h>

/**
 * struct np_symbol - what covers an address
 * @start: its first address
 * @end: one past its last
 * @module: "[name]", "[bpf]" and the like; empty for the kernel itself
 * @name: its name, and the storage behind @module
 */
struct np_symbol {
	unsigned long start;
	unsigned long end;
	const char *module;
	char name[KSYM_SYMBOL_LEN];
};

/* False if no symbol covers @address, or the kernel has no kallsyms. */
bool np_symbol_find(struct np_symbol *symbol, unsigned long address);

#endif
