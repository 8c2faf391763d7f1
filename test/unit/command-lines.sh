# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The command lines of processes: how they are read, kept and shown.

# rows OPTION...: by process, without the shares
rows() {
	opctl report --tsv --sort pid "$@" 2>err | cut -f 1,3- | tr '\t\n' '|;'
}

test_a_build_has_a_line_for_each_compiler() {
	make-recording >nmiprof.pb.gz <<-EOF
		event cpu-clock 1000000 1000
		task 7 7 0 g++ /bin/g++
		command g++ -c a.cc
		sample 0 1 /bin/g++=01|10|f
		task 7 7 0 cc1plus /bin/cc1plus
		sample 0 499 /bin/cc1plus=02|10|f
		flush
		command cc1plus a.cc%1b%09
		task 8 8 0 cc1plus /bin/cc1plus
		command cc1plus b.cc
		sample 0 300 /bin/cc1plus=02|10|f
		flush
		command cc1plus b.cc
		task 9 9 0 cc1plus /bin/cc1plus
		command cc1plus c.cc
		sample 0 200 /bin/cc1plus=02|10|f
		flush
		command cc1plus d.cc
		task 10 10 0 as /bin/as
		sample 0 100 /bin/as=03|10|f
	EOF
	wanted='500|7|cc1plus|cc1plus a.cc\x1b\t;300|8|cc1plus|cc1plus b.cc;200|9|cc1plus|(various);100|10|as|-;'
	assert_eq rows "$(rows)" "$wanted"
	opctl merge -o merged nmiprof.pb.gz
	assert_eq merged "$(rows -i merged)" "$wanted"
	opctl export -f pprof | zcat >exported
	assert_no_grep 'b\.cc' exported
}

# line_of PID COMM: as read for a sample of that task
line_of() {
	make-recording >nmiprof.pb.gz <<-EOF
		event cpu-clock 1000000 1000
		task $1 $1 0 $2 /bin/program
		sample 0 500 /bin/program=01|10|f
		ask
	EOF
	opctl report --tsv --sort pid | cut -f 5
}

# start ARGUMENT...: a shell that has these, and waits
start() {
	rm -f ready
	sh -c ': >ready; read -r _' "$@" <>fifo &
	wait_for test -e ready
}

test_lines_are_read_from_the_process_that_was_sampled() {
	mkfifo fifo
	start one 'two words'
	short=$!
	start "$(printf '%05000d' 0)"
	trap 'kill $short $! 2>/dev/null || true' EXIT
	assert_eq line "$(line_of $short sh)" 'sh -c : >ready; read -r _ one two words'
	assert_eq "after an exec" "$(line_of $short make)" ""
	line_of $! sh >long
	assert_eq "cut" "$(wc -c <long) $(tail -c 5 long)" "4100 0..."
	kill $short
	wait $short || true
	assert_eq gone "$(line_of $short sh)" ""
}
