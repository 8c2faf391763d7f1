// SPDX-License-Identifier: GPL-2.0
/* The last stage: the files "buffer" and "stream". */
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core/access.h"
#include "oprofilefs/fs.h"
#include "record/drain.h"
#include "record/session.h"

#define MAX_SETTINGS_SIZE 8192

static struct np_event_buffer *const in = &np_event_buffer;

/* What the words that "buffer" has handed out have said. */
struct context {
	unsigned long cpu, mode, tid, exe, tgid, cookie;
	bool has_cookie;
	bool in_trace;
};

static struct context handed_out;

/* Takes in the record at @word, and returns the next. */
static const unsigned long *follow(struct context *context,
				   const unsigned long *word)
{
	if (word[0] != NP_ESCAPE)
		return word + 2;

	switch (word[1]) {
	case NP_CODE_CPU:
		*context = (struct context){ .cpu = word[2] };
		return word + 3;
	case NP_CODE_TASK:
		context->tid = word[2];
		context->exe = word[3];
		context->tgid = word[6];
		return word + 7;
	case NP_CODE_COOKIE:
		context->cookie = word[2];
		context->has_cookie = true;
		return word + 3;
	case NP_CODE_KERNEL:
	case NP_CODE_USER:
		context->mode = word[1];
		break;
	case NP_CODE_TRACE_BEGIN:
		context->in_trace = true;
		break;
	}
	return word + 2;
}

static bool is_code(const unsigned long *word, enum np_code code)
{
	return word[0] == NP_ESCAPE && word[1] == code;
}

/* What follows needs nothing that came before. */
static bool starts_afresh(const unsigned long *word)
{
	return is_code(word, NP_CODE_CPU) ||
	       is_code(word, NP_CODE_MODULE_LOADED);
}

/* Makes the next sample bring its whole context, not just what changes. */
static void restate(struct context *context)
{
	const unsigned long *word = (unsigned long *)in->unread;
	unsigned long words[NP_HEADROOM];
	struct np_encoder encoder = { .next = words };
	size_t size;

	while (*word == NP_ESCAPE)
		word = follow(context, word);
	np_encode_value(&encoder, NP_CODE_CPU, context->cpu);
	if (context->in_trace)
		np_encode_code(&encoder, NP_CODE_TRACE_BEGIN);
	np_encode_code(&encoder, context->mode);
	np_encode_task(&encoder, context->tid, context->exe, context->tgid);
	if (context->has_cookie)
		np_encode_value(&encoder, NP_CODE_COOKIE, context->cookie);

	size = (encoder.next - words) * sizeof(long);
	in->unread = (char *)word - size;
	memcpy(in->unread, words, size);
}

/*
 * OProfile's daemon forgets the context at every read, and takes a pair for a
 * sample unless it has seen its trace begin.  So a read ends with a whole
 * sample, and the next one starts by restating the context.  Only a read too
 * short for that gets bare records.
 */
static ssize_t read_part(char __user *to, size_t words)
{
	const unsigned long *first = (unsigned long *)in->unread;
	const unsigned long *word = first, *next, *cut = NULL;
	struct context context = handed_out, ahead = handed_out;
	size_t size;

	/* There are more than @words words, so @next is never the end. */
	while ((next = follow(&ahead, word)) <= first + words) {
		bool ends_sample =
			*word != NP_ESCAPE &&
			(!ahead.in_trace || is_code(next, NP_CODE_TRACE_BEGIN));

		if (ends_sample || starts_afresh(next))
			cut = next;
		if (cut == next || !cut)
			context = ahead;
		word = next;
	}
	size = ((cut ?: word) - first) * sizeof(long);
	if (!size)
		return -EINVAL;
	if (copy_to_user(to, first, size))
		return -EFAULT;
	handed_out = context;
	in->unread += size;
	if (cut && !starts_afresh(cut))
		restate(&context);
	return size;
}

static size_t unread_bytes(void)
{
	return (in->eof ?: (char *)in->encoder.next) - in->unread;
}

static ssize_t take_bytes(char __user *to, size_t size)
{
	if (copy_to_user(to, in->unread, size))
		return -EFAULT;
	in->unread += size;
	return size;
}

/* These two return -EAGAIN if the reader must wait. */
static ssize_t take_from_buffer(char __user *to, size_t count, bool impatient)
{
	ssize_t size = unread_bytes();

	if (!in->ready && !(impatient && size))
		return -EAGAIN;
	if (count < size)
		return read_part(to, count / sizeof(long));
	size = take_bytes(to, size);
	if (size >= 0)
		WRITE_ONCE(in->ready, false);
	return size;
}

static ssize_t take_from_stream(char __user *to, size_t count, bool impatient)
{
	ssize_t size = -EAGAIN;

	if (!unread_bytes() && !in->eof && in->backlog)
		np_drain_backlog();

	if (unread_bytes()) {
		size = take_bytes(to, min(count, unread_bytes()));
	} else if (in->eof || in->ended) {
		in->eof = NULL;
		size = 0;
	}
	WRITE_ONCE(in->ready,
		   unread_bytes() || in->eof || in->ended || in->backlog);
	return size;
}

static ssize_t reader_read(struct file *file, char __user *to, size_t count,
			   loff_t *pos)
{
	bool impatient = file->f_flags & O_NONBLOCK;
	ssize_t size;

	if (!count)
		return 0;
	for (;;) {
		if (mutex_lock_interruptible(&np_drain_mutex))
			return -ERESTARTSYS;
		if (file->f_op == &np_stream_fops)
			size = take_from_stream(to, count, impatient);
		else
			size = take_from_buffer(to, count, impatient);
		mutex_unlock(&np_drain_mutex);

		if (size != -EAGAIN || impatient)
			return size;
		/* The old daemon counts on EINTR to act on its signals. */
		if (wait_event_interruptible(np_reader_wait,
					     READ_ONCE(in->ready)))
			return file->f_op == &np_stream_fops ? -ERESTARTSYS :
							       -EINTR;
	}
}

static __poll_t reader_poll(struct file *file, poll_table *table)
{
	poll_wait(file, &np_reader_wait, table);
	return READ_ONCE(in->ready) ? EPOLLIN | EPOLLRDNORM : 0;
}

/* From the files, or from the defaults and @words if that is set. */
static int set_up(const struct file *file, char *words)
{
	struct np_session_settings *settings;
	int err;

	settings = kmalloc(sizeof(*settings), GFP_KERNEL);
	if (!settings)
		return np_fail(&np_session_error, -ENOMEM,
			       "no memory for the settings");
	err = np_files_settings(settings, words);
	if (!err && words)
		err = np_parse_session_settings(settings, words,
						&np_session_error);
	if (!err)
		err = np_session_set_up(settings, file->f_op == &np_stream_fops,
					!words);
	kfree(settings);
	return err;
}

static int reader_open(struct inode *inode, struct file *file)
{
	bool own_settings = file->f_op->write && file->f_mode & FMODE_WRITE;
	int err;

	if (!np_privileged(file))
		return -EPERM;
	if (mutex_lock_interruptible(&np_session_mutex))
		return -ERESTARTSYS;
	err = np_session_claim(np_node_of(inode)->name);
	if (!err && !own_settings) {
		err = set_up(file, NULL);
		if (err)
			np_session_release();
	}
	mutex_unlock(&np_session_mutex);
	return err ?: stream_open(inode, file);
}

static ssize_t stream_write(struct file *file, const char __user *from,
			    size_t count, loff_t *pos)
{
	char *words;
	int err;

	if (count > MAX_SETTINGS_SIZE)
		return -E2BIG;
	words = memdup_user_nul(from, count);
	if (IS_ERR(words))
		return PTR_ERR(words);
	err = mutex_lock_interruptible(&np_session_mutex);
	if (!err) {
		err = set_up(file, words);
		mutex_unlock(&np_session_mutex);
	}
	kfree(words);
	return err ?: count;
}

static int reader_release(struct inode *inode, struct file *file)
{
	mutex_lock(&np_session_mutex);
	np_session_release();
	mutex_unlock(&np_session_mutex);
	return 0;
}

const struct file_operations np_buffer_fops = {
	.open = reader_open,
	.read = reader_read,
	.poll = reader_poll,
	.release = reader_release,
};

const struct file_operations np_stream_fops = {
	.open = reader_open,
	.read = reader_read,
	.write = stream_write,
	.poll = reader_poll,
	.release = reader_release,
};
