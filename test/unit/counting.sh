# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What of counting needs no module: arithmetic, event names, options, packaging.

# Set SEED to try other cases.
holds() {
	counter-properties "$1" "${SEED:-1}" || fail "with seed ${SEED:-1}"
}

test_differences_add_up_across_wraps() {
	holds differences
}

test_a_clock_that_steps_back_takes_no_time() {
	holds clock
}

test_coverage_is_full_or_none_only_if_exactly_so() {
	holds coverage
}

test_events_get_counters_whenever_they_can() {
	holds placement
}

test_each_intel_cores_special_codes_go_to_the_kernel() {
	x86-decisions codes
}

test_no_period_is_below_the_cpus_least() {
	x86-decisions periods
}

test_every_counter_is_probed() {
	x86-decisions probing
}

test_the_interrupt_is_unmasked_last_and_none_is_lost() {
	x86-decisions unmasking
}

test_late_nmis_are_claimed_for_100_ms() {
	x86-decisions late-nmis
}

# resolves NAME WANTED
resolves() {
	assert_eq "$1" "$(opctl events -r "$1")" "$2"
}

need_x86() {
	[ "$(uname -m)" = x86_64 ] || skip "libpfm4 has only this host's tables"
}

test_generic_names_pass_through() {
	for name in cycles instructions:u L1-dcache-load-misses:k r412e cs; do
		resolves $name $name
	done
}

test_oprofile_names_map_by_meaning() {
	resolves CPU_CLK_UNHALTED:u cycles:u 2>err
	assert_eq warnings "$(cat err)" ''
	resolves L2_LINES_IN cache-misses 2>err
	assert_grep 'L2_LINES_IN is taken as cache-misses, a loose match' err
}

# The codes are those of Intel's and AMD's manuals.
test_native_names_become_raw_codes() {
	need_x86
	export LIBPFM_FORCE_PMU=skl
	resolves LONGEST_LAT_CACHE.MISS r412e
	resolves mem_load_retired.l1_miss:u r8d1:u
	resolves UOPS_ISSUED:ANY:c=1:i=1:k r180010e:k
	resolves UNHALTED_REFERENCE_CYCLES ref-cycles
	assert_fails 'no such event' opctl events -r NO_SUCH.EVENT
	assert_fails 'LONGEST_LAT_CACHE.NONE' opctl events -r LONGEST_LAT_CACHE.NONE
	LIBPFM_FORCE_PMU=amd64_fam17h_zen1
	resolves RETIRED_FUSED_BRANCH_INSTRUCTIONS r1000000d0
}

test_native_names_with_a_second_register() {
	need_x86
	export LIBPFM_FORCE_PMU=skl
	resolves OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE:u \
		OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE@4.1b7.10001:u
	resolves LONGEST_LAT_CACHE.MISS:upp r412e:upp
}

# pmu NAME TYPE [FILE=TEXT]...
pmu() {
	export SYSFS_PATH="$PWD/sys"
	dir=sys/bus/event_source/devices/$1
	mkdir -p "$dir/format" "$dir/events" "$dir/caps"
	echo "$2" >"$dir/type"
	shift 2
	for file; do
		echo "${file#*=}" >"$dir/${file%%=*}"
	done
}

test_sysfs_names_become_numbers() {
	pmu cpu 4 format/event=config:0-7,32-35 format/umask=config:8-15 format/inv=config:23 \
		format/offcore_rsp=config1:0-63 format/ldlat=config1:0-15 format/far=config3:0-7 \
		events/mem-loads=event=0xcd,umask=0x1,ldlat=3 'events/open=event=0x1,umask=?'
	resolves cpu/event=0x2e,umask=65/ r412e
	resolves cpu/event=0x1d0,inv/u r1008000d0:u
	resolves cpu/r0x412e/:k r412e:k
	resolves cpu/config=0xc0,name=mine/ rc0
	resolves cpu/open,umask=2/ r201
	resolves cpu/mem-loads/upp 'cpu\x2fmem-loads\x2f@4.1cd.3:upp'
	for terms in mem-loads,ldlat=30 ldlat=30,mem-loads; do
		assert_eq $terms "$(opctl events -r cpu/$terms/ | cut -d @ -f 2)" 4.1cd.1e
	done
	resolves cpu/event=0xb7,umask=1,offcore_rsp=0x10001/ \
		'cpu\x2fevent\x3d0xb7\x2cumask\x3d1\x2coffcore_rsp\x3d0x10001\x2f@4.1b7.10001'
	pmu msr 26 format/event=config:0-63 events/tsc=event=0x00
	resolves msr/tsc/ 'msr\x2ftsc\x2f@1a.0'

	assert_fails 'umask is too large' opctl events -r cpu/umask=256/
	assert_fails "takes a number, not 'x'" opctl events -r cpu/umask=x/
	assert_fails "no event or term 'mask'" opctl events -r cpu/mask=1/
	assert_fails 'give umask= as well' opctl events -r cpu/open/
	assert_fails 'beyond config2' opctl events -r cpu/far=1/
	assert_fails "no PMU called 'gpu'" opctl events -r gpu/event=1/
	assert_fails 'not of the form' opctl events -r cpu/event=1
	assert_fails 'only modifiers' opctl events -r cpu/event=1/x
}

test_highest_precision_is_this_cpus() {
	pmu cpu 4 caps/max_precise=0
	resolves cycles:P cycles
	pmu cpu 4 caps/max_precise=3
	resolves cycles:Pu cycles:pppu
	pmu ibs_op 11
	resolves cycles:P cycles:pp
}

test_what_is_no_event_of_the_modules_is_refused() {
	pmu uncore_imc_0 20 cpumask=0 format/event=config:0-7
	assert_fails "only 'opctl count'" opctl events -r imc/event=4/
	assert_fails 'uncore events go by' opctl events -r UNC_M_CAS_COUNT.RD
	assert_fails 'not the name' opctl events -r 'cycles private'
	assert_fails 'not the name' opctl events -r inherit=0
}

test_count_refuses_options_that_disagree() {
	assert_fails 'give a command' opctl count
	assert_fails 'exclude each other' opctl count -a -p 1
	assert_fails 'needs a command' opctl count -a -r 3
	assert_fails 'cannot be used' opctl count -r 3 -I 100 true
	assert_fails 'not for -a' opctl count -a --function main
	assert_fails "not 'size'" opctl count --sort size true
	assert_fails 'empty' opctl count -e cycles,,branches true
	assert_fails "lacks its '}'" opctl count -e '{cycles,branches' true
	assert_fails 'more than 24' opctl count -e "$(seq -s , -f r%g 25)" true
}

test_installed_library_builds_the_example_and_the_old_client() {
	make -s -C "$SRC/tools" O="$BUILD" PREFIX="$PWD/usr" install-libperfctr
	flags=$(PKG_CONFIG_PATH=usr/lib/pkgconfig pkg-config --cflags --libs libperfctr)
	# shellcheck disable=SC2086 # a list of flags
	{
		cc -o shared "$SRC/tools/libperfctr/examples/compare.c" $flags
		cc -static -o static "$SRC/tools/libperfctr/examples/compare.c" $flags
		c++ -o client "$SRC/test/qemu/workloads/perfctr_client.cc" $flags
	}
	assert_eq 'what it needs' \
		"$(objdump -p usr/lib/libperfctr.so | awk '/NEEDED/ && !/ld-/ { print $2 }')" \
		libc.so.6
	nm -D --defined-only usr/lib/libperfctr.so >symbols
	assert_no_grep nmiprof_ symbols

	[ ! -e /proc/nmiprof ] || skip "the rest needs a machine without the module"
	assert_fails 'module is not loaded' ./static
	assert_fails 'module is not loaded' env LD_LIBRARY_PATH=usr/lib ./shared
}
