// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>
#include <linux/seq_file.h>

#include "core/access.h"
#include "record/registry.h"

#define MAX_SESSIONS 64
/* Of users without privilege: all of them together, and each. */
#define MAX_USERS_SESSIONS 32
#define MAX_OWN_SESSIONS 4

static DEFINE_MUTEX(registry_lock);
static LIST_HEAD(sessions);
static struct np_session *featured;

static bool is_users_own(const struct np_session *session, kuid_t uid)
{
	return session->is_user && uid_eq(session->uid, uid);
}

static int check_room(const struct np_session *wanted, struct np_error *why)
{
	unsigned int nr = 0, nr_users = 0, nr_own = 0;
	const struct np_session *session;

	list_for_each_entry(session, &sessions, node) {
		nr++;
		nr_users += session->is_user;
		nr_own += is_users_own(session, wanted->uid);
	}
	if (wanted->is_user && nr_own >= MAX_OWN_SESSIONS)
		return np_fail(why, -EDQUOT, "a user may have %u recorders",
			       MAX_OWN_SESSIONS);
	if (nr >= MAX_SESSIONS ||
	    (wanted->is_user && nr_users >= MAX_USERS_SESSIONS))
		return np_fail(why, -EBUSY, "there are too many recorders");
	return 0;
}

struct np_session *np_registry_open(const struct file *file,
				    const char *file_name, struct np_error *why)
{
	struct np_session *session = np_session_new(file, file_name);
	int err;

	if (!session)
		return ERR_PTR(
			np_fail(why, -ENOMEM, "no memory for a session"));
	mutex_lock(&registry_lock);
	err = check_room(session, why);
	if (!err)
		list_add_tail(&session->node, &sessions);
	mutex_unlock(&registry_lock);
	if (!err)
		return session;
	np_session_put(session);
	return ERR_PTR(err);
}

void np_registry_close(struct np_session *session)
{
	np_session_close(session);
	mutex_lock(&registry_lock);
	list_del(&session->node);
	mutex_unlock(&registry_lock);
	np_session_put(session);
}

void np_registry_feature(struct np_session *session, bool displace)
{
	mutex_lock(&registry_lock);
	if (!session->is_user && (displace || !np_session_is_open(featured))) {
		np_session_get(session);
		np_session_put(featured);
		featured = session;
	}
	mutex_unlock(&registry_lock);
}

struct np_session *np_registry_featured(void)
{
	struct np_session *session;

	mutex_lock(&registry_lock);
	session = np_session_get(featured);
	mutex_unlock(&registry_lock);
	return session;
}

static void show_totals(struct seq_file *m, struct np_session *session)
{
	struct np_session_totals totals;

	np_session_totals(session, &totals);
	seq_printf(m, "%llu %llu %llu ", totals.counts[NP_COUNT_TAKEN],
		   totals.counts[NP_COUNT_STORED], totals.lost);
}

/* Its owner may hold its lock for a while, and then it is said to be busy. */
static void show_session(struct seq_file *m, struct np_session *session)
{
	seq_printf(m, "%d %u ", pid_vnr(session->pid),
		   from_kuid_munged(seq_user_ns(m), session->uid));
	if (mutex_trylock(&session->lock)) {
		const struct np_sampled_event *events = session->events;
		unsigned int nr = session->nr_events;

		seq_printf(m, "%s %s ",
			   np_session_is_running(session) ? "running" :
							    "stopped",
			   nr ? np_source_name(events->sampler.source) : "-");
		for (unsigned int i = 0; i < nr; i++)
			seq_printf(m, "%s%s", i ? "," : "",
				   session->follower.waits ?
					   "wall-clock" :
					   events[i].sampler.event.name);
		seq_puts(m, nr ? " " : "- ");
		mutex_unlock(&session->lock);
	} else {
		seq_puts(m, "busy - - ");
	}
	show_totals(m, session);
	seq_escape_str(m, session->comm, ESCAPE_OCTAL | ESCAPE_NAP, NULL);
	seq_putc(m, '\n');
}

int np_registry_show(struct seq_file *m, void *unused)
{
	bool sees_all = np_privileged(m->file);
	struct np_session *session;

	mutex_lock(&registry_lock);
	list_for_each_entry(session, &sessions, node)
		if (sees_all || is_users_own(session, m->file->f_cred->euid))
			show_session(m, session);
	mutex_unlock(&registry_lock);
	return 0;
}

void np_registry_exit(void)
{
	np_session_put(featured);
}
