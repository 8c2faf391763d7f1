# SPDX-License-Identifier: GPL-2.0
# opctl-fleet is built where its two libraries are, or with FLEET=1.

FLEET ?= $(shell $(CC) $(CPPFLAGS) -E -include microhttpd.h -include curl/curl.h \
		-x c /dev/null >/dev/null 2>&1 && echo 1)
FLEET := $(FLEET)

# opctl looks for it here, counting from its own place.
LIBEXECDIR := $(abspath $(BINDIR)/../libexec)
SYSTEMDDIR ?= $(PREFIX)/lib/systemd/system
SYSUSERSDIR ?= $(PREFIX)/lib/sysusers.d

OPCTL_FLEET := $(O)/libexec/opctl-fleet
FLEET_OBJECTS := $(call objects,$(wildcard fleet/*.c))
FLEET_LIBS = $(LIBNMIPROF_LIBS) -lmicrohttpd -lcurl -pthread

ifeq ($(FLEET),1)
TARGETS += $(OPCTL_FLEET)
INSTALLS += install-fleet
endif

$(OPCTL_FLEET): $(FLEET_OBJECTS) $(O)/lib/libnmiprof.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(FLEET_LIBS) $(LDLIBS)

.PHONY: install-fleet
install-fleet: $(OPCTL_FLEET)
	install -D -m 755 -t $(DESTDIR)$(LIBEXECDIR) $(OPCTL_FLEET)
	install -D -m 644 fleet/sysusers.conf $(DESTDIR)$(SYSUSERSDIR)/nmiprof-fleet.conf
	install -d $(DESTDIR)$(SYSTEMDDIR)
	for unit in nmiprof-push.service nmiprof-serve.service; do \
		sed 's|@BINDIR@|$(BINDIR)|' fleet/$$unit >$(DESTDIR)$(SYSTEMDDIR)/$$unit || exit; \
	done
