# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# "make demo": profiles the kernel while it makes random numbers.
#
# machine: kernel=6.12
# builds: module
# needs: readprofile

# Shows a command, then runs it.
show() {
	printf '\n# %s\n' "$1"
	eval "$1"
}

test_demo() {
	show 'insmod /nmiprof.ko'
	show 'readprofile -r'
	show 'dd if=/dev/urandom bs=64k count=2000 2>/dev/null | cat >/dev/null'
	show 'echo stop >/proc/nmiprof/control'
	show 'cat /proc/nmiprof/status'
	show 'readprofile -m /proc/kallsyms | sort -nr | head -n 15' | tee list
	assert_grep chacha list
}
