# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Files that would cost much to read.  A report reads them with the code that the
# recorder's helpers use, and in a process whose memory can be measured.

. "$SRC/test/unit/support/symbols.sh"

MOST_KIB=40000

# assert_cheap NAMES: ./prog, whose samples are in the file of that name
assert_cheap() {
	record name <samples
	assert_eq "while recording" "$(names)" "$1"
	record <samples
	assert_eq later "$(names --sysroot /)" "$1"
	env time -f %M -o peak opctl report --sysroot / >out 2>err
	assert_between "peak KiB" "$(cat peak)" 1 $MOST_KIB
}

test_a_table_that_claims_gigabytes() {
	[ "$(uname -m)" = x86_64 ] || skip "the header is patched as x86-64's"
	build
	./prog >samples
	# The size in the last section's header, a string table, becomes 2 GiB.
	printf '\200' | dd of=prog bs=1 seek=$(($(wc -c <prog) - 29)) conv=notrunc 2>/dev/null
	truncate -s 3G prog
	assert_cheap "- -"
	assert_grep 'larger tables' err
}

test_a_million_sections() {
	build
	./prog >samples
	swell sections 1000000 prog
	readelf -h prog >header
	assert_grep 'Number of section headers: +0 \(1000000\)' header
	assert_cheap "- -"
	assert_grep 'has more sections' err
}

test_a_compressed_string_table() {
	build
	./prog >samples
	cp prog small
	swell packed-names 200000000 prog
	assert_cheap "- -"
	assert_grep 'larger tables' err

	mv small prog
	swell packed-names 1000 prog
	assert_cheap "hidden shown"
}

test_two_million_symbols() {
	build
	./prog >samples
	swell symbols 2000000 prog
	assert_cheap "hidden shown"
}

# Each level refers twice to the one before, so the name doubles with each.
test_a_name_that_demangles_to_gigabytes() {
	name=_Z1f1aIiiE
	for level in 0 1 2 3 4 5 6 7 8 9 A B C D E F G H I J K L M N O P Q R; do
		name=${name}S_IS${level}_S${level}_E
		[ $level != 1 ] || assert_eq "a short one" "$(c++filt $name | cut -c 1-28)" 'f(a<int, int>, a<a<int, int>'
	done
	build -Dshown=$name
	./prog >samples
	assert_cheap "$name hidden"
}

# shellcheck disable=SC2016 # for the inner shell
bytes_read() {
	sh -c '"$@" >out 2>err; sed -n "s/^rchar: //p" /proc/$$/io' sh "$@"
}

test_no_checksum_of_a_huge_debug_file() {
	[ -r /proc/self/io ] || skip "this kernel does not count the bytes read"
	build -Wl,--build-id=none
	objcopy --only-keep-debug prog prog.debug
	objcopy --strip-all --add-gnu-debuglink=prog.debug prog
	truncate -s 8G prog.debug
	./prog >samples
	assert_cheap "- -"
	assert_between "bytes read" "$(bytes_read opctl report --sysroot /)" 1000 5000000
}

test_a_link_to_what_is_no_stored_file() {
	build
	./prog >samples
	record <samples
	mkfifo fifo
	mkdir -p "root$PWD"
	rm prog
	for target in "$PWD/fifo" /dev/zero /proc/self/environ; do
		ln -sf "$target" "root$PWD/prog"
		assert_eq "$target" "$(names --sysroot root)" "- -"
		assert_grep 'is no regular file' err
	done
}
