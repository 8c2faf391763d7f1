/* SPDX-License-Identifier: GPL-2.0 */
/* Loads with known answers.  Each runs in a process of its own. */
#ifndef NMIPROF_OPCTL_SELFTEST_LOAD_H
#define NMIPROF_OPCTL_SELFTEST_LOAD_H

#include <stdbool.h>
#include <stdint.h>

/* "loop": so many million instructions, and one in this many is a branch. */
#define INSTRUCTIONS_A_BRANCH 100
/* "shares": so many milliseconds of CPU time, and this much in its long part. */
#define LONG_PART_PERCENT 75
/* "faults": touches so many new pages. */

/* Elsewhere the loop is the compiler's, and its length is not known. */
#if defined(__x86_64__) || defined(__i386__) || defined(__aarch64__)
#define LOOP_IS_EXACT true
#else
#define LOOP_IS_EXACT false
#endif

/* A static opctl has no symbols, but the linker gives the bounds of a section. */
extern const char long_part_start[] __asm__("__start_selftest_long");
extern const char long_part_end[] __asm__("__stop_selftest_long");

/* @spec is NAME=AMOUNT.  Dies if there is no such load. */
void load_run(const char *spec);

/* Whether this offset in our program's file is in the long part of "shares". */
bool load_is_long_part(uint64_t offset);

#endif
