/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Puts the name of each kernel function into the stream when it is first hit,
 * so that no reader needs /proc/kallsyms.  All under np_drain_mutex.
 */
#ifndef _NMIPROF_OPROFILE_SYMBOLS_H
#define _NMIPROF_OPROFILE_SYMBOLS_H

#include <linux/kallsyms.h>

#include "record/encode.h"

/* The longest payload of NP_CODE_SYMBOL. */
#define NP_SYMBOL_PAYLOAD (sizeof(struct np_stream_symbol) + KSYM_SYMBOL_LEN)

int np_symbols_open(void);
void np_symbols_close(void);

bool np_symbol_is_known(unsigned long address);
void np_symbol_announce(struct np_encoder *encoder, unsigned long address);

/* For when module text is about to be freed. */
void np_symbols_forget_modules(void);
/* For text that comes and goes without notice, such as BPF programs. */
void np_symbols_forget_transient(void);

#endif
