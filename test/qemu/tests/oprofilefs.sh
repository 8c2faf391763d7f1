# SPDX-License-Identifier: GPL-2.0
# The files of /dev/oprofile, driven as scripts and the old daemon drive them.
# machine: kernel=6.1 pmu=intel smp=2 icount=3 append=nmi_watchdog=0
# machine: kernel=6.12 smp=2 icount=3
# files: test/qemu/guest/record.sh
# shellcheck disable=SC2119 # the helpers take optional arguments
# shellcheck source=../guest/record.sh
. "$SRC/test/qemu/guest/record.sh"

FULL_READ=131072

# sample COMMAND...: with descriptor 3 open on the buffer or the stream
sample() {
	echo 1 >$OP/enable
	"$@" 3<&-
	echo 0 >$OP/enable
}

# cookie_of PATH
cookie_of() {
	awk -v path="$1" '$2 == path { print $1; exit }' $OP/cookies
}

count_lines() {
	grep -Ec "$1" "$2" || true
}

sum_cpus() {
	cat $OP/stats/cpu*/"$1" | awk '{ sum += $1 } END { print sum }'
}

open_buffer() {
	(exec 4<$OP/buffer)
}

test_tree_and_defaults() {
	load
	assert_eq magic "$(stat -f -c %t $OP)" 6f70726f
	for setting in enable=0 buffer_size=131072 buffer_watershed=32768 \
		cpu_buffer_size=8192 pointer_size=8 backtrace_depth=0; do
		assert_eq "$setting" "$(cat "$OP/${setting%=*}")" "${setting#*=}"
		assert_eq mode "$(stat -c %a "$OP/${setting%=*}")" 644
	done
	assert_eq "mode of dump" "$(stat -c %a $OP/dump)" 666
	cp -r $OP/stats copy
	assert_eq stats "$(cd copy && echo * cpu1/*)" "bt_lost_no_mapping cpu0 cpu1 \
event_lost_overflow sample_lost_no_mapping sample_lost_no_mm \
cpu1/backtrace_aborted cpu1/sample_invalid_eip cpu1/sample_lost_overflow \
cpu1/sample_received"
	[ ! -e $OP/stats/cpu01 ] || fail "cpu01 exists"
	if [ "$pmu" = none ]; then
		assert_eq cpu_type "$(cat $OP/cpu_type && echo .)" timer.
		[ ! -e $OP/0 ] || fail "a counter without a PMU"
	else
		assert_eq cpu_type "$(cat $OP/cpu_type && echo .)" i386/arch_perfmon.
		assert_eq counter "$(cd $OP/1 && echo *)" \
			"count enabled event extra kernel unit_mask user"
	fi
	assert_fails "busy|in use|unavailable" rmmod nmiprof

	echo 4096 >$OP/buffer_size
	umount $OP
	mount_oprofilefs
	assert_eq "after a new mount" "$(cat $OP/buffer_size)" 131072
}

test_timer_parameter_hides_the_counters() {
	load timer=1
	assert_eq cpu_type "$(cat $OP/cpu_type)" timer
	[ ! -e $OP/0 ] || fail "a counter with timer=1"
}

test_writes() {
	load
	for pair in 0x100=256 010=8 77x=77 junk=0; do
		echo "${pair%=*}" >$OP/cpu_buffer_size
		assert_eq "$pair" "$(cat $OP/cpu_buffer_size)" "${pair#*=}"
	done
	assert_fails Invalid put "$(printf %050d 1)" $OP/buffer_size
	assert_fails Invalid put 256 $OP/backtrace_depth
	assert_grep '^error .*255 at most' $OP/status
	assert_fails Invalid put 0 $OP/hz
	assert_fails Invalid put sundial $OP/source
	assert_grep '^error .*sundial' $OP/status
	echo 'cycles/100000 branches:u' >$OP/events
	assert_fails Invalid put 'instructions nonsense' $OP/events
	assert_eq events "$(cat $OP/events)" 'cycles/100000 branches:u'
	echo >$OP/events

	assert_fails Invalid put 1 $OP/enable
	assert_grep '^error open buffer' $OP/status
	echo 131072 >$OP/buffer_watershed
	assert_fails Invalid open_buffer
	echo 1 >$OP/buffer_watershed
	echo 0x7fffffffffff >$OP/cpu_buffer_size
	assert_fails Invalid open_buffer
	assert_grep '^error cpu_buffer_size must be' $OP/status
	echo 8192 >$OP/cpu_buffer_size

	exec 3<$OP/buffer
	echo 2000 >$OP/hz
	echo 1 >$OP/enable
	assert_eq "hz written after the open" "$(status hz)" 2000
	assert_fails busy put 1 $OP/backtrace_depth
	assert_fails busy cat $OP/stream
	assert_grep '^owner [0-9]+ buffer sh$' $OP/status
	exec 3<&-
	assert_eq "enable after the close" "$(cat $OP/enable)" 0
}

test_permissions() {
	load
	as_user cat $OP/status $OP/events
	for file in buffer stream cookies buffer_size; do
		assert_fails 'not permitted' as_user cat $OP/$file
	done
	assert_fails 'not permitted' as_user sh -c "echo 1 >$OP/dump"
	assert_fails 'denied' as_user ls $OP/files
	assert_fails 'not permitted' unshare -r cat $OP/stream
	assert_fails 'permission denied.*CAP_PERFMON' as_user opctl record true
	# It is the opener who counts.
	as_user sh -c 'echo 500 >&4' 4>$OP/hz
	assert_eq hz "$(cat $OP/hz)" 500
}

test_old_reader_decodes_the_buffer() {
	load
	program=$(which thirds-bfd-fixed)
	exec 3<$OP/buffer
	sample taskset 2 "$program" 500
	read_buffer $FULL_READ <&3 >pairs
	assert_eq samples "$(count_lines '^sample' pairs)" "$(status stored)"
	assert_eq received "$(sum_cpus sample_received)" "$(status stored)"
	assert_all_accounted_for

	cookie=$(cookie_of "$program")
	# A file offset, where the address would have six digits.
	ours="^sample 1 ([0-9]+) \\1 $cookie $cookie [0-9a-f]{4} 0\$"
	assert_near "in the program" "$(count_lines "$ours" pairs)" 500 40
	assert_grep '^sample [01] [0-9]+ [0-9]+ [0-9a-f]+ kernel ffffffff' pairs
}

test_short_reads_hold_whole_samples() {
	load
	echo 16 >$OP/backtrace_depth
	exec 3<$OP/buffer
	for words in 100 333 $FULL_READ; do
		sample comings calls 200
		read_buffer "$words" <&3 >pairs
		assert_eq samples "$(count_lines '^sample' pairs)" "$(status stored)"
		cookie=$(cookie_of "$(which comings)")
		assert_between "user callers" \
			"$(count_lines "^caller .* $cookie [0-9a-f]+ 0" pairs)" 150 1000
		assert_grep '^caller .* kernel ' pairs
	done

	echo 0 >$OP/backtrace_depth
	sample thirds 50
	read_buffer 17 <&3 >pairs
	assert_eq samples "$(count_lines '^sample' pairs)" "$(status stored)"
	sample thirds 50
	assert_fails Invalid read_buffer 2 <&3
}

test_reader_wakes_on_dump_and_at_the_watershed() {
	load
	echo 4096 >$OP/buffer_size
	echo 2048 >$OP/buffer_watershed
	exec 3<$OP/buffer
	echo 1 >$OP/enable
	thirds 30
	any_figures || assert_eq "before the dump" "$(read_buffer 4096 <&3)" ""
	echo 1 >$OP/dump
	read_buffer 4096 <&3 >pairs
	assert_between "after it" "$(count_lines '^sample' pairs)" 25 500

	thirds 2000 3<&- &
	assert_between "a blocking read" \
		"$(dd bs=32768 count=1 <&3 | wc -c)" 16384 32768
	insmod /twin_a.ko
	echo 1 >$OP/dump
	read_buffer 4096 <&3 >pairs
	# A slow insmod fills the buffer, which then has no room for the code.
	any_figures || assert_grep '^module' pairs
}

test_stalled_buffer_reader_loses_exactly() {
	load
	echo 32 >$OP/buffer_size
	echo 1 >$OP/buffer_watershed
	echo 1 >$OP/cpu_buffer_size
	exec 3<$OP/buffer
	sample thirds 300
	read_buffer 32 <&3 >pairs
	stored=$(count_lines '^sample' pairs)
	assert_between stored "$stored" 1 8
	assert_eq taken "$(sum_cpus sample_received)" "$((stored + \
		$(sum_cpus sample_lost_overflow) + $(cat $OP/stats/event_lost_overflow) / 2))"
	assert_all_accounted_for
}

test_stalled_stream_reader_loses_exactly() {
	load
	echo 1 >$OP/buffer_size
	echo 1 >$OP/cpu_buffer_size
	echo 5000 >$OP/hz
	exec 3<$OP/stream
	sample thirds 1000
	assert_fails busy put 1 $OP/enable
	cat <&3 >capture
	assert_all_accounted_for
	assert_between lost "$(status lost_cpu_buffer)" 2000 20000
	opctl import capture 2>warnings
	assert_grep "lost $(status lost_cpu_buffer) samples: a CPU's buffer" warnings
	report
	assert_eq stored "$(samples)" "$(status stored)"
}

test_reader_exits_with_new_cookies() {
	load
	sh -c "exec 3<$OP/stream; echo 1 >$OP/enable; exec thirds 20"
	assert_eq owner "$(status owner)" none
	assert_between user "$(status user)" 10 40
	assert_all_accounted_for
}

test_cat_is_a_recorder() {
	load
	echo 5000 >$OP/hz
	dd bs=61 <$OP/stream >capture &
	wait_for grep -q '^owner [0-9]' $OP/status
	sample taskset 1 thirds 500
	# The end comes with the first stop, whatever follows it.
	stored=$(status stored)
	echo 1 >$OP/enable || true
	wait $!
	gzip <capture | opctl import -o - - 2>warnings >nmiprof.pb.gz
	assert_no_grep 'ends at|damaged' warnings
	report
	assert_eq stored "$(samples)" "$stored"
	report --comm thirds
	assert_thirds thirds
}

test_pinned_files() {
	load
	mkdir disk
	mount -t tmpfs none disk
	odd="$PWD/disk/two
lines"
	cp "$(which thirds)" "$odd"
	exec 3<$OP/buffer
	sample "$odd" 50
	rm "$odd"
	cookie=$(cookie_of "$PWD/disk/two\\\\012lines")
	cmp "$OP/files/$cookie" "$(which thirds)"
	assert_eq listed "$(cd $OP/files && find . -name "$cookie")" "./$cookie"
	assert_fails 'denied' put x "$OP/files/$cookie"
	assert_fails busy umount disk
	rm "$OP/files/$cookie"
	umount disk
	[ ! -e "$OP/files/$cookie" ] || fail "the pin is still there"
	other=$(find $OP/files -type f | head -n 1)
	[ -s "$other" ] || fail "no other file is pinned"
	exec 3<&-
	[ ! -e "$other" ] || fail "$other outlives its session"
	assert_eq "after the close" "$(ls $OP/files && cat $OP/cookies)" ""
}

test_raw_counters_beside_the_histogram() {
	[ "$pmu" != none ] || skip "there are no counters"
	load
	echo start >/proc/nmiprof/control
	for setting in 0/event=0xc0 0/count=100000 2/event=0xc4 2/count=100000 \
		0/user=1 0/enabled=1 2/enabled=1; do
		echo "${setting#*=}" >"$OP/${setting%=*}"
	done
	assert_fails Invalid open_buffer
	assert_grep '^error 2/user and 2/kernel' $OP/status
	echo 1 >$OP/2/user
	exec 3<$OP/buffer
	sample thirds 800
	echo stop >/proc/nmiprof/control
	read_buffer $FULL_READ <&3 >pairs
	assert_no_grep kernel pairs
	# The interrupts take 3% of the 800 ms, and the jitter's deviation is 9.
	assert_near instructions "$(count_lines ' 0$' pairs)" 970 60
	assert_between branches "$(count_lines ' 2$' pairs)" 100 300
	assert_between histogram "$(field user /proc/nmiprof/status)" 700 900
}

test_other_events_need_a_pmu() {
	[ "$pmu" = none ] || skip "there are counters"
	load
	echo cycles cache-misses >$OP/events
	assert_fails . cat $OP/stream
	assert_grep '^error .*cache-misses' $OP/status
	assert_eq owner "$(status owner)" none
}

test_cpu_comes_online() {
	load
	echo 0 >/sys/devices/system/cpu/cpu1/online
	exec 3<$OP/buffer
	echo 1 >$OP/enable
	echo 1 >/sys/devices/system/cpu/cpu1/online
	taskset 2 thirds 100
	echo 0 >/sys/devices/system/cpu/cpu1/online
	echo 0 >$OP/enable
	read_buffer $FULL_READ <&3 >pairs
	assert_between "on CPU 1" "$(count_lines '^sample 1 ' pairs)" 90 1000
	assert_all_accounted_for
}

test_board_saves_a_capture() {
	load
	mkdir /opt
	cp "$(which thirds-bfd-pie)" /opt/program
	echo 8 >$OP/backtrace_depth
	echo 4000 >$OP/hz
	exec 3<$OP/stream
	sample taskset 1 /opt/program 600
	cat <&3 >/out/capture
}

host_test_laptop_names_the_capture() {
	mkdir -p board/opt
	opctl import "$OUT/capture"
	report --comm program
	assert_eq "without the program" "$(samples burn_sixty)" 0
	assert_between "in its image" "$(share program)" 95 100

	cp "$(which thirds-bfd-fixed)" board/opt/program
	opctl import --sysroot board "$OUT/capture"
	report --comm program
	assert_eq "with another build" "$(samples burn_sixty)" 0

	cp "$(which thirds-bfd-pie)" board/opt/program
	opctl import --sysroot board "$OUT/capture"
	report --comm program
	assert_thirds program
}
