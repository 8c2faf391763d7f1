# SPDX-License-Identifier: GPL-2.0

LIBPERFCTR := $(O)/lib/libperfctr.a
LIBPERFCTR_SONAME := libperfctr.so.1
LIBPERFCTR_SHARED := $(O)/lib/$(LIBPERFCTR_SONAME)
LIBPERFCTR_OBJECTS := $(call objects,$(wildcard libperfctr/*.c))

TARGETS += $(LIBPERFCTR) $(LIBPERFCTR_SHARED) $(O)/lib/libperfctr.so
INSTALLS += install-libperfctr

# The library's users include its headers by these names.
override CPPFLAGS += -Ilibperfctr/include

$(LIBPERFCTR_OBJECTS): override CFLAGS += -fPIC -fvisibility=hidden

$(LIBPERFCTR): $(LIBPERFCTR_OBJECTS)
	@mkdir -p $(@D)
	$(RM) $@
	$(AR) rcs $@ $^

# Its fork handler must outlast a dlclose().
$(LIBPERFCTR_SHARED): $(LIBPERFCTR_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(filter-out -static,$(LDFLAGS)) -shared -pthread \
		-Wl,-soname,$(LIBPERFCTR_SONAME),-z,nodelete -o $@ $^

$(O)/lib/libperfctr.so: | $(LIBPERFCTR_SHARED)
	ln -sf $(LIBPERFCTR_SONAME) $@

# opctl shares the code that reads the module's files.
$(O)/bin/opctl: $(LIBPERFCTR)

.PHONY: install-libperfctr
install-libperfctr: $(LIBPERFCTR) $(LIBPERFCTR_SHARED)
	install -D -m 644 -t $(DESTDIR)$(LIBDIR) $^
	ln -sf $(LIBPERFCTR_SONAME) $(DESTDIR)$(LIBDIR)/libperfctr.so
	install -D -m 644 -t $(DESTDIR)$(INCLUDEDIR)/perfctr libperfctr/include/*.h
	install -m 644 ../module/uapi/perfctr.h \
		$(DESTDIR)$(INCLUDEDIR)/perfctr/perfctr-page.h
	install -d $(DESTDIR)$(LIBDIR)/pkgconfig
	sed -e 's|@LIBDIR@|$(LIBDIR)|' -e 's|@INCLUDEDIR@|$(INCLUDEDIR)|' \
		-e 's|@VERSION@|$(VERSION)|' libperfctr/libperfctr.pc.in \
		>$(DESTDIR)$(LIBDIR)/pkgconfig/libperfctr.pc
