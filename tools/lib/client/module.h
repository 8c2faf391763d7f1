/* SPDX-License-Identifier: GPL-2.0 */
/* Getting at the module: loading it, and mounting oprofilefs. */
#ifndef NMIPROF_LIB_CLIENT_MODULE_H
#define NMIPROF_LIB_CLIENT_MODULE_H

#include <stdbool.h>

#define NMIPROF_PROC "/proc/nmiprof"
#define OPROFILEFS "/dev/oprofile"

bool module_is_loaded(void);
bool oprofilefs_is_mounted(void);

/*
 * Each does nothing if that is so already, and otherwise dies with the cause if
 * it cannot.  The module is loaded idle.  Mounting loads it first.
 */
void module_load(void);
void oprofilefs_mount(void);

/* The same, but it does without the mount if that cannot be had. */
void oprofilefs_try_to_mount(void);

/* Dies of a refusal, in errno, with the sentence that oprofilefs left for it. */
void oprofilefs_die(const char *what) __attribute__((noreturn));

#endif
