/* SPDX-License-Identifier: GPL-2.0 */
/* Finds a function's first instruction, for the module to probe. */
#ifndef NMIPROF_OPCTL_COUNT_FUNCTION_H
#define NMIPROF_OPCTL_COUNT_FUNCTION_H

#include <stdint.h>
#include <sys/types.h>

/* @offset is in the file; the caller closes @fd. */
struct function_site {
	int fd;
	uint64_t offset;
};

/*
 * @name is SYMBOL[@VERSION][@FILE].  With no file, it is looked for in the
 * program that @command names, or if that is NULL in all that @pid has mapped.
 * Dies unless the first file that has it has exactly one that can be probed.
 */
struct function_site function_find(const char *name, const char *command,
				   pid_t pid);

#endif
