/* SPDX-License-Identifier: GPL-2.0 */
/* The text of the style sheet and the scripts, which go into the graph. */
#ifndef NMIPROF_OPCTL_FLAME_ASSETS_H
#define NMIPROF_OPCTL_FLAME_ASSETS_H

extern const char flame_style[];
extern const char flame_script[];
extern const char strip_script[];

#endif
