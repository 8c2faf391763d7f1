/* SPDX-License-Identifier: GPL-2.0 */
/* What is known of each address that stacks have passed through. */
#ifndef NMIPROF_LIB_UNWIND_SITES_H
#define NMIPROF_LIB_UNWIND_SITES_H

#include "lib/unwind/table_store.h"

#define SITE_BITS 15
#define ROW_BITS 8
/* A span is remembered for each so many bytes of code. */
#define SPAN_SHIFT 9
#define SPAN_BITS 13

/* Over 99% of rows are of the first two kinds, and are kept in the site. */
enum site_kind {
	SITE_FROM_SP, /* the CFA is the stack pointer plus an offset */
	SITE_FROM_FP,
	SITE_ROW, /* see sites_row() */
	SITE_SIGNAL, /* the same, for the code that a handler returns to */
	SITE_OUTERMOST,
	SITE_NEAR_ENTRY, /* it has no rule */
	SITE_NO_RULE,
	SITE_BAD_RULE,
	SITE_NO_TABLES,
	SITE_WAITING,
};

#define SLOT_UNDEFINED INT16_MIN

struct site {
	uint64_t offset;
	uint32_t mapping;
	uint32_t location; /* PROFILE_NONE until a sample has it */
	int32_t cfa_offset;
	/* Where they are saved, from the CFA; 0 if still in their registers. */
	int16_t ip_slot, fp_slot;
	/* For the usual rule, both slots lie in this much below the CFA.  Else 0. */
	uint16_t saved_bytes;
	uint8_t abi; /* 0 if the site is not to be found again */
	uint8_t kind;
};

struct cached_row;
struct span;

struct sites {
	struct table_store store;
	struct site *sites;
	struct span *spans;
	struct cached_row *rows;
	uint32_t generation; /* the profile's, for the locations */
};

/* The store is for the caller to set up. */
void sites_init(struct sites *sites);
void sites_free(struct sites *sites);

static inline uint32_t site_hash(uint32_t mapping, uint64_t offset)
{
	return ((uint32_t)offset + (mapping << 20)) * 0x9e3779b1;
}

static inline struct site *sites_slot(const struct sites *sites,
				      uint32_t mapping, uint64_t offset)
{
	return &sites->sites[site_hash(mapping, offset) >> (32 - SITE_BITS)];
}

static inline bool site_is(const struct site *site, uint32_t mapping,
			   uint64_t offset, const struct abi *abi)
{
	return site->offset == offset && site->mapping == mapping &&
	       site->abi == abi->id;
}

/* The site lasts until the next call. */
struct site *sites_find(struct sites *sites, uint32_t mapping, uint64_t offset,
			struct thread *thread);

/* For when the profile is of a new generation. */
void sites_forget_locations(struct sites *sites);

/* The whole row of a site.  It lasts until the next call. */
enum step sites_row(struct sites *sites, const struct site *site,
		    struct thread *thread, const struct row **row);

#endif
