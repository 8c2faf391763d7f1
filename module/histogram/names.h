/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Samples outside the kernel's text, by name.  Modules and BPF programs come
 * and go, so an address must be named while its code is still there.
 * All of this needs np_histogram_lock.
 */
#ifndef _NMIPROF_NAMES_H
#define _NMIPROF_NAMES_H

#include <linux/types.h>

#define NP_UNKNOWN_NAME "[unknown]"

void np_names_add(unsigned long address, unsigned int count);

/* Addresses must be looked up anew: all, or those that no notifier covers. */
void np_names_forget_addresses(void);
void np_names_forget_transient(void);

void np_names_clear(void);

/* Calls @visit with each "SYMBOL [MODULE]", until it fails. */
int np_names_walk(int (*visit)(void *context, const char *name, u64 count),
		  void *context);

/* The samples that no symbol covered, or that there was no room to name. */
u64 np_names_unknown(void);

#endif
