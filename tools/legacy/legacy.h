/* SPDX-License-Identifier: GPL-2.0 */
/* Small things that all of OProfile's command names share. */
#ifndef NMIPROF_LEGACY_LEGACY_H
#define NMIPROF_LEGACY_LEGACY_H

#include <getopt.h>
#include <stdio.h>

#include "lib/base/escape.h"
#include "lib/base/strtab.h"
#include "opctl/commands.h"

/* Numbers of long options that have no letter. */
enum {
	OPTION_SESSION = 900,
	OPTION_SESSION_DIR,
};

/*
 * getopt_long(), for @letters that have a leading colon.  It also answers --help
 * and --version, and exits of a bad option.  An option whose value in the table
 * is 0 cannot be honoured, and is refused by name.
 */
int legacy_getopt(int argc, char **argv, const char *letters,
		  const struct option *options, const char *help);

/* Adds the items of a list that commas part. */
void list_add(struct strtab *list, const char *items);

/* Is @text in @list, whose items may be patterns? */
bool list_matches(const struct strtab *list, const char *text);

/* A number in C's notation, or an error that names @what. */
uint64_t parse_c_number(const char *what, const char *text);

/* A percentage from 0 to 100, or an error that names @what. */
double parse_percent(const char *what, const char *text);

/* To be freed.  The path need not exist. */
char *absolute_path(const char *path);

/* As "mkdir -p".  Dies on an error. */
void make_directories(const char *path);

#endif
