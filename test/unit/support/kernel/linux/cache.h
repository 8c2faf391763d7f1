/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#define ____cacheline_aligned_in_smp __attribute__((aligned(64)))
