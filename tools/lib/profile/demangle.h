/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NMIPROF_LIB_PROFILE_DEMANGLE_H
#define NMIPROF_LIB_PROFILE_DEMANGLE_H

/*
 * A C++ or Rust name in its source form, to be freed.  NULL for any other, and
 * for one that would be over 16 KiB.
 */
char *demangle(const char *name);

#endif
