// SPDX-License-Identifier: GPL-2.0
/* The files of a perfctr directory, whichever file system it is in. */
#include <linux/sched/task.h>
#include <linux/seq_file.h>
#include <linux/slab.h>

#include "core/access.h"
#include "perfctr/fs/files.h"
#include "perfctr/fs/show.h"
#include "perfctr/fs/target.h"
#include "perfctr/set/user.h"

#define MAX_WRITE 4096

const struct np_file_type np_file_types[NP_NR_FILES] = {
	[NP_FILE_CONTROL] = { "control", 0666 },
	[NP_FILE_INFO] = { "info", 0444 },
	[NP_FILE_OPS] = { "ops", 0222 },
	[NP_FILE_PAGE] = { "page", 0444 },
	[NP_FILE_STATE] = { "state", 0444 },
	[NP_FILE_CPUS] = { "cpus", 0444 },
};

static const char *const op_names[] = {
	[NP_OP_STOP] = "stop",	 [NP_OP_RESUME] = "resume",
	[NP_OP_RESET] = "reset", [NP_OP_UNLINK] = "unlink",
	[NP_OP_NEXT] = "next",
};

/**
 * struct descriptor - an open file
 * @id: which one
 * @shared: the directory's target
 * @own: its private target, once it has one; never changes after that
 * @lock: serialises writes, and guards @error
 * @error: why its last write was refused, if it was
 */
struct descriptor {
	enum np_file_id id;
	struct np_target *shared;
	struct np_target *own;
	struct mutex lock;
	struct np_error error;
};

static struct descriptor *descriptor_of(const struct file *file)
{
	return ((struct seq_file *)file->private_data)->private;
}

static struct np_target *target_of(const struct descriptor *descriptor)
{
	/* Pairs with control_privately(). */
	return smp_load_acquire(&descriptor->own) ?: descriptor->shared;
}

static int show(struct seq_file *m, void *unused)
{
	struct descriptor *descriptor = m->private;
	struct np_target *target = target_of(descriptor);

	if (mutex_lock_killable(&target->lock))
		return -EINTR;
	if (descriptor->id == NP_FILE_INFO)
		np_show_info(m, target);
	else if (descriptor->id == NP_FILE_CPUS)
		np_show_cpus(m, target);
	else if (descriptor->id == NP_FILE_STATE ||
		 descriptor->id == NP_FILE_CONTROL)
		np_show_state(m, target);
	mutex_unlock(&target->lock);

	if (mutex_lock_killable(&descriptor->lock))
		return -EINTR;
	if (descriptor->error.text[0])
		seq_printf(m, "error %s\n", descriptor->error.text);
	mutex_unlock(&descriptor->lock);
	return 0;
}

/*
 * A user only ever reaches sets of their own, and is checked on making one.
 * Still, another's task should refuse them rather than seem to have no counts.
 */
static bool is_foreign(const struct file *file, const struct np_target *target)
{
	struct task_struct *task;
	bool foreign;

	if (!target->subject.user || READ_ONCE(target->set))
		return false;
	task = get_pid_task(target->subject.pid, PIDTYPE_PID);
	if (!task)
		return true;
	foreign = !np_may_trace(file, task);
	put_task_struct(task);
	return foreign;
}

static struct np_target *open_target(const struct file *file,
				     enum np_file_id id, enum np_scope scope,
				     struct pid *pid)
{
	struct np_subject subject = { scope, pid, np_user_of(file) };
	struct np_target *target = ERR_PTR(-EACCES);

	if (IS_ERR(subject.user))
		return ERR_CAST(subject.user);
	if (!subject.user || scope != NP_MACHINE)
		target = np_target_open(&subject);
	np_user_put(subject.user);

	/* With the other two, the user learns why a write was refused. */
	if (!IS_ERR(target) && id != NP_FILE_CONTROL && id != NP_FILE_INFO &&
	    is_foreign(file, target)) {
		np_target_close(target);
		return ERR_PTR(-EACCES);
	}
	return target;
}

int np_file_open(struct file *file, enum np_file_id id, enum np_scope scope,
		 struct pid *pid)
{
	struct descriptor *descriptor;
	struct np_target *target;

	if (file->f_mode & FMODE_WRITE && !(np_file_types[id].mode & 0200))
		return -EACCES;
	target = open_target(file, id, scope, pid);
	if (IS_ERR(target))
		return PTR_ERR(target);

	descriptor = kzalloc(sizeof(*descriptor), GFP_KERNEL_ACCOUNT);
	if (!descriptor || single_open(file, show, descriptor)) {
		kfree(descriptor);
		np_target_close(target);
		return -ENOMEM;
	}
	descriptor->id = id;
	descriptor->shared = target;
	mutex_init(&descriptor->lock);
	return 0;
}

int np_file_release(struct inode *inode, struct file *file)
{
	struct descriptor *descriptor = descriptor_of(file);

	if (descriptor->own)
		np_target_close(descriptor->own);
	np_target_close(descriptor->shared);
	mutex_destroy(&descriptor->lock);
	kfree(descriptor);
	return single_release(inode, file);
}

static int control_privately(struct file *file, const struct np_spec *spec,
			     struct np_error *why)
{
	struct descriptor *descriptor = descriptor_of(file);
	struct np_target *target;
	int err;

	target = np_target_open_private(&descriptor->shared->subject, why);
	if (IS_ERR(target))
		return PTR_ERR(target);
	err = np_target_control(target, spec, file, why);
	if (err) {
		np_target_close(target);
		return err;
	}
	/* Publishes the target; pairs with target_of(). */
	smp_store_release(&descriptor->own, target);
	return 0;
}

static int control(struct file *file, char *text, struct np_error *why)
{
	struct descriptor *descriptor = descriptor_of(file);
	struct np_spec *spec;
	int err;

	if (descriptor->shared->subject.user && !np_users_allowed())
		return np_fail(why, -EACCES, "allow_users has been turned off");
	spec = kmalloc(sizeof(*spec), GFP_KERNEL);
	if (!spec)
		return np_fail(why, -ENOMEM, "out of memory");

	err = np_spec_parse(spec, text, why);
	if (!err && spec->is_private && !descriptor->own)
		err = control_privately(file, spec, why);
	else if (!err)
		err = np_target_control(target_of(descriptor), spec, file, why);
	kfree(spec);
	return err;
}

static int obey(struct file *file, const char __user *buffer, size_t size,
		struct np_error *why)
{
	struct descriptor *descriptor = descriptor_of(file);
	char *copy, *text;
	int op, err;

	if (size > MAX_WRITE)
		return np_fail(why, -E2BIG, "a write holds at most %d bytes",
			       MAX_WRITE);
	copy = memdup_user_nul(buffer, size);
	if (IS_ERR(copy))
		return np_fail(why, PTR_ERR(copy), "cannot copy the text");
	if (strlen(copy) != size) {
		kfree(copy);
		return np_fail(why, -EINVAL, "the text holds a NUL byte");
	}

	text = strim(copy);
	op = match_string(op_names, ARRAY_SIZE(op_names), text);
	if (op >= 0)
		err = np_target_operate(target_of(descriptor), op, why);
	else if (descriptor->id == NP_FILE_CONTROL)
		err = control(file, text, why);
	else
		err = np_fail(
			why, -EINVAL,
			"ops takes stop, resume, reset, next or unlink, not '%s'",
			text);
	kfree(copy);
	return err;
}

ssize_t np_file_write(struct file *file, const char __user *buffer, size_t size,
		      loff_t *position)
{
	struct descriptor *descriptor = descriptor_of(file);
	struct np_error *why = &descriptor->error;
	struct np_target *shared = descriptor->shared;
	int err;

	if (!size)
		return 0;
	if (mutex_lock_killable(&descriptor->lock))
		return -EINTR;
	err = obey(file, buffer, size, why);
	if (!err)
		why->text[0] = '\0';
	if (!descriptor->own && !mutex_lock_killable(&shared->lock)) {
		shared->error = *why;
		mutex_unlock(&shared->lock);
	}
	mutex_unlock(&descriptor->lock);

	/* A shell cannot seek, so let it read again after any write. */
	*position = 0;
	return err ?: size;
}

int np_file_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct descriptor *descriptor = descriptor_of(file);
	struct np_target *target = target_of(descriptor);

	if (descriptor->id != NP_FILE_PAGE && descriptor->id != NP_FILE_CONTROL)
		return -ENODEV;
	return np_page_mmap(&target->page, &target->subject, vma);
}
