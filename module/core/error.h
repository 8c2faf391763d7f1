/* SPDX-License-Identifier: GPL-2.0 */
/* A sentence to go with an errno, since echo shows only the errno. */
#ifndef _NMIPROF_ERROR_H
#define _NMIPROF_ERROR_H

#include <linux/compiler.h>
#include <linux/errno.h>

/* Always one line of printable ASCII, whatever the arguments held. */
struct np_error {
	char text[384];
};

/* Replaces the sentence, and returns @err. */
__printf(3, 4) int np_fail(struct np_error *why, int err, const char *fmt, ...);

/* Adds a clause, after "; " if there is one already. */
__printf(2, 3) void np_error_append(struct np_error *why, const char *fmt, ...);

#endif
