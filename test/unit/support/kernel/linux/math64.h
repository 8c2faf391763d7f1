/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NMIPROF_TEST_LINUX_MATH64_H
#define NMIPROF_TEST_LINUX_MATH64_H

#define div64_u64(dividend, divisor) ((dividend) / (divisor))

#endif
