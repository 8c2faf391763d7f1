# SPDX-License-Identifier: GPL-2.0

TARGETS += $(O)/bin/readprof
INSTALLS += install-readprof

$(O)/bin/readprof: $(call objects,$(wildcard readprof/*.c)) $(LIBNMIPROF)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lz

.PHONY: install-readprof
install-readprof: $(O)/bin/readprof
	install -D -t $(DESTDIR)$(BINDIR) $<
