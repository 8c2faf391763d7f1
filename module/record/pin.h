/* SPDX-License-Identifier: GPL-2.0 */
/* Letting go of a sampled file without waiting for its filesystem. */
#ifndef _NMIPROF_PIN_H
#define _NMIPROF_PIN_H

struct path;

/* As path_put().  @pin may be empty. */
void np_pin_put(const struct path *pin);

void np_pins_exit(void);

#endif
