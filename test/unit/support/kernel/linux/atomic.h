/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

/* Sees all that came before the store that it reads. */
#define smp_load_acquire(p) __atomic_load_n(p, __ATOMIC_ACQUIRE)
/* Pairs with the above. */
#define smp_store_release(p, value) __atomic_store_n(p, value, __ATOMIC_RELEASE)
