# SPDX-License-Identifier: GPL-2.0
# "make help" lists the targets.  The module's own rules are in Kbuild.

KDIR ?= /lib/modules/$(shell uname -r)/build
PMU ?= none
TORTURE_SECONDS ?= 1800
TORTURE_SEED ?= $(shell od -An -N2 -tu2 /dev/urandom | tr -d " ")
FUZZ_SECONDS ?= 600

VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)
RELEASE = $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' \
		$(KDIR)/include/generated/utsrelease.h)
INSTALLED_MODULE = $(DESTDIR)/lib/modules/$(RELEASE)/updates/nmiprof.ko
MODPROBE_CONF = $(DESTDIR)/lib/modprobe.d/nmiprof.conf
DKMS_DIR = $(DESTDIR)/usr/src/nmiprof-$(VERSION)

# A package is built under DESTDIR, and runs depmod where it is installed.
depmod = $(if $(DESTDIR),,PATH="$$PATH:/sbin" depmod -a $(RELEASE))

MAKEFLAGS += --no-print-directory

.PHONY: all headers module tools static install install-module install-tools \
	install-dkms uninstall uninstall-module uninstall-tools uninstall-dkms \
	install-aliases test test-all torture fuzz lint demo shell bench clean help

all: module tools

headers:
	@test -e "$(KDIR)/Makefile" || { \
		echo "No kernel headers in $(KDIR): install them" \
		     "(linux-headers-$$(uname -r)), or give KDIR=." >&2; exit 1; }

module: headers
	$(MAKE) -C "$(KDIR)" M="$(CURDIR)" modules

tools:
	$(MAKE) -C tools

static:
	$(MAKE) -C tools static

install: install-module install-tools
uninstall: uninstall-module uninstall-tools

install-aliases:
	install -D -m 644 module/modprobe.conf "$(MODPROBE_CONF)"

install-module: module install-aliases
	install -D -m 644 nmiprof.ko "$(INSTALLED_MODULE)"
	$(depmod)

uninstall-module: headers
	$(RM) "$(INSTALLED_MODULE)" "$(MODPROBE_CONF)"
	$(depmod)

install-tools:
	$(MAKE) -C tools install

uninstall-tools:
	$(MAKE) -C tools uninstall

install-dkms: install-aliases
	find Kbuild dkms.conf module -type f ! -name '.*' ! -name '*.o' \
		! -name features.h -exec install -D -m 644 {} "$(DKMS_DIR)/{}" \;
	chmod 755 "$(DKMS_DIR)/module/probes/run"

uninstall-dkms:
	$(RM) -r "$(DKMS_DIR)" "$(MODPROBE_CONF)"

test:
	@test/install-packages build guest test
	@test/run $(TESTS)

test-all:
	@test/install-packages build guest test browser kernel matrix
	@test/run -a $(TESTS)

torture:
	@test/install-packages build guest test kernel
	@ANY_FIGURES=1 test/run -m kernel=6.12-debug \
		-o 'kernel=6.12-debug memory=2048 append=ANY_FIGURES=1'
	@test/run -v -o 'append=TORTURE_SECONDS=$(TORTURE_SECONDS)' \
		-o 'append=TORTURE_SEED=$(TORTURE_SEED)' test/torture/*.sh

fuzz:
	@test/install-packages build fuzz
	@for source in test/fuzz/*.c; do \
		test/fuzz/run $$(basename $$source .c) $(FUZZ_SECONDS) || exit; \
	done

lint:
	@test/install-packages build guest test lint
	@test/lint

demo:
	@test/install-packages guest
	@test/run -v -o pmu=$(PMU) test/qemu/demo.sh

shell:
	@test/install-packages build guest
	@test/run -s -o "pmu=$(PMU) smp=2"

bench:
	@test/install-packages build guest test bench
	@test/run -v -j 1 test/bench/*.sh

clean:
	$(RM) -r build Module.symvers modules.order nmiprof.ko nmiprof.mod* \
		nmiprof.o .*.cmd .module-common.o module/features.h
	find module \( -name '*.o' -o -name '.*.cmd' -o -name '.*.d' \) -delete

help:
	@echo 'make [KDIR=DIR]     the module and the tools'
	@echo 'make tools          the tools alone; needs no kernel headers'
	@echo 'make static         readprof and opctl, static, in build/static/bin'
	@echo 'make install        takes DESTDIR and PREFIX, as does uninstall'
	@echo 'make install-tools  the tools alone; also install-module'
	@echo 'make install-dkms   the sources of the module, in /usr/src'
	@echo 'make demo [PMU=P]   profile a kernel in a QEMU guest'
	@echo 'make shell [PMU=P]  a prompt in that guest'
	@echo 'make test           the everyday tests; TESTS= chooses some'
	@echo 'make test-all       those and the slow ones'
	@echo 'make torture        stress and failed allocations, on a debug kernel'
	@echo 'make fuzz           each fuzzer, for FUZZ_SECONDS'
	@echo 'make bench          benchmarks, beside perf'
	@echo 'make lint           style and static checks'
	@echo 'make clean'
