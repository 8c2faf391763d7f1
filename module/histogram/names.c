// SPDX-License-Identifier: GPL-2.0
/* Samples outside the kernel's text, by name. */
#include <linux/hashtable.h>
#include <linux/rbtree.h>
#include <linux/slab.h>
#include <linux/stringhash.h>

#include "core/symbol.h"
#include "histogram/names.h"

#define MAX_NAMES 65536

struct name {
	struct hlist_node node;
	u64 count;
	char text[];
};

/* The kernel searches a module's symbols one by one, so remember each find. */
struct extent {
	struct rb_node node;
	unsigned long start;
	unsigned long end;
	struct name *name;
};

static DEFINE_HASHTABLE(names, 10);
static unsigned int nr_names;
static u64 unknown;

static struct rb_root module_extents;
/* BPF programs and trampolines, which go without notice. */
static struct rb_root transient_extents;

static struct name *intern(const char *text)
{
	u32 hash = hashlen_hash(hashlen_string(NULL, text));
	size_t size = strlen(text) + 1;
	struct name *name;

	hash_for_each_possible(names, name, node, hash)
		if (!strcmp(name->text, text))
			return name;

	if (nr_names == MAX_NAMES)
		return NULL;
	name = kzalloc(struct_size(name, text, size), GFP_KERNEL);
	if (!name)
		return NULL;
	memcpy(name->text, text, size);
	hash_add(names, &name->node, hash);
	nr_names++;
	return name;
}

static int compare_address(const void *key, const struct rb_node *node)
{
	const struct extent *extent = rb_entry(node, struct extent, node);
	unsigned long address = *(const unsigned long *)key;

	return (address >= extent->end) - (address < extent->start);
}

static bool starts_lower(struct rb_node *a, const struct rb_node *b)
{
	return rb_entry(a, struct extent, node)->start <
	       rb_entry(b, struct extent, node)->start;
}

static void remember(const struct np_symbol *symbol, struct name *name)
{
	struct extent *extent = kmalloc(sizeof(*extent), GFP_KERNEL);
	bool transient = !strcmp(symbol->module, "[bpf]") ||
			 strstarts(symbol->module, "[__builtin");

	if (!extent)
		return;
	extent->start = symbol->start;
	extent->end = symbol->end;
	extent->name = name;
	rb_add(&extent->node, transient ? &transient_extents : &module_extents,
	       starts_lower);
}

static struct name *look_up(unsigned long address)
{
	static char text[KSYM_SYMBOL_LEN];
	static struct np_symbol symbol;
	struct rb_node *node;
	struct name *name;

	node = rb_find(&address, &module_extents, compare_address) ?:
		       rb_find(&address, &transient_extents, compare_address);
	if (node)
		return rb_entry(node, struct extent, node)->name;

	if (!np_symbol_find(&symbol, address))
		return NULL;
	/* The kernel leaves this tag out of everything but /proc/kallsyms. */
	if (!symbol.module[0] && strstarts(symbol.name, "bpf_"))
		symbol.module = "[bpf]";
	scnprintf(text, sizeof(text), "%s %s", symbol.name, symbol.module);
	name = intern(strim(text));
	if (name)
		remember(&symbol, name);
	return name;
}

void np_names_add(unsigned long address, unsigned int count)
{
	struct name *name = look_up(address);

	if (name)
		name->count += count;
	else
		unknown += count;
}

static void free_extents(struct rb_root *root)
{
	struct extent *extent, *next;

	rbtree_postorder_for_each_entry_safe(extent, next, root, node)
		kfree(extent);
	*root = RB_ROOT;
}

void np_names_forget_transient(void)
{
	free_extents(&transient_extents);
}

void np_names_forget_addresses(void)
{
	free_extents(&transient_extents);
	free_extents(&module_extents);
}

void np_names_clear(void)
{
	struct hlist_node *next;
	struct name *name;
	unsigned int bucket;

	np_names_forget_addresses();
	hash_for_each_safe(names, bucket, next, name, node)
		kfree(name);
	hash_init(names);
	nr_names = 0;
	unknown = 0;
}

int np_names_walk(int (*visit)(void *context, const char *name, u64 count),
		  void *context)
{
	struct name *name;
	unsigned int bucket;
	int err;

	hash_for_each(names, bucket, name, node) {
		err = visit(context, name->text, name->count);
		if (err)
			return err;
	}
	return 0;
}

u64 np_names_unknown(void)
{
	return unknown;
}
