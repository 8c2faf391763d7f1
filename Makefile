# SPDX-License-Identifier: GPL-2.0
# "make help" lists the targets.  The module's own rules are in Kbuild.

KDIR ?= /lib/modules/$(shell uname -r)/build
PMU ?= none

MAKEFLAGS += --no-print-directory

.PHONY: all module tools install-tools test test-all lint demo shell bench \
	clean help

all: module tools

module:
	@test -e $(KDIR)/Makefile || { \
		echo "No kernel headers in $(KDIR): install them" \
		     "(linux-headers-$$(uname -r)), or give KDIR=." >&2; exit 1; }
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

tools:
	$(MAKE) -C tools

install-tools:
	$(MAKE) -C tools install

test:
	@test/install-packages build guest test
	@test/run $(TESTS)

test-all:
	@test/install-packages build guest test matrix
	@test/run -a $(TESTS)

lint:
	@test/install-packages build guest lint
	@test/lint

demo:
	@test/install-packages build guest
	@test/run -v -o pmu=$(PMU) test/qemu/demo.sh

shell:
	@test/install-packages build guest
	@test/run -s -o pmu=$(PMU)

bench:
	@test/install-packages build guest test
	@test/run -v -j 1 test/bench/*.sh

clean:
	$(RM) -r build Module.symvers modules.order nmiprof.ko nmiprof.mod* \
		nmiprof.o .*.cmd .module-common.o module/features.h
	find module \( -name '*.o' -o -name '.*.cmd' -o -name '.*.d' \) -delete

help:
	@echo 'make [KDIR=DIR]     the module and the tools'
	@echo 'make tools          the tools alone; needs no kernel headers'
	@echo 'make install-tools  takes DESTDIR and PREFIX'
	@echo 'make demo [PMU=P]   profile a kernel in a QEMU guest'
	@echo 'make shell [PMU=P]  a prompt in that guest'
	@echo 'make test           the everyday tests; TESTS= chooses some'
	@echo 'make test-all       those and the slow ones'
	@echo 'make bench          benchmarks, beside perf'
	@echo 'make lint           style and static checks'
	@echo 'make clean'
