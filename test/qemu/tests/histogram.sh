# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# /proc/profile and /proc/nmiprof, with readprofile and readprof.
#
# machine: icount=2
# files: test/qemu/guest/histogram.sh
# needs: readprofile setpriv

# shellcheck source=../guest/histogram.sh
. "$SRC/test/qemu/guest/histogram.sh"

# text_offset SYMBOL
text_offset() {
	# The shell's numbers are signed, so leave out the top digit.
	awk -v name="$1" '$3 == name { print substr($1, 2); exit }' /proc/kallsyms
}

test_readprofile_finds_the_hot_function() {
	await_entropy
	insmod /nmiprof.ko hz=10000
	readprofile -r
	make_random_numbers
	control stop
	readprofile -m /proc/kallsyms >theirs
	assert_eq hottest "$(hottest theirs)" chacha_permute

	readprof >ours
	assert_eq "readprof and top" \
		"$(awk '$2 == "chacha_permute" { print $1 }' ours)" \
		"$(hits '^chacha_permute$')"
	assert_eq "the bins" "$(awk '$2 == "total" { print $1 }' ours)" \
		$(($(status kernel) + $(status modules)))
	readprof --legacy-bins -m /proc/kallsyms | cmp - theirs
	cp /proc/profile /out/profile
	cp /proc/kallsyms /out/kallsyms
}

# The long listings would take minutes in the guest.
host_test_legacy_bins_match_for_each_option() {
	for options in '' -v -a -b -s -i -n '-a -v' '-b -v' '-s -v'; do
		set -- -m "$OUT/kallsyms" -p "$OUT/profile"
		# shellcheck disable=SC2086 # several words
		readprofile $options "$@" >theirs
		# shellcheck disable=SC2086
		readprof --legacy-bins $options "$@" | cmp - theirs
	done
}

test_file_has_the_kernels_format() {
	insmod /nmiprof.ko profile=off
	text=$((0x$(text_offset _etext) - 0x$(text_offset _stext)))
	for shift in 2 7; do
		control shift=$shift
		for file in /proc/profile /proc/nmiprof/profile; do
			assert_eq size "$(stat -c '%s %a' $file)" \
				"$((4 * ((text >> shift) + 1))) 644"
			assert_eq step "$(word 0 $file)" $((1 << shift))
		done
	done

	insmod /kload.ko
	profile kload shares 100
	assert_between "module samples" "$(status modules)" 50 150
	assert_eq "last bin" "$(word $((text >> 7)) /proc/profile)" \
		"$(status modules)"
	cat /proc/profile >whole
	dd if=/proc/profile of=pieces bs=4099 2>/dev/null
	cmp whole pieces
	assert_eq length "$(wc -c <whole)" "$(stat -c %s /proc/profile)"
}

test_writes_reset_and_multiply() {
	load_with
	for text in '' 2 123; do
		profile kload shares 20
		echo "$text" >/proc/profile
		assert_eq "after echo $text" "$(status samples) $(status hz)" "0 1000"
		assert_eq "hot list" "$(cat $TOP)" ""
	done

	control start
	readprofile -M 4
	assert_eq hz "$(status hz)" 4000
	readprof -M 2
	assert_eq "hz, not cumulative" "$(status hz)" 2000
	assert_fails 'Invalid argument' readprofile -M 100
	assert_fails 'refuses a multiplier' readprof -M 100
	assert_eq state "$(status state) $(status hz)" "running 2000"
}

test_readprof_starts_a_stopped_histogram() {
	NMIPROF_MODULE=/nmiprof.ko opctl record -q true
	insmod /kload.ko
	for before in "loaded by opctl" "stopped by hand"; do
		assert_eq "$before" "$(status state)" stopped
		readprof -r 2>said
		assert_grep 'started the histogram' said
		kload shares 100
		readprof -S >list
		assert_grep ' kload_fifty' list
		readprof -r 2>said
		assert_no_grep . said
		control stop
	done
}

test_control() {
	load_with
	assert_eq defaults "$(cat /proc/nmiprof/control)" \
		"source=auto event=cycles hz=1000 shift=4 cpus=0"
	control hz=50 period=2000000
	assert_eq "period wins" "$(status period)" 2000000
	control period=2000000 hz=250 event=cpu-cycles:k source=timer stop
	saved=$(cat /proc/nmiprof/control)
	assert_eq settings "$saved" "source=timer event=cycles:k hz=250 shift=4 cpus=0"
	control source=auto event=cycles hz=1 shift=9
	printf '%s\r\n' "$saved" >/proc/nmiprof/control
	assert_eq "written back" "$(cat /proc/nmiprof/control)" "$saved"

	profile kload shares 100
	samples=$(status samples)
	control start
	assert_refused "unknown word 'go'" hz=5 reset stop go
	assert_refused "unknown setting 'rate'" rate=5
	assert_refused "unknown source 'fast'" source=fast
	assert_refused "unknown event 'cycle'" event=cycle
	assert_refused 'only modifiers' event=cycles:pp
	assert_refused 'uncore' event=uncore_imc/cas_count_read/
	assert_refused 'whole number' hz=1k
	assert_refused 'hz must be' hz=0
	assert_refused 'hz must be' hz=4294967297
	assert_refused 'period must be' period=0
	assert_refused 'no bin' shift=31
	assert_refused 'a list within 0' cpus=0-3
	assert_refused 'has no PMU' reset shift=5 source=pmu
	assert_refused "unknown word '\?\[2J'" "$(printf '\033[2J')"
	assert_between "samples kept" "$(status samples)" "$samples" 100000
	control stop
	assert_eq error "$(status error)" none
}

test_parameters() {
	insmod /nmiprof.ko profile=off timer=1 hz=200
	assert_eq idle "$(status state) $(status samples)" "stopped 0"
	assert_grep '^reason .*profile=off' $STATUS
	control start
	assert_eq running "$(status source) $(status hz)" "timer 200"
	rmmod nmiprof

	for refused in 'profile=x:takes a shift' 'profile=40:no bin' \
		'source=x:unknown source' 'hz=0:hz must be' \
		'source=pmu:has no PMU' 'stext=1000:do not enclose'; do
		assert_fails . insmod /nmiprof.ko "${refused%:*}"
		dmesg | tail -n 1 >said
		assert_grep "nmiprof: .*${refused#*:}" said
		[ ! -e /proc/nmiprof ] || fail "$refused left /proc/nmiprof"
	done
}

test_names_outlive_their_code() {
	load_with hz=10000
	kload shares 100
	rmmod kload
	bpf_spin first 5000
	bpf_spin second 10000
	control stop

	assert_grep '^[0-9]+ [0-9]+\.[0-9]{2} kload_fifty \[kload\]$' $TOP
	assert_grep ' bpf_prog_[0-9a-f]+_first \[bpf\]$' $TOP
	assert_near "second to first" \
		"$(calc "$(hits '_second$') / $(hits '_first$')")" 2 0.3
	assert_all_accounted

	readprof -S >list 2>/dev/null
	assert_grep 'kload_fifty.*kload' list
	assert_grep 'bpf_prog_.*_second' list
	readprof --save /out/saved.gz 2>/dev/null
	cp list /out
}

host_test_saved_profile_reports_on_another_machine() {
	readprof -S -p "$OUT/saved.gz" | cmp - "$OUT/list"
}

test_who_may_do_what() {
	load_with
	as_user cat $STATUS /proc/nmiprof/events >/dev/null
	as_user readprof -i >step
	assert_grep 'Sampling_step: 16' step
	assert_fails 'not permitted' as_user cat $TOP
	assert_fails 'not permitted' as_user sh -c 'echo stop >/proc/nmiprof/control'
	assert_fails 'denied' as_user sh -c 'echo >/proc/profile'
	assert_fails 'not permitted' unshare -U -r sh -c 'echo >/proc/profile'
	assert_fails 'zero|privilege|root' as_user readprof
	assert_eq state "$(status state)" running

	setpriv --reuid 1000 --inh-caps +perfmon --ambient-caps +perfmon \
		sh -c 'echo stop >/proc/nmiprof/control'
	assert_eq "with CAP_PERFMON" "$(status state)" stopped
}

test_open_files_survive_unloading() {
	load_with
	exec 3</proc/profile 4<$TOP 5>/proc/nmiprof/control
	rmmod nmiprof
	assert_fails 'Input/output error' cat <&3
	assert_fails 'Input/output error' sh -c 'echo start >&5'
}
