// SPDX-License-Identifier: GPL-2.0
#include "lib/base/util.h"
#include "lib/unwind/sites.h"

struct cached_row {
	uint64_t offset;
	uint32_t mapping, evictions;
	const struct abi *abi; /* NULL if it is free */
	struct row row;
};

void sites_init(struct sites *sites)
{
	sites->sites = xcalloc(1 << SITE_BITS, sizeof(*sites->sites));
	sites->rows = xcalloc(1 << ROW_BITS, sizeof(*sites->rows));
}

void sites_free(struct sites *sites)
{
	table_store_free(&sites->store);
	free(sites->sites);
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

static __attribute__((noinline)) void
fill_site(struct sites *sites, struct site *site, struct thread *thread)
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
	site->saved_bytes = saved_bytes(site, abi);
	/* Another time the tables may be here, or the budget may last. */
	site->abi = site->kind >= SITE_NO_TABLES || thread->budget < 0 ?
			    0 :
			    abi->id;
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

void sites_follow_profile(struct sites *sites)
{
	if (sites->generation == sites->store.profile->generation)
		return;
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
