/* SPDX-License-Identifier: GPL-2.0 */
/* A "profile specification": which samples a report is about. */
#ifndef NMIPROF_LEGACY_SELECTION_H
#define NMIPROF_LEGACY_SELECTION_H

#include "opctl/input.h"

enum tag {
	TAG_ARCHIVE,
	TAG_SESSION,
	TAG_SESSION_EXCLUDE,
	TAG_IMAGE,
	TAG_IMAGE_EXCLUDE,
	TAG_LIB_IMAGE,
	TAG_EVENT,
	TAG_COUNT,
	TAG_UNIT_MASK,
	TAG_CPU,
	TAG_TID,
	TAG_TGID,
	NR_TAGS
};

/* What --merge sums, though it was recorded apart. */
enum {
	MERGE_LIB = 1 << 0,
	MERGE_CPU = 1 << 1,
	MERGE_TID = 1 << 2,
	MERGE_TGID = 1 << 3,
};

/* Zeroed, it is all of the current session.  An empty list allows anything. */
struct selection {
	struct strtab tags[NR_TAGS];
	struct strtab symbols, excluded_symbols;
	const char *session_dir;
	struct image_paths paths;
	unsigned int merge;
	uint64_t counters; /* a bit for each event, by its place; 0 for all */
	bool no_dependents;
	bool mangled; /* show the names that the symbol table has */
	bool stacks;
	/* For the tools of 2003, which knew nothing of ./oprofile_data. */
	bool system_first;
};

/* Takes "TAG:VALUE,...", or the name of an image. */
void selection_add(struct selection *selection, const char *word);
void selection_add_image(struct selection *selection, enum tag tag,
			 const char *name);

/* The options that opreport and opannotate share. */
/* clang-format off */
#define SELECTION_LETTERS "i:e:xm:D:p:R:"
#define SELECTION_OPTIONS OPTION_LIST(					\
	{ "include-symbols", required_argument, NULL, 'i' },		\
	{ "exclude-symbols", required_argument, NULL, 'e' },		\
	{ "exclude-dependent", no_argument, NULL, 'x' },		\
	{ "merge", required_argument, NULL, 'm' },			\
	{ "demangle", required_argument, NULL, 'D' },			\
	{ "image-path", required_argument, NULL, 'p' },			\
	{ "root", required_argument, NULL, 'R' },			\
	{ "session-dir", required_argument, NULL, OPTION_SESSION_DIR },	\
	{ "verbose", required_argument, NULL, 0 })
/* clang-format on */

/* Takes those, and OPTION_SESSION.  False for any other. */
bool selection_option(struct selection *selection, int option,
		      const char *argument);

/* Reads the chosen sessions, tasks and CPUs.  Dies if there are no samples. */
void selection_load(const struct selection *selection, struct profile *profile);

/* @path is as reports show it.  For the kernel, any "vmlinux*" will do too. */
bool images_match(const struct strtab *patterns, const char *path,
		  bool is_kernel);

/* Exits with "No sample file found" and @why, and then lists @recorded. */
void no_samples(const char *why, const struct strtab *recorded)
	__attribute__((noreturn));

#endif
