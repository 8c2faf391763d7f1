# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# For the tests of annotate, flame, export, diff and top.

ESC=$(printf '\033')

need() {
	for program; do
		command -v "$program" >/dev/null || skip "$program is not installed"
	done
}

# build_hotline FLAG...: ./hotline, from a copy of its source
build_hotline() {
	[ "$(uname -m)" = x86_64 ] || skip "the hot instruction is x86's"
	need objdump
	cp "$SRC/test/qemu/workloads/hotline.c" .
	"${COMPILER:-cc}" -O1 -g -Wl,--build-id -fPIE -pie "$@" -o hotline hotline.c
}

# line_of MARK: the line of hotline.c that has this comment
line_of() {
	grep -n "/\* $1 \*/" "$SRC/test/qemu/workloads/hotline.c" | cut -d : -f 1
}

# addresses FILE FUNCTION [REGEX]: those of its instructions, by objdump
addresses() {
	objdump --disassemble="$2" --no-show-raw-insn "$1" |
		awk -F ':\t' -v wanted="${3:-.}" '$2 ~ wanted { print $1 }' | tr -d ' '
}

# Samples in ./hotline, where an offset in the file is also an address.
record_hotline() {
	image=$PWD/hotline
	hot_at=$(addresses hotline hot 'rep stos')
	cool_at=$(addresses hotline hot 'addq? +[$]0xa,')
	call_at=$(addresses hotline main 'call.*<hot>')
	make-recording >nmiprof.pb.gz <<-EOF
		event cpu-clock 1000000 1000
		event cache-misses 500 0
		info target ./hotline
		task 7 7 0 hotline $image
		sample 0 700 $image|$hot_at $image|$call_at
		sample 0 100 $image|$cool_at $image|$call_at
		sample 1 5 $image|$cool_at $image|$call_at
		sample 0 150 $image|$(addresses hotline steady 'add' | head -n 1) $image|$(addresses hotline main 'call.*<steady>')
		task 8 8 1 other /bin/other
		sample 0 50 [kernel]|10|clear_page|0
		name
	EOF
}

# Every name tries to break out of the text that holds it.
record_hostile() {
	name='<script>alert(1)</script>"%27&amp;]]>;%09%0a%1b[31m%ff%c2%9b'
	make-recording >nmiprof.pb.gz <<-EOF
		event event$name 1000 0
		info target target$name
		info source source$name
		task 7 7 0 task$name /bin/x
		sample 0 500 /image$(echo "$name" | tr / _)=00|10|inner$name|0 /bin/x=01|10|outer$name|0
	EOF
}

# The same as text, but for the semicolon, which folded stacks escape too.
hostile_text() {
	printf '%s' '<script>alert(1)</script>"'\''&amp;]]>;\t\n\x1b[31m\xff\xc2\x9b'
}

# assert_text FILE PREFIX...: each of these names is in FILE, and only as text
assert_text() {
	file=$1
	shift
	for prefix; do
		grep -qF "$prefix$(hostile_text)" "$file" ||
			fail "no '$prefix' name in: $(cat "$file")"
	done
	assert_no_grep "$ESC" "$file"
}

# start_terminal COMMAND: runs it in tmux, 160 columns by 30 lines
start_terminal() {
	need tmux
	trap 'terminal kill-server 2>/dev/null' EXIT
	terminal -f /dev/null new-session -d -x 160 -y 30 \
		"$1; echo \"exit status \$?\"; sleep 600"
}

terminal() {
	LC_ALL=C.UTF-8 SHELL=/bin/sh tmux -S tmux.socket "$@"
}

# shows EXTENDED-REGEX: the terminal's text goes to the file "screen"
shows() {
	terminal capture-pane -p >screen && grep -Eq -e "$1" screen
}

# await EXTENDED-REGEX
await() {
	(wait_for shows "$1") || fail "$(cat screen)"
}

# press KEY... EXTENDED-REGEX: then waits for that to be shown
press() {
	while [ $# -gt 1 ]; do
		terminal send-keys "$1"
		shift
	done
	await "$1"
}
