// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>

const struct path *probe(struct file *file)
{
	return file_user_path(file);
}
