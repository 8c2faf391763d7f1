// SPDX-License-Identifier: GPL-2.0
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "opctl/selftest/load.h"

#define MAX_AMOUNT 100000
#define TURNS_A_MILLION (1000000 / INSTRUCTIONS_A_BRANCH)
/* A round of "shares" is long beside a look at the clock, and short beside a run. */
#define TURNS_A_PERCENT 300UL

static inline __attribute__((always_inline)) void spin(unsigned long turns)
{
#if defined(__x86_64__) || defined(__i386__)
	asm volatile("1: .rept 98; nop; .endr; dec %0; jnz 1b"
		     : "+r"(turns)
		     :
		     : "cc");
#elif defined(__aarch64__)
	asm volatile("1: .rept 98; nop; .endr; subs %0, %0, #1; b.ne 1b"
		     : "+r"(turns)
		     :
		     : "cc");
#else
	for (turns *= INSTRUCTIONS_A_BRANCH / 2; turns; turns--)
		asm volatile("");
#endif
}

/* Aligned alike, the two loops run at the same speed. */
static __attribute__((noinline, aligned(64), section("selftest_long"))) void
long_part(unsigned long turns)
{
	spin(turns);
}

static __attribute__((noinline, aligned(64), section("selftest_short"))) void
short_part(unsigned long turns)
{
	spin(turns);
}

static void loop(unsigned long millions)
{
	if (millions)
		long_part(millions * TURNS_A_MILLION);
}

static void shares(unsigned long ms)
{
	/* Or the compiler might make a copy of each part for its own constant. */
	volatile unsigned long percent = TURNS_A_PERCENT;

	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) / 1000000 < ms) {
		long_part(percent * LONG_PART_PERCENT);
		short_part(percent * (100 - LONG_PART_PERCENT));
	}
}

/* A page at a time, so that no larger page can serve several. */
static void faults(unsigned long pages)
{
	while (pages--) {
		char *page = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE,
				  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (page == MAP_FAILED)
			die_errno("cannot map a page");
		*(volatile char *)page = 1;
		munmap(page, getpagesize());
	}
}

void load_run(const char *spec)
{
	static const struct {
		const char *prefix;
		void (*run)(unsigned long amount);
	} loads[] = { { "loop=", loop },
		      { "shares=", shares },
		      { "faults=", faults } };

	for (size_t i = 0; i < ARRAY_SIZE(loads); i++) {
		size_t length = strlen(loads[i].prefix);

		if (strncmp(spec, loads[i].prefix, length) != 0)
			continue;
		loads[i].run(parse_option_number("--load", spec + length, 0,
						 MAX_AMOUNT));
		return;
	}
	die("--load takes loop=N, shares=N or faults=N, not '%s'",
	    escape(spec));
}

/* Turns an offset in the file into an address.  The program is the first object. */
static int find_address(struct dl_phdr_info *object, size_t size __maybe_unused,
			void *data)
{
	uint64_t *place = data, offset = *place;

	*place = 0;
	for (int i = 0; i < object->dlpi_phnum; i++) {
		uint64_t within = offset - object->dlpi_phdr[i].p_offset;

		if (object->dlpi_phdr[i].p_type == PT_LOAD &&
		    within < object->dlpi_phdr[i].p_filesz)
			*place = object->dlpi_addr +
				 object->dlpi_phdr[i].p_vaddr + within;
	}
	return 1;
}

bool load_is_long_part(uint64_t offset)
{
	uint64_t place = offset;

	dl_iterate_phdr(find_address, &place);
	return place >= (uintptr_t)long_part_start &&
	       place < (uintptr_t)long_part_end;
}
