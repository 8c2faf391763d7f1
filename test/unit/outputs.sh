# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What -o may and may not write to.

V1=$SRC/test/data/recording-v1.pb.gz

test_a_recording_that_is_read_is_not_overwritten() {
	cp "$V1" nmiprof.pb.gz
	cp "$V1" other
	ln -s nmiprof.pb.gz soft
	ln nmiprof.pb.gz hard
	for output in nmiprof.pb.gz soft hard; do
		for command in report flame 'export -f folded' \
			'diff other nmiprof.pb.gz'; do
			# shellcheck disable=SC2086 # the command is words
			assert_fails "will not write over $output" opctl $command -o $output
			cmp nmiprof.pb.gz "$V1"
		done
	done
	assert_fails 'will not write over' opctl report -i - -o hard <soft
	assert_fails 'will not write over' opctl merge -o soft hard
	cmp nmiprof.pb.gz "$V1"
}

test_ordinary_outputs() {
	opctl report -i "$V1" >wanted 2>/dev/null
	mkdir -p real/below
	ln -s real/below short
	ln -s ../new real/below/dangling
	seq 10000 >long
	for output in long short/dangling short/../beside "$PWD//absolute"; do
		opctl report -i "$V1" -o "$output" 2>/dev/null
	done
	for file in long real/new real/beside absolute; do
		cmp wanted $file
	done
	opctl report -i "$V1" -o /dev/stdout 2>/dev/null | cmp wanted -
	ln -s loop loop
	assert_fails 'Too many levels' opctl report -i "$V1" -o loop
	assert_fails 'Is a directory' opctl report -i "$V1" -o real/
	assert_fails 'Not a directory' opctl report -i "$V1" -o long/file
}

test_a_planted_link_behind_our_own_is_not_followed() {
	[ "$(id -u)" = 0 ] || skip "only root can give a link away"
	echo precious >victim
	mkdir -m 1777 shared
	ln -s ../victim shared/file
	ln -s .. shared/up
	mkfifo shared/fifo
	chown -h 12345 shared/file shared/up shared/fifo
	ln -s shared/file to_file
	ln -s shared/up to_directory
	for output in to_file to_directory/victim; do
		assert_fails "another user's symbolic link" opctl merge -o $output "$V1"
		assert_fails "another user's symbolic link" opctl report -i "$V1" -o $output
	done
	assert_eq victim "$(cat victim)" precious
	assert_fails "another user's FIFO" opctl merge -o shared/fifo "$V1"
}
