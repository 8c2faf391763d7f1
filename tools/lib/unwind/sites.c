// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "lib/base/util.h"
#include "lib/unwind/sites.h"

#define ARM64_INSTRUCTION_SIZE 4

struct cached_row {
	uint64_t offset;
	uint32_t mapping, evictions;
	const struct abi *abi; /* NULL if it is free */
	struct row row;
};

/* The rule of a row, and the offsets from rule.offset on that have it. */
struct span {
	struct site rule;
	uint64_t size;
};

void sites_init(struct sites *sites)
{
	sites->sites = xcalloc(1 << SITE_BITS, sizeof(*sites->sites));
	sites->spans = xcalloc(1 << SPAN_BITS, sizeof(*sites->spans));
	sites->rows = xcalloc(1 << ROW_BITS, sizeof(*sites->rows));
}

void sites_free(struct sites *sites)
{
	table_store_free(&sites->store);
	free(sites->sites);
	free(sites->spans);
	free(sites->rows);
}

static bool find_slot(const struct rule *rule, int16_t *slot)
{
	*slot = 0;
	if (rule->kind == RULE_UNSPECIFIED || rule->kind == RULE_SAME)
		return true;
	*slot = (int16_t)rule->value;
	return rule->kind == RULE_AT_OFFSET && *slot == rule->value && *slot;
}

static enum site_kind condense(const struct row *row, const struct abi *abi,
			       struct site *site)
{
	const struct rule *caller = &row->regs[row->return_column];
	const struct rule *fp = &row->regs[abi->fp];

	if (caller->kind == RULE_UNDEFINED)
		return SITE_OUTERMOST;
	if (row->signal_frame)
		return SITE_SIGNAL;
	if (row->return_column != (abi->link ?: abi->ip) ||
	    row->cfa.kind != RULE_REGISTER ||
	    row->regs[abi->sp].kind != RULE_UNSPECIFIED ||
	    !find_slot(caller, &site->ip_slot) ||
	    (!site->ip_slot && !abi->link))
		return SITE_ROW;
	if (fp->kind == RULE_UNDEFINED)
		site->fp_slot = SLOT_UNDEFINED;
	else if (!find_slot(fp, &site->fp_slot))
		return SITE_ROW;
	site->cfa_offset = row->cfa.value;
	if (row->cfa.reg == abi->sp)
		return SITE_FROM_SP;
	return row->cfa.reg == abi->fp ? SITE_FROM_FP : SITE_ROW;
}

static uint16_t saved_bytes(const struct site *site, const struct abi *abi)
{
	int fp_slot = site->fp_slot ?: site->ip_slot;

	if (site->kind > SITE_FROM_FP || fp_slot == SLOT_UNDEFINED ||
	    site->ip_slot > -abi->word_size || fp_slot > -abi->word_size)
		return 0;
	return -(fp_slot < site->ip_slot ? fp_slot : site->ip_slot);
}

/* No sound rule saves the return address above the end of the frame. */
static bool misses_plt_push(const struct row *row, const struct abi *abi)
{
	const struct rule *link = &row->regs[abi->link];

	return link->kind == RULE_AT_OFFSET && link->value == abi->word_size;
}

/*
 * On arm64, glibc 2.36's rule for lazy binding leaves out the 16 bytes that the PLT
 * has pushed.  At its first instruction, only the next one's row shows that.
 */
static void cover_plt_push(struct site *site, const struct row *row,
			   const struct unwind_tables *tables,
			   struct thread *thread)
{
	const struct abi *abi = thread->abi;
	struct row next;

	if (!site->cfa_offset && !site->ip_slot &&
	    row->before + row->after < ARM64_INSTRUCTION_SIZE &&
	    unwind_tables_row(tables, site->offset + row->after + 1, thread,
			      &next) == STEP_DONE)
		row = &next;
	if (!misses_plt_push(row, abi) || site->fp_slot)
		return;
	site->cfa_offset += 2 * abi->word_size;
	site->ip_slot = (int16_t)-abi->word_size;
}

static void decode_site(struct sites *sites, struct site *site,
			struct span *span, struct thread *thread)
{
	const struct unwind_tables *tables = NULL;
	const struct abi *abi = thread->abi;
	enum step step =
		table_store_get(&sites->store, site->mapping, thread, &tables);
	struct row row;

	if (step == STEP_DONE)
		step = unwind_tables_row(tables, site->offset, thread, &row);
	if (step == STEP_DONE)
		site->kind = condense(&row, abi, site);
	else if (step == STEP_NO_RULE)
		site->kind = tables && unwind_tables_near_entry(tables,
								site->offset) ?
				     SITE_NEAR_ENTRY :
				     SITE_NO_RULE;
	else if (step == STEP_WAITING)
		site->kind = SITE_WAITING;
	else
		site->kind = step == STEP_NO_TABLES ? SITE_NO_TABLES :
						      SITE_BAD_RULE;
	site->location = PROFILE_NONE;
	if (abi->id == NP_ABI_ARM64 && site->kind == SITE_FROM_SP)
		cover_plt_push(site, &row, tables, thread);
	site->saved_bytes = saved_bytes(site, abi);
	/* Another time the tables may be here, or the budget may last. */
	site->abi = site->kind >= SITE_NO_TABLES || thread->budget < 0 ?
			    0 :
			    abi->id;
	if (step == STEP_DONE && site->abi) {
		uint64_t before = MIN(row.before, site->offset);

		*span = (struct span){ *site, before + 1 + row.after };
		span->rule.offset -= before;
	}
}

/* The body of a function is mostly one row, so a new site often has a known one. */
static __attribute__((noinline)) void
fill_site(struct sites *sites, struct site *site, struct thread *thread)
{
	uint64_t offset = site->offset;
	struct span *span =
		&sites->spans[site_hash(site->mapping, offset >> SPAN_SHIFT) >>
			      (32 - SPAN_BITS)];

	if (span->rule.mapping == site->mapping &&
	    span->rule.abi == thread->abi->id &&
	    offset - span->rule.offset < span->size) {
		*site = span->rule;
		site->offset = offset;
	} else {
		decode_site(sites, site, span, thread);
	}
}

struct site *sites_find(struct sites *sites, uint32_t mapping, uint64_t offset,
			struct thread *thread)
{
	struct site *site = sites_slot(sites, mapping, offset);

	if (!site_is(site, mapping, offset, thread->abi)) {
		site->offset = offset;
		site->mapping = mapping;
		fill_site(sites, site, thread);
	}
	return site;
}

void sites_forget_locations(struct sites *sites)
{
	sites->generation = sites->store.profile->generation;
	for (size_t i = 0; i < 1 << SITE_BITS; i++)
		sites->sites[i].location = PROFILE_NONE;
}

enum step sites_row(struct sites *sites, const struct site *site,
		    struct thread *thread, const struct row **row)
{
	struct cached_row *cached =
		&sites->rows[site_hash(site->mapping, site->offset) >>
			     (32 - ROW_BITS)];
	const struct unwind_tables *tables;
	enum step step;

	*row = &cached->row;
	if (cached->offset == site->offset &&
	    cached->mapping == site->mapping && cached->abi == thread->abi &&
	    cached->evictions == sites->store.evictions)
		return STEP_DONE;

	step = table_store_get(&sites->store, site->mapping, thread, &tables);
	if (step != STEP_DONE)
		return step;
	step = unwind_tables_row(tables, site->offset, thread, &cached->row);
	cached->offset = site->offset;
	cached->mapping = site->mapping;
	cached->evictions = sites->store.evictions;
	cached->abi = step == STEP_DONE ? thread->abi : NULL;
	return step;
}
