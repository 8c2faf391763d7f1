/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Puts the name of each kernel function into the stream when it is first hit,
 * so that no reader needs /proc/kallsyms.
 */
#ifndef _NMIPROF_OPROFILE_SYMBOLS_H
#define _NMIPROF_OPROFILE_SYMBOLS_H

#include <linux/kallsyms.h>

#include "record/encode.h"

/* The longest payload of NP_CODE_SYMBOL. */
#define NP_SYMBOL_PAYLOAD (sizeof(struct np_stream_symbol) + KSYM_SYMBOL_LEN)

/* Those that one reader has been told of. */
struct np_symbols;

/* Functions mostly begin at multiples of this. */
#define NP_CORE_UNIT 16

/* A bit for each unit of the kernel's own text that lies in one of them. */
struct np_known_core {
	unsigned long start;
	unsigned long units;
	const unsigned long *bits;
};

static __always_inline bool np_in_known_core(const struct np_known_core *core,
					     unsigned long address)
{
	unsigned long unit = (address - core->start) / NP_CORE_UNIT;

	return unit < core->units && test_bit(unit, core->bits);
}

/* Empty for @symbols of NULL. */
struct np_known_core np_symbols_core(const struct np_symbols *symbols);

/* NULL without memory. */
struct np_symbols *np_symbols_open(void);
void np_symbols_close(struct np_symbols *symbols);

bool np_symbol_is_known(struct np_symbols *symbols, unsigned long address);
void np_symbol_announce(struct np_symbols *symbols, struct np_encoder *encoder,
			unsigned long address);

/* For when module text is about to be freed. */
void np_symbols_forget_modules(struct np_symbols *symbols);
/* For text that comes and goes without notice, such as BPF programs. */
void np_symbols_forget_transient(struct np_symbols *symbols);

#endif
