// SPDX-License-Identifier: GPL-2.0
/*
 * Asking kallsyms takes thousands of instructions, so the extent of each symbol
 * that was announced is remembered.  Forgetting one is always safe: it is just
 * announced again.
 */
#include <linux/kobject.h>
#include <linux/maple_tree.h>
#include <linux/slab.h>

#include "compat/oprofile.h"
#include "core/symbol.h"
#include "core/text.h"
#include "record/symbols.h"

#define MAX_REMEMBERED 65536
#define RECENT_SLOTS 4096
#define RECENT_SHIFT 5

enum lifetime {
	CORE,
	MODULE_TEXT,
	TRANSIENT,
	NR_LIFETIMES
};

struct extent {
	unsigned long start;
	unsigned long size;
};

/* The trees have what @core cannot say.  @recent is a cache in front of them. */
struct np_symbols {
	struct np_known_core core;
	struct {
		struct maple_tree tree;
		unsigned int nr;
	} known[NR_LIFETIMES];
	struct np_symbol found;
	struct extent recent[RECENT_SLOTS];
	unsigned long core_bits[];
};

struct np_known_core np_symbols_core(const struct np_symbols *symbols)
{
	return symbols ? symbols->core : (struct np_known_core){};
}

static struct extent *recent_slot(struct np_symbols *symbols,
				  unsigned long address)
{
	return &symbols->recent[(address >> RECENT_SHIFT) % RECENT_SLOTS];
}

static bool in_core(unsigned long address)
{
	return address >= np_stext && address < np_etext;
}

static bool search(struct np_symbols *symbols, enum lifetime lifetime,
		   unsigned long address)
{
	MA_STATE(mas, &symbols->known[lifetime].tree, address, address);
	bool found;

	rcu_read_lock();
	found = mas_walk(&mas);
	rcu_read_unlock();
	/* What is forgotten so often stays out of the cache. */
	if (found && lifetime != TRANSIENT)
		*recent_slot(symbols, address) =
			(struct extent){ mas.index, mas.last - mas.index + 1 };
	return found;
}

bool np_symbol_is_known(struct np_symbols *symbols, unsigned long address)
{
	const struct extent *slot = recent_slot(symbols, address);

	if (!IS_ENABLED(CONFIG_KALLSYMS) ||
	    np_in_known_core(&symbols->core, address) ||
	    address - slot->start < slot->size)
		return true;
	if (in_core(address))
		return search(symbols, CORE, address);
	return search(symbols, MODULE_TEXT, address) ||
	       search(symbols, TRANSIENT, address);
}

static void forget(struct np_symbols *symbols, enum lifetime lifetime)
{
	mtree_destroy(&symbols->known[lifetime].tree);
	mt_init(&symbols->known[lifetime].tree);
	symbols->known[lifetime].nr = 0;
}

static void remember(struct np_symbols *symbols, enum lifetime lifetime,
		     const struct extent *extent)
{
	if (symbols->known[lifetime].nr++ == MAX_REMEMBERED)
		forget(symbols, lifetime);
	mtree_store_range(&symbols->known[lifetime].tree, extent->start,
			  extent->start + extent->size - 1, xa_mk_value(1),
			  GFP_KERNEL | __GFP_NOWARN);
}

static void remember_core(struct np_symbols *symbols,
			  const struct extent *extent)
{
	unsigned long from = extent->start - np_stext, to = from + extent->size;
	unsigned long first = DIV_ROUND_UP(from, NP_CORE_UNIT);
	unsigned long end = to / NP_CORE_UNIT;
	bool fits = extent->start >= np_stext && end <= symbols->core.units;

	if (fits && first < end)
		bitmap_set(symbols->core_bits, first, end - first);
	if (!fits || !IS_ALIGNED(from | to, NP_CORE_UNIT))
		remember(symbols, CORE, extent);
}

/* 0 if "[name]" is no module.  Its directory in sysfs keeps it in memory. */
static unsigned long module_base(const char *bracketed)
{
	struct kset *modules = THIS_MODULE->mkobj.kobj.kset;
	char name[MODULE_NAME_LEN];
	unsigned long base = 0;
	struct kobject *kobj;
	struct module *mod;

	if (!modules || !*bracketed)
		return 0;
	strscpy(name, bracketed + 1, sizeof(name));
	*strchrnul(name, ']') = '\0';
	kobj = kset_find_obj(modules, name);
	if (!kobj)
		return 0;
	mod = container_of(kobj, struct module_kobject, kobj)->mod;
	if (mod)
		base = np_module_base(mod);
	kobject_put(kobj);
	return base;
}

void np_symbol_announce(struct np_symbols *symbols, struct np_encoder *encoder,
			unsigned long address)
{
	struct np_symbol *found = &symbols->found;
	struct np_stream_symbol symbol;
	size_t name_size, module_size;
	struct extent extent;
	char *payload;

	if (!np_symbol_find(found, address))
		*found = (struct np_symbol){ address, address + 1, "" };
	extent = (struct extent){ found->start, found->end - found->start };
	symbol.start = extent.start;
	symbol.size = extent.size;
	symbol.module_base = module_base(found->module);

	name_size = strlen(found->name) + 1;
	module_size = strlen(found->module) + 1;
	payload = np_encode_sized(encoder, NP_CODE_SYMBOL,
				  sizeof(symbol) + name_size + module_size);
	memcpy(payload, &symbol, sizeof(symbol));
	memcpy(payload + sizeof(symbol), found->name, name_size);
	memcpy(payload + sizeof(symbol) + name_size, found->module,
	       module_size);

	if (in_core(address))
		remember_core(symbols, &extent);
	else
		remember(symbols, symbol.module_base ? MODULE_TEXT : TRANSIENT,
			 &extent);
}

void np_symbols_forget_modules(struct np_symbols *symbols)
{
	forget(symbols, MODULE_TEXT);
	forget(symbols, TRANSIENT);
	memset(symbols->recent, 0, sizeof(symbols->recent));
}

void np_symbols_forget_transient(struct np_symbols *symbols)
{
	if (symbols->known[TRANSIENT].nr)
		forget(symbols, TRANSIENT);
}

struct np_symbols *np_symbols_open(void)
{
	unsigned long units = (np_etext - np_stext) / NP_CORE_UNIT;
	struct np_symbols *symbols =
		kvzalloc(struct_size(symbols, core_bits, BITS_TO_LONGS(units)),
			 GFP_KERNEL);

	if (!symbols)
		return NULL;
	symbols->core =
		(struct np_known_core){ np_stext, units, symbols->core_bits };
	for (int i = 0; i < NR_LIFETIMES; i++)
		mt_init(&symbols->known[i].tree);
	return symbols;
}

void np_symbols_close(struct np_symbols *symbols)
{
	for (int i = 0; symbols && i < NR_LIFETIMES; i++)
		mtree_destroy(&symbols->known[i].tree);
	kvfree(symbols);
}
