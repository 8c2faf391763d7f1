/* SPDX-License-Identifier: GPL-2.0 */
/* Says what has no name, and why. */
#ifndef NMIPROF_OPCTL_UNNAMED_H
#define NMIPROF_OPCTL_UNNAMED_H

#include "lib/profile/profile.h"

/* Lines of a heading: the share of an event's samples, and the worst images. */
void unnamed_print(const struct profile *profile, uint32_t event);

/* After recording: warns of the images that could not be read. */
void unnamed_warn(const struct profile *profile);

#endif
