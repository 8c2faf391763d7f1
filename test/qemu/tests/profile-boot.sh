# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A kernel that was booted with its own /proc/profile.
#
# machine: icount=2 append=profile=2
# files: test/qemu/guest/histogram.sh

# shellcheck source=../guest/histogram.sh
. "$SRC/test/qemu/guest/histogram.sh"

test_beside_the_kernels_profiler() {
	await_entropy
	load_with hz=10000
	assert_eq "the kernel's step" "$(word 0 /proc/profile)" 4
	assert_eq "our step" "$(word 0 /proc/nmiprof/profile)" 16
	profile make_random_numbers
	readprof -S >list
	assert_grep chacha_permute list
	rmmod nmiprof
	assert_eq "after unloading" "$(word 0 /proc/profile)" 4
}
