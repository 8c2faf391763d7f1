/* SPDX-License-Identifier: GPL-2.0 */
/* The commands that opctl hands to this program, as in opctl/commands.h. */
#ifndef NMIPROF_FLEET_COMMANDS_H
#define NMIPROF_FLEET_COMMANDS_H

int cmd_push(int argc, char **argv);
int cmd_serve(int argc, char **argv);

#endif
