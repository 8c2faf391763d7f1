# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Naming addresses, from each place where an image names its code.

. "$SRC/test/unit/support/symbols.sh"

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
	assert_grep "prog.$(printf %#x $((0x$offset - 1)))\$" out
}

test_a_row_for_each_stripped_function() {
	build -fpie -pie
	mv prog whole
	for how in --strip-all --discard-all; do
		strip $how -o prog whole
		{
			addresses whole hidden
			addresses whole where
		} | sed "s#^#sample 0 1 $PWD/prog|#" | record name
		opctl report --tsv 2>err | cut -f 1,4 >rows
		assert_eq "rows after $how" "$(wc -l <rows)" 2
		assert_grep "^$(addresses whole hidden | wc -l).0x$(addresses whole hidden | head -n 1)\$" rows
		assert_eq "by address" "$(opctl report --tsv -s address 2>err | wc -l)" \
			"$(awk '{ n += $1 } END { print n }' rows)"
	done
	opctl annotate -a "0x$(addresses whole hidden | head -n 1)" >out
	assert_eq instructions "$(grep -Ec ' [0-9a-f]+:  [a-z]' out)" "$(addresses whole hidden | wc -l)"
}

test_no_section_headers() {
	[ "$(uname -m)" = x86_64 ] || skip "the header is patched as x86-64's"
	for style in gnu sysv; do
		build -rdynamic -s -Wl,--hash-style=$style
		# As sstrip does: e_shoff, e_shnum and e_shstrndx become 0.
		dd if=/dev/zero of=prog bs=1 seek=40 count=8 conv=notrunc 2>/dev/null
		dd if=/dev/zero of=prog bs=1 seek=60 count=4 conv=notrunc 2>/dev/null
		./prog | record name
		assert_eq "$style" "$(names)" "- shown"
	done
}

# Go's own nm, on the same program before it is stripped, has the answers.
test_stripped_go() {
	need go
	cat >main.go <<-'EOF'
		package main
		type tree struct{ n int }
		//go:noinline
		func (t *tree) walk() int { return t.n * 3 }
		func main() { println((&tree{2}).walk()) }
	EOF
	for flags in -buildmode=exe -buildmode=pie '-buildmode=pie -ldflags=-linkmode=external'; do
		# shellcheck disable=SC2086 # the flags are words
		GOCACHE=$BUILD/go-cache GOPROXY=off GOFLAGS='' go build $flags -o whole main.go
		strip -o prog whole
		bias=$(readelf -lW prog | awk '$1 == "LOAD" && / R E / { print $3, $2 }')
		go tool nm whole | grep -E ' [Tt] (main\..*|runtime\.(mallocgc|main))$' |
			while read -r address _ _; do
				printf 'sample 0 1 %s|%x\n' "$PWD/prog" $((0x$address + 2 - ${bias% *} + ${bias#* }))
			done | record name
		assert_eq "$flags" "$(names)" 'main.(*tree).walk main.main runtime.main runtime.mallocgc'
	done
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
	assert_grep 'is no regular file' err
	assert_fails 'cannot use the sysroot nowhere' opctl report --sysroot nowhere
}

# assert_stubs FILE [OBJDUMP]: each stub that objdump names has that name
assert_stubs() {
	"${2:-objdump}" -dF "$1" |
		sed -n 's/^[0-9a-f]* <\([^*]*@plt\)> (File Offset: 0x\(.*\)):$/0x\2 \1/p' | sort >wanted
	assert_between "stubs in $1" "$(wc -l <wanted)" 2 1000
	sed "s#^0x\\([^ ]*\\) .*#sample 0 1 $1|\\1#" wanted | record name
	opctl report --tsv -s address 2>err | awk '{ print $4, $5 }' | sort | diff wanted -
}

test_plt() {
	[ "$(uname -m)" = x86_64 ] || skip "the flags are x86-64's"
	for flags in -fuse-ld=bfd -Wl,-z,ibtplt -Wl,-z,now -fuse-ld=lld -m32 '-m32 -fno-pie -no-pie'; do
		echo "$flags"
		# shellcheck disable=SC2086 # the flags are words
		build $flags
		assert_stubs "$PWD/prog"
	done
}

test_plt_of_arm64() {
	library=/usr/aarch64-linux-gnu/lib/libc.so.6
	need aarch64-linux-gnu-objdump
	[ -e $library ] || skip "libc6-arm64-cross is not installed"
	assert_stubs $library aarch64-linux-gnu-objdump
}

# objdump calls the stub of an ifunc after its resolver's address.
test_every_stub_of_libc() {
	[ "$(uname -m)" = x86_64 ] || skip "the stubs are read as x86-64's"
	library=$(realpath "$(cc -print-file-name=libc.so.6)")
	assert_stubs "$library"
	objdump -dF -j .plt -j .plt.got -j .plt.sec "$library" |
		sed -n 's/^[0-9a-f]* <\*ABS\*+0x\(.*\)@plt> (File Offset: 0x\(.*\)):$/\1 \2/p' >ifuncs
	nm -D --without-symbol-versions "$library" | awk '$2 == "i" { sub(/^0*/, ""); print $1, $3 "@plt" }' >resolvers
	awk -v file="$library" 'NR == FNR { known[$1] = 1; next }
		$1 in known { print "sample 0 1 " file "|" $2 }' resolvers ifuncs >samples
	assert_between "stubs of ifuncs" "$(wc -l <samples)" 20 200
	record name <samples
	opctl report --tsv -s address 2>err | while read -r _ _ _ offset name; do
		grep -qx "$(awk -v at="${offset#0x}" '$2 == at { print $1 }' ifuncs) $name" resolvers ||
			fail "the stub at $offset is called $name"
	done
}

test_stub_of_an_ifunc_in_a_static_program() {
	[ "$(uname -m)" = x86_64 ] || skip "the stubs are read as x86-64's"
	write_program
	cat >prog.c <<-'EOF'
		void where(void *code);
		static void fast(void) {}
		static void (*choose(void))(void) { return fast; }
		void work(void) __attribute__((ifunc("choose")));
		int main(void) { where(work); return 0; }
	EOF
	for linker in bfd lld; do
		cc -fuse-ld=$linker -static -fno-pie -o prog prog.c where.c
		./prog | record name
		# lld moves the function's own symbol to the stub.
		assert_eq $linker "$(names | sed s/@plt//)" work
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

test_direction_overrides_are_escaped() {
	echo 'sample 0 1 /a=01|1|a%e2%80%aeb%e2%81%a6c%e2%80%8fd%c3%a9%d7%90' | record
	assert_eq name "$(names)" 'a\xe2\x80\xaeb\xe2\x81\xa6c\xe2\x80\x8fdéא'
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

# Node is the peer that writes both: the last code in its map is in its jitdump.
test_jitdump_of_node() {
	need node
	mkdir -p root/tmp
	node --perf-prof --perf-basic-prof --no-logfile-per-isolate -e '
		function spin(n) { let s = 0; for (let i = 0; i < n; i++) s += i % 7; return s }
		for (let i = 0; i < 3000; i++) spin(10000)
		console.log(process.pid)' >number
	read -r pid <number
	mv "/tmp/perf-$pid.map" map
	mv "jit-$pid.dump" root/tmp
	grep ':\*spin ' map | tail -n 1 >last
	read -r start _ name <last
	printf 'task %s 1 0 node /bin/node\nsample 0 1 [anon]|%s\n' "$pid" "${start#0x}" | record
	assert_eq name "$(names --sysroot root)" "$name"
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
