// SPDX-License-Identifier: GPL-2.0
// Zoom and search for the flame graph.  Names are only ever handled as text.
"use strict";

const NARROWEST_NAMED = 24; // pixels, as in svg.c
const HINT = "Click a frame to zoom in, and press Escape to zoom out." +
	(byId("strip") ? " Drag over the strip to choose a stretch of time." : "");

/**
 * @typedef {object} Frame
 * @property {Element} element
 * @property {string} name
 * @property {number} left in percent of the whole
 * @property {number} width 0 if it is not to be shown
 * @property {number} y
 * @property {Frame | undefined} parent
 */

/** @param {string} id */
function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {Element} element @param {string} name */
function numberOf(element, name) {
	return parseFloat(element.getAttribute(name) || "");
}

/** @param {Element} element @param {string} tag */
function textOf(element, tag) {
	return element.getElementsByTagName(tag)[0].textContent || "";
}

// Frames come parents first, and a parent lies lower than its children.
function readFrames() {
	/** @type {Frame[]} */
	const path = [];

	return Array.from(byId("frames").children, (element) => {
		const y = numberOf(element, "y");

		while (path.length && path[path.length - 1].y <= y)
			path.pop();
		path.push({
			element,
			name: textOf(element, "text"),
			left: numberOf(element, "x"),
			width: element.classList.contains("outside") ? 0 : numberOf(element, "width"),
			y,
			parent: path[path.length - 1],
		});
		return path[path.length - 1];
	});
}

const allFrames = readFrames();
const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
let zoomed = allFrames[0];

/**
 * For strip.js, which follows if the graph has a strip.
 * @type {{escape: () => void, arrow: (by: number) => void, found: (frames: Set<Frame>) => void}}
 */
const hooks = { escape() {}, arrow() {}, found() {} };

/** @param {Frame} frame @param {number} left @param {number} width */
function place(frame, left, width) {
	const pixels = width * document.documentElement.clientWidth / 100;

	frame.element.setAttribute("x", left + "%");
	frame.element.setAttribute("width", width + "%");
	frame.element.classList.toggle("narrow", pixels < NARROWEST_NAMED);
}

/** @param {Frame} target */
function zoom(target) {
	const scale = 100 / target.width;
	const above = new Set([target]);
	const below = new Set();

	for (let frame = target.parent; frame; frame = frame.parent)
		below.add(frame);
	for (const frame of allFrames) {
		if (frame.width && frame.parent && above.has(frame.parent))
			above.add(frame);
		if (above.has(frame))
			place(frame, (frame.left - target.left) * scale, frame.width * scale);
		else if (below.has(frame))
			place(frame, 0, 100);
		frame.element.classList.toggle("below", below.has(frame));
		frame.element.classList.toggle("outside", !above.has(frame) && !below.has(frame));
	}
	zoomed = target;
}

/**
 * C++ names are full of brackets, so the query also counts as plain text.
 * @param {string} query
 * @returns {(name: string) => boolean}
 */
function matcher(query) {
	/** @param {string} name */
	const contains = (name) => name.toLowerCase().includes(query.toLowerCase());

	try {
		const pattern = new RegExp(query, "i");

		return (name) => contains(name) || pattern.test(name);
	} catch (_) {
		return contains;
	}
}

function search() {
	const query = searchBox.value;
	const matches = matcher(query);
	const covered = new Set();
	let percent = 0;

	for (const frame of allFrames) {
		const match = Boolean(query && frame.parent) && matches(frame.name);

		frame.element.classList.toggle("match", match);
		// A match on top of another adds no samples.
		if (match && !covered.has(frame.parent))
			percent += frame.width;
		if (match || covered.has(frame.parent))
			covered.add(frame);
	}
	byId("matched").textContent = query ? `Matched: ${percent.toFixed(2)}%` : "";
	hooks.found(covered);
}

/** @param {Event} event */
function frameAt(event) {
	const element = /** @type {Element} */ (event.target).closest(".frame");

	return allFrames.find((frame) => frame.element === element);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
	const typing = event.target === searchBox;

	if (event.key === "Escape") {
		searchBox.value = "";
		searchBox.blur();
		search();
		if (!typing && zoomed.parent)
			zoom(allFrames[0]);
		else if (!typing)
			hooks.escape();
	} else if (!typing && !event.altKey && /^Arrow(Left|Right)$/.test(event.key)) {
		hooks.arrow(event.key === "ArrowLeft" ? -1 : 1);
	} else if (!typing && (event.key === "/" ||
			       (event.key === "f" && (event.ctrlKey || event.metaKey)))) {
		event.preventDefault();
		searchBox.focus();
	}
}

byId("frames").addEventListener("click", (event) => zoom(frameAt(event) || zoomed));
document.addEventListener("mouseover", (event) => {
	const frame = frameAt(event);

	byId("details").textContent = frame ? textOf(frame.element, "title") : HINT;
});
document.addEventListener("keydown", onKey);
searchBox.addEventListener("input", search);
window.addEventListener("resize", () => zoom(zoomed));
window.addEventListener("scroll", () =>
	byId("header").setAttribute("transform", `translate(0 ${window.scrollY})`));

document.documentElement.classList.add("live");
document.documentElement.setAttribute("width", "100%");
byId("details").textContent = HINT;
zoom(zoomed);
// A tall graph has its wide frames at the bottom.
window.scrollTo(0, document.documentElement.scrollHeight);
