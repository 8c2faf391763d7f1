// SPDX-License-Identifier: GPL-2.0
/* The command lines of a profile's processes. */
#include "lib/base/util.h"
#include "lib/profile/profile.h"

static struct command_line *find_command(const struct profile *profile,
					 uint32_t pid, const char *exe)
{
	uint32_t hash = command_hash(pid, exe);

	index_for_each(&profile->command_index, hash, slot)
		if (profile->commands[slot->id].pid == pid &&
		    profile->commands[slot->id].exe == exe)
			return &profile->commands[slot->id];
	return NULL;
}

void profile_add_command(struct profile *profile,
			 const struct command_line *command)
{
	const char *exe = strtab_intern(&profile->strings, command->exe);
	const char *line =
		strtab_intern(&profile->command_lines, command->line);
	struct command_line *old = find_command(profile, command->pid, exe);

	if (!old) {
		index_add(&profile->command_index,
			  command_hash(command->pid, exe),
			  profile->nr_commands);
		*ARRAY_APPEND(profile->commands, profile->nr_commands) =
			(struct command_line){ command->pid, exe, line };
	} else if (old->line != line) {
		old->line = INFO_VARIOUS;
	}
}

const char *profile_command(const struct profile *profile,
			    const struct context *context)
{
	const struct command_line *command =
		find_command(profile, context->pid, context->exe);

	return command ? command->line : "";
}
