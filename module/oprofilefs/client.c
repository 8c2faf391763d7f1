// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "oprofile_arch.h"
#include "oprofilefs/client.h"

struct np_files np_files = { .lock = __MUTEX_INITIALIZER(np_files.lock) };

static struct np_error *const why = &np_files.error;

/* No file can be open while the superblock is being made. */
void np_files_reset_sizes(void)
{
	np_files.settings.buffer_size = NP_DEFAULT_BUFFER_SIZE;
	np_files.settings.buffer_watershed = NP_DEFAULT_WATERSHED;
	np_files.settings.cpu_buffer_size = NP_DEFAULT_CPU_BUFFER_SIZE;
}

static int add_counter(struct np_event_list *list, unsigned int number)
{
	const struct np_counter_files *counter = &np_files.counters[number];
	struct np_event_request *sampled = &list->events[list->nr++];

	if (!counter->count)
		return np_fail(why, -EINVAL, "%u/count is 0", number);
	if (!counter->user && !counter->kernel)
		return np_fail(why, -EINVAL, "%u/user and %u/kernel are both 0",
			       number, number);
	np_event_raw(&sampled->event,
		     np_oprofile_raw_event(counter->event, counter->unit_mask,
					   counter->extra),
		     counter->user, counter->kernel);
	sampled->period = counter->count;
	sampled->counter = number;
	return 0;
}

/* A copy, to be freed, with the enabled counters for events if it had none. */
static struct np_session_settings *gather_settings(void)
{
	struct np_session_settings *settings =
		kmemdup(&np_files.settings, sizeof(*settings), GFP_KERNEL);
	int err = 0;

	if (!settings)
		return ERR_PTR(
			np_fail(why, -ENOMEM, "no memory for the settings"));
	for (unsigned int i = 0; !err && i < ARRAY_SIZE(np_files.counters); i++)
		if (!np_files.settings.events.nr &&
		    np_files.counters[i].enabled)
			err = add_counter(&settings->events, i);
	if (!err)
		return settings;
	kfree(settings);
	return ERR_PTR(err);
}

int np_files_claim(const struct file *file, const char *name)
{
	struct np_session *session = np_files.session;

	if (session)
		return np_fail(why, -EBUSY, "process %d (%s) has %s open",
			       pid_vnr(session->pid), session->comm,
			       session->file_name);
	session = np_registry_open(file, name, why);
	if (IS_ERR(session))
		return PTR_ERR(session);
	np_registry_feature(session, true);
	np_files.session = session;
	np_files.follows = false;
	return 0;
}

int np_files_set_up(const struct file *file, bool stream)
{
	struct np_session_settings *settings = gather_settings();
	int err;

	if (IS_ERR(settings))
		return PTR_ERR(settings);
	err = np_session_set_up(np_files.session, file, settings, stream, why);
	np_files.follows = true;
	np_files.changed = false;
	kfree(settings);
	return err;
}

void np_files_release(void)
{
	np_registry_close(np_files.session);
	np_files.session = NULL;
}

int np_files_start(void)
{
	struct np_session *session = np_registry_featured();
	struct np_session_settings *settings = NULL;
	int err;

	if (!session)
		return np_fail(why, -EINVAL,
			       "open buffer or stream before enabling");
	if (np_files.session && np_files.follows && np_files.changed)
		settings = gather_settings();
	if (IS_ERR(settings)) {
		err = PTR_ERR(settings);
	} else {
		err = np_session_start(session, settings, why);
		np_files.changed &= err != 0;
		kfree(settings);
	}
	np_session_put(session);
	return err;
}

void np_files_act(void (*action)(struct np_session *session))
{
	struct np_session *session = np_registry_featured();

	if (session)
		action(session);
	np_session_put(session);
}
