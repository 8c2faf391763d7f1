/* SPDX-License-Identifier: GPL-2.0 */
/* Values in the text files of /proc and /sys. */
#ifndef NMIPROF_LIB_BASE_FIELDS_H
#define NMIPROF_LIB_BASE_FIELDS_H

/* The rest of the line that begins with the word @key, to be freed; or NULL. */
char *read_field(const char *path, const char *key);

static inline char *read_first_line(const char *path)
{
	return read_field(path, "");
}

/* The value of the first CPU's @key in /proc/cpuinfo. */
char *read_cpuinfo(const char *key);

#endif
