/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NMIPROF_LIB_SYMBOLS_JIT_ADVICE_H
#define NMIPROF_LIB_SYMBOLS_JIT_ADVICE_H

/* Says that there is no map, and how @program, a path or NULL, can write one. */
const char *jit_advice(const char *program);

#endif
