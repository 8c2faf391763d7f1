/* SPDX-License-Identifier: GPL-2.0 */
/* Code to be copied into anonymous memory, in place of what a JIT would make. */
#ifndef NMIPROF_TEST_COPIED_H
#define NMIPROF_TEST_COPIED_H

#include "burn.h"

/* Its own section gives it bounds, and it refers to nothing outside them. */
extern const char __start_copied[], __stop_copied[];

static __attribute__((section("copied"), used, no_stack_protector)) void
to_be_copied(unsigned long turns)
{
	burn(turns);
}

#endif
