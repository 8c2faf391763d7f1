// SPDX-License-Identifier: GPL-2.0

// Stands in for Pyroscope's POST /ingest, with the default limits of version
// 2.2.  It listens on loopback, parses with pprof's own library, and uses these
// files in its directory:
//
//	port      where it listens; written once it does
//	fault     what to do wrong; see misbehave and ingest
//	auth      if there, the Authorization header that it demands
//	requests  a line for each: the fault, the status, the tenant
//	profiles  a line for each that is stored: name, type, time, duration, CRC,
//	          samples, bytes, and bytes unpacked
//	stacks    "SERIES STACK COUNT" for each record of those
//	refusals  why a profile broke a rule
//
// With the operand "check", it applies the rules to standard input instead.
package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"math"
	"net"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/google/pprof/profile"
)

const burst, rate = 2 << 20, 4 << 20

var (
	nameRule = regexp.MustCompile(`^([\w./-]+)\{([\w.]+=[^,{}]+(,[\w.]+=[^,{}]+){0,29})\}$`)
	hostRule = regexp.MustCompile(`,host=[^,]*`)
	mutex    sync.Mutex
	tokens   float64 = burst
	filled           = time.Now()
)

func read(name string) string {
	text, _ := os.ReadFile(name)
	return strings.TrimSpace(string(text))
}

func note(name string, format string, values ...any) {
	file, err := os.OpenFile(name, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	fmt.Fprintf(file, format, values...)
}

// unpack takes one gzip member and no more, as speedscope does.
func unpack(body []byte) ([]byte, error) {
	input := bytes.NewReader(body)
	member, err := gzip.NewReader(input)
	if err != nil {
		return nil, err
	}
	member.Multistream(false)
	plain, err := io.ReadAll(member)
	if err == nil && input.Len() > 0 {
		err = errors.New("more than one gzip member")
	}
	return plain, err
}

func checkTables(p *profile.Profile) error {
	var texts []string
	for i, m := range p.Mapping {
		texts = append(texts, m.File, m.BuildID)
		if m.ID != uint64(i+1) || !m.HasFunctions {
			return errors.New("a mapping's ID is out of order, or it lacks functions")
		}
	}
	for i, f := range p.Function {
		texts = append(texts, f.Name, f.SystemName, f.Filename)
		if f.ID != uint64(i+1) {
			return errors.New("a function's ID is out of order")
		}
	}
	for i, l := range p.Location {
		if l.ID != uint64(i+1) || len(l.Line) == 0 {
			return errors.New("a location's ID is out of order, or it has no line")
		}
	}
	for _, s := range p.Sample {
		for key, values := range s.Label {
			texts = append(append(texts, key), values...)
		}
		if len(s.Location) > 1000 || len(s.NumLabel) > 0 || s.Value[0] <= 0 {
			return errors.New("a sample would be cut or dropped")
		}
	}
	for _, text := range texts {
		if !utf8.ValidString(text) || len(text) > 65535 {
			return errors.New("a string is too long, or not UTF-8")
		}
	}
	return nil
}

func check(plain []byte) (*profile.Profile, error) {
	p, err := profile.ParseData(plain)
	if err != nil {
		return nil, err
	}
	if len(p.SampleType) == 0 || len(p.Sample) > 16000 || len(plain) > burst {
		return nil, errors.New("no sample type, or too many records or bytes")
	}
	for _, t := range append(p.SampleType, p.PeriodType) {
		if strings.ContainsAny(t.Type, "-:") {
			return nil, errors.New("bad sample type " + t.Type)
		}
	}
	return p, checkTables(p)
}

func stacks(series string, p *profile.Profile) string {
	var out strings.Builder
	for _, s := range p.Sample {
		var names []string
		for i := len(s.Location) - 1; i >= 0; i-- {
			names = append(names, s.Location[i].Line[0].Function.Name)
		}
		fmt.Fprintln(&out, series, strings.Join(names, ";"), s.Value[0])
	}
	return out.String()
}

func takeTokens(size int) bool {
	tokens = math.Min(burst, tokens+time.Since(filled).Seconds()*rate)
	filled = time.Now()
	if float64(size) > tokens {
		return false
	}
	tokens -= float64(size)
	return true
}

func store(r *http.Request, body []byte) (int, error) {
	query := r.URL.Query()
	name := nameRule.FindStringSubmatch(query.Get("name"))
	if name == nil || query.Get("format") != "pprof" {
		return 400, errors.New("bad name or format: " + r.URL.RawQuery)
	}
	plain, err := unpack(body)
	if err != nil {
		return 422, err
	}
	p, err := check(plain)
	if err != nil {
		return 422, err
	}
	age := time.Since(time.Unix(0, p.TimeNanos))
	if age > time.Hour || age < -10*time.Minute {
		return 422, errors.New("the time is out of range")
	}

	mutex.Lock()
	defer mutex.Unlock()
	if !takeTokens(len(plain)) {
		return 429, nil
	}
	note("stacks", "%s", stacks(hostRule.ReplaceAllString(name[1]+","+name[2], ""), p))
	samples := int64(0)
	for _, s := range p.Sample {
		samples += s.Value[0]
	}
	note("profiles", "%s %s:%s %d %d %08x %d %d %d\n", name[0], p.PeriodType.Type,
		p.PeriodType.Unit, p.TimeNanos/1e6, p.DurationNanos/1e6, crc32.ChecksumIEEE(body),
		samples, len(body), len(plain))
	return 200, nil
}

// misbehave has the faults that come before the body is read.  0 is none.
func misbehave(w http.ResponseWriter, r *http.Request, fault string) int {
	status := 0
	if fault == "stall" {
		note("requests", "stalling\n")
		for read("fault") == "stall" {
			time.Sleep(50 * time.Millisecond)
		}
	}
	if fault == "429" {
		w.Header().Set("Retry-After", "1")
	}
	fmt.Sscan(fault, &status)
	if auth := read("auth"); auth != "" && auth != r.Header.Get("Authorization") {
		return 401
	}
	return status
}

func ingest(w http.ResponseWriter, r *http.Request) {
	fault := read("fault")
	status := misbehave(w, r, fault)
	if status == 0 {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			status = 408
		} else if fault != "crash-before" {
			if status, err = store(r, body); err != nil {
				note("refusals", "%v\n", err)
			}
		}
	}
	note("requests", "%s %d %s\n", fault, status, r.Header.Get("X-Scope-OrgID"))
	if strings.HasPrefix(fault, "crash-") {
		panic(http.ErrAbortHandler)
	}
	if fault == "slow" {
		time.Sleep(1500 * time.Millisecond)
	}
	w.WriteHeader(status)
	if status != 200 {
		json.NewEncoder(w).Encode(map[string]string{
			"message": "told to fail" + r.Header.Get("Authorization")})
	}
}

func checkInput() {
	body, _ := io.ReadAll(os.Stdin)
	plain, err := unpack(body)
	if err != nil {
		log.Fatal(err)
	}
	p, err := check(plain)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(stacks(p.PeriodType.Type, p))
}

func main() {
	port := flag.Int("port", 0, "listen here, not on any free port")
	secure := flag.Bool("tls", false, "speak HTTPS, with cert.pem and key.pem")
	flag.Parse()
	if flag.Arg(0) == "check" {
		checkInput()
		return
	}
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", *port))
	if err != nil {
		log.Fatal(err)
	}
	os.WriteFile("port", []byte(fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)), 0o644)
	http.HandleFunc("/ingest", ingest)
	if *secure {
		log.Fatal(http.ServeTLS(listener, nil, "cert.pem", "key.pem"))
	}
	log.Fatal(http.Serve(listener, nil))
}
