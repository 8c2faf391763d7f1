/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's string functions, for the module's parsers in user space. */
#ifndef NMIPROF_TEST_PARSING_H
#define NMIPROF_TEST_PARSING_H

#include "kernel.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/util.h"

/* As in the kernel, so that %llu fits. */
#undef u64
#define u64 unsigned long long

/* The C library knows no %*pbl. */
#undef __printf
#define __printf(...)

#define BIT_ULL(n) (1ULL << (n))
#define min_t(type, a, b) ((type)(a) < (type)(b) ? (type)(a) : (type)(b))
#define div_u64(a, b) ((a) / (b))
#define scnprintf snprintf
#define vscnprintf vsnprintf
#define strscpy_pad strscpy
#define strlcat append_string
#define sysfs_match_string(names, text) \
	match_string(names, ARRAY_SIZE(names), text)

static inline bool strstarts(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static inline long strscpy(char *to, const char *from, size_t size)
{
	size_t length = snprintf(to, size, "%s", from);

	return length < size ? (long)length : -E2BIG;
}

static inline void append_string(char *to, const char *from, size_t size)
{
	strscpy(to + strlen(to), from, size - strlen(to));
}

static inline int match_string(const char *const *names, int nr,
			       const char *text)
{
	while (nr--)
		if (!strcmp(names[nr], text))
			return nr;
	return -EINVAL;
}

static inline int kstrtou64(const char *text, int base, u64 *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, base);
	return !isxdigit((u8)*text) || *end || errno ? -EINVAL : 0;
}

#define UNESCAPE_HEX 0

static inline int string_unescape_inplace(char *text, unsigned int flags)
{
	char *to = text;

	for (const char *from = text; *from; to++) {
		if (strstarts(from, "\\x") && isxdigit((u8)from[2]) &&
		    isxdigit((u8)from[3])) {
			const char digits[] = { from[2], from[3], '\0' };

			*to = (char)strtoul(digits, NULL, 16);
			from += 4;
		} else {
			*to = *from++;
		}
	}
	*to = '\0';
	return (int)(to - text);
}

/* The kernel parses lists of CPUs itself, so one number will do here. */
struct cpumask {
	u64 bits;
};

#define cpu_possible_mask (&(struct cpumask){ 0xf })
#define cpu_online_mask (&(struct cpumask){ 0x3 })
#define cpulist_parse(text, mask) kstrtou64(text, 10, &(mask)->bits)
#define cpumask_subset(a, b) (!((a)->bits & ~(b)->bits))
#define cpumask_intersects(a, b) ((a)->bits & (b)->bits)
#define ARGUMENTS(...) __VA_ARGS__
#define cpumask_pr_args(mask) ARGUMENTS(4, mask)

#endif
