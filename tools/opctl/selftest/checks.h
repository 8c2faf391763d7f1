/* SPDX-License-Identifier: GPL-2.0 */
/* What the self-test checks.  Each is about the test's present subject. */
#ifndef NMIPROF_OPCTL_SELFTEST_CHECKS_H
#define NMIPROF_OPCTL_SELFTEST_CHECKS_H

#include "opctl/selftest/trial.h"

#define LOOP_MILLIONS 1000
#define LOOP_INSTRUCTIONS (LOOP_MILLIONS * 1e6)

void check_software_counts(struct selftest *test);
void check_hardware_counts(struct selftest *test);

void check_clock_samples(struct selftest *test);
void check_counter_samples(struct selftest *test);

#endif
