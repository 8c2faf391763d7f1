/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NMIPROF_TEST_LINUX_BITOPS_H
#define NMIPROF_TEST_LINUX_BITOPS_H

#define __ffs(word) __builtin_ctzl(word)

/* Spelt out, so that the static analyser knows its range. */
static inline unsigned int __fls(unsigned long word)
{
	unsigned int bit = 0;

	while (word >>= 1)
		bit++;
	return bit;
}

#endif
