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

test_unsupported_kinds_are_refused_by_name() {
	export LIBPFM_FORCE_PMU=skl
	assert_fails 'uncore events' opctl events -r UNC_M_CAS_COUNT.RD
	assert_fails 'uncore events' opctl events -r uncore_imc/cas_count_read/
	assert_fails 'offcore events' opctl events -r OFFCORE_RESPONSE_0:ANY_REQUEST
	assert_fails 'branch stacks' opctl events -r lbr
	assert_fails 'precise samples' opctl events -r cycles:pp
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
