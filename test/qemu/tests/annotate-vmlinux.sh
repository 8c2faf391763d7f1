# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Annotating the kernel itself, under KASLR, from Debian's vmlinux.
#
# slow: downloads the kernel's -dbg package
# machine: kernel=6.12-cloud icount=2
# debug: System.map

test_record_the_kernel() {
	insmod /nmiprof.ko profile=off
	opctl record -o /out/recording dd if=/dev/urandom of=/dev/null bs=64k count=100
}

host_test_lines_agree_with_addr2line() {
	vmlinux=$KERNEL_DIR/debug/vmlinux
	opctl annotate -i "$OUT/recording" --vmlinux "$vmlinux" chacha_permute >out
	address=$(awk '/hottest instruction/ { print $3 }' out)
	assert_grep "^> +[0-9]+ +[0-9.]+% +$address:  [a-z]" out

	addr2line -f -i -s -e "$vmlinux" "$address" | cut -d ' ' -f 1 >wanted
	assert_grep '^chacha_permute$' wanted
	# A comment names the line only where it changes.
	awk '/\/\/ / { place = $0 } /^>/ { print place }' out >got
	assert_grep "// $(sed -n 2p wanted)( |$)" got
}
