# SPDX-License-Identifier: GPL-2.0

OPCTL := $(O)/bin/opctl
OPCTL_SOURCES := $(wildcard opctl/*.c opctl/*/*.c legacy/*.c)

COMPLETIONDIR ?= $(DATADIR)/bash-completion/completions

OPCTL_LIBS := $(LIBNMIPROF_LIBS)
OPCTL_LIBS += -lncursesw -ltinfo
OPCTL_LIBS += -lpfm

# Links to opctl, which acts by the name that it is called by.
OLD_NAMES := ocount op_help op_import op_merge op_time op_to_source opannotate \
	     operf ophelp opreport oprofpp perfex

TARGETS += $(OPCTL) $(O)/bin/opcontrol $(addprefix $(O)/bin/,$(OLD_NAMES))
INSTALLS += install-opctl

$(OPCTL): $(call objects,$(OPCTL_SOURCES)) $(LIBNMIPROF)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(OPCTL_LIBS) $(LDLIBS)

# The assembler includes these, unseen by the compiler's list of dependencies.
$(call objects,opctl/flame/assets.c): $(wildcard opctl/flame/*.css opctl/flame/*.js)

$(addprefix $(O)/bin/,$(OLD_NAMES)): | $(OPCTL)
	ln -sf opctl $@

$(O)/bin/opcontrol: legacy/opcontrol.sh
	install -D -m 755 $< $@

.PHONY: install-opctl
install-opctl: $(OPCTL)
	install -D -m 755 $(OPCTL) $(DESTDIR)$(BINDIR)/opctl
	install -m 755 legacy/opcontrol.sh $(DESTDIR)$(BINDIR)/opcontrol
	install -D -m 644 opctl/completion.bash $(DESTDIR)$(COMPLETIONDIR)/opctl
	ln -sf opctl $(DESTDIR)$(COMPLETIONDIR)/readprof
	for name in $(OLD_NAMES); do \
		ln -sf opctl $(DESTDIR)$(BINDIR)/$$name || exit; \
	done
