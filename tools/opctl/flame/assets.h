/* SPDX-License-Identifier: GPL-2.0 */
/* The text of flame.css and flame.js, which goes into every graph. */
#ifndef NMIPROF_OPCTL_FLAME_ASSETS_H
#define NMIPROF_OPCTL_FLAME_ASSETS_H

extern const char flame_style[];
extern const char flame_script[];

#endif
