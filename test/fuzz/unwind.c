// SPDX-License-Identifier: GPL-2.0
/*
 * The unwinder.  The input is an ELF file, mapped whole, and its last bytes also
 * give the registers and the stack of some samples.
 */
#include "fuzz.h"
#include "lib/base/util.h"
#include "lib/stream/code_map.h"
#include "lib/symbols/elf_file.h"
#include "lib/unwind/unwinder.h"

#define CODE 0x400000
#define CODE_SIZE 0x2000
#define STACK 0x7000000
#define STACK_WORDS 192
#define SAMPLES 16
#define TAIL_SIZE (sizeof(uint16_t) * (STACK_WORDS + NP_STREAM_MAX_REGS))

static void note_request(uint32_t mapping, uint32_t pid __maybe_unused,
			 void *arg)
{
	*(bool *)arg = mapping == 0;
}

/* Random words would all be refused at once. */
static uint64_t plausible_word(const uint8_t *tail, size_t index)
{
	unsigned int bits = tail[2 * index] | tail[2 * index + 1] << 8;

	if (bits & 1)
		return CODE + (bits >> 1) % (2 * CODE_SIZE);
	return bits & 2 ? STACK + (bits >> 2) % (8 * STACK_WORDS) :
			  -(uint64_t)(bits >> 2);
}

static struct unwind_tables *read_tables(const struct mapping *mapping,
					 const uint8_t *data, size_t size)
{
	struct unwind_tables *tables = NULL;
	struct image *image = NULL;
	struct elf_file file;
	char *error = NULL;

	if (elf_file_from_memory(&file, data, size, mapping->path))
		image = image_from_file(mapping, file, &(struct image_paths){},
					&error);
	if (image)
		tables = unwind_tables_of(image);
	image_close(image);
	free(error);
	/* A worker may have been made to say anything. */
	return tables ?:
			unwind_tables_adopt(memcpy(xmalloc(size), data, size),
					    size);
}

static void unwind_samples(const struct stream_options *hooks,
			   const struct abi *abi, struct code_map *code,
			   const uint8_t *tail)
{
	uint8_t *stack = xcalloc(STACK_WORDS, abi->word_size);
	uint64_t regs[NP_STREAM_MAX_REGS];
	const struct stack_copy copy = {
		code,	     abi->id,
		tail[0] & 7, abi->nr_regs,
		regs,	     STACK,
		stack,	     (size_t)STACK_WORDS * abi->word_size,
	};

	for (size_t i = 0; i < STACK_WORDS; i++)
		memcpy(stack + i * abi->word_size,
		       &(uint64_t){ plausible_word(tail, i) }, abi->word_size);
	for (size_t i = 0; i < abi->nr_regs; i++)
		regs[i] = plausible_word(tail, STACK_WORDS + i);
	for (unsigned int i = 0; i < SAMPLES; i++) {
		uint32_t frames[PROFILE_MAX_DEPTH];
		struct partial_sample sample = { &CONTEXT_UNKNOWN, .count = 1,
						 .frames = frames,
						 .depth = 1 + i % 2 };

		frames[0] = frames[1] = 0;
		regs[abi->ip] = plausible_word(tail, i);
		if (i)
			regs[abi->sp] = STACK + 8 * i;
		if (hooks->unwind(hooks->unwinder, &sample, &copy) &&
		    sample.end == STACK_UNKNOWN)
			abort();
	}
	free(stack);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct mapping file = { MAPPING_FILE, "/fuzz",
					     .build_id = "" };
	static const struct mapping vdso = { MAPPING_VDSO, "[vdso]",
					     .build_id = "" };
	struct stream_options hooks = {};
	struct unwind_tables *tables;
	struct profile profile = {};
	struct unwinder *unwinder;
	struct code_map *code;
	const struct abi *abi;
	bool asked = false;

	if (size < TAIL_SIZE)
		return 0;
	tables = read_tables(&file, data, size);
	abi = (tables ? unwind_tables_abi(tables) : NULL) ?:
							    abi_of(NP_ABI_X86_64);
	profile_add_event(&profile, &(struct event){ .name = "fuzz" });
	code = code_map_new(NULL, 2);
	code->ranges[code->nr_ranges++] = (struct code_range){
		CODE, CODE_SIZE, .cookie = 1,
		.mapping = profile_add_mapping(&profile, &file)
	};
	code->ranges[code->nr_ranges++] = (struct code_range){
		CODE + CODE_SIZE, CODE_SIZE / 2, .cookie = 2,
		.mapping = profile_add_mapping(&profile, &vdso)
	};
	profile_add_location(&profile, 0, 0);
	unwinder = unwinder_new(
		&profile,
		&(struct unwinder_options){ .request_tables = note_request,
					    .arg = &asked },
		&hooks);

	/* The first time they are parked. */
	unwind_samples(&hooks, abi, code, data + size - TAIL_SIZE);
	if (asked)
		unwinder_give_tables(unwinder, 0, tables);
	else
		unwind_tables_free(tables);
	unwind_samples(&hooks, abi, code, data + size - TAIL_SIZE);
	unwinder_finish(unwinder);
	if (profile.holds)
		abort();
	unwinder_free(unwinder);
	code_map_put(code);
	profile_free(&profile);
	return 0;
}
