# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Naming addresses.  The programs find their own file offsets in /proc/self/maps,
# so the answers owe nothing to the code under test.

write_program() {
	cat >where.c <<-'EOF'
		#include <stdio.h>
		void where(void *code)
		{
			unsigned long at = (unsigned long)code + 1, start, end, offset;
			FILE *maps = fopen("/proc/self/maps", "r");
			char line[999], path[999];

			while (fgets(line, sizeof(line), maps))
				if (sscanf(line, "%lx-%lx %*s %lx %*s %*s %s", &start, &end, &offset, path) == 4 &&
				    start <= at && at < end)
					printf("sample 0 1 %s|%lx\n", path, at - start + offset);
		}
	EOF
	cat >prog.c <<-'EOF'
		void where(void *code);
		static int hidden(int n) { return n * 3; }
		int shown(int n) { return n * 5; }
		int main(void) { where(hidden); where(shown); return 0; }
	EOF
}

build() {
	write_program
	cc -o prog prog.c where.c "$@"
}

# Standard input is samples.  "name" has them named as they would be live.
record() {
	{ echo 'event cycles 1 0' && cat && echo "${1-}"; } | make-recording >nmiprof.pb.gz
}

names() {
	opctl report --tsv "$@" 2>err | cut -f 4 | sed 's/^0x.*/-/' | LC_ALL=C sort | paste -s -d ' '
}

test_every_way_of_linking() {
	for linker in bfd lld; do
		command -v ld.$linker >/dev/null || skip "ld.$linker is not installed"
		for how in '-fpie -pie' -no-pie -static -static-pie; do
			# shellcheck disable=SC2086 # the flags are words
			build -fuse-ld=$linker $how
			./prog | record name
			assert_eq "$linker $how" "$(names)" "hidden shown"
		done
		cc -fuse-ld=$linker -shared -fpic -o libprog.so prog.c where.c
		cc -o prog -L. -lprog
		LD_LIBRARY_PATH=. ./prog | record name
		assert_eq "$linker library" "$(names)" "hidden shown"
	done
}

test_stripped_code_is_not_guessed() {
	build -rdynamic -s
	./prog | record name
	assert_eq names "$(names)" "- shown"
	offset=$(./prog | sed -n '1 s/.*|//p')
	opctl report --tsv >out
	assert_grep "prog.0x$offset\$" out
}

test_debuglink() {
	for id in sha1 none; do
		build -g -Wl,--build-id=$id
		mkdir -p .debug
		objcopy --only-keep-debug prog .debug/prog.debug
		objcopy --strip-all --add-gnu-debuglink=.debug/prog.debug prog
		./prog | record name
		assert_eq "build ID $id" "$(names)" "hidden shown"

		cc -g -Wl,--build-id=$id -Dshown=stale -o .debug/prog.debug prog.c where.c
		./prog | record name
		assert_eq "another build's debug file" "$(names)" "- -"
	done
}

test_mini_debug_info() {
	build
	objcopy --only-keep-debug prog mini
	xz mini
	objcopy --strip-all --add-section .gnu_debugdata=mini.xz prog
	./prog | record name
	assert_eq names "$(names)" "hidden shown"

	[ "$(id -u)" = 0 ] || skip "the rest needs root"
	chown 12345 prog
	./prog | record name
	assert_eq "another user's" "$(names)" "- -"
}

test_huge_table_is_not_read() {
	[ "$(uname -m)" = x86_64 ] || skip "the header is patched as x86-64's"
	build
	./prog >samples
	# The size in the last section's header, a string table, becomes 2 GiB.
	printf '\200' | dd of=prog bs=1 seek=$(($(wc -c <prog) - 29)) conv=notrunc 2>/dev/null
	truncate -s 3G prog
	{ echo 'event cycles 1 0' && cat samples && echo name; } |
		env time -f %M -o peak make-recording >nmiprof.pb.gz
	assert_eq names "$(names)" "- -"
	assert_between "peak KiB" "$(cat peak)" 1 100000
}

test_sysroot_names_later() {
	build -Wl,--build-id=0xabcdef12
	mkdir -p "root$PWD" root/usr/lib/debug/.build-id/ab
	cp prog "root$PWD"
	strip prog
	./prog | record name
	assert_eq "on the board" "$(names)" "- -"
	assert_eq unstripped "$(names --sysroot root)" "hidden shown"

	objcopy --only-keep-debug "root$PWD/prog" root/usr/lib/debug/.build-id/ab/cdef12.debug
	cp prog "root$PWD"
	assert_eq "by build ID" "$(names --sysroot root)" "hidden shown"
	opctl merge --sysroot root -o named nmiprof.pb.gz
	assert_eq "kept by merge" "$(names -i named)" "hidden shown"

	rm prog
	cc -o "root$PWD/prog" prog.c where.c
	assert_eq "another build" "$(names --sysroot root)" "- -"
	assert_grep 'another build than was recorded' err

	rm "root$PWD/prog"
	mkfifo "root$PWD/prog"
	assert_eq FIFO "$(names --sysroot root)" "- -"
	assert_grep 'is not an ELF file' err
	assert_fails 'cannot use the sysroot nowhere' opctl report --sysroot nowhere
}

test_plt() {
	[ "$(uname -m)" = x86_64 ] || skip "stubs are named on x86-64 only"
	for flags in -fuse-ld=bfd -Wl,-z,ibtplt; do
		build $flags
		objdump -dF prog | sed -n 's/.*<fopen@plt> (File Offset: 0x\(.*\)):$/\1/p' |
			sed "s#^#sample 0 1 $PWD/prog|#" | record name
		assert_eq "$flags" "$(names)" fopen@plt
	done
}

test_libc_and_vdso() {
	[ "$(uname -m)" = x86_64 ] || skip "the vDSO's names differ here"
	write_program
	cat >prog.c <<-'EOF'
		#include <dlfcn.h>
		void where(void *code);
		int main(void)
		{
			where(dlsym(dlopen("libc.so.6", RTLD_NOW), "malloc"));
			where(dlsym(dlopen("linux-vdso.so.1", RTLD_NOW), "__vdso_time"));
			return 0;
		}
	EOF
	cc -o prog prog.c where.c -ldl
	./prog >samples
	grep -q vdso samples || skip "this kernel has no vDSO"
	record name <samples
	assert_eq names "$(names)" "malloc time"
}

test_demangling() {
	record <<-'EOF'
		sample 0 4 /a=01|1|_ZNK3geo4GridIfE2atEmm
		sample 0 3 /a=01|2|_ZN4core3fmt5write17h0123456789abcdefE
		sample 0 2 /a=01|3|_RNvNtCs1234_7mycrate3foo3bar
		sample 0 1 /a=01|4|_Znot_mangled
	EOF
	assert_eq names "$(opctl report --tsv | cut -f 4 | paste -s -d ';')" \
		"geo::Grid<float>::at(unsigned long, unsigned long) const;core::fmt::write;mycrate::foo::bar;_Znot_mangled"
}

jit_samples() {
	echo "task $1 $1 0 jit /jit"
	printf 'sample 0 1 [anon]|%s\n' 1008 1010 2000 3000
}

test_jit_map() {
	map=/tmp/perf-$$.map
	trap 'rm -f "$map"' EXIT
	printf '1000 10 old\n0x2000 0x8 LazyCompile:*f a.js:1\r\njunk\n1000 10 new\n3000 10 unfin' >"$map"
	jit_samples $$ | record name
	assert_eq live "$(names)" "- - LazyCompile:*f a.js:1 new"

	mkdir -p root/tmp
	mv "$map" root/tmp
	ln -s "$PWD/root$map" "$map"
	jit_samples $$ | record name
	assert_eq "a symbolic link" "$(names)" "- - - -"
	assert_eq saved "$(names --sysroot root)" "- LazyCompile:*f a.js:1 new unfin"
}

test_jit_map_of_another_user_is_ignored() {
	[ "$(id -u)" = 0 ] || skip "only root can give a file away"
	map=/tmp/perf-$$.map
	trap 'rm -f "$map"' EXIT
	echo '1000 10 planted' >"$map"
	chown 12345 "$map"
	jit_samples $$ | record name
	assert_eq names "$(names)" "- - - -"
}

write_kernel() {
	cat >kernel.s <<-'EOF'
		.text
		.skip 0x40
		.globl _stext, _etext, first, second
		_stext: .skip 0x10
		first: .skip 0x20
		second: .skip 0x30
		_etext:
	EOF
	cc -nostdlib -static -Wl,-e,first,--build-id=0x11111111 -o vmlinux kernel.s
	nm vmlinux >System.map
}

test_kernel_named_later() {
	write_kernel
	printf 'sample 0 1 [kernel]=11111111|%s\n' 2f 30 60 | record
	assert_eq map "$(names -m System.map)" "- first second"
	assert_eq vmlinux "$(names --vmlinux vmlinux)" "- first second"
	assert_eq sysroot "$(names --sysroot .)" "- first second"

	printf 'sample 0 1 [kernel]=22222222|%s\n' 2f 30 '18|known|14' | record
	assert_eq "another vmlinux" "$(names --vmlinux vmlinux)" "- - known"
	assert_grep 'vmlinux is another build' err
	assert_eq "another map" "$(names -m System.map)" "- - known"
	assert_grep 'map of another kernel' err
	assert_fails 'System.map is not an ELF file' opctl report --vmlinux System.map
}

test_module_named_later() {
	cat >module.s <<-'EOF'
		.text
		hot: .skip 0x11
		.section .init.text, "ax"
		setup: .skip 0x100
		.section .text.unlikely, "ax"
		.balign 0x20
		cold: .skip 0x10
	EOF
	mkdir -p root/lib/modules/6.0/extra
	cc -c -o root/lib/modules/6.0/extra/my-mod.ko module.s
	xz --check=crc32 root/lib/modules/6.0/extra/my-mod.ko
	{ echo 'info kernel 6.0' && printf 'sample 0 1 [my_mod]|%s\n' 10 18 20; } | record
	assert_eq names "$(names --sysroot root)" "- cold hot"
}
