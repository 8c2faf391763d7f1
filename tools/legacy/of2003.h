/* SPDX-License-Identifier: GPL-2.0 */
/* The options that the tools of OProfile 0.5 share. */
#ifndef NMIPROF_LEGACY_OF2003_H
#define NMIPROF_LEGACY_OF2003_H

#include "legacy/legacy.h"
#include "legacy/selection.h"

/* clang-format off */
#define OPTIONS_2003 OPTION_LIST(					\
	{ "counter", required_argument, NULL, 'c' },			\
	{ "demangle", no_argument, NULL, 'd' },				\
	{ "exclude-symbol", required_argument, NULL, 'e' },		\
	{ "session", required_argument, NULL, OPTION_SESSION },		\
	{ "session-dir", required_argument, NULL, OPTION_SESSION_DIR })
#define HELP_2003							\
	"  -c, --counter N,...          these events, by their order (0)\n" \
	"  -d, --demangle               demangle C++ names\n"		\
	"  -e, --exclude-symbol LIST    not these symbols\n"		\
	"      --session NAME           a saved session, not the current one\n"
/* clang-format on */

/* The first event, with the symbol table's names, and all tasks and CPUs. */
#define SELECTION_2003                                                \
	{                                                             \
		.counters = 1, .mangled = true, .system_first = true, \
		.merge = MERGE_CPU | MERGE_TID | MERGE_TGID           \
	}

/* Takes the options above, and -f for a sample file.  False for any other. */
bool option_2003(struct selection *selection, int option, const char *argument);

/*
 * A sample file was called "}usr}bin}ls#0", for counter 0 of /usr/bin/ls.  Such
 * a name picks that image; the samples come from the file if there is one, and
 * else from the session.
 */
void select_sample_file(struct selection *selection, const char *path);

/* An image's own samples, whichever program took them; or a sample file. */
void select_image_2003(struct selection *selection, const char *name);

#endif
