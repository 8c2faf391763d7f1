// SPDX-License-Identifier: GPL-2.0
// Prints a file as speedscope's own importer reads it: "STACK WEIGHT" a line.
// Usage: node speedscope.cjs PACKAGE-DIRECTORY FILE [all]
// With "all" it prints every thread, and begins each line with its name.
//
// The package has only the bundled application.  So the call that draws it is
// replaced by one that hands its importer over, and a browser is mimicked.
"use strict";
const fs = require("fs");

const release = process.argv[2] + "/dist/release/";
const bundle = fs.readdirSync(release).find((name) => /^speedscope-.*\.js$/.test(name));
const source = fs.readFileSync(release + bundle, "utf8");
const loader = /async function (\w+)\(\w,\w\)\{return\(await \w+\)\.importProfilesFromArrayBuffer/
	.exec(source)[1];

const anything = new Proxy(function () {}, {
	get(_, key) {
		if (key === "dcodeIO" || key === "Long")
			return undefined;
		return key === Symbol.toPrimitive ? () => "" : anything;
	},
	apply: () => anything,
	construct: () => anything,
});
for (const name of ["window", "document", "navigator", "matchMedia", "self"])
	Object.defineProperty(globalThis, name, { value: anything });
const print = console.log;
console.log = () => {};
(0, eval)(source.replace(/console\.log\(`speedscope v.*/, `globalThis.load=${loader};})();`));

const bytes = new Uint8Array(fs.readFileSync(process.argv[3])).buffer;
globalThis.load("profile", bytes).then(({ profiles }) => {
	for (const profile of process.argv[4] ? profiles : [profiles[0]]) {
		const thread = process.argv[4] ? [profile.getName()] : [];
		const stack = [];
		profile.forEachCallGrouped((node) => {
			stack.push(node.frame.name);
			if (node.getSelfWeight())
				print(...thread, stack.join(";"), node.getSelfWeight());
		}, () => stack.pop());
	}
});
