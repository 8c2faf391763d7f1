// SPDX-License-Identifier: GPL-2.0
/*
 * Directories for tasks, made as they are looked up: in procfs, and under
 * /dev/oprofile/perfctr as <pid>/ and <pid>/task/<tid>/.
 *
 * They live on superblocks that are not ours, so a dentry goes as soon as it is
 * unused, and until then it pins the module.  Its d_fsdata holds the struct pid.
 */
#include <linux/module.h>
#include <linux/namei.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/seq_file.h>

#include "compat/perfctr.h"
#include "core/access.h"
#include "core/proc.h"
#include "perfctr/fs/files.h"
#include "perfctr/fs/tree.h"

/* What an inode is.  Files come first, each in both scopes. */
enum tree_node {
	PROCESS_FILE = 0,
	THREAD_FILE = PROCESS_FILE + NP_NR_TASK_FILES,
	PROCESS_DIR = THREAD_FILE + NP_NR_TASK_FILES,
	THREAD_DIR,
	/* These are only in oprofilefs. */
	ROOT_DIR,
	NUMBERED_PROCESS_DIR,
	TASK_DIR,
	NUMBERED_THREAD_DIR,
};

#define NR_DOTS 2

static const struct inode_operations dir_inode_ops;
static const struct file_operations dir_ops;
static bool ever_used;

static enum tree_node node_of(const struct inode *inode)
{
	return (unsigned long)inode->i_private;
}

static int open_file(struct inode *inode, struct file *file)
{
	enum tree_node node = node_of(inode);

	return np_file_open(file, node % NP_NR_TASK_FILES,
			    node < THREAD_FILE ? NP_PROCESS : NP_THREAD,
			    file->f_path.dentry->d_fsdata);
}

static const struct file_operations file_ops = {
	.owner = THIS_MODULE,
	.open = open_file,
	.read = seq_read,
	.write = np_file_write,
	.llseek = seq_lseek,
	.mmap = np_file_mmap,
	.release = np_file_release,
};

/* A number may have been reused, or mean another task in another namespace. */
static int revalidate(NP_REVALIDATE_PARAMETERS(dentry, flags))
{
	struct pid *pid;
	bool same;

	if (flags & LOOKUP_RCU)
		return -ECHILD;
	if (node_of(d_inode(dentry)) != NUMBERED_PROCESS_DIR &&
	    node_of(d_inode(dentry)) != NUMBERED_THREAD_DIR)
		return true;

	pid = np_dentry_pid(dentry, task_active_pid_ns(current));
	same = pid == dentry->d_fsdata;
	put_pid(pid);
	return same;
}

static void release_dentry(struct dentry *dentry)
{
	put_pid(dentry->d_fsdata);
	module_put(THIS_MODULE);
}

static const struct dentry_operations dentry_ops = {
	.d_revalidate = revalidate,
	.d_delete = always_delete_dentry,
	.d_release = release_dentry,
};

static struct inode *make_inode(struct super_block *sb, enum tree_node node)
{
	struct inode *inode = new_inode(sb);

	if (!inode)
		return NULL;
	inode->i_ino = get_next_ino();
	inode->i_private = (void *)(unsigned long)node;
	np_inode_init_times(inode);
	if (node < PROCESS_DIR) {
		inode->i_mode = S_IFREG |
				np_file_types[node % NP_NR_TASK_FILES].mode;
		inode->i_fop = &file_ops;
	} else {
		inode->i_mode = S_IFDIR | 0555;
		inode->i_op = &dir_inode_ops;
		inode->i_fop = &dir_ops;
	}
	return inode;
}

static struct dentry *instantiate(struct dentry *dentry, enum tree_node node,
				  struct pid *pid)
{
	struct inode *inode;

	if (!try_module_get(THIS_MODULE))
		return ERR_PTR(-ENOENT);
	WRITE_ONCE(ever_used, true);
	inode = make_inode(dentry->d_sb, node);
	if (!inode) {
		module_put(THIS_MODULE);
		return ERR_PTR(-ENOMEM);
	}

	/* By hand, as modules lost d_set_d_op() in 6.17. */
	spin_lock(&dentry->d_lock);
	dentry->d_fsdata = get_pid(pid);
	dentry->d_op = &dentry_ops;
	dentry->d_flags |= DCACHE_OP_REVALIDATE | DCACHE_OP_DELETE;
	spin_unlock(&dentry->d_lock);
	d_add(dentry, inode);
	return NULL;
}

/* The process that @pid is a thread of, or NULL.  Needs RCU. */
static struct pid *process_of(struct pid *pid)
{
	struct task_struct *task = pid_task(pid, PIDTYPE_PID);

	return task ? task_tgid(task) : NULL;
}

struct dentry *np_tree_lookup(struct dentry *dentry, enum np_scope scope,
			      struct pid *pid)
{
	struct dentry *result = ERR_PTR(-ENOENT);

	if (scope == NP_THREAD)
		return instantiate(dentry, THREAD_DIR, pid);

	/* procfs also takes a thread's number for its process. */
	rcu_read_lock();
	pid = get_pid(process_of(pid));
	rcu_read_unlock();
	if (pid)
		result = instantiate(dentry, PROCESS_DIR, pid);
	put_pid(pid);
	return result;
}

/* Whether @pid belongs in the root, or else in the task/ of @process. */
static bool is_listed(struct pid *pid, struct pid *process)
{
	bool listed;

	rcu_read_lock();
	listed = pid && process_of(pid) == (process ?: pid);
	rcu_read_unlock();
	return listed;
}

static struct pid *listing_process(const struct dentry *dir)
{
	return node_of(d_inode(dir)) == TASK_DIR ? dir->d_fsdata : NULL;
}

static struct dentry *lookup_number(struct dentry *dentry)
{
	struct pid *process = listing_process(dentry->d_parent);
	struct dentry *result = ERR_PTR(-ENOENT);
	struct pid *pid;

	pid = np_dentry_pid(dentry, task_active_pid_ns(current));
	if (is_listed(pid, process))
		result = instantiate(dentry,
				     process ? NUMBERED_THREAD_DIR :
					       NUMBERED_PROCESS_DIR,
				     pid);
	put_pid(pid);
	return result;
}

static struct dentry *lookup(struct inode *dir, struct dentry *dentry,
			     unsigned int flags)
{
	struct pid *pid = dentry->d_parent->d_fsdata;
	const char *name = dentry->d_name.name;
	enum tree_node node = node_of(dir), first = PROCESS_FILE;

	if (node == ROOT_DIR || node == TASK_DIR)
		return lookup_number(dentry);
	if (node == NUMBERED_PROCESS_DIR && !strcmp(name, "task"))
		return instantiate(dentry, TASK_DIR, pid);

	if (node == THREAD_DIR || node == NUMBERED_THREAD_DIR)
		first = THREAD_FILE;
	for (unsigned int id = 0; id < NP_NR_TASK_FILES; id++)
		if (!strcmp(name, np_file_types[id].name))
			return instantiate(dentry, first + id, pid);
	return ERR_PTR(-ENOENT);
}

/* Entries have no inode until they are looked up, so they borrow a number. */
static bool emit(struct file *file, struct dir_context *ctx, const char *name,
		 unsigned int type)
{
	return dir_emit(ctx, name, strlen(name), file_inode(file)->i_ino, type);
}

static void list_numbers(struct file *file, struct dir_context *ctx)
{
	struct pid *process = listing_process(file->f_path.dentry);
	struct pid_namespace *ns = task_active_pid_ns(current);

	for (; ctx->pos < PID_MAX_LIMIT + NR_DOTS; ctx->pos++) {
		char name[16];
		struct pid *pid;
		bool listed;
		int number;

		rcu_read_lock();
		pid = find_ge_pid(ctx->pos - NR_DOTS, ns);
		number = pid_nr_ns(pid, ns);
		listed = is_listed(pid, process);
		rcu_read_unlock();
		if (!number)
			return;

		ctx->pos = number + NR_DOTS;
		snprintf(name, sizeof(name), "%d", number);
		if (listed && !emit(file, ctx, name, DT_DIR))
			return;
		cond_resched();
	}
}

static int list(struct file *file, struct dir_context *ctx)
{
	enum tree_node node = node_of(file_inode(file));

	if (!dir_emit_dots(file, ctx))
		return 0;

	if (node == ROOT_DIR || node == TASK_DIR) {
		/* For anybody else this would get round hidepid. */
		if (np_privileged(file))
			list_numbers(file, ctx);
		return 0;
	}

	for (; ctx->pos < NR_DOTS + NP_NR_TASK_FILES; ctx->pos++)
		if (!emit(file, ctx, np_file_types[ctx->pos - NR_DOTS].name,
			  DT_REG))
			return 0;
	if (node == NUMBERED_PROCESS_DIR &&
	    ctx->pos == NR_DOTS + NP_NR_TASK_FILES &&
	    emit(file, ctx, "task", DT_DIR))
		ctx->pos++;
	return 0;
}

static const struct inode_operations dir_inode_ops = {
	.lookup = lookup,
};

static const struct file_operations dir_ops = {
	.owner = THIS_MODULE,
	.read = generic_read_dir,
	.iterate_shared = list,
	.llseek = generic_file_llseek,
};

struct inode *np_tree_new_root(struct super_block *sb)
{
	return make_inode(sb, ROOT_DIR);
}

void np_tree_exit(void)
{
	/* release_dentry() may be preempted between its module_put() and return. */
	if (ever_used)
		synchronize_rcu_tasks();
}
