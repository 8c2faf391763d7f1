/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decodes /dev/oprofile/stream, of either word size and byte order, into a
 * profile.  It takes the bytes in pieces of any size:
 *
 *	space = stream_space(stream, &size);
 *	size = read(fd, space, size);
 *	if (!stream_decode(stream, size))
 *		warnx("%s", stream_error(stream));
 *
 * It holds no context or location from one call to the next, and adds to the
 * tallies without reading them, so the profile may be flushed in between.
 */
#ifndef NMIPROF_LIB_STREAM_STREAM_H
#define NMIPROF_LIB_STREAM_STREAM_H

#include "lib/profile/naming.h"

struct code_map;
struct stream;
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

/* All are optional.  The cookie is 0 for a mapping that is no file. */
struct stream_options {
	/* The kernel's text, for a stream that does not give it. */
	uint64_t stext, etext;

	/* The stream has told of a file. */
	void (*announced)(uint64_t cookie, void *arg);
	/* May give a build ID, held in @hex, to a mapping that has none. */
	void (*identify)(struct mapping *mapping,
			 const struct file_version *file,
			 char hex[BUILD_ID_SIZE], void *arg);
	/* The mapping is about to get a location. */
	void (*mapped)(uint32_t mapping, const struct file_version *file,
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

struct stream *stream_new(struct profile *profile,
			  const struct stream_options *options);
void stream_free(struct stream *stream);

/* Where the next bytes go, and how many fit; never 0. */
void *stream_space(struct stream *stream, size_t *size);

/*
 * Decodes the whole records among them.  False if the stream is not one or is
 * damaged; what came before that stays in the profile, and no more is taken.
 */
bool stream_decode(struct stream *stream, size_t size);
const char *stream_error(const struct stream *stream);

/* The bytes decoded so far. */
uint64_t stream_position(const struct stream *stream);

/* Sampling has started at least once. */
bool stream_has_started(const struct stream *stream);
/* The last record was the one that ends a run. */
bool stream_has_stopped(const struct stream *stream);

#endif
