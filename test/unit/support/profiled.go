// SPDX-License-Identifier: GPL-2.0

// Has Go's runtime write the profiles cpu.pb.gz and heap.pb.gz.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
)

var kept [][]byte
var sum int

func inlined(n int) {
	for i := 0; i < n; i++ {
		sum += i * i % 7
	}
}

//go:noinline
func work() {
	inlined(200000000)
	for i := 0; i < 100000000; i++ {
		sum ^= i
	}
}

//go:noinline
func keep() {
	for i := 0; i < 8; i++ {
		kept = append(kept, make([]byte, 1<<20))
	}
}

func main() {
	runtime.MemProfileRate = 1
	cpu, _ := os.Create("cpu.pb.gz")
	pprof.StartCPUProfile(cpu)
	work()
	pprof.StopCPUProfile()

	keep()
	runtime.GC()
	heap, _ := os.Create("heap.pb.gz")
	pprof.WriteHeapProfile(heap)
}
