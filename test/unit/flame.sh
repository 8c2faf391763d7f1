# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# opctl flame: the file, and then the page in a browser.

. "$SRC/test/unit/support/views.sh"

record_stacks() {
	make-recording >nmiprof.pb.gz <<-EOF
		event cpu-clock 1000000 1000
		info target ./shop
		task 1 1 0 shop /shop
		sample 0 300 /shop=01|20|parse /shop=01|10|main
		sample 0 100 /shop=01|20 /shop=01|20 /shop=01|10
		sample 0 200 /shop=01|30|_Z4sendi /shop=01|10
		sample 0 399 [kernel]|10|tcp_sendmsg /shop=01|30 /shop=01|10
		task 2 2 0 cron /cron
		sample 0 1 /cron=02|10|rare
	EOF
}

# boxes FILE: "name class x width y" for each
boxes() {
	sed -En 's/^<svg class="frame ([a-z]+)[^"]*" x="([0-9.]+)%" width="([0-9.]+)%" y="([0-9]+)".*>([^<]*)<\/text>.*/\5 \1 \2 \3 \4/p' "$1" |
		awk '{ print $1, $2, $3 + 0, $4 + 0, $5 }'
}

test_boxes_stand_on_their_callers() {
	record_stacks
	opctl flame >flame.svg
	boxes flame.svg >got
	diff - got <<-EOF
		all group 0 100 156
		cron group 0 0.1 138
		rare user 0 0.1 120
		shop group 0.1 99.9 138
		main user 0.1 99.9 120
		parse user 0.1 40 102
		parse user 0.1 10 84
		send(int) user 40.1 59.9 102
		tcp_sendmsg kernel 40.1 39.9 84
	EOF
	assert_grep '<title>send\(int\) in shop: 599 samples \(599 ms\), 59\.90%, 200 in itself<' flame.svg
	assert_no_grep 'href|src=|url\(|@import' flame.svg
}

test_options_choose_the_boxes() {
	record_stacks
	opctl flame --merge-tasks --min-percent 1 --title Shop -o flame.svg
	assert_eq boxes "$(boxes flame.svg | cut -d ' ' -f 1 | xargs)" \
		'all main parse parse send(int) tcp_sendmsg'
	assert_grep '>Shop</text>' flame.svg
	assert_grep 'under 1% are left out: 1' flame.svg

	opctl flame --focus send >flame.svg
	assert_eq boxes "$(boxes flame.svg | cut -d ' ' -f 1 | xargs)" \
		'all shop main send(int) tcp_sendmsg'
}

test_errors_name_their_cause() {
	echo event cycles 1 0 | make-recording >empty
	assert_fails 'no samples to draw' opctl flame -i empty
	assert_fails 'from 0 to 100' opctl flame --min-percent nan
	assert_fails 'name the recording with -i' opctl flame empty
	record_stacks
	opctl flame --comm cron >flame.svg 2>errors
	assert_grep 'record with -g' errors
}

test_names_stay_text_in_the_xml() {
	need xmllint
	record_hostile
	opctl flame >flame.svg
	opctl diff --flame nmiprof.pb.gz nmiprof.pb.gz >diff.svg
	for file in diff.svg flame.svg; do
		assert_eq scripts "$(xmllint --xpath 'count(//*[local-name()="script"])' $file)" 1
		xmllint --xpath 'string(/)' $file >text
		assert_text text event inner outer
	done
	assert_text text target task
}

# open_page FILE: Chromium takes DevTools commands on a pipe, and has no network.
open_page() {
	need chromium
	mkfifo commands answers
	chromium --headless --no-sandbox --disable-gpu --window-size=1000,600 \
		--user-data-dir="$PWD/chromium" --disable-background-networking \
		--no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND' \
		--remote-debugging-pipe 3<commands 4>answers >chromium.log 2>&1 &
	stdbuf -o0 tr '\0' '\n' <answers >answers.log &
	exec 3>commands
	trap 'exec 3>&-; wait' EXIT

	id=0 session=''
	devtools Target.createTarget "{\"url\":\"file://$PWD/$1\"}"
	devtools Target.attachToTarget \
		"{\"targetId\":\"$(answer targetId)\",\"flatten\":true}"
	session="\"sessionId\":\"$(answer sessionId)\","
	wait_for page_is true "!!document.querySelector('.live')"
}

# devtools METHOD PARAMETERS
devtools() {
	id=$((id + 1))
	printf '{"id":%d,%s"method":"%s","params":%s}\0' $id "$session" "$1" "$2" >&3
	wait_for grep -q "^{\"id\":$id,.*}$" answers.log
}

# answer KEY: a string in the last answer
answer() {
	sed -En "s/^\{\"id\":$id,.*\"$1\":\"(([^\"\\\\]|\\\\.)*)\".*/\1/p" answers.log
}

# evaluate JAVASCRIPT, in which box(NAME) is that function's first box
evaluate() {
	box="name => [...document.querySelectorAll('.frame')].find(f => f.lastChild.textContent.startsWith(name))"
	devtools Runtime.evaluate "{\"expression\":\"(box => String($1))($box)\"}"
}

# page_is WANTED JAVASCRIPT
page_is() {
	evaluate "$2"
	[ "$(answer value)" = "$1" ]
}

# assert_page WANTED JAVASCRIPT
assert_page() {
	page_is "$@" || fail "$2: got $(grep "^{\"id\":$id," answers.log), wanted '$1'"
}

# assert_width NAME PERCENT: of the window, as it is drawn
assert_width() {
	assert_page "$2" "Math.round(100 * box('$1').children[1].getBoundingClientRect().width / document.documentElement.clientWidth)"
}

# mouse NAME EVENT...
mouse() {
	evaluate "(r => [r.x + r.width / 2, r.y + r.height / 2])(box('$1').children[1].getBoundingClientRect())"
	at=$(answer value)
	shift
	for event; do
		devtools Input.dispatchMouseEvent "{\"type\":\"$event\",\"x\":${at%,*},\"y\":${at#*,},\"button\":\"left\",\"clickCount\":1}"
	done
}

key() {
	devtools Input.dispatchKeyEvent "{\"type\":\"keyDown\",\"key\":\"$1\"}"
}

# search_for TEXT
search_for() {
	key /
	devtools Input.insertText "{\"text\":\"$1\"}"
}

# slow: Chromium is a large download
test_zoom_search_and_tooltips_in_chromium() {
	record_stacks
	opctl flame >flame.svg
	open_page flame.svg
	assert_width send 60

	mouse tcp_sendmsg mouseMoved
	assert_page 'tcp_sendmsg in [kernel]: 399 samples (399 ms), 39.90%' "byId('details').textContent"

	mouse send mousePressed mouseReleased
	assert_width send 100
	assert_width tcp_sendmsg 67
	assert_width parse 0
	key Escape
	assert_width parse 40

	# parse calls itself, and those samples must count once.
	search_for PARSE
	assert_page 'Matched: 40.00%,2' "[byId('matched').textContent, document.querySelectorAll('.match').length]"
	key Escape
	search_for 'send(int'
	assert_page 'Matched: 59.90%' "byId('matched').textContent"
	key Escape
	search_for '^(tcp|rare)'
	assert_page 'Matched: 40.00%' "byId('matched').textContent"

	assert_page 'rgb(255, 255, 255)' "getComputedStyle(byId('paper')).fill"
	devtools Emulation.setEmulatedMedia '{"features":[{"name":"prefers-color-scheme","value":"dark"}]}'
	assert_page 'rgb(23, 24, 27),rgb(244, 244, 244)' \
		"['paper', 'heading'].map(id => getComputedStyle(byId(id)).fill)"
}

# slow: Chromium is a large download
test_a_tall_graph_shows_its_root_and_controls_in_chromium() {
	{
		echo event cycles 1 0
		echo "sample 0 1 $(seq -f '/a=00|%g|f' 100 | xargs)"
	} | make-recording >nmiprof.pb.gz
	opctl flame >flame.svg
	open_page flame.svg
	wait_for page_is true,true,true "[box('all').children[1], byId('search')].map(e => e.getBoundingClientRect()).map(r => r.top >= 0 && r.bottom <= innerHeight).concat(scrollY > 1000)"
}

# slow: Chromium is a large download
test_names_stay_text_in_chromium() {
	record_hostile
	opctl flame >flame.svg
	open_page flame.svg
	mouse inner mouseMoved mousePressed mouseReleased
	search_for '<script>'
	assert_page 'true,0,1,3' "[byId('details').textContent.startsWith('inner<script>alert'), byId('details').children.length, document.querySelectorAll('script').length, document.querySelectorAll('.match').length]"
}
