# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# opctl script: the text, its times, and what speedscope makes of it.

. "$SRC/test/unit/support/views.sh"

# leaves: "tid seconds function" for each sample on standard input
leaves() {
	awk -v RS= -F '\n' '{
		split($1, head, / +|\/|: /)
		split($2, frame, /[ \t+]+/)
		print head[3], head[5] + 0, frame[3]
	}'
}

test_exact_times_are_printed_in_order() {
	make-recording >nmiprof.pb.gz <<-EOF
		event cpu-clock 1000000 1000
		task 10 11 3 shop /shop
		time 12000345678 0
		sample 0 1 [kernel]|1c|tcp_sendmsg|10 [e1000]|8|xmit|0 /shop=01|34|_Z4sendi|30 /shop=01|99
		task 20 20 0 cron /cron
		time 7000 0
		sample 0 1 /cron=02|10|main
	EOF
	opctl script >out 2>errors
	tr '\t' '>' <out >got
	diff - got <<-EOF
		cron 20/20 [000] 0.000007: 1000000 cpu-clock:
		>              10 main+0x0 (/cron)

		shop 10/11 [003] 12.000345: 1000000 cpu-clock:
		>              1c tcp_sendmsg+0xc ([kernel.kallsyms])
		>               8 xmit+0x8 ([e1000])
		>              34 send(int)+0x4 (/shop)
		>              99 [unknown] (/shop)

	EOF
	assert_eq warnings "$(cat errors)" ''
	assert_eq "--time" "$(opctl script --time 12,13 | leaves)" '11 12.0003 tcp_sendmsg'
}

test_summed_samples_take_turns_in_their_quarter() {
	make-recording >nmiprof.pb.gz <<-EOF
		event cpu-clock 50000000 20
		task 1 1 0 shop /shop
		time 1000000000
		sample 0 3 /shop=01|10|parse
		sample 0 2 /shop=01|20|send
		task 1 2 1 shop /shop
		sample 0 2 /shop=01|30|log
		time 1250000000
		sample 0 2 /shop=01|30
		tally duration_ns 1350000000
	EOF
	opctl script 2>errors | leaves >got
	assert_eq "threads and times" "$(cut -d ' ' -f 1,2 got | paste -sd ,)" \
		'1 1,2 1,1 1.05,1 1.1,2 1.125,1 1.15,1 1.2,2 1.25,2 1.3'
	assert_eq counts "$(cut -d ' ' -f 3 got | sort | uniq -c | xargs)" '4 log 3 parse 2 send'
	assert_grep 'known only to 0\.25 s.* record with -T' errors
}

# A thread runs for 0.1 s, sleeps for 1 s, and runs for 0.15 s.
record_wait() {
	make-recording >nmiprof.pb.gz <<-EOF
		event wall-clock 10000000 100
		task 1 1 0 shop /shop
		state running
		time 0
		sample 0 10 /shop=01|20|work /shop=01|10|main
		time 1000000000
		sample 0 15 /shop=01|20 /shop=01|10
		state blocked
		time 100000000 1000000000
		sample 0 100 [kernel]|10|schedule /shop=01|10
		tally duration_ns 1250000000
	EOF
}

test_the_wall_clock_has_one_sample_in_each_period() {
	record_wait
	opctl script 2>errors | leaves >got
	assert_eq times "$(cut -d ' ' -f 2 got | xargs)" \
		"$(seq 0 124 | awk '{ print $1 / 100 }' | xargs)"
	assert_eq waits "$(grep -c schedule got)" 100

	make-recording <<-EOF | opctl script -i - | leaves >got
		event wall-clock 10000000 100
		task 1 1 0 shop /shop
		state blocked
		time 530000000 0
		sample 0 3 [kernel]|10|schedule
	EOF
	assert_eq "a short wait" "$(cut -d ' ' -f 2 got | xargs)" '0.5 0.51 0.52'
}

test_a_released_recording_is_printed_whole() {
	old=$SRC/test/data/recording-v1.pb.gz
	opctl script -i "$old" >out 2>errors
	assert_eq samples "$(grep -c '^$' out)" \
		"$(opctl export -f folded -i "$old" | awk '{ sum += $NF } END { print sum }')"
	assert_grep 'known only to' errors
}

test_what_is_left_out_is_said() {
	printf 'event cycles 1 0\nsample 0 5 /a=01|8\n' | make-recording >untimed
	assert_fails 'has no times' opctl script -i untimed
	echo event cycles 1 0 | make-recording >empty
	assert_fails 'no samples to print' opctl script -i empty
	assert_fails 'name the recording with -i' opctl script empty

	make-recording >nmiprof.pb.gz <<-EOF
		event cycles 1000 0
		event cache-misses 0 0
		task 1 1 0 shop /shop
		time 0 0
		sample 0 2 /a=01|8
		sample 1 1 /a=01|8
		tally lost_throttled 3
	EOF
	opctl script -o out 2>errors
	assert_eq cycles "$(grep -c ' 1000 cycles:$' out)" 2
	assert_grep 'samples of cycles; -e chooses' errors
	assert_grep 'lost 3 samples' errors
	opctl script -e cache-misses >out
	assert_grep '^shop 1/1 \[000\] 0\.000000: cache-misses:$' out
}

record_awkward_names() {
	make-recording >nmiprof.pb.gz <<-EOF
		event cpu-clock 1000000 1000
		time 0
		task 1 1 0 a /a
		sample 0 250 /my%20app%20(2)=01|10|_ZN1a1fEid /lib=02|10|main
		task 2 2 0 Web%20Content /a
		sample 0 250 /lib=02|20|line%0abreak%1b[31m
		task 3 3 0 pool%207%201.5:%20x /a
		sample 0 250 /lib=02|10
		task 4 4 0 #hash /a
		sample 0 250 /lib=02|10
	EOF
}

test_names_cannot_break_the_form() {
	record_awkward_names
	opctl script >out
	grep . out | sed 's/ [0-9.]*: 1000000 cpu-clock:$//; s/^\t */>/' | LC_ALL=C sort -u >got
	diff - got <<-'EOF'
		>10 a::f(int, double)+0x0 (/my\x20app\x20\x282\x29)
		>10 main+0x0 (/lib)
		>20 line\nbreak\x1b[31m+0x0 (/lib)
		Web Content 2/2 [000]
		\x23hash 4/4 [000]
		a  1/1 [000]
		pool\x207\x201.5:\x20x 3/3 [000]
	EOF
}

# in_speedscope: "thread stack milliseconds" for the text on standard input
in_speedscope() {
	cat >script.perf
	node "$SRC/test/unit/support/speedscope.cjs" node_modules/speedscope script.perf all |
		awk '{ $NF = sprintf("%.0f", $NF * 1000); print }' | LC_ALL=C sort
}

# It gives a thread's first and last samples half a gap each.
# slow: it downloads speedscope
test_speedscope_weighs_the_samples_rightly() {
	need node npm
	npm install --prefix . --ignore-scripts --no-audit --no-fund speedscope@1.25.0 ||
		skip "npm cannot install speedscope"
	record_wait
	opctl script | in_speedscope >got
	diff - got <<-EOF
		shop pid: 1 tid: 1 main;schedule 995
		shop pid: 1 tid: 1 main;work 245
	EOF

	record_awkward_names
	opctl script | in_speedscope >got
	diff - got <<-'EOF'
		Web Content pid: 2 tid: 2 line\nbreak\x1b[31m 249
		\x23hash pid: 4 tid: 4 main 249
		a pid: 1 tid: 1 main;a::f(int, double) 249
		pool\x207\x201.5:\x20x pid: 3 tid: 3 main 249
	EOF
}
