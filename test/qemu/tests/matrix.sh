# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What must work on every kernel and architecture of Documentation/kernels.rst.
#
# slow: it downloads or builds a dozen kernels
# machine: kernel=6.1,6.12,6.1-cloud,6.12-cloud pmu=intel smp=2 icount=3 append=nmi_watchdog=0
# machine: kernel=6.1-rt,6.12-rt,backports,6.1-i386 pmu=intel smp=2 icount=3 append=nmi_watchdog=0
# machine: kernel=6.12-tiny pmu=intel icount=3
# machine: kernel=6.12-arm64 pmu=arm icount=3
# machine: kernel=6.1-armhf,6.1-ppc64el,6.12-riscv64,6.1-sparc64,6.12-alpha icount=3
# files: test/qemu/guest/histogram.sh

# shellcheck source=../guest/histogram.sh
. "$SRC/test/qemu/guest/histogram.sh"

MAP=/boot/System.map-$(uname -r)

address_of() {
	awk -v name="$1" '$3 == name { print $1 }' "$MAP"
}

# load PARAMETER...
load() {
	kernel_has KALLSYMS ||
		set -- "$@" "stext=$(address_of _stext)" "etext=$(address_of _etext)"
	load_with "$@"
}

make_random_numbers() {
	taskset 1 dd if=/dev/urandom of=/dev/null bs=64k count=32 2>/dev/null
}

assert_histogram_is_true() {
	# The first read may have to gather entropy.
	head -c 1 /dev/urandom >/dev/null
	control cpus=0
	profile make_random_numbers
	if command -v readprof >/dev/null; then
		readprof -p /proc/profile | sort -nr | awk '$2 != "total" { print $2 }' >list
	else
		awk '{ print $3 }' $TOP >list
		assert_eq "the sum of /proc/profile" "$(od -An -tu4 -v -j 4 /proc/profile |
			awk '{ n += $1 + $2 + $3 + $4 } END { print n }')" "$(hits .)"
	fi
	assert_eq hottest "$(head -n 1 list)" chacha_permute
	assert_all_accounted
}

test_timer() {
	load source=timer hz=10000
	assert_histogram_is_true
}

test_timer_shares() {
	kernel_has KALLSYMS || skip "without kallsyms, modules have no names"
	# At a higher rate, the interrupts' own time would shift the shares.
	load source=timer hz=2500
	control cpus=0
	profile kload shares 4000
	assert_between samples "$(status samples)" 9000 12000
	assert_near fifty "$(calc "100 * $(hits '^kload_fifty$') / $(status samples)")" 50 3
	assert_near late "$(calc "100 * $(status late) / $(status samples)")" 30 3
}

test_auto_takes_the_best_source() {
	load hz=10000
	cat $STATUS
	case $pmu in
	none) assert_eq source "$(status source)" timer ;;
	arm) assert_eq source "$(status source)" perf ;;
	*) assert_eq source "$(status source)" pmu ;;
	esac
	assert_histogram_is_true
}

test_nmi_sources_see_interrupts_off() {
	[ "$smp" -gt 1 ] || skip "it needs two x86 CPUs"
	load hz=10000
	for source in pmu perf nmi; do
		control source=$source cpus=0
		profile kload shares 1000
		assert_known_shares
	done
}

needs_opctl() {
	command -v opctl >/dev/null || skip "opctl's libraries are not built for this"
}

# percent_of_stacks EXTENDED-REGEX, in the recording
percent_of_stacks() {
	set -- "$1" "$(kernel_has KALLSYMS || echo "-m$MAP")"
	opctl export --format folded ${2:+"$2"} >stacks
	sort -t ' ' -k 2 -nr stacks | head -n 5 >&2
	awk -v re="$1" '{ all += $NF } $1 ~ re { n += $NF } END { print 100 * n / all }' stacks
}

test_record_a_program() {
	needs_opctl
	load profile=off
	opctl record -g -F 10000 hot_loop 30000000
	case $(uname -m) in
	arm* | ppc*) stack=';hot_loop$' ;;
	*) stack=';main;middle;hot_loop$' ;;
	esac
	assert_between "$stack" "$(percent_of_stacks "$stack")" 85 100
}

test_record_the_kernel() {
	needs_opctl
	head -c 1 /dev/urandom >/dev/null
	load profile=off
	opctl record -g -F 10000 dd if=/dev/urandom of=/dev/null bs=64k count=32
	case $kernel in
	*-tiny | *-ppc64el) stack='chacha_permute' ;;
	*) stack='vfs_read.*get_random_bytes_user.*chacha_permute' ;;
	esac
	assert_between "$stack" "$(percent_of_stacks "$stack")" 40 100
}

test_count_a_program() {
	needs_opctl
	load profile=off
	if ! kernel_has TRACEPOINTS; then
		assert_fails 'CONFIG_TRACEPOINTS' opctl count -e task-clock true
		return
	fi
	opctl count --tsv -e task-clock hot_loop 10000000 >counts
	cat counts
	# Each turn is two to four instructions, or one on PowerPC.
	case $kernel in *-ppc64el) fewest=1 ;; *) fewest=2 ;; esac
	assert_between "instructions a turn" \
		"$(calc "$(cut -f 1 counts) / $((1 << icount)) / 10000000")" "$fewest" 4.5
	[ "$pmu" != none ] || return 0
	opctl count --tsv -e instructions:u hot_loop 10000000 >counts
	assert_between "counted a turn" "$(calc "$(cut -f 1 counts) / 10000000")" 2 4.5
}

test_what_cannot_work_is_named() {
	! kernel_has KALLSYMS || skip "this kernel has all that the module uses"
	insmod /nmiprof.ko
	assert_grep '^reason .*no kallsyms; load with stext=' $STATUS
	assert_grep '^lacks .*SMP.*kallsyms.*kprobes.*tracepoints' $STATUS
	assert_refused 'two' source=nmi
}
