/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For parsers that refuse an input by dying: errx() returns to the last
 * setjmp(refused).  What they held is never freed, so such a target must be run
 * with -fork, which starts afresh every few seconds.
 */
#ifndef NMIPROF_TEST_FUZZ_REFUSAL_H
#define NMIPROF_TEST_FUZZ_REFUSAL_H

#include <assert.h>
#include <ctype.h>
#include <sanitizer/lsan_interface.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include "fuzz.h"
#include "lib/base/util.h"

static jmp_buf refused;

/* The reason must be one line, which cannot drive a terminal. */
static inline __printf(1, 0) void check_reason(const char *format, va_list args)
{
	char reason[4096];

	assert(vsnprintf(reason, sizeof(reason), format, args) > 0);
	for (const char *c = reason; *c; c++)
		assert(!iscntrl((unsigned char)*c));
}

void errx(int status, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	check_reason(format, args);
	va_end(args);
	longjmp(refused, status);
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
int __lsan_is_turned_off(void)
{
	return 1;
}

#endif
