/* SPDX-License-Identifier: GPL-2.0 */
/* What the decoder of a stream may be told, and whom it calls back. */
#ifndef NMIPROF_LIB_STREAM_OPTIONS_H
#define NMIPROF_LIB_STREAM_OPTIONS_H

#include "lib/profile/naming.h"

struct code_map;
struct unwinder;

/* The registers and the stack of a thread in user mode; see NP_CODE_STACK. */
struct stack_copy {
	struct code_map *code; /* NULL if its mappings could not be read */
	unsigned int abi, flags, nr_regs;
	const uint64_t *regs;
	uint64_t address;
	const uint8_t *bytes;
	size_t size;
};

/* A sample whose last frame is the user instruction pointer. */
struct partial_sample {
	const struct context *context;
	uint32_t event;
	uint64_t count;
	uint32_t *frames; /* with room for PROFILE_MAX_DEPTH */
	unsigned int depth;
	enum stack_end end;
};

/* What finds a process's JIT map, even after it has gone. */
struct process_identity {
	uint32_t pid;
	uint32_t own_pid; /* in its own PID namespace; 0 if nothing is known */
	uint32_t uid;
};

/* All are optional.  The cookie is 0 for a mapping that is no file. */
struct stream_options {
	/* The kernel's text, for a stream that does not give it. */
	uint64_t stext, etext;

	/* May give a build ID, held in @hex, to a mapping that has none. */
	void (*identify)(struct mapping *mapping,
			 const struct file_version *file,
			 char hex[BUILD_ID_SIZE], void *arg);
	/* The mapping is about to get a location. */
	void (*mapped)(uint32_t mapping, const struct file_version *file,
		       void *arg);
	/* The same for the anonymous memory of @process. */
	void (*owned)(uint32_t mapping, const struct process_identity *process,
		      void *arg);
	void *arg;

	/*
	 * Adds the callers to the sample, and says how they end.  Or returns
	 * false, and adds the sample to the profile itself, later.
	 */
	bool (*unwind)(struct unwinder *unwinder, struct partial_sample *sample,
		       const struct stack_copy *copy);
	/* The stream has given the ELF image of a vDSO. */
	void (*vdso)(struct unwinder *unwinder, const void *image, size_t size);
	struct unwinder *unwinder;
};

#endif
