# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Inlined functions as frames, in code that real compilers made.

. "$SRC/test/unit/support/views.sh"

# build SOURCE COMPILER...: "leaf" is called from "inner", which is inlined in
# "outer"; that is inlined in "first" and "second", and is also called.
build() {
	[ "$(uname -m)" = x86_64 ] || skip "the marked instructions are x86's"
	source=$1
	shift
	need "$1" objdump
	cat >"$source" <<-'EOF'
		#define INLINED inline __attribute__((always_inline))
		#ifdef __cplusplus
		extern "C" void leaf(void), first(void), second(void);
		#endif
		__attribute__((noinline)) void leaf(void) { asm volatile("lfence"); }
		#ifdef __cplusplus
		namespace shop {
		#else
		static
		#endif
		INLINED void inner(int n) {
			asm volatile("pause"); /* INNER */
			leaf(); /* CALL */
			asm volatile("nop");
		}
		#ifdef __cplusplus
		}
		using namespace shop;
		#endif
		static INLINED void outer(void) { inner(1); asm volatile("mfence"); }
		__attribute__((noinline)) void first(void) { outer(); asm volatile("sfence"); }
		__attribute__((noinline)) void second(void) { outer(); }
		void (*volatile pointer)(void) = outer;
		int main(void) { first(); second(); return 0; }
	EOF
	"$@" -O2 -g -Wl,--build-id -fPIE -pie -fuse-ld=bfd -o prog "$source"
}

# at FUNCTION REGEX: a frame
at() {
	echo "$PWD/prog|$(addresses prog "$1" "$2")"
}

# record [EVENT]
record() {
	first=$(at main 'call.*<first>') second=$(at main 'call.*<second>')
	make-recording >nmiprof.pb.gz <<-EOF
		event ${1:-cpu-clock} 1000000 1000
		stack whole
		sample 0 400 $(at first pause) $first
		sample 0 100 $(at second pause) $second
		sample 0 250 $(at leaf lfence) $(at first call) $first
		sample 0 200 $(at first mfence) $first
		sample 0 50 $(at first sfence) $first
		name
	EOF
}

# rows OPTION...: SAMPLES SYMBOL; for each
rows() {
	opctl report --tsv "$@" 2>err | awk -F '\t' '{ printf "%s %s;", $1, $NF }'
}

check_frames() {
	record
	assert_eq without "$(rows)" "650 first;250 leaf;100 second;"
	assert_eq self "$(rows --inline)" "500 $1;250 leaf;200 outer;50 first;"
	assert_eq inclusive "$(rows --inline --inclusive)" \
		"1000 main;950 outer;900 first;750 $1;250 leaf;100 second;"
	assert_eq callers "$(rows --inline --callers leaf)" "250 $1;"
	assert_eq folded "$(opctl export -f folded --inline | grep leaf)" "main;first;outer;$1;leaf 250"
	assert_eq "by name" "$(rows --callers inner)" "750 outer;"
	assert_grep 'inner is inlined' err
}

test_gcc() {
	build prog.c gcc
	check_frames inner
}

test_clang() {
	build prog.c clang
	check_frames inner
}

test_cxx_names_are_qualified() {
	build prog.cc g++
	check_frames 'shop::inner(int)'
}

test_every_view() {
	build prog.c gcc
	record
	assert_eq focus "$(rows --focus inner)" "500 inner;250 leaf;"
	assert_eq tree "$(rows --tree --callers outer)" "950 outer;850 first;850 main;100 second;100 main;"
	opctl flame --focus inner >out
	assert_grep 'outer' out
	opctl flame >out
	assert_no_grep '>inner' out
	opctl diff --inline --tsv nmiprof.pb.gz nmiprof.pb.gz | tr '\t' ' ' >out
	assert_grep '^0 500000000 500000000 .* inner$' out
	opctl export -f pprof -o plain
	opctl export -f pprof --inline -o twice
	cmp plain twice
	assert_eq "from pprof" "$(rows -i plain --inline --callers leaf)" "250 inner;"
	assert_fails 'no place for inlined' opctl export -f gmon --inline
	assert_fails '^  inner in prog' opctl report --focus inne
}

test_called_and_inlined_copies_are_one() {
	build prog.c gcc
	make-recording >nmiprof.pb.gz <<-EOF
		event cpu-clock 1000000 1000
		sample 0 600 $(at first mfence)
		sample 0 400 $(at outer mfence)
		name
	EOF
	assert_eq without "$(rows --focus outer)" "400 outer;"
	assert_eq with "$(rows --inline)" "1000 outer;"
}

test_annotate() {
	build prog.c gcc
	record
	opctl annotate --source inner >out
	assert_eq functions "$(grep -E '^[a-z]+ in |samples' out | sed 's/ in .*//' | tr -d '\n')" \
		"first  cpu-clock: 400 samples, 40.00% of allsecond  cpu-clock: 100 samples, 10.00% of all"
	assert_grep '^> +400 100.00% .* INNER' out
}

test_annotate_counts_a_wait_at_its_call() {
	build prog.c gcc
	record wall-clock
	opctl annotate --source first >out
	assert_grep '900 samples, 90.00% of all; 900 ms, with its callees' out
	assert_grep ' 250 +27.78% .* CALL' out
	opctl annotate --source inner >out
	assert_grep ' 250 +38.46% .* CALL' out
}

test_without_dwarf() {
	build prog.c gcc
	record
	strip -g prog
	assert_eq stripped "$(rows --inline)" "650 first;250 leaf;100 second;"
	assert_grep 'no inlined functions in .*prog' err
	rm prog
	assert_eq gone "$(rows --inline)" "650 first;250 leaf;100 second;"
	assert_grep 'no inlined functions: ' err
}

test_a_full_stack_keeps_its_real_frames() {
	build prog.c gcc
	call=$(at first call)
	{
		printf 'event e 1 0\nsample 0 1'
		seq 1000 | sed "s,.*, $call," | tr -d '\n'
		printf ' %s\nname\n' "$(at main 'call.*<first>')"
	} | make-recording >nmiprof.pb.gz
	opctl export -f folded --inline | tr ';' '\n' >out
	assert_eq frames "$(wc -l <out) $(grep -c first out) $(head -n 1 out)" "1024 1000 main"
}
