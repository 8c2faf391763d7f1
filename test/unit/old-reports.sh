# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# OProfile's reporting commands: their layouts, on samples that are known.

. "$SRC/test/unit/support/views.sh"

# session NAME [LINE]...: the recording of format 1, with more lines of its own
session() {
	mkdir -p "oprofile_data/samples/$1"
	file=oprofile_data/samples/$1/1.pb.gz
	shift
	{ cat "$SRC/test/data/recording-v1.txt" && printf '%s\n' "$@"; } | make-recording >"$file"
}

# prints COMMAND...: its output is standard input
prints() {
	"$@" >out 2>err </dev/null || fail "$* failed: $(cat err)"
	diff - out
}

CYCLES=event:CPU_CLK_UNHALTED
# The tools of 2003 would prefer this machine's /var/lib/oprofile.
HERE=--session-dir=oprofile_data

test_images() {
	session current
	prints opreport $CYCLES <<'EOF'
CPU: Test CPU, speed 2000 MHz (estimated)
Counted CPU_CLK_UNHALTED events (Cycles while the CPU is not halted) with a unit mask of 0x00 (No unit mask) count 2000000
CPU_CLK_UNHALT...|
  samples|      %|
------------------
      870 87.0000 shop
	CPU_CLK_UNHALT...|
	  samples|      %|
	------------------
	      500 57.4713 shop
	      250 28.7356 libc.so.6
	      120 13.7931 kallsyms
      130 13.0000 gzip
	CPU_CLK_UNHALT...|
	  samples|      %|
	------------------
	       80 61.5385 gzip
	       50 38.4615 ext4
EOF
	assert_grep "^Using $PWD/oprofile_data/samples/ for samples directory.\$" err
	assert_grep 'lost 9 samples' err
}

test_events_side_by_side() {
	session current 'info oprofile.separate none' 'info oprofile.vmlinux none' \
		'info oprofile.event.cache-misses L2_LINES_IN:0'
	opreport -f 2>err | tail -n +3 >out
	diff - out <<'EOF'
Counted L2_LINES_IN events (Lines brought into the L2 cache, by today's cache-misses) with a unit mask of 0x00 (No unit mask) count 500
CPU_CLK_UNHALT...|  L2_LINES_IN:500|
  samples|      %|  samples|      %|
------------------------------------
      500 50.0000         7 70.0000 /opt/shop
      250 25.0000         3 30.0000 /lib/libc.so.6
      170 17.0000         0       0 /no-vmlinux
       80  8.0000         0       0 /bin/gzip
EOF
}

test_symbols() {
	session current 'info oprofile.vmlinux /boot/vmlinux'
	opreport -l $CYCLES 2>err | tail -n +3 >out
	diff - out <<'EOF'
samples  %        image name               app name                 symbol name
300      30.0000  shop                     shop                     Cart::add(int)
250      25.0000  libc.so.6                shop                     memcpy
200      20.0000  shop                     shop                     walk
120      12.0000  vmlinux                  shop                     copy_page
80        8.0000  gzip                     gzip                     (no symbols)
50        5.0000  ext4                     gzip                     ext4_read
EOF
	prints opreport -lnxa -D none $CYCLES shop <<'EOF'
300      300           60.0000  60.0000    _ZN4Cart3addEi
200      500           40.0000  100.000    walk
EOF
	prints opreport -ln -m lib /boot/vmlinux $CYCLES <<'EOF'
120      100.000  copy_page
EOF
}

# symbols OPTION...: the last words of the rows
symbols() {
	opreport -ln $CYCLES "$@" 2>err | awk '{ print $NF }' | paste -s -d ' '
}

test_choosing_and_sorting() {
	session current
	assert_eq threshold "$(symbols -t 25)" "Cart::add(int) memcpy"
	assert_eq reverse "$(symbols -r -t 20%)" "walk memcpy Cart::add(int)"
	assert_eq "by symbol" "$(symbols -s symbol -x shop)" "Cart::add(int) walk"
	assert_eq "by image" "$(symbols -s image shop)" "copy_page memcpy Cart::add(int) walk"
	assert_eq include "$(symbols -i walk,memcpy)" "memcpy walk"
	assert_eq exclude "$(symbols -e 'Cart*' -x /opt/shop)" walk
	assert_eq library "$(symbols 'lib-image:libc*')" memcpy
	assert_eq "not an image" "$(symbols image-exclude:shop,ext4)" "symbols)"
	assert_eq tasks "$(symbols tgid:100 cpu:1 tid:all count:2000000)" "walk memcpy copy_page"
}

test_cpus_and_threads_side_by_side() {
	session current 'info oprofile.separate cpu,thread'
	assert_fails 'cannot show both event and cpu' opreport
	assert_fails 'cannot show both cpu and tid' opreport $CYCLES
	opreport --merge tgid $CYCLES shop libc.so.6 2>err | tail -n +3 >out
	diff - out <<'EOF'
Samples on CPU 0
Samples on CPU 1
            cpu:0|            cpu:1|
  samples|      %|  samples|      %|
------------------------------------
      300 75.0000       200 57.1429 shop
      100 25.0000       150 42.8571 libc.so.6
EOF
	opreport -m cpu $CYCLES >out 2>err
	assert_grep '^ +tid:100\| +tid:101\| +tid:200\|$' out
	opreport -m cpu,tid $CYCLES >out 2>err
	assert_grep '^ +tgid:100\| +tgid:200\|$' out
}

test_call_graph() {
	session current
	opreport -c -t 20 $CYCLES shop 2>err | tail -n +3 | sed 's/^-\{79\}$/---/' >out
	diff - out <<'EOF'
samples  %        image name               symbol name
---
  400      100.000  shop                     main
300      34.4828  shop                     Cart::add(int)
  300      75.0000  shop                     Cart::add(int) [self]
  100      25.0000  libc.so.6                memcpy
---
  100      40.0000  shop                     Cart::add(int)
  150      60.0000  shop                     walk
250      28.7356  libc.so.6                memcpy
  250      100.000  libc.so.6                memcpy [self]
---
  200      29.8507  shop                     walk
  470      70.1493  shop                     main
200      22.9885  shop                     walk
  200      29.8507  shop                     walk
  200      29.8507  shop                     walk [self]
  150      22.3881  libc.so.6                memcpy
  120      17.9104  kallsyms                 copy_page
---
EOF
}

test_differential() {
	mkdir -p oprofile_data/samples/old oprofile_data/samples/current
	make-recording >oprofile_data/samples/old/1.pb.gz <<-EOF
		event cycles 1 0
		sample 0 50 /a=01|1|grows
		sample 0 40 /a=01|2|shrinks
		sample 0 10 /a=01|3|goes
	EOF
	make-recording >oprofile_data/samples/current/1.pb.gz <<-EOF
		event cycles 1 0
		sample 0 120 /a=02|5|grows
		sample 0 20 /a=02|6|shrinks
		sample 0 60 /a=02|7|comes
	EOF
	opreport -l a '{' session:old '}' '{' '}' 2>err | tail -n +3 >out
	diff - out <<'EOF'
samples  %        diff %    symbol name
120      60.0000  +20.0000  grows
60       30.0000  +++       comes
20       10.0000  -75.0000  shrinks
0              0  ---       goes
EOF
	opreport -l -t 50 '{' session:old '}' '{' '}' >out 2>err
	assert_no_grep grows out
	assert_fails 'is written \{ A \} \{ B \}' opreport -l '{' a '}'
}

test_sessions_add_up() {
	session current
	session one
	cp oprofile_data/samples/one/1.pb.gz oprofile_data/samples/one/2.pb.gz
	: >oprofile_data/samples/one/3.pb.gz
	top() {
		opreport -n $CYCLES "$@" 2>err | awk 'NR == 1 { print $1 }'
	}
	assert_eq one "$(top session:one)" 1740
	assert_eq all "$(top 'session:*')" 2610
	assert_eq others "$(top 'session:*' session-exclude:one)" 870
	assert_eq archive "$(top archive:"$PWD" $HERE)" 870
	assert_eq file "$(top session:"$SRC/test/data/recording-v1.pb.gz")" 870
}

test_mistakes_get_a_helpful_line() {
	assert_fails 'opreport error: No sample.*run operf' opreport $HERE
	session current
	assert_fails 'spelt --debug-info' opreport --symbols --debuginfo
	assert_fails 'Unknown option "--colour"' opreport --colour
	assert_fails 'Unknown option "-Z"' opreport --no-header -Zl
	assert_fails '^  /opt/shop$' opreport shoop
	assert_fails '^  event:LLC_MISSES count:500' opreport event:INST_RETIRED
	assert_fails '^  tgid:200 tid:200 cpu:1 \(gzip\)' opreport tgid:1
	assert_fails '^  current$' opreport session:gone
	assert_fails 'no symbol matches' opreport -l -i none
	assert_fails 'no tag' opreport colour:red
	assert_fails 'xml is not supported' opreport -X
	assert_fails 'verbose is not supported' opreport --verbose all
	assert_fails 'without --symbols' opreport -g
	assert_fails 'does not go with' opreport -c -d
	assert_fails 'not a directory' opreport -p nowhere
	assert_fails 'percentage' opreport -t 101
	assert_fails 'just one of' oprofpp -l -L shop
	assert_fails 'does not go with -l' op_time -k -l
	assert_fails 'give --source' opannotate
}

test_op_time() {
	session current
	prints op_time $HERE -k <<'EOF'
130       13.0000  0.0000 /bin/gzip
  50         5.0000 38.4615 /ext4
  80         8.0000 61.5385 /bin/gzip
870       87.0000  0.0000 /opt/shop
  120       12.0000 13.7931 /kallsyms
  250       25.0000 28.7356 /lib/libc.so.6
  500       50.0000 57.4713 /opt/shop
EOF
	prints op_time $HERE -lrd -c 1 <<'EOF'
vma      samples  %           symbol name             image name
00001100 7        70          Cart::add(int)          /opt/shop
00009000 3        30          memcpy                  /lib/libc.so.6
EOF
}

test_op_merge_and_op_import() {
	session current 'task 9 9 0 ls /bin/ls' 'sample 0 5 /lib/libc.so.6=0c0d|9010'
	op_merge $HERE libc.so.6 2>err
	op_import -f -a /dev/null -o copy '}lib}libc.so.6#0' 2>err
	assert_fails 'reads on any machine' op_import -o again copy
	rm -r oprofile_data
	assert_eq "all in the file" "$(opctl report -i copy --tsv 2>err)" \
		"$(printf '255\t100.00\tlibc.so.6\tmemcpy')"
	oprofpp -l -f '}lib}libc.so.6#0' >out 2>err
	assert_grep '^00009000 255      100         memcpy$' out

	gzip -dc "$SRC/test/data/stream-v1.gz" >capture
	op_import -o piped - <capture 2>err
	op_import -o imported capture 2>err
	cmp piped imported
	opctl import -o wanted capture 2>err
	cmp imported wanted
}

hotline_session() {
	build_hotline -O1
	record_hotline
	mkdir -p oprofile_data/samples/current
	mv nmiprof.pb.gz oprofile_data/samples/current
	hot_line=$(objdump -dl hotline | awk -F : '/hotline.c:[0-9]/ { line = $2 + 0 } /rep stos/ { print line }')
	hot_start=$(addresses hotline hot | head -n 1)
}

test_details_and_lines() {
	hotline_session
	opreport -dgx event:TIMER ./hotline >out 2>err
	assert_grep '^Profiling through timer interrupt$' out
	assert_grep '^vma      samples  %        linenr info                 symbol name$' out
	assert_grep "^0000$hot_start 800      84.2105  hotline.c:[0-9]+ +hot\$" out
	assert_grep "^  0000$hot_at 700      87.5000  hotline.c:$hot_line\$" out
}

test_oprofpp() {
	hotline_session
	oprofpp $HERE -l ./hotline >out 2>err
	assert_grep '^Cpu type: ' out
	assert_grep '^vma      samples  %           symbol name$' out
	assert_grep '^[0-9a-f]{8} 0        0           main$' out
	assert_eq "last row" "$(tail -n 1 out)" "0000$hot_start 800      84.2105     hot"

	oprofpp $HERE -s hot -i hotline >out 2>err
	assert_grep "^ 0000$hot_at 700      87.5\$" out
	oprofpp $HERE -l -r -t nS -c 0,1 -C 1 hotline >out 2>err
	assert_grep '^800      5        hot$' out

	need gprof
	oprofpp $HERE -g gmon.out hotline 2>err
	gprof -b -p hotline gmon.out >out
	assert_grep '^ *84\.[0-9]+ .* hot$' out
}

test_opannotate() {
	hotline_session
	opannotate --source event:TIMER -x ./hotline >out 2>err
	assert_grep "Total samples for file : \"$PWD/hotline.c\"" out
	assert_grep '/\* hot total:    800 84.2105 \*/$' out
	assert_grep '^ {15}:#include' out

	opannotate -s -o annotated event:TIMER -x hotline 2>err
	sed -n "${hot_line}p" "annotated$PWD/hotline.c" >line
	assert_grep '^   700 73.6842 :' line
	assert_fails 'will not write over' opannotate -s -o / hotline

	opannotate --assembly -t 50 >out 2>err
	assert_grep "^   700 70.0000      0       0 : +$hot_at:.rep stos" out
	assert_no_grep '<steady>: ' out
	opannotate -as event:TIMER -i hot >out 2>err
	assert_grep '^ {15}:.*__asm__|^ {15}:.*asm' out
	assert_fails 'no debug information' opannotate -s kallsyms
}

test_op_to_source() {
	hotline_session
	op_to_source $HERE -i hotline >out 2>err
	assert_grep '^/\* hot 800 84.21% \*/$' out
	assert_eq "line under the count" "$(grep -A 1 -F '/* 700 73.68% */' out | tail -n 1)" \
		"$(sed -n "${hot_line}p" hotline.c | expand)"
	op_to_source $HERE -a -m 50 hotline >out 2>err
	grep -A 1 -F '/* 700 73.68% */' out >line
	assert_grep 'rep stos' line
	assert_no_grep '<steady>:$' out
}

test_hostile_names_stay_text() {
	record_hostile
	mkdir -p oprofile_data/samples/current
	mv nmiprof.pb.gz oprofile_data/samples/current
	{ opreport && opreport -cf && op_time $HERE -l && ! opreport none; } >out 2>&1
	assert_text out inner outer event
}

test_ophelp() {
	assert_eq default "$(ophelp -d)" CPU_CLK_UNHALTED:100000:0:1:1
	assert_eq code "$(op_help BR_MISS_PRED_TAKEN_RET)" 202
	assert_eq mask "$(ophelp -u LLC_MISSES:6000)" 65
	ophelp -c ppro >out
	assert_grep '^oprofile: available events for CPU type "' out
	assert_grep '^RETIRED_INSNS: \(counter: all\)$' out
	assert_grep "loosely, today's cache-misses \(min count: 500\)\$" out
	assert_grep '^.0x300: Cache misses' out
	assert_fails 'No such event "NONE"' ophelp NONE
	assert_fails 'below the minimum 3000' ophelp CPU_CLK_UNHALTED:1
	assert_fails 'Invalid unit mask 1 ' ophelp CPU_CLK_UNHALTED:100000:1
	assert_fails 'a unit mask' ophelp CPU_CLK_UNHALTED:100000:+x
	assert_fails 'a unit mask' ophelp TIMER:0:any
	assert_fails 'neither mode' ophelp CPU_CLK_UNHALTED:100000:0:0:0
}

test_every_name_has_help_and_a_page() {
	for program in "$BUILD"/bin/op[!c]* "$BUILD"/bin/opcontrol "$BUILD"/bin/ocount; do
		name=${program##*/}
		"$name" --help >out
		assert_grep "^(Usage:| +) $name " out
		"$name" --version >out
		assert_grep "^$name: oprofile [0-9.]+ \(nmiprof " out
		[ -f "$SRC/Documentation/man/$name.1" ] || fail "$name has no man page"
	done
}
