# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The real System.map, whose addresses KASLR has left behind.
#
# slow: downloads the kernel's -dbg package
# machine: kernel=6.1-cloud,6.12-cloud icount=2
# debug: System.map
# files: test/qemu/guest/histogram.sh
# needs: readprofile

# shellcheck source=../guest/histogram.sh
. "$SRC/test/qemu/guest/histogram.sh"

test_readprofile_with_the_real_map() {
	map=/boot/System.map-$(uname -r)
	[ "$(grep ' _stext$' "$map")" != "$(grep ' _stext$' /proc/kallsyms)" ] ||
		skip "KASLR happened to leave the kernel where it was linked"

	await_entropy
	insmod /nmiprof.ko hz=10000
	readprofile -r
	make_random_numbers
	control stop

	readprofile -m "$map" >theirs
	assert_eq hottest "$(hottest theirs)" chacha_permute
	for options in '' -v -a -b -s -i -n; do
		# shellcheck disable=SC2086 # may be no word
		readprofile $options -m "$map" >theirs
		# shellcheck disable=SC2086
		readprof --legacy-bins $options -m "$map" | cmp - theirs
	done

	# By itself it takes the map, which shows in the addresses.
	readprof -v >ours
	assert_grep "^$(awk '$3 == "chacha_permute" { print $1 }' "$map") chacha_permute " ours
}
