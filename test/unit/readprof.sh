# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# readprof on saved profiles: known answers, readprofile's, and bad input.

PATH=$PATH:/usr/sbin:/sbin

# Four functions of four bins each.  Bin N holds 2^N, so a sum names its bins.
small_kernel() {
	cat >map <<-EOF
		0000000000000000 A __per_cpu_start
		ffffffff81000000 T _stext
		ffffffff81000010 T a
		ffffffff81000020 t b
		ffffffff81000030 W c
		ffffffff81000040 T _etext
		ffffffff81200000 D data
	EOF
	awk 'BEGIN { for (i = 0; i < 16; i++) print i, 2 ^ i }' >hits
	mkbins 4 16 <hits >profile
}

# random_kernel STEP: aliases, odd sizes, and each type that readprofile takes.
# The true sums go to "truth".
random_kernel() {
	awk -v step="$1" 'BEGIN {
		srand(step)
		print "ffffffff81000000 T _stext" >"map"
		print "ffffffff81000000 A leading_absolute" >"map"
		for (i = 0; i < 400; i++) {
			type = substr("TtWw", 1 + rand() * 4, 1)
			printf "ffffffff81%06x %s f%d\n", at, type, i >"map"
			size = rand() < 0.1 ? 0 : 1 + int(rand() * 200)
			hot = rand() < 0.3 && i < 390
			for (end = at + size; at < end; at++)
				if (hot && at % step == 0 && rand() < 0.5) {
					count = 1 + int(rand() * 5000)
					print at / step, count >"hits"
					sum[i] += count
				}
			if (sum[i])
				print sum[i], "f" i >"truth"
		}
		printf "ffffffff81%06x T _etext\n", at >"map"
		printf "ffffffff81%06x T init_function\n", at + 64 >"map"
		print int(at / step) - 1, 77 >"hits"
		print int(at / step) >"nr_bins"
	}'
	mkbins "$1" "$(cat nr_bins)" <hits >profile
}

# sums OPTION...: "name=count" for each row, on one line
sums() {
	readprof "$@" >out
	awk '{ printf "%s%s=%s", (NR > 1 ? " " : ""), $2, $1 }' out
}

TRUE_SUMS='_stext=15 a=240 b=3840 c=28672 *unknown*=32768 total=32767'

need_readprofile() {
	command -v readprofile >/dev/null || skip "readprofile is not installed"
}

# same_as_readprofile OPTION...
same_as_readprofile() {
	readprofile -m map -p profile "$@" >theirs
	readprof --legacy-bins -m map -p profile "$@" >ours
	cmp theirs ours || fail "differs with '$*': $(diff theirs ours | head)"
}

same_with_every_option() {
	for all in '' -a; do
		for verbose in '' -v; do
			for bins in '' -b -s -bs; do
				# shellcheck disable=SC2086 # empty means no option
				same_as_readprofile $all $verbose $bins
			done
		done
	done
	same_as_readprofile -i
	same_as_readprofile -n
	same_as_readprofile --all --verbose --counters --no-auto ignored-operand
	same_as_readprofile --histbin --mapfile map --profile profile
	same_as_readprofile --info
}

# snapshot STATUS TOP: what --save would write for the small kernel
snapshot() {
	small_kernel
	printf '%b' "$1" >status
	printf '%b' "$2" >top
	echo 'readprof-snapshot 1'
	for section in status top map hits profile; do
		[ -s $section ] || continue
		echo "$section $(wc -c <$section)"
		cat $section
	done
	echo 'end 0'
}

test_each_function_gets_its_own_bins() {
	small_kernel
	assert_eq sums "$(sums -m map -p profile)" "$TRUE_SUMS"
	assert_grep '^   240 a {41}15\.0000$' out

	echo 16 5 >>hits
	mkbins 4 17 <hits >profile
	assert_eq "with a spare bin" "$(sums -m map -p profile)" \
		'_stext=15 a=240 b=3840 c=61440 *unknown*=5 total=65535'
}

test_true_sums_at_every_step() {
	for step in 1 4 64; do
		random_kernel $step
		readprof -m map -p profile | awk '/ f[0-9]/ { print $1, $2 }' >got
		assert_between functions "$(wc -l <got)" 30 200
		diff truth got
	done
}

test_bins_add_up_to_their_function() {
	small_kernel
	readprof -m map -p profile -s | grep -A 4 ' a ' | tail -n 4 >got
	printf '\t0xffffffff810000%s\ta+%s\t%s\n' \
		10 0 16 14 0x4 32 18 0x8 64 1c 0xc 128 | diff - got
	readprof -m map -p profile -b | grep -A 5 '^a:' >got
	assert_grep '^.ffffffff8100001c.128$' got
	assert_grep '^  total.*240$' got
}

test_sums_do_not_wrap() {
	small_kernel
	printf '4 4000000000\n5 4000000000\n' | mkbins 4 16 >profile
	assert_eq sums "$(sums -m map -p profile)" \
		'a=8000000000 *unknown*=0 total=8000000000'
}

test_sorted_with_percentages() {
	small_kernel
	printf '0 10\n4 50\n9 25\n15 15\n' | mkbins 4 16 >profile
	readprof -S -m map -p profile >got
	diff - got <<-EOF
		      50  50.00% a
		      25  25.00% b
		      10  10.00% _stext
		      15  15.00% *unknown*
		     100 100.00% total
	EOF
}

test_a_function_is_preferred_to_a_section_label() {
	small_kernel
	sed -i '/ T a$/a ffffffff81000010 T __sched_text_start' map
	assert_eq sums "$(sums -m map -p profile)" "$TRUE_SUMS"
}

test_legacy_bins_slip_by_one() {
	small_kernel
	assert_eq sums "$(sums --legacy-bins -m map -p profile)" \
		'_stext=7 a=120 b=1920 c=30720 *unknown*=32768 total=32767'
	assert_grep 'total +511\.9844$' out
}

test_legacy_bins_match_readprofile() {
	need_readprofile
	for step in 1 4 64; do
		random_kernel $step
		same_with_every_option
	done
}

test_legacy_bins_match_readprofile_in_odd_cases() {
	need_readprofile
	for edit in '/_etext/,/data/d' 's/ t b/ r b/' 's/ t b/ A __init_end/' \
		's/ t b/ A b/' 's/ T a/ ? a/' 's/T _\(.\)text/A __\1text/'; do
		small_kernel
		sed -i "$edit" map
		same_with_every_option
	done

	small_kernel
	mkbins 4 40 <hits >profile
	same_with_every_option
	printf '4 4000000001\n5 4000000001\n' | mkbins 4 16 >profile
	same_with_every_option
	mkbins 4 16 </dev/null >profile
	same_with_every_option
	mkbins -s 4 16 <hits >profile
	same_as_readprofile -v
}

test_maps_as_people_save_them() {
	small_kernel
	gzip <map >'gzipped; map'
	sed 's/$/\r/' map >crlf
	printf '\357\273\277' | cat - map >bom
	sed G map >blank-lines
	sed '$d' map | head -c -1 >no-last-newline
	sort -k 3 map >by-name
	tac map >reversed
	sed 's/^ffffffff81/ffffffffa7/' map >kaslr
	sed 's/^ffffffff8/c/' map >32-bit
	sed 's/ /\t/g; s/^ffffffff/  FFFFFFFF/; s/$/ /' map >spacing
	printf '%16s U undefined\n%16s w weak\n' '' '' | cat - map >from-nm
	sed 's/ [tW] / 0000000000000010&/' map >nm-with-sizes
	printf 'ffffffffc0002000 t y\t[m]\nffffffffc0001000 t _etext\t[m]\n' |
		cat map - >kallsyms
	for map in gzipped* crlf bom blank-lines no-last-newline by-name \
		reversed kaslr 32-bit spacing from-nm nm-with-sizes kallsyms; do
		assert_eq "$map" "$(sums -m "$map" -p profile)" "$TRUE_SUMS"
	done
}

test_input_from_pipes() {
	small_kernel
	assert_eq map "$(gzip <map | sums -m - -p profile)" "$TRUE_SUMS"
	assert_eq profile "$(gzip <profile | sums -m map -p -)" "$TRUE_SUMS"
}

test_symbols_of_any_length() {
	small_kernel
	name=$(printf '_R%0100000d' 0)
	sed -i "s/ T a$/ T $name/" map
	assert_eq sums "$(sums -m map -p profile)" \
		"_stext=15 $name=240 ${TRUE_SUMS#*240 }"
}

test_control_bytes_in_names_are_escaped() {
	small_kernel
	sed -i 's/ T a$/ T a\x1b[2J\xc2\x9b\xff\xc3\xa9/' map
	for layout in -a -v -b -s -S; do
		readprof $layout -m map -p profile >out
		assert_grep 'a\\x1b\[2J\\xc2\\x9b\\xffé' out
		assert_no_grep "$(printf '\033')" out
	done
}

test_other_byte_order() {
	small_kernel
	mkbins -s 4 16 <hits >profile
	assert_eq sums "$(sums -m map -p profile 2>errors)" "$TRUE_SUMS"
	assert_grep 'other byte order' errors
	assert_eq step "$(readprof -i -n -p profile)" 'Sampling_step: 67108864'

	# readprofile takes this one for swapped, and prints zeros.
	echo 4 65536 | mkbins 4 16 >profile
	assert_eq sums "$(sums -m map -p profile)" \
		'a=65536 *unknown*=0 total=65536'
}

test_each_bad_map_has_its_own_error() {
	small_kernel
	echo 'ffffffffffffffff B The real System.map is in the linux-image-<version>-dbg package' >stub
	sed 's/^[0-9a-f]*/0000000000000000/' map >zeroed
	sed 's/40 T _etext/38 T _etext/' map >smaller
	sed '/_stext/d' map >program
	sed '/_etext/,$d' map >cut-map
	sed '3s/^/oops/' map >garbled
	gzip <map | head -c -12 >cut.gz
	: >empty
	tr '\n' '\r' <map >cr
	truncate -s 513M huge

	assert_fails "stub: .*Debian's stub" readprof -p profile -m stub
	assert_fails 'addresses are zero.*root' readprof -p profile -m zeroed
	assert_fails 'smaller: the map is of another kernel' \
		readprof -p profile -m smaller
	assert_fails 'no _stext' readprof -p profile -m program
	assert_fails 'no _etext' readprof -p profile -m cut-map
	assert_fails 'garbled:3: not a map line' readprof -p profile -m garbled
	assert_fails 'gzip data is cut short' readprof -p profile -m cut.gz
	assert_fails 'end in CR alone' readprof -p profile -m cr
	assert_fails 'map is empty' readprof -p profile -m empty
	assert_fails 'limit of 512 MiB' readprof -p profile -m huge
	assert_fails 'missing: No such file' readprof -p profile -m missing
	assert_fails 'Is a directory' readprof -p profile -m .
	assert_fails 'not a map line' readprof -p profile -m profile
}

test_a_larger_kernels_map_is_told_from_a_cut_profile() {
	small_kernel
	sed -i 's/0040 T _etext/2000 T _etext/' map
	mkbins 4 1024 <hits >profile
	assert_fails 'map: the map is of another kernel' readprof -p profile -m map
	mkbins 4 2048 <hits | head -c 4096 >profile
	assert_fails 'profile is cut short: it has 1023 of the 2048 bins' \
		readprof -p profile -m map
	assert_fails 'cut short' readprof --legacy-bins -p profile -m map
	assert_eq output "$(cat .stdout)" ''
}

test_each_bad_profile_has_its_own_error() {
	small_kernel
	head -c 30 profile >torn
	head -c 4 profile >step-only
	mkbins 0 16 <hits >step-0
	: >empty
	assert_fails 'cut short: it ends inside a bin' readprof -m map -p torn
	assert_fails 'cut short: it has no bins' readprof -m map -p step-only
	assert_fails 'not a profile' readprof -m map -p step-0
	assert_fails 'not a profile' readprof -m map -p map
	assert_fails 'profile is empty' readprof -m map -p empty
}

test_bad_usage() {
	small_kernel
	assert_fails 'readprof --help' readprof --frobnicate
	assert_fails "unexpected 'profile'" readprof profile
	assert_fails "-M takes a number.*'fast'" readprof -M fast
	assert_fails 'cannot be used with' readprof --save file -r
	assert_fails 'No space left' sh -c 'readprof -m map -p profile >/dev/full'
}

test_a_saved_profile_needs_no_other_file() {
	random_kernel 4
	readprof -m map -p profile --save saved
	assert_eq mode "$(stat -c %a saved)" 600
	for layout in -av -S --legacy-bins; do
		readprof $layout -m map -p profile >wanted
		readprof $layout -p saved | diff wanted -
	done
	readprof -p saved --save - | cmp saved -
	assert_fails 'No space left' readprof -p saved --save /dev/full
}

# Saved in a guest that wrote to ext4, and cut down to the symbols it needs.
test_version_1_of_the_saved_format() {
	readprof -S -p "$SRC/test/data/readprof-v1.gz" | sed -n '1p; 3p; $p' >got
	diff - got <<-EOF
		      13  13.40% _raw_spin_unlock_irqrestore
		       7   7.22% ext4_es_lookup_extent [ext4]
		      97 100.00% total
	EOF
}

test_a_damaged_saved_profile_is_refused() {
	snapshot '' '' >saved
	head -c -6 saved >no-end
	head -c -20 saved >torn
	sed '1s/1$/2/' saved >newer
	printf 'readprof-snapshot 1\nend 0\n' >hollow
	assert_fails 'cut short or damaged' readprof -p no-end
	assert_fails 'cut short or damaged' readprof -p torn
	assert_fails 'only version 1' readprof -p newer
	assert_fails 'lacks its histogram' readprof -p hollow
}

test_modules_and_bpf_programs_are_named() {
	snapshot '' '30000 45.78 crc [ext4]\n28672 43.75 c\n2000 3.05 bpf_prog_1f [bpf]\n768 1.17 [unknown]\n' >saved
	readprof -p saved | tail -n 4 | tr -s ' ' >got
	diff - got <<-EOF
		 30000 crc [ext4]
		 2000 bpf_prog_1f [bpf]
		 768 *unknown*
		 64767 total 511.9844
	EOF
	assert_eq hottest "$(readprof -S -p saved | head -n 1)" \
		'   30000  45.78% crc [ext4]'
}

test_late_samples_bring_advice() {
	snapshot 'source timer\nsamples 1000\nlost 0\nlate 400\n' '' >saved
	readprof -p saved >out 2>advice
	assert_grep '40% .* interrupts off is hidden' advice
	assert_grep 'source=nmi' advice
	assert_no_grep 'hidden' out

	snapshot 'source nmi\nsamples 1000\nlost 50\nlate 400\n' '' >saved
	readprof -p saved >out 2>advice
	assert_grep 'every CPU' advice
	assert_grep '5% of the samples were lost' advice
	assert_no_grep 'source=nmi' advice

	snapshot 'source timer\nsamples 1000\nlost 0\nlate 20\n' '' >saved
	readprof -p saved >out 2>advice
	assert_no_grep 'late|lost' advice
}

test_addresses_are_named() {
	small_kernel
	printf 'ffffffffc0005000 t z\t[n]\nffffffffc0001000 t y\t[m]\n' >>map
	kmap-lookup map ffffffff8100001f ffffffff81000020 \
		ffffffff81000040 ffffffff81200008 ffffffff80000010 \
		ffffffffc0001008 ffffffffc0003000 >got
	diff - got <<-EOF
		a - ffffffff81000020
		b - ffffffff81000030
		none
		none
		none
		y m ffffffffc0002000
		none
	EOF
}
