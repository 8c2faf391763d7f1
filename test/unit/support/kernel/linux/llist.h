/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

struct llist_node {
	struct llist_node *next;
};
