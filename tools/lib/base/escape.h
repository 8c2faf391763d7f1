/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Symbols, paths and task names come from outside and may hold any byte.
 * Escaped, they are printable UTF-8 on one line: a backslash, tab, newline and
 * carriage return become \\, \t, \n and \r, and each byte of anything else that
 * is not printable, or that changes the direction of text, becomes \xNN.
 */
#ifndef NMIPROF_LIB_BASE_ESCAPE_H
#define NMIPROF_LIB_BASE_ESCAPE_H

#include <stdio.h>

#define ESCAPE_SLOTS 8

/*
 * For printf() arguments.  The result is @text itself or a buffer that lasts
 * for ESCAPE_SLOTS calls by this thread.  Leaves errno alone.
 */
const char *escape(const char *text);

/* A copy for the caller to free, with the ASCII bytes in @also as \xNN too. */
char *escape_dup(const char *text, const char *also);

/*
 * For a line of source code, which must still read as code: tabs become spaces
 * and backslashes stay single.
 */
void fputs_source(const char *line, FILE *out);

void fputs_escaped(const char *text, FILE *out);

#endif
