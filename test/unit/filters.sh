# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The readers' choice of samples: by cgroup, container, state and time.

V1=$SRC/test/data/recording-v1.pb.gz
WALL=$SRC/test/data/recording-v1-timed.pb.gz
ID=0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef

# rows OPTION...: the table on one line, without the shares
rows() {
	opctl report --tsv "$@" 2>err | cut -f 1,3- | tr '\t\n' ' ;'
}

record_machine() {
	make-recording >nmiprof.pb.gz <<-EOF
		event cpu-clock 1000000 1000
		tally duration_ns 1000000000
		tally busy_ns 1000000000
		tally idle_ns 3000000000
		task 0 0 0 swapper/0 %00
		cgroup /
		sample 0 2900 [kernel]|10|pv_native_safe_halt
		sample 0 100 [kernel]|20
		sample 0 70 [kernel]|30|net_rx_action
		task 7 7 1 web /bin/web
		cgroup /system.slice/docker-$ID.scope/inner
		sample 0 500 /bin/web=01|10|wait_until_idle
		task 8 8 1 db /bin/db
		cgroup /lxc.payload.db
		sample 0 300 /bin/db=02|10|scan
		task 9 9 1 cron /bin/cron
		cgroup /system.slice/cron.service
		sample 0 80 /bin/cron=03|10|tick
		cgroup /system.slice2
		sample 0 50 /bin/cron=03|10|tick
	EOF
}

# Ten seconds of "steady", with "spike" from 7.5 to 8.
record_spike() {
	awk 'BEGIN {
		print "event cpu-clock 1000000 1000"
		for (q = 0; q < 40; q++) {
			printf "time %.0f\n", q * 250000000
			print "sample 0 200 /p=01|10|steady"
			if (q == 30 || q == 31)
				print "sample 0 150 /p=01|20|spike"
			if (q % 4 == 3)
				printf "tally duration_ns %.0f\nflush\n", (q + 1) * 250000000
		}
	}' | make-recording >nmiprof.pb.gz
}

test_cgroups() {
	record_machine
	assert_eq sorted "$(rows -s cgroup -n 3)" \
		"3070 /;500 /system.slice/docker-$ID.scope/inner;300 /lxc.payload.db;"
	for path in /system.slice system.slice/ /sys/fs/cgroup/system.slice; do
		assert_eq "$path" "$(rows --cgroup $path -s comm)" "500 web;80 cron;"
	done
	assert_eq root "$(rows --cgroup /sys/fs/cgroup -s cpu)" "3070 0;930 1;"
	assert_fails '^  /lxc.payload.db$' opctl report --cgroup /system
	assert_fails '^  /system.slice2$' opctl report --cgroup /none --comm cron
	assert_no_grep 'lxc|pid' .stderr
	assert_fails 'does not know .* cgroups' opctl report -i "$V1" --cgroup /
}

test_containers() {
	record_machine
	assert_eq sorted "$(rows -s container)" "3200 -;500 0123456789ab;300 db;"
	for name in 012 0123456789ab "$ID"; do
		assert_eq "$name" "$(rows --container "$name,db" -s comm)" "500 web;300 db;"
	done
	assert_fails '^  0123456789ab$' opctl report --container d,
	assert_fails 'in a container' opctl report -i "$V1" --container db
}

test_no_idle_keeps_the_work_of_interrupts() {
	record_machine
	assert_eq rows "$(rows --no-idle)" \
		"500 web wait_until_idle;300 db scan;130 cron tick;70 [kernel] net_rx_action;"
	opctl report --no-idle >out
	assert_grep '1000 samples that match the filter \(25.0% of all\)' out
	assert_eq folded "$(opctl export -f folded --no-idle | grep swapper)" \
		'swapper/0;net_rx_action 70'
}

test_states() {
	assert_eq sorted "$(rows -i "$WALL" -s state)" "2000 blocked;951 running;50 runnable;"
	assert_eq waits "$(rows -i "$WALL" --state runnable,blocked -s comm)" "2000 shell;50 server;"
	assert_fails "running, runnable and blocked, not 'asleep'" opctl report --state asleep
	assert_fails 'record --wall' opctl report -i "$V1" --state blocked
	assert_fails '^  blocked$' opctl report -i "$WALL" --comm shell --state runnable
}

test_wall_clock_is_shown_as_time() {
	opctl report -i "$WALL" -s comm >out
	assert_grep '^Threads: +3.00 s in all; running 951 ms, 31.7%; runnable 50.0 ms, 1.7%; blocked 2.00 s, 66.6%$' out
	assert_grep '^ +1000 +33.32% +1.69 +1.00 s  server$' out
	assert_no_grep 'achieved|--wall' out
	opctl diff --time 0,1 --time 1,2 "$WALL" >out
	assert_grep '^\* +-200 ms +gone .* compress$' out
}

test_what_wall_left_out_is_said() {
	make-recording >nmiprof.pb.gz <<-EOF
		event wall-clock 1000000 1000
		info left_out long sleeps%1b; --idle keeps them
		state blocked
		sample 0 500 /p=01|10|f
	EOF
	opctl report >out
	assert_grep '^Left out: long sleeps\\x1b; --idle keeps them$' out
	opctl report --tsv >out 2>err
	assert_grep 'leaves out long sleeps' err
	opctl export -f folded >out 2>err
	assert_grep 'leaves out long sleeps' err
}

test_a_spike_is_placed() {
	record_spike
	assert_eq when "$(rows -s time --focus spike)" "150 7.50;150 7.75;"
	assert_eq order "$(rows -s time,symbol --time 7.25,7.75)" \
		"200 7.25 p steady;200 7.50 p steady;150 7.50 p spike;"
	assert_eq steps "$(rows -s time --time-quantum 4)" "3200 0.00;3500 4.00;1600 8.00;"
	assert_eq cut "$(rows --time 7500ms,8)" "400 p steady;300 p spike;"
	assert_no_grep 'known only' err
	assert_eq "to the end" "$(rows --time 8,)" "1600 p steady;"
	assert_eq "from the start" "$(rows --time ,0.25s)" "200 p steady;"
	opctl report --time 8,99 >out
	assert_grep '^Stretch: +from 8 s to 10 s$' out
}

test_a_cut_finer_than_the_times_says_so() {
	record_spike
	assert_eq cut "$(rows --time 7.5,7.6)" "80 p steady;60 p spike;"
	assert_grep 'known only to 0.25 s, so 100%' err
	assert_eq steps "$(rows -s time --time 0,0.25 --time-quantum 125ms)" "100 0.000;100 0.125;"
	assert_grep 'record with -T' err
}

test_waits_are_cut_exactly() {
	assert_eq wait "$(rows -i "$WALL" --comm shell --time 0.3,1.4 -s state)" "1100 blocked;"
	assert_no_grep 'known only' err
	assert_eq exact "$(rows -i "$WALL" --state running --time 1.999,1.9991 -s comm)" "1 shell;"
	assert_eq steps "$(rows -i "$WALL" --comm shell -s time --time-quantum 1.5)" "1500 0.00;501 1.50;"
}

test_released_recordings_have_seconds() {
	assert_eq sorted "$(rows -i "$V1" -s time,comm)" "400 0.00 shop;470 1.00 worker;130 2.00 gzip;"
	assert_eq cut "$(rows -i "$V1" --time 1,2 -s comm)" "470 worker;"
	assert_eq finer "$(rows -i "$V1" --time 1,1.5 -s comm)" "235 worker;"
	assert_grep 'known only to 1.00 s' err
}

test_bad_stretches() {
	record_spike
	for time in 5 1-2 1,2,3 10%,20%; do
		assert_fails 'takes START,END' opctl report --time $time
	done
	for time in -1,2 a,b nan,1 1,inf 1,2h 1,1e30; do
		assert_fails 'takes seconds' opctl report --time $time
	done
	assert_fails 'does not end after it starts' opctl report --time 2,2
	assert_fails 'ends after 10.00 s' opctl report --time 86400,86401
	assert_fails 'raise --time-quantum' opctl report -s time --time-quantum 1ns
	printf 'event e 1 0\nsample 0 5 /p=01|10|f\n' | make-recording >timeless
	assert_fails 'has no times' opctl report -i timeless --time 0,1
	assert_eq unknown "$(rows -i timeless -s time)" "5 -;"
}

test_diff_of_two_stretches() {
	record_spike
	opctl diff --tsv --time 0,7 --time 7.5,8 2>err | cut -f 1-3,5,7 | tr '\t\n' ' ;' >out
	assert_grep '^300000000 0 300000000 grew spike;-?0 400000000 400000000 noise steady;$' out
	assert_grep 'scaled from its 7 s to the 0.5 s' err
	opctl diff --flame --time 7,7.5 --time 7.5,8 nmiprof.pb.gz >out 2>err
	assert_grep 'From nmiprof.pb.gz at 7-7.5 s to nmiprof.pb.gz at 7.5-8 s' out
	assert_no_grep scaled err
	assert_eq "one stretch of both" \
		"$(opctl diff --tsv --time 0,1 nmiprof.pb.gz nmiprof.pb.gz | cut -f 2,3 | tr '\t' ' ')" \
		"800000000 800000000"
	assert_fails 'give --time twice' opctl diff --time 0,1 nmiprof.pb.gz
	assert_fails 'read twice' opctl diff --time 0,1 --time 1,2 -
}
