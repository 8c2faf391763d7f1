# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# opctl annotate and report --sort line, on samples at known instructions.

. "$SRC/test/unit/support/views.sh"

HOT=$(line_of HOT) CALL=$(line_of CALL) COOL=$(line_of COOL)

assert_hot_spots_marked() {
	assert_grep "^> +hotline.c:$HOT  asm volatile.*\[wipe inlined at hotline.c:$CALL\]" "$1"
	assert_grep '^> +700 +87\.50% +[0-9a-f]+:  rep stos' "$1"
	assert_eq marks "$(grep -c '^>' "$1")" 2
}

test_mixed_is_the_default() {
	build_hotline
	record_hotline
	opctl annotate hot >out 2>errors
	assert_hot_spots_marked out
	assert_grep '^  cpu-clock: 800 samples, 80\.00% of all' out
	assert_grep "hottest line: hotline.c:$HOT \(87\.50%\)" out
	assert_grep "hottest instruction: $(addresses hotline hot 'rep stos') " out
	assert_eq instructions "$(grep -Ec ' [0-9a-f]+:  [a-z]' out)" \
		"$(addresses hotline hot | wc -l)"
	assert_eq warnings "$(cat errors)" ''
}

test_a_column_for_each_event() {
	build_hotline
	record_hotline
	opctl annotate hot >out
	assert_grep '^ +cpu-clock +cache-misses$' out
	assert_grep '^ +100 +12\.50% +5 100\.00% +[0-9a-f]+:  add' out

	opctl annotate -e cache-misses -o out hot
	assert_grep '^> +5 100\.00% +[0-9a-f]+:  add' out
	assert_no_grep cpu-clock out
}

test_source_alone() {
	build_hotline
	record_hotline
	OBJDUMP=/nonexistent opctl annotate --source hot >out
	assert_grep '  static __apart void hot\(long rounds\)$' out
	assert_grep "^> +700 +87\.50% +$CALL {18}wipe\(page" out
	assert_grep "^ +100 +12\.50% +5 100\.00% +$COOL +sink \+= '\\\\n';" out
	assert_grep 'hotline.c: wipe, inlined$' out
	assert_grep "^> +700 +87\.50% +$HOT +asm volatile" out
	assert_no_grep 'steady|hottest instruction' out
}

test_instructions_alone_without_the_source() {
	build_hotline
	record_hotline
	opctl annotate --assembly hot >wanted
	assert_grep "^> +700 .*rep stos" wanted
	assert_grep "// hotline.c:$HOT " wanted

	mkdir elsewhere
	mv hotline.c elsewhere
	opctl annotate hot 2>errors | diff wanted -
	assert_grep 'cannot find .*/hotline.c; --source-dir' errors
	opctl annotate --source-dir nowhere,elsewhere hot >out
	assert_hot_spots_marked out
}

test_source_as_other_editors_save_it() {
	build_hotline
	record_hotline
	opctl annotate -s hot >wanted
	sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' hotline.c
	touch -d tomorrow hotline.c
	opctl annotate -s hot 2>errors | diff wanted -
	assert_grep 'hotline.c is newer than .*hotline' errors
}

test_source_that_is_not_a_file_is_not_read() {
	build_hotline
	record_hotline
	rm hotline.c
	mkfifo hotline.c
	opctl annotate -s hot >out 2>errors
	assert_grep "^> +700 +87\.50% +$HOT +$" out
	assert_grep 'cannot find' errors
}

test_without_line_numbers() {
	build_hotline -g0
	record_hotline
	opctl annotate hot >out 2>errors
	assert_grep '^> +700 .*rep stos' out
	assert_grep 'no line numbers for hot: build with -g' errors
	assert_fails 'no line numbers' opctl annotate --source hot
}

test_each_form_of_dwarf() {
	for flags in -gdwarf-4 -gdwarf-5 -gz -gsplit-dwarf '-O2 -flto' \
		'-ffunction-sections -Wl,--gc-sections' '-shared -fPIC'; do
		echo "$flags"
		# shellcheck disable=SC2086 # several words
		build_hotline $flags
		record_hotline
		opctl annotate hot >out
		assert_hot_spots_marked out
	done
}

# It writes no .debug_aranges, and calls the main source file number 0.
test_dwarf_from_clang() {
	need clang-14
	COMPILER=clang-14 build_hotline
	record_hotline
	opctl annotate hot >out
	assert_hot_spots_marked out
	opctl annotate -s hot >out
	assert_grep 'void hot\(long rounds\)$' out
}

test_overloads_in_a_namespace() {
	need c++ objdump
	cat >sums.cc <<-EOF
		namespace sums {
		inline __attribute__((always_inline)) int square(int n) { return n * n; }
		int add(int n) { return square(n) + 1; }
		long add(long n) { return n * n + 2; }
		}
		int main() { return 0; }
	EOF
	c++ -O1 -g -Wl,--build-id -fPIE -pie -o sums sums.cc
	make-recording >nmiprof.pb.gz <<-EOF
		event cycles 1000 0
		sample 0 10 $PWD/sums|$(addresses sums _ZN4sums3addEi imul)
		sample 0 30 $PWD/sums|$(addresses sums _ZN4sums3addEl imul)
		name
	EOF
	opctl annotate sums::add >out
	assert_eq functions "$(sed -n 's/ in \/.*//p' out | xargs)" \
		'sums::add(long) sums::add(int)'
	assert_grep '^> +sums.cc:2 .*\[square inlined at sums.cc:3\]' out
}

test_a_separate_debug_file() {
	build_hotline
	record_hotline
	objcopy --only-keep-debug hotline hotline.debug
	objcopy --strip-all --add-gnu-debuglink=hotline.debug hotline
	opctl annotate hot >out
	assert_hot_spots_marked out
}

# As in the kernel, the sections of this module all start at address 0.
test_a_compressed_module() {
	need xz
	build_hotline
	mkdir root
	cc -c -O1 -g -ffunction-sections -fno-pie -o hotmod.o hotline.c
	ld -r --build-id -o hotmod.ko hotmod.o
	at=$(addresses hotmod.ko steady 'add' | head -n 1)
	size=$(size -A hotmod.ko | awk '$1 == ".text.hot" { print $2 }')
	make-recording >nmiprof.pb.gz <<-EOF
		event cycles 1000 0
		sample 0 10 [hotmod]|$(printf %x $((0x$at + size)))
	EOF
	xz -c hotmod.ko >root/hotmod.ko.xz
	opctl annotate --sysroot root steady >out
	assert_grep '^> +hotline.c:[0-9]+  (sink\+\+|for \(long i)' out
	assert_grep "^> +10 100\.00% +$at:  add" out
	assert_grep '# \.bss' out
}

test_never_another_build() {
	build_hotline
	record_hotline
	echo earlier >out
	build_hotline -O2
	assert_fails 'another build.*build IDs differ' opctl annotate -o out hot
	assert_eq "the earlier output" "$(cat out)" earlier
	rm hotline
	assert_fails 'cannot find .*hotline' opctl annotate hot
}

test_errors_name_their_cause() {
	build_hotline
	record_hotline
	assert_fails 'name one function' opctl annotate
	assert_fails "no sample has a function called 'stea'" opctl annotate stea
	assert_grep '^  steady in hotline, 150 samples$' .stderr
	assert_fails 'no samples of its own' opctl annotate main
	assert_fails 'vmlinux' opctl annotate clear_page
	assert_fails 'cannot run /nonexistent' \
		env OBJDUMP=/nonexistent opctl annotate -a hot
	assert_fails 'no instructions from .*set OBJDUMP' env OBJDUMP=true opctl annotate -a hot
}

test_names_and_source_stay_text() {
	build_hotline
	at=$(addresses hotline hot 'rep stos')
	name=$(printf 'a<b>\t\033[31m')
	objcopy --redefine-sym "hot=$name" hotline "prog$name"
	sed -i "${HOT}s/HOT/\x1b[2J/" hotline.c
	make-recording >nmiprof.pb.gz <<-EOF
		event cycles 1000 0
		sample 0 10 $PWD/proga<b>%09%1b[31m|$at
		name
	EOF
	for layout in -s -a -sa; do
		opctl annotate $layout "$name" >out 2>&1
		assert_grep '^a<b>\\t\\x1b\[31m in .*proga<b>\\t\\x1b' out
		assert_no_grep "$ESC" out
	done
	assert_grep '/\* \\x1b\[2J \*/' out
}

test_report_by_line() {
	build_hotline
	record_hotline
	opctl report --sort line --tsv -e cpu-clock >out 2>errors
	assert_eq "first row" "$(head -n 1 out | tr '\t' ' ')" \
		"700 70.00 hotline hotline.c:$HOT hot"
	assert_grep '^50.5\.00.\[kernel\].-.clear_page$' out
	assert_grep 'no lines: .*vmlinux' errors
}

# opctl itself is a large program, with much inlining, to compare on.
test_lines_agree_with_addr2line() {
	need objdump addr2line
	image=$(command -v opctl)
	addresses "$image" cmd_annotate >list
	addr2line -s -e "$image" <list | cut -d ' ' -f 1 | sort | uniq -c |
		awk '{ print $1, $2 }' | sort >wanted
	[ "$(wc -l <wanted)" -gt 3 ] || skip "opctl was built without -g"
	{
		echo event cycles 1000 0
		sed "s#^#sample 0 1 $image|#" list
		echo name
	} | make-recording >nmiprof.pb.gz
	opctl report --sort line --tsv | awk '{ print $1, $4 }' | sort | diff wanted -
}
