/* SPDX-License-Identifier: GPL-2.0 */
/* opcontrol's command line, in the forms of OProfile 0.5 and of 0.9.9. */
#ifndef NMIPROF_LEGACY_OPCONTROL_H
#define NMIPROF_LEGACY_OPCONTROL_H

#include "legacy/settings.h"

/* Several may be given at once.  They are done in this order. */
enum action {
	ACTION_INIT,
	ACTION_LIST_EVENTS,
	ACTION_START_DAEMON,
	ACTION_START,
	ACTION_DUMP,
	ACTION_STOP,
	ACTION_SHUTDOWN,
	ACTION_SAVE,
	ACTION_RESET,
	ACTION_STATUS,
	ACTION_DEINIT,
	NR_ACTIONS
};

struct opcontrol {
	struct settings settings;
	bool wanted[NR_ACTIONS];
	const char *save_as;
	bool has_settings, has_events, has_session_dir;
	bool verbose;
};

/* Lays the options over @opcontrol->settings.  Dies of a bad one. */
void opcontrol_parse(struct opcontrol *opcontrol, int argc, char **argv);

#endif
