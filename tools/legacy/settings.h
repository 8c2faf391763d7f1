/* SPDX-License-Identifier: GPL-2.0 */
/* opcontrol's saved settings: lines of KEY=VALUE, under OProfile's keys. */
#ifndef NMIPROF_LEGACY_SETTINGS_H
#define NMIPROF_LEGACY_SETTINGS_H

#include <stdbool.h>

#include "lib/base/strtab.h"

#define SETTINGS_DIRECTORY "/root/.oprofile"
#define SETTINGS_PATH SETTINGS_DIRECTORY "/daemonrc"

enum {
	SEPARATE_LIB = 1 << 0,
	SEPARATE_KERNEL = 1 << 1,
	SEPARATE_THREAD = 1 << 2,
	SEPARATE_CPU = 1 << 3,
};

/* False if @list has a word that --separate does not take. */
bool separate_parse(const char *list, unsigned int *separate);

/* Such as "library,thread", or "none".  To be freed. */
char *separate_format(unsigned int separate);

/* The real path of a file that the user says is the kernel.  To be freed; may die. */
char *find_vmlinux(const char *path);

struct settings {
	const char *session_dir;
	const char *vmlinux; /* a path, "none", or "" if neither was said */
	const char *images; /* "" for all */
	struct strtab events; /* as event_spec_format() gives them */
	uint64_t separate; /* SEPARATE_* */
	uint64_t kernel_only;
	uint64_t depth;
	/* 0 leaves each of these as the recorder would have it. */
	uint64_t buffer_size, buffer_watershed, cpu_buffer_size;
};

/* Returns false, with the defaults, if there is no such file.  May die. */
bool settings_load(struct settings *settings, const char *path);

/* Replaces the file in one step.  May die. */
void settings_save(const struct settings *settings, const char *path);

bool settings_equal(const struct settings *a, const struct settings *b);

/* As "opcontrol --status" does. */
void settings_print(const struct settings *settings);

#endif
