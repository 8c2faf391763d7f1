// SPDX-License-Identifier: GPL-2.0
/*
 * procfs has no call for adding to a task's directory.  So kprobes on its lookup
 * and readdir functions divert the call to one of ours with the same signature,
 * which then runs in process context and returns to the original caller.
 */
#include <linux/fs.h>
#include <linux/kprobes.h>
#include <linux/wait_bit.h>

#include "core/proc.h"
#include "counting.h"
#include "perfctr/fs/graft.h"
#include "perfctr/fs/show.h"
#include "perfctr/fs/tree.h"

#define NAME "perfctr"
/* Past every entry of procfs's own, which it numbers from 0. */
#define POSITION 0x10000

#if defined(CONFIG_KPROBES) && NP_CAN_DIVERT

struct diversion {
	struct kprobe probe;
	void *to;
};

/* Passes procfs's entries on, and marks its readdir as called by us. */
struct relay {
	struct dir_context ctx;
	struct dir_context *to;
	bool full;
};

static bool grafted, ever_diverted;
static atomic_t nr_diverted;

static void end_diversion(void)
{
	if (atomic_dec_and_test(&nr_diverted))
		wake_up_var(&nr_diverted);
}

static struct dentry *lookup(struct dentry *dentry, enum np_scope scope)
{
	struct pid *pid = np_proc_file_pid(dentry, NAME);
	struct dentry *result = ERR_PTR(-ENOENT);

	if (pid)
		result = np_tree_lookup(dentry, scope, pid);
	put_pid(pid);
	end_diversion();
	return result;
}

static struct dentry *
lookup_in_process(struct inode *dir, struct dentry *dentry, unsigned int flags)
{
	return lookup(dentry, NP_PROCESS);
}

static struct dentry *lookup_in_thread(struct inode *dir, struct dentry *dentry,
				       unsigned int flags)
{
	return lookup(dentry, NP_THREAD);
}

static bool relay_entry(struct dir_context *ctx, const char *name, int length,
			loff_t position, u64 ino, unsigned int type)
{
	struct relay *relay = container_of(ctx, struct relay, ctx);

	relay->to->pos = position;
	relay->full = !dir_emit(relay->to, name, length, ino, type);
	return !relay->full;
}

static int list(struct file *file, struct dir_context *ctx)
{
	struct relay relay = {
		.ctx = { .actor = relay_entry, .pos = ctx->pos },
		.to = ctx,
	};
	int err = file->f_op->iterate_shared(file, &relay.ctx);

	ctx->pos = relay.ctx.pos;
	if (!err && !relay.full && ctx->pos <= POSITION) {
		ctx->pos = POSITION;
		if (dir_emit(ctx, NAME, strlen(NAME), file_inode(file)->i_ino,
			     DT_DIR))
			ctx->pos++;
	}
	end_diversion();
	return err;
}

static int divert(struct kprobe *probe, struct pt_regs *regs)
{
	void *to = container_of(probe, struct diversion, probe)->to;

	atomic_inc(&nr_diverted);
	WRITE_ONCE(ever_diverted, true);
	instruction_pointer_set(regs, (unsigned long)to);
	return 1;
}

static int before_lookup(struct kprobe *probe, struct pt_regs *regs)
{
	struct dentry *dentry = (void *)regs_get_kernel_argument(regs, 1);

	return strcmp(dentry->d_name.name, NAME) ? 0 : divert(probe, regs);
}

static int before_readdir(struct kprobe *probe, struct pt_regs *regs)
{
	struct dir_context *ctx = (void *)regs_get_kernel_argument(regs, 1);

	return ctx->actor == relay_entry ? 0 : divert(probe, regs);
}

/* A probe with one of these is not optimised, which would undo the diversion. */
static void after(struct kprobe *probe, struct pt_regs *regs,
		  unsigned long flags)
{
}

#define DIVERSION(symbol, before, function)         \
	{                                           \
		.probe = { .symbol_name = symbol,   \
			   .pre_handler = before,   \
			   .post_handler = after }, \
		.to = function,                     \
	}

static struct diversion diversions[] = {
	DIVERSION("proc_tgid_base_lookup", before_lookup, lookup_in_process),
	DIVERSION("proc_tid_base_lookup", before_lookup, lookup_in_thread),
	DIVERSION("proc_tgid_base_readdir", before_readdir, list),
	DIVERSION("proc_tid_base_readdir", before_readdir, list),
};

static struct kprobe *probes[ARRAY_SIZE(diversions)];

void np_graft_init(void)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(probes); i++)
		probes[i] = &diversions[i].probe;
	grafted = !register_kprobes(probes, ARRAY_SIZE(probes));
	np_graft_status = grafted ? "yes" :
				    "no: the kernel refused kprobes on procfs";
}

void np_graft_exit(void)
{
	if (grafted)
		unregister_kprobes(probes, ARRAY_SIZE(probes));

	/* No call is diverted now.  Wait for those that were, and their returns. */
	wait_var_event(&nr_diverted, !atomic_read(&nr_diverted));
	if (ever_diverted)
		synchronize_rcu_tasks();
}

#else

void np_graft_init(void)
{
}

void np_graft_exit(void)
{
}

#endif
