// SPDX-License-Identifier: GPL-2.0
/* capture_stream MS SETTINGS: prints what a session of that length gives. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "uapi/stream.h"

int main(int argc, char **argv)
{
	int fd = open("/proc/nmiprof/stream", O_RDWR);
	char bytes[BUFSIZ];
	ssize_t size;

	if (argc != 3)
		errx(2, "usage: capture_stream MS SETTINGS");
	if (fd < 0)
		err(1, "open");
	if (write(fd, argv[2], strlen(argv[2])) < 0 ||
	    ioctl(fd, NP_IOC_START)) {
		if (ioctl(fd, NP_IOC_ERROR, bytes))
			err(1, "NP_IOC_ERROR");
		errx(1, "%s", bytes);
	}
	usleep(1000 * atoi(argv[1]));
	if (ioctl(fd, NP_IOC_STOP))
		err(1, "NP_IOC_STOP");
	while ((size = read(fd, bytes, sizeof(bytes))) > 0)
		fwrite(bytes, 1, size, stdout);
	return size < 0;
}
