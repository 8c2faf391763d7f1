/* SPDX-License-Identifier: GPL-2.0 */
/* Where the kernel's text lies: _stext and _etext are not exported. */
#ifndef _NMIPROF_TEXT_H
#define _NMIPROF_TEXT_H

struct np_error;

/* Both stay 0 on a kernel without kallsyms, unless given as parameters. */
extern unsigned long np_stext, np_etext;

#define NP_NO_KALLSYMS \
	"this kernel has no kallsyms; load with stext= and etext= from its System.map"

int np_text_init(struct np_error *why);

#endif
