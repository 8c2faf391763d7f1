// SPDX-License-Identifier: GPL-2.0

// callers-go TURNS: work in a leaf, which sets up no frame pointer.
package main

import (
	"os"
	"strconv"
)

//go:noinline
func leaf(turns int) (sum int) {
	for i := 0; i < turns; i++ {
		sum += i * i
	}
	return
}

//go:noinline
func middle(turns int) int {
	return leaf(turns) + 1
}

func main() {
	turns, _ := strconv.Atoi(os.Args[1])
	middle(turns)
}
