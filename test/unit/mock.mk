# SPDX-License-Identifier: GPL-2.0
# Programs in Go, where that and the source of pprof are installed.

GO_LIBRARIES ?= /usr/share/gocode
GO_TOOLS := $(shell go env GOTOOLDIR 2>/dev/null)

ifneq ($(and $(GO_TOOLS),$(wildcard $(GO_LIBRARIES)/src/github.com/google/pprof)),)
UNIT_PROGRAMS += $(UNIT)/mock-pyroscope $(UNIT)/go-pprof
endif

$(UNIT)/mock-pyroscope: ../test/unit/support/mock-pyroscope.go
	GO111MODULE=off GOPATH=$(GO_LIBRARIES) GOCACHE=$(abspath $(O))/go go build -o $@ $<

# "go tool pprof" itself, for a guest.
$(UNIT)/go-pprof:
	@mkdir -p $(@D)
	ln -sf $(GO_TOOLS)/pprof $@
