# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The names that people type for a function, and what is said of the choice.

# Each function is called by one that is named after its image and offset.
record() {
	{
		echo event cycles 1000 0
		echo task 7 7 0 task /bin/task
		while read -r count image offset name; do
			name=$(printf %s "$name" | sed 's/ /%20/g')
			echo "sample 0 $count $image|$offset|$name /callers=09|$offset|from_$offset"
		done
	} | make-recording >nmiprof.pb.gz
}

# assert_chosen TEXT OFFSET...
assert_chosen() {
	text=$1
	shift
	opctl report --tsv --callers "$text" >rows 2>said || fail "$(cat said)"
	assert_eq "$text" "$(sed 's/.*from_//' rows | sort | xargs)" "$*"
}

test_variants_of_the_c_library() {
	record <<-'EOF'
		2 [kernel]=02 1 memcpy
		41 /lib/libc.so.6=03 2 __memmove_avx_unaligned_erms
		5 /lib/libc.so.6=03 3 __strlen_evex
		3 /lib/libc.so.6=03 4 __strlen_chk
		3 /main=01 5 memcpy@plt
		7 [kernel]=02 6 __strlen_generic
	EOF
	assert_chosen memcpy 1 2
	assert_eq "what is said" "$(sed -n 2,3p said | xargs)" \
		'__memmove_avx_unaligned_erms in libc.so.6, 41 samples memcpy in [kernel], 2 samples'
	assert_chosen memcpy@kernel 1
	assert_chosen memcpy@libc 2
	assert_chosen memcpy@/lib/libc.so.6 2
	assert_chosen memcpy@plt 5
	assert_no_grep taking said
	assert_chosen strlen 3
	assert_grep '^  __strlen_evex in libc.so.6, 5 samples' said
	assert_fails "no sample has a function called 'memcpy@libm'" opctl report --callers memcpy@libm
}

test_cxx_without_its_signature() {
	record <<-'EOF'
		9 /a=02 1 _ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPiSt6vectorIiSaIiEEEElNS0_5__ops15_Iter_less_iterEEvT_S9_T0_T1_
		8 /a=02 2 _ZNK3geo4GridIfE2atEmm
		7 /a=02 3 _ZNSt6vectorIiSaIiEE2atEm
		6 /a=02 4 _ZN12_GLOBAL__N_14hashEi
		5 /a=02 5 _ZlsIcERSoS0_RK3BoxIT_E
		4 /a=02 6 _ZNK3geo4LessclEii
		3 /a=02 7 _ZN3geo4nameB5cxx11Ev
		2 /a=02 8 _ZN3geo4areaEi
		1 /a=02 9 _ZN3geo4areaEd
	EOF
	assert_chosen std::__introsort_loop 1
	assert_grep '^  std::__introsort_loop\(\.\.\.\) in a, 9 samples' said
	assert_chosen __introsort_loop 1
	assert_chosen Grid::at 2
	assert_chosen 'std::vector<int>::at' 3
	assert_chosen at 2
	assert_grep 'would choose one of these' said
	assert_grep '^  std::vector<.*::at\(unsigned long\) in a, 7 samples' said
	assert_chosen hash 4
	assert_chosen 'operator<<' 5
	assert_chosen 'Less::operator()' 6
	assert_chosen geo::name 7
	assert_chosen area 8 9
	assert_chosen 'geo::area(int)' 8
	assert_fails 'no sample has' opctl report --callers 'geo::area(char)'
}

test_tiers_clones_and_other_languages() {
	record <<-'EOF'
		9 [anon] 1 JS:*walk /app/tree.js:3:14
		8 [anon] 2 JS:~walk /app/tree.js:3:14
		7 [anon] 3 int java.lang.String.hashCode()
		6 /a=02 4 parse.constprop.0.isra.0
		5 /a=02 5 github.com/x/y.(*Tree).Insert
		4 [anon] 6 py::Shop.total:/srv/shop.py
		3 /a=02 7 scan
		2 /a=02 8 scan.cold
	EOF
	assert_chosen walk 1 2
	assert_chosen 'JS:~walk' 2
	assert_chosen String.hashCode 3
	assert_chosen parse 4
	assert_chosen Tree.Insert 5
	assert_chosen '(*Tree).Insert' 5
	assert_chosen Shop.total 6
	assert_chosen scan 7
	assert_grep '^  scan.cold in a, 2 samples' said
	assert_fails 'these are similar' opctl report --callers ars
}

# Here an offset in the file is also an address.
test_versions_of_a_symbol_to_count() {
	[ "$(uname -m)" = x86_64 ] || skip "the versions are x86-64's"
	libc=$(cc -print-file-name=libc.so.6)
	nm -D "$libc" >symbols
	for name in realpath@@GLIBC_2.3 realpath@GLIBC_2.2.5 pthread_cond_signal@@GLIBC_2.3.2; do
		wanted=$(awk -v name=$name '$3 == name { print $1 }' symbols)
		assert_eq $name "$(function-offset "$name@$libc")" "$wanted"
		[ "${name%@@*}" = $name ] ||
			assert_eq "${name%@@*}" "$(function-offset "${name%@@*}@$libc")" "$wanted"
	done
	assert_eq "with no default version" "$(function-offset "xdr_int@$libc")" \
		"$(awk '$3 ~ /^xdr_int@/ { print $1 }' symbols)"
	assert_fails 'no function realpath@GLIBC_9' function-offset "realpath@GLIBC_9@$libc"

	mkdir @scope
	cp "$libc" @scope/libc.so
	assert_eq "a path with an @" "$(function-offset realpath@./@scope/libc.so)" \
		"$(function-offset "realpath@$libc")"
}
