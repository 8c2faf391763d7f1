/* SPDX-License-Identifier: GPL-2.0 */
/* Orders the elements of an array by two numbers, in linear time. */
#ifndef NMIPROF_LIB_BASE_SORT_H
#define NMIPROF_LIB_BASE_SORT_H

#include <stddef.h>
#include <stdint.h>

/* Stands for the element at the position @id. */
struct sort_key {
	uint64_t minor;
	uint32_t major;
	uint32_t id;
};

/* By major, then by minor.  Equal keys keep their order. */
void sort_keys(struct sort_key *keys, size_t count);

#endif
