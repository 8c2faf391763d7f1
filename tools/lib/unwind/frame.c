// SPDX-License-Identifier: GPL-2.0
#include <elf.h>

#include "lib/unwind/frame.h"

#define REG_BITS(first, last) (REG_BIT((last) + 1) - REG_BIT(first))

static const struct abi abis[NR_ABIS] = {
	[NP_ABI_X86_64] = {
		.id = NP_ABI_X86_64,
		.machine = EM_X86_64,
		.word_size = 8,
		.nr_regs = 17,
		.sp = 7,
		.fp = 6,
		.ip = 16,
		.callee_saved = REG_BIT(3) | REG_BIT(6) | REG_BITS(12, 15),
	},
	[NP_ABI_I386] = {
		.id = NP_ABI_I386,
		.machine = EM_386,
		.word_size = 4,
		.nr_regs = 9,
		.sp = 4,
		.fp = 5,
		.ip = 8,
		.callee_saved = REG_BIT(3) | REG_BITS(5, 7),
	},
	[NP_ABI_ARM64] = {
		.id = NP_ABI_ARM64,
		.machine = EM_AARCH64,
		.word_size = 8,
		.nr_regs = 33,
		.sp = 31,
		.fp = 29,
		.ip = 32,
		.link = 30,
		.callee_saved = REG_BITS(19, 29),
	},
};

const struct abi *abi_of(unsigned int id)
{
	return id && id < NR_ABIS ? &abis[id] : NULL;
}
