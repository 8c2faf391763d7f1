/* SPDX-License-Identifier: GPL-2.0 */
/* The registers of one frame, and the copy of the stack that it lies in. */
#ifndef NMIPROF_LIB_UNWIND_FRAME_H
#define NMIPROF_LIB_UNWIND_FRAME_H

#include <endian.h>
#include <string.h>

#include "lib/stream/stream.h"
#include "uapi/stream.h"

#define REG_BIT(number) (1ULL << (number))
#define NR_ABIS (NP_ABI_ARM64 + 1)

/* Registers go by their DWARF numbers. */
struct abi {
	uint16_t id; /* enum np_abi */
	uint16_t machine; /* as in the ELF header */
	uint8_t word_size, nr_regs;
	uint8_t sp, fp, ip;
	uint8_t link; /* where a call leaves the return address; 0: on the stack */
	uint64_t callee_saved;
};

/* NULL if there is no such ABI. */
const struct abi *abi_of(unsigned int id);

struct frame {
	uint64_t known; /* a REG_BIT() for each */
	/* It was stopped at its ip, which is therefore no return address. */
	bool interrupted;
	uint64_t regs[NP_STREAM_MAX_REGS];
};

static inline bool frame_knows(const struct frame *frame, uint64_t reg)
{
	return reg < NP_STREAM_MAX_REGS && frame->known & REG_BIT(reg);
}

static inline void frame_set(struct frame *frame, unsigned int reg,
			     uint64_t value)
{
	frame->regs[reg] = value;
	frame->known |= REG_BIT(reg);
}

/* What rules are evaluated against. */
struct thread {
	const struct abi *abi;
	uint64_t address; /* of @bytes */
	const uint8_t *bytes;
	size_t size;
	bool whole; /* neither the limit nor the ring cut the copy */
	/* Operations of CFA programs and expressions that may still be run. */
	long budget;
	uint32_t pid;
};

static inline uint64_t load_word(const uint8_t *bytes, unsigned int word_size)
{
	uint64_t wide;
	uint32_t narrow;

	if (word_size == sizeof(narrow)) {
		memcpy(&narrow, bytes, sizeof(narrow));
		return le32toh(narrow);
	}
	memcpy(&wide, bytes, sizeof(wide));
	return le64toh(wide);
}

/* False if the word is not in the copy. */
static inline bool read_stack(const struct thread *thread, uint64_t address,
			      uint64_t *value)
{
	uint64_t at = address - thread->address;

	if (at >= thread->size || thread->size - at < thread->abi->word_size)
		return false;
	*value = load_word(thread->bytes + at, thread->abi->word_size);
	return true;
}

/* How an attempt to go from a frame to its caller came out. */
enum step {
	STEP_DONE,
	STEP_OUTERMOST,
	STEP_WAITING, /* for tables */
	STEP_NO_TABLES,
	STEP_NO_RULE,
	STEP_BAD_RULE,
	STEP_UNKNOWN_REGISTER,
	STEP_OUTSIDE_COPY,
};

#endif
