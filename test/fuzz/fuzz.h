/* SPDX-License-Identifier: GPL-2.0 */
/* What libFuzzer calls. */
#ifndef NMIPROF_TEST_FUZZ_H
#define NMIPROF_TEST_FUZZ_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
