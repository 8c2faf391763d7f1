# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# opctl export: folded stacks, and gmon.out as gprof reads it.

. "$SRC/test/unit/support/views.sh"

test_folded_stacks() {
	make-recording >nmiprof.pb.gz <<-EOF
		event cycles 1000 0
		event branches 10 0
		task 1 1 0 sh /bin/sh
		sample 0 5 /a=01|18|_Z1fi|10 /a=01|8|main|0
		sample 0 2 /a=01|14|_Z1fi|10 /a=01|4|main|0
		sample 0 1 /a=01|8
		sample 1 9 /a=01|8
		task 2 2 1 cat /bin/cat
		sample 0 3 [kernel]|8|vfs_read|0 /lib/libc.so=02|20 /a=01|8
		sample 0 4 [kernel]|8 /lib/libc.so=02|30 /a=01|8
	EOF
	opctl export --format folded >out
	diff - out <<-EOF
		cat;main;[libc.so];vfs_read 7
		sh;main 1
		sh;main;f(int) 7
	EOF
	opctl export -f folded --merge-tasks --mark-kernel --comm cat -o out
	assert_eq "with options" "$(cat out)" 'main;[libc.so];vfs_read_[k] 7'
	assert_eq branches "$(opctl export -f folded -e branches)" 'sh;main 9'
}

test_folded_names_stay_one_frame() {
	record_hostile
	opctl export --format folded >out
	assert_eq frames "$(awk -F ';' '{ print NF }' out)" 3
	sed 's/\\x3b/;/g' out >plain
	assert_text plain task outer inner
}

# flat COLUMN FUNCTION: a figure of gprof's flat profile
flat() {
	gprof -b -p hotline gmon.out | awk -v n="$1" -v f="$2" '$NF == f { print $n }'
}

test_gprof_reads_times_and_callers() {
	need gprof
	build_hotline
	record_hotline
	opctl export --format gmon -o gmon.out
	assert_eq "seconds in hot" "$(flat 3 hot)" 0.80
	assert_eq "seconds in steady" "$(flat 3 steady)" 0.15
	gprof -b -q hotline gmon.out >graph
	assert_grep '^\[1\] +100\.0 +0\.00 +0\.95 +main ' graph
	assert_grep '0\.80 +0\.00 +800/800 +hot ' graph

	opctl export --format gmon -e cache-misses --image hotline >gmon.out
	assert_eq "samples of an event" "$(flat 3 hot)" 5.00
}

test_gprof_reads_large_counts_with_no_stacks() {
	need gprof
	build_hotline -fno-PIE -no-pie
	last=$(addresses hotline hot | tail -n 1)
	first=$(addresses hotline steady | head -n 1)
	make-recording >nmiprof.pb.gz <<-EOF
		event cpu-clock 1000000 1000
		sample 0 200000 $PWD/hotline|$(printf %x $((0x$last - 0x400000)))
		sample 0 1000 $PWD/hotline|$(printf %x $((0x$first - 0x400000)))
	EOF
	opctl export --format gmon -o gmon.out
	gprof hotline gmon.out >/dev/null
	assert_eq "seconds in hot" "$(flat 3 hot)" 200.00
	assert_eq "seconds in steady" "$(flat 3 steady)" 1.00
}

test_errors_name_their_cause() {
	build_hotline
	record_hotline
	assert_fails 'choose --format' opctl export
	assert_fails "pprof, folded and gmon, not 'xml'" opctl export --format xml
	assert_fails 'no samples are in nothing' opctl export -f gmon --image nothing

	echo earlier >gmon.out
	build_hotline -O2
	assert_fails 'another build' opctl export -f gmon -o gmon.out
	assert_eq "the earlier file" "$(cat gmon.out)" earlier
}
