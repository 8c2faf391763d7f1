/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NMIPROF_TEST_LINUX_BITOPS_H
#define NMIPROF_TEST_LINUX_BITOPS_H

#define __ffs(word) __builtin_ctzl(word)
#define __fls(word) ((8 * (int)sizeof(long) - 1) & ~__builtin_clzl(word))

#endif
