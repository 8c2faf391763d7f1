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
