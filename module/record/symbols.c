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
#define RECENT_SLOTS 16384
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

static struct {
	struct maple_tree tree;
	unsigned int nr;
} known[NR_LIFETIMES];

/* A direct-mapped cache in front of the trees. */
static struct extent *recent;

static struct extent *recent_slot(unsigned long address)
{
	return &recent[(address >> RECENT_SHIFT) % RECENT_SLOTS];
}

static bool in_core(unsigned long address)
{
	return address >= np_stext && address < np_etext;
}

static bool search(enum lifetime lifetime, unsigned long address)
{
	MA_STATE(mas, &known[lifetime].tree, address, address);
	bool found;

	rcu_read_lock();
	found = mas_walk(&mas);
	rcu_read_unlock();
	/* What is forgotten so often stays out of the cache. */
	if (found && lifetime != TRANSIENT)
		*recent_slot(address) =
			(struct extent){ mas.index, mas.last - mas.index + 1 };
	return found;
}

bool np_symbol_is_known(unsigned long address)
{
	const struct extent *slot = recent_slot(address);

	if (!IS_ENABLED(CONFIG_KALLSYMS) || address - slot->start < slot->size)
		return true;
	if (in_core(address))
		return search(CORE, address);
	return search(MODULE_TEXT, address) || search(TRANSIENT, address);
}

static void forget(enum lifetime lifetime)
{
	mtree_destroy(&known[lifetime].tree);
	mt_init(&known[lifetime].tree);
	known[lifetime].nr = 0;
}

static void remember(enum lifetime lifetime, const struct extent *extent)
{
	if (known[lifetime].nr++ == MAX_REMEMBERED)
		forget(lifetime);
	mtree_store_range(&known[lifetime].tree, extent->start,
			  extent->start + extent->size - 1, xa_mk_value(1),
			  GFP_KERNEL | __GFP_NOWARN);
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

void np_symbol_announce(struct np_encoder *encoder, unsigned long address)
{
	static struct np_symbol found;
	struct np_stream_symbol symbol;
	size_t name_size, module_size;
	struct extent extent;
	char *payload;

	if (!np_symbol_find(&found, address))
		found = (struct np_symbol){ address, address + 1, "" };
	extent = (struct extent){ found.start, found.end - found.start };
	symbol.start = extent.start;
	symbol.size = extent.size;
	symbol.module_base = module_base(found.module);

	name_size = strlen(found.name) + 1;
	module_size = strlen(found.module) + 1;
	payload = np_encode_sized(encoder, NP_CODE_SYMBOL,
				  sizeof(symbol) + name_size + module_size);
	memcpy(payload, &symbol, sizeof(symbol));
	memcpy(payload + sizeof(symbol), found.name, name_size);
	memcpy(payload + sizeof(symbol) + name_size, found.module, module_size);

	if (in_core(address))
		remember(CORE, &extent);
	else
		remember(symbol.module_base ? MODULE_TEXT : TRANSIENT, &extent);
}

void np_symbols_forget_modules(void)
{
	forget(MODULE_TEXT);
	forget(TRANSIENT);
	memset(recent, 0, RECENT_SLOTS * sizeof(*recent));
}

void np_symbols_forget_transient(void)
{
	if (known[TRANSIENT].nr)
		forget(TRANSIENT);
}

int np_symbols_open(void)
{
	enum lifetime lifetime;

	for (lifetime = 0; lifetime < NR_LIFETIMES; lifetime++) {
		mt_init(&known[lifetime].tree);
		known[lifetime].nr = 0;
	}
	recent = kvcalloc(RECENT_SLOTS, sizeof(*recent), GFP_KERNEL);
	return recent ? 0 : -ENOMEM;
}

void np_symbols_close(void)
{
	enum lifetime lifetime;

	for (lifetime = 0; lifetime < NR_LIFETIMES; lifetime++)
		mtree_destroy(&known[lifetime].tree);
	kvfree(recent);
}
