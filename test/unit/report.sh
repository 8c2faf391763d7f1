# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# opctl report, on recordings whose answers are known.

V1=$SRC/test/data/recording-v1.pb.gz

# rows OPTION...: the table on one line
rows() {
	opctl report -i "$V1" --tsv "$@" 2>err | tr '\t\n' ' ;'
}

test_by_symbol() {
	assert_eq rows "$(rows)" "300 30.00 shop Cart::add(int);\
250 25.00 libc.so.6 memcpy;200 20.00 shop walk;120 12.00 [kernel] copy_page;\
80 8.00 gzip 0x4242;50 5.00 [ext4] ext4_read;"
	assert_grep 'lost 9 samples' err
	assert_grep '-e cache-misses shows that event' err
}

test_other_keys() {
	assert_eq image "$(rows -s image -n 2)" "500 50.00 shop;250 25.00 libc.so.6;"
	assert_eq path "$(rows -s image -n 1 --full-paths)" "500 50.00 /opt/shop;"
	assert_eq comm "$(rows -s comm)" "470 47.00 worker;400 40.00 shop;130 13.00 gzip;"
	assert_eq pid "$(rows -s pid)" "870 87.00 100 shop;130 13.00 200 gzip;"
	assert_eq tid "$(rows -s tid -n 2)" "470 47.00 101 worker;400 40.00 100 shop;"
	assert_eq cpu "$(rows -s cpu)" "600 60.00 1;400 40.00 0;"
	assert_eq exe "$(rows -s exe)" "870 87.00 /opt/shop;130 13.00 /bin/gzip;"
	assert_eq address "$(rows -s address -n 1)" "300 30.00 shop 0x1110 Cart::add(int);"
	assert_eq both "$(rows -s image,cpu -n 2)" "300 30.00 0 shop;200 20.00 1 shop;"
	assert_fails "cannot sort by 'size'" opctl report -i "$V1" -s size
}

test_recursion_counts_once() {
	assert_eq inclusive "$(rows --inclusive -n 2)" "870 87.00 shop main;470 47.00 shop walk;"
	assert_eq callers "$(rows --callers walk)" "470 100.00 shop main;200 42.55 shop walk;"
}

test_callers_and_callees() {
	assert_eq callers "$(rows --callers memcpy)" \
		"150 60.00 shop walk;100 40.00 shop Cart::add(int);"
	for name in Cart::add 'Cart::add(int)' _ZN4Cart3addEi; do
		assert_eq "$name" "$(rows --callees "$name")" "100 25.00 libc.so.6 memcpy;"
	done
	assert_eq nameless "$(rows --callees 0x4242)" "50 38.46 [ext4] ext4_read;"
	opctl report -i "$V1" --callees Cart::add >out
	assert_grep '^300 samples \(75.00%\) are in the code of Cart::add' out
}

test_focus() {
	assert_eq focus "$(rows --focus walk)" \
		"200 42.55 shop walk;150 31.91 libc.so.6 memcpy;120 25.53 [kernel] copy_page;"
	assert_eq "with callers" "$(rows --focus walk --callers memcpy)" "150 100.00 shop walk;"
	assert_fails '^  copy_page in .kernel., 120 samples$' opctl report -i "$V1" --focus copy
}

test_filters() {
	assert_eq event "$(rows -e cache-misses -s image)" "7 70.00 shop;3 30.00 libc.so.6;"
	assert_eq comm "$(rows --comm gzip,shop -s cpu)" "400 75.47 0;130 24.53 1;"
	assert_eq both "$(rows --pid 100 --cpu 1-3 -s comm)" "470 100.00 worker;"
	assert_eq tid "$(rows --tid 7,200 -s comm)" "130 100.00 gzip;"
	assert_fails '^  worker, pid 100, tid 101' opctl report -i "$V1" --comm work
	assert_fails '^  cache-misses$' opctl report -i "$V1" -e branches
	assert_fails 'not a list of numbers' opctl report -i "$V1" --cpu 1,,2
}

test_heading() {
	opctl report -i "$V1" -o out 2>err
	assert_grep '^Source: +pmu \(Intel counters are free\)$' out
	assert_grep '^Event: +cycles, 1000 samples, period 2000000, 1000 Hz asked, 1000 Hz achieved$' out
	assert_grep '^Lost: +9 samples: .* raise --cpu-buffer-size' out
	assert_grep '^Lost: +1 sample: the address was in no mapping$' out
	# 1.96 * sqrt(0.3 * 0.7 / 1000) is 2.84 points.
	assert_grep '^ +300 +30.00% +2.84  shop +Cart::add\(int\)$' out
	assert_eq warnings "$(grep -c 'too few samples' err)" 1
	assert_grep 'with 10,' err
}

test_idle_and_late() {
	make-recording >nmiprof.pb.gz <<-EOF
		event cpu-clock 1000000 1000
		tally duration_ns 1000000000
		tally busy_ns 500000000
		tally idle_ns 1500000000
		tally late 12
		sample 0 1900 [kernel]|10|idle
	EOF
	opctl report >out
	assert_grep 'CPUs idle 75.0%' out
	assert_grep '1000 Hz asked, 950 Hz achieved' out
	assert_grep '^Late: +12 samples' out
	assert_grep '^Lost: +none' out
	assert_fails 'no call stacks; record with -g' opctl report --callers idle
}

# empty WHY LINE...
empty() {
	why=$1
	shift
	printf '%s\n' "$@" | make-recording | opctl report --tsv -i - >out 2>err
	assert_grep "no samples of .*$why" err
	assert_eq rows "$(cat out)" ""
}

test_no_samples_says_why() {
	empty 'too short' 'event cpu-clock 1000000 1000' 'tally duration_ns 900000'
	empty 'too little CPU time' 'event cpu-clock 1000000 1000' 'tally duration_ns 2000000000'
	empty 'were lost' 'event cycles 100 0' 'tally lost_event_buffer 5'
	empty 'lower the period' 'event cache-misses 9000 0' 'tally duration_ns 2000000000'
}

test_hostile_names_stay_text() {
	make-recording >nmiprof.pb.gz <<-'EOF'
		event e%1b[2J 1 0
		info target a%0aLost:%1b]0;x%07
		task 1 1 0 c%09%1b[31m /e%0d
		sample 0 1 /dir/i%0a%9b=01|1|s%09%0a%1b[0m\<script>%25n
	EOF
	assert_eq row "$(opctl report --tsv -s comm,symbol)" \
		"$(printf '1\t100.00\t%s\t%s\t%s' 'c\t\x1b[31m' 'i\n\x9b' 's\t\n\x1b[0m\\<script>%n')"
	{
		opctl report -s comm,exe,symbol
		for filter in --focus=script --comm=none --event=none; do
			assert_fails '\\[tx]' opctl report $filter
			cat .stdout .stderr
		done
	} >out 2>&1
	assert_eq "unprintable bytes" "$(LC_ALL=C tr -d '\n -~' <out | wc -c)" 0
	assert_eq "Lost lines" "$(grep -c '^Lost:' out)" 1
}

test_command_line() {
	opctl --help >out
	assert_grep '^  report ' out
	opctl help merge >out
	assert_grep '^Usage: opctl merge' out
	assert_fails "'repor' is not a command" opctl repor
	assert_fails "Try 'opctl report --help'" opctl report --colour
	assert_fails 'name a recording with -i' opctl report "$V1"
	assert_fails 'cannot write the output' opctl report -i "$V1" -o /dev/full
}
