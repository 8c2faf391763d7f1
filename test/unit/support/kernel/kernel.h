/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Enough of the kernel to compile the module's pure logic in user space.
 * Include it first.  The headers under linux/ are those that libc lacks.
 */
#ifndef NMIPROF_TEST_KERNEL_H
#define NMIPROF_TEST_KERNEL_H

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define u8 uint8_t
#define u16 uint16_t
#define u32 uint32_t
#define u64 uint64_t

#define BIT(n) (1UL << (n))
#define DIV_ROUND_UP(n, d) (((n) + (d)-1) / (d))
#define IS_ENABLED(CONFIG_OPTION) (CONFIG_OPTION)
#define CONFIG_CPU_BIG_ENDIAN (BYTE_ORDER == BIG_ENDIAN)
#define TASK_COMM_LEN 16

#endif
